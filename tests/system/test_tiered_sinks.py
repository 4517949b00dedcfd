"""Rings with a logbook and incidents: what is refused, copies, raw flash and power cuts."""

import re

import pytest

from recordings import info, wait_until
from test_sinks import RECORD

KEEP = ("--keep", "60s")
GUEST_RECORD = "mote record -e cpu-clock -F 1000 -g --no-symbols --keep 60s --vitals 1s"
RESERVED = 0x10000000


@pytest.mark.parametrize("options", [["--size", "256K"], ["--size", "4K"], []])
def test_a_keep_that_cannot_fit_is_refused_with_the_size_that_would_do(mote, tmp_path, options):
    record = (*RECORD, "--keep", "1000d", "-o", tmp_path / "ring")
    result = mote(*record, *options, "--", "true", check=False)
    assert result.status == 2 and not list(tmp_path.iterdir())
    mote(*record, "--size", re.search(r"--size (\d+[KM])", result.stderr)[1], "--", "true")


def test_the_check_of_a_config_file_refuses_it_too(mote, tmp_path):
    def check(size):
        (tmp_path / "conf").write_text(f"output = {tmp_path}/ring\nsize = {size}\nkeep = 30d\n")
        return mote("start", "--check", "-c", tmp_path / "conf", check=False)

    result = check("256K")
    assert result.status == 2
    check(re.search(r"--size (\d+[KM])", result.stderr)[1]).checked()


def test_a_ring_that_is_too_small_is_left_as_it_is_and_can_be_moved(mote, host, hot, tmp_path):
    ring, larger = tmp_path / "ring", tmp_path / "larger"
    mote(*RECORD, "-o", ring, "--size", "128K", "--", hot, 50)
    before = ring.read_bytes()
    result = mote(*RECORD, *KEEP, "-o", ring, "--", "true", check=False)
    assert result.status == 2 and ring.read_bytes() == before
    mote("send", ring, "-o", larger, "--size", re.search(r"--size (\d+[KM])", result.stderr)[1])
    mote(*RECORD, *KEEP, "-o", larger, "--", hot, 50)
    assert info(host, larger)["tiers"]["logbook"]
    assert host("script", "--recording", 1, larger).stdout == host("script", ring).stdout


@pytest.mark.parametrize("output", ["-", "/dev/null"])
def test_keep_needs_a_ring(mote, output):
    result = mote(*RECORD, *KEEP, "-o", output, "--", "true", check=False)
    assert result.status == 2 and "needs a ring" in result.stderr and not result.data


def test_a_keep_needs_its_unit(mote, tmp_path):
    result = mote(*RECORD, "--keep", 30, "-o", tmp_path / "ring", "--", "true", check=False)
    assert result.status == 2 and "30d" in result.stderr


@pytest.mark.parametrize("copier", ["cp", "send"])
def test_a_copy_that_broke_off_does_not_pass_for_whole(mote, host, hot, tmp_path, copier):
    ring, copy = tmp_path / "ring", tmp_path / "copy"
    mote(*RECORD, *KEEP, "-o", ring, "--size", "512K", "--", hot, 100)
    whole = ring.read_bytes() if copier == "cp" else mote("send", ring).data
    for content, is_cut in (whole, False), (whole[:-1], True):
        copy.write_bytes(content)
        notices = str(host("summary", "--json", copy).json()["notices"])
        assert ("cut short" in host("report", copy).stderr) == ("cut short" in notices) == is_cut
        assert ("record with --vitals" in notices) != is_cut


def test_send_gives_all_tiers(mote, host, hot, tmp_path):
    ring = tmp_path / "ring"
    for _ in range(2):
        mote(*RECORD, *KEEP, "-o", ring, "--size", "512K", "--flush", "10ms", "--before", "50ms",
             "--after", "0ms", "--", "sh", "-c", f"{hot} 200; {mote.path} snapshot; {hot} 1500")
    (tmp_path / "stream").write_bytes(mote("send", ring).data)
    (tmp_path / "log").write_bytes(mote("send", ring, "--armor").data)
    mote("send", ring, "-o", tmp_path / "copy")
    expected = info(host, ring)
    assert all(expected["tiers"].values()) and len(expected["incidents"]) == 2
    for name in "stream", "log", "copy":
        found = info(host, tmp_path / name)
        assert found["incidents"] == expected["incidents"]
        assert found["tiers"]["logbook"] == expected["tiers"]["logbook"]
        assert found["last_time_ns"] == expected["last_time_ns"]
        assert not any(each["damaged_bytes"] for each in found["recordings"])
    refusal = mote(*RECORD, "-o", tmp_path / "stream", "--", "true", check=False)
    assert "not a ring" in refusal.stderr


def sent(guest, ring):
    return guest.run(f"mote send {ring}").data


def moments(facts):
    """Without their dates, which depend on which readings of the clock are left."""
    return [(each["kind"], each["text"], each["time_ns"]) for each in facts["moments"]]


def test_tiers_on_nand_a_tmpfs_and_a_build_without_them(boot, host):
    guest = boot()
    # Small pages, and 32 erase blocks of 16 KiB, two of them bad.
    guest.modprobe("nandsim", "parts=32 badblocks=0,5")
    guest.wait_until("test -e /dev/mtd0")
    for _ in range(2):
        guest.run(f"{GUEST_RECORD} -o /dev/mtd0 --before 50ms --after 0ms -- "
                  "sh -c 'hot 100; mote snapshot; hot 100'")
    dump = guest.get("/dev/mtd0")
    for facts in info(host, "-", input=sent(guest, "/dev/mtd0")), info(host, dump):
        assert [each["detail"] for each in facts["incidents"]] == [True, True]
        assert facts["tiers"]["logbook"]["first_recording"] == 1

    guest.run("mkdir /ram && mount -t tmpfs tmpfs /ram")
    assert "on a tmpfs" in guest.run(f"{GUEST_RECORD} -o /ram/ring --size 1M -- true").stderr
    assert "tmpfs" not in guest.run(f"{GUEST_RECORD} -o /data/ring --size 1M -- true").stderr
    guest.put("output = /ram/daemon\nsize = 1M\n", "/etc/mote.conf")
    assert "on a tmpfs" in guest.run("mote start && mote stop").stderr

    guest.run("cp /data/ring before")
    tiny = guest.run(f"{guest.mote('tiny')} record -o /data/ring -- true", check=False)
    assert "CONFIG_RING_TIERS" in tiny.stderr
    guest.run("cmp /data/ring before")


@pytest.mark.parametrize("ring", ["/data/ring", "/dev/mtd0"])
def test_a_power_cut_leaves_all_tiers_and_pins_the_end(boot, host, ring):
    """The flash is phram's, in RAM that the kernel leaves alone, so its cut is a hard reset."""
    on_flash = ring.startswith("/dev")
    guest = boot(resets=on_flash, append=f"memmap=1M${RESERVED:#x}")
    record = f"{GUEST_RECORD} -o {ring} --size 512K --flush 20ms --before 100ms --after 0ms"

    def find_flash():
        if on_flash:
            guest.modprobe("phram", f"phram=flash,{RESERVED:#x},512ki,16ki")
            guest.wait_until(f"test -e {ring}")

    def facts():
        return info(host, "-", "--recording", 1, input=sent(guest, ring))

    find_flash()
    guest.run(f"({record} --format-device -- hot 0; touch ended) >said 2>&1 &")
    guest.wait_until(f"[ $(mote send {ring} | wc -c) -gt 6000 ] || test -e ended")
    assert guest.run("test -e ended", check=False).status, guest.run("cat said").stdout
    # A snapshot returns once all is flushed.
    guest.run("mote snapshot && mote mark last words && mote snapshot")
    flushed = moments(facts())
    assert len(flushed) == 3
    if on_flash:
        guest.send("echo b >/proc/sysrq-trigger")
        guest.wait_for_boot()
    else:
        guest.power_cycle()
    find_flash()
    after_cut = facts()
    assert moments(after_cut) == flushed and not after_cut["complete"]

    guest.run(f"{record} --call-graph dwarf -I -- hot 0 >/dev/null 2>&1 &")
    starts = set()

    def detail_has_wrapped():
        detail = facts()["tiers"]["detail"]
        if detail and detail["first_recording"] == 2:
            starts.add(detail["first_date_ns"])
        return len(starts) > 1

    wait_until(detail_has_wrapped)
    later = facts()
    assert moments(later) == flushed and later["last_time_ns"] == after_cut["last_time_ns"]
    assert later["incidents"][-1]["kind"] == "unclean end"
    assert all(each["detail"] for each in later["incidents"])
    assert later["tiers"]["logbook"]["first_recording"] == 1
