"""Another user has the names of mote's abstract sockets first."""

from contextlib import contextmanager

import pytest

from crashing import crash, crashes, install
from decoder.blocks import crc32c
from rig.process import ROOT

RING = "/data/strangers.ring"
CONFIG = f"output = {RING}\nsize = 1M\nno-samples = yes\n"


@pytest.fixture(autouse=True)
def configured(guest):
    guest.program("stranger")
    guest.put(CONFIG, "/etc/mote.conf")
    yield
    guest.run(f"mote stop; rm -f /etc/mote.conf {RING}")


@contextmanager
def stranger(guest, manner, *names):
    """Afterwards, the set has all that it was sent."""
    pid = guest.run(f"rm -f heard; su other -c 'exec stranger {manner} {' '.join(names)}' "
                    ">heard 2>&1 & echo $!").stdout.strip()
    heard = set()
    try:
        guest.wait_until("test -s heard")
        yield heard
    finally:
        guest.run(f"kill {pid}")
        guest.wait_until(f"! test -e /proc/{pid}")
    ready, *lines = guest.read("heard").decode(errors="replace").splitlines()
    assert ready == "ready"
    heard.update(lines)


@pytest.mark.guests("x86_64", "x86_64:5.10")
def test_the_daemon_starts_and_gets_all_that_is_meant_for_it(guest, host):
    symbols = install(guest)
    guest.program("spanner")
    script = guest.put(ROOT / "board/common/mote.init", "mote.init")
    guest.put(CONFIG + "crashes = yes\nkeep = 1h\non-incident = touch /tmp/uploaded\n",
              "/etc/mote.conf")
    with stranger(guest, "answer", "mote/default", "mote/foreground", "mote-crashes",
                  "mote-spans/0", f"mote/on-incident/{crc32c(RING.encode()):x}") as heard:
        for request in "status", "stop", "mark secret":
            refusal = guest.run(f"mote {request}", check=False)
            assert refusal.status == 1 and "--user 1001" in refusal.stderr and not refusal.stdout
        assert "spare name" in guest.run(f"{script} start").stderr
        assert "already running" in guest.run("mote start", check=False).stderr
        assert "only root" in guest.run("su user -c 'mote stop'", check=False).stderr
        guest.run("mote mark secret && su user -c 'spanner span 3'")
        crash(guest, "fatal segv")
        guest.run("mote snapshot")
        guest.wait_until("rm /tmp/uploaded")
    assert heard == {"datagram s"}

    # The plain name is free again, and the recorder is still found.
    assert "already running" in guest.run("mote start", check=False).stderr
    assert "written" in guest.run("mote stop").stdout
    ring = guest.get(RING)
    assert "secret" in host("script", ring).stdout
    assert len(crashes(host, *symbols, ring)) == 1
    assert host("report", "--spans", "--json", ring).json()["spans"]


def test_one_who_never_answers_only_delays_the_start(guest):
    with stranger(guest, "silent", "mote/default") as heard:
        assert "spare name" in guest.run("mote start").stderr
        assert "pid: " in guest.run("mote status && mote mark secret && mote stop").stdout
    assert heard == {"datagram s"}


def test_a_mark_reaches_a_recorder_in_the_foreground(guest, host):
    """From its own command, and from outside."""
    with stranger(guest, "answer", "mote/foreground") as heard:
        guest.run(f"""rm -f up done; mote record --no-samples --kmsg -o {RING} -- sh -c \
            'mote mark inside; touch up; until rm done 2>/dev/null; do sleep 0.05; done' &
            until test -e up || ! kill -0 $!; do sleep 0.05; done
            mote mark outside; touch done; wait $!""")
    script = host("script", guest.get(RING)).stdout
    assert "inside" in script and "outside" in script and heard == {"datagram s"}


def test_root_and_a_user_each_get_their_own_recorder(guest):
    guest.put("output = /tmp/users.ring\nno-samples = yes\nsize = 1M\n", "user.conf")
    guest.run("su user -c 'mote start -c /tmp/user.conf' && mote start")
    assert RING in guest.run("mote status").stdout
    assert "users.ring" in guest.run("su user -c 'mote status'").stdout
    assert "users.ring" in guest.run("mote stop --user 1000 && rm users.ring").stdout
    assert RING in guest.run("mote status").stdout
