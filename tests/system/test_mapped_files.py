"""Programs that already run, from unusual places: mote has only /proc to learn of them."""

import pytest

from recordings import record_bytes, share, stacks


def record_running(guest, folder, user="root"):
    """Records a copy of hot that was started in the folder."""
    guest.run(f"""cp /usr/bin/hot {folder}/hot && cd {folder} && rm -f /tmp/mapped.ring &&
        su {user} -c './hot 0 & until grep -q hot /proc/$!/comm; do :; done
        mote record -e cpu-clock:u -p $! --max-events 50 -o /tmp/mapped.ring; kill $!'""")
    return guest.get("/tmp/mapped.ring")


@pytest.fixture
def folders(guest):
    """A tmpfs below /dev. Any user may sample their own processes meanwhile."""
    paranoid = guest.run("sysctl -n kernel.perf_event_paranoid").stdout.strip()
    guest.run("mkdir /dev/run && mount -t tmpfs run /dev/run; sysctl kernel.perf_event_paranoid=2")
    yield "/dev/run"
    guest.run("umount -l /dev/run && rmdir /dev/run && rm -f /tmp/mapped.ring; "
              f"sysctl kernel.perf_event_paranoid={paranoid}")


@pytest.mark.parametrize("user", ["root", "user"])
def test_a_program_below_dev_has_its_build_id(guest, host, folders, user):
    """The host has no file at that path, so only the build id can lead it to the symbols."""
    ring = record_running(guest, folders, user)
    assert share(stacks(host, ring, "--symbols", guest.sysroot / "usr/bin"), "hot_") > 0.5


@pytest.mark.parametrize("length", [600, 4080])
def test_a_long_path_is_kept_whole(guest, host, folders, length):
    """As a user, who must open the file by that path."""
    folder = (folders + ("/" + "d" * 198) * 21)[:length]
    guest.run(f"mkdir -p {folder}")
    ring = record_running(guest, folder, "user")
    assert f"{folder}/hot\0".encode() in record_bytes(host, ring)
    assert share(stacks(host, ring, "--symbols", guest.sysroot / "usr/bin"), "hot_") > 0.5
