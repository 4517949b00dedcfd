"""A big-endian router: 32 MiB of RAM, a squashfs root, JFFS2 on NOR flash, and no tracing."""

import re

import pytest

from crashing import RING, SHIPPED, crash, crashes, functions, install
from recordings import has_recording, info, wait_until
from rig.process import ROOT

pytestmark = pytest.mark.guests("mips:router")

FILES = {"/etc/init.d/S15mote": ROOT / "board/common/mote.init",
         "/etc/mote.conf": re.sub(r"(?m)^size = .*", "size = 2M", SHIPPED)}


def test_it_is_what_it_claims_and_doctor_names_what_it_lacks(guest):
    mounts = guest.read("/proc/mounts").decode()
    assert "/rom squashfs" in mounts and "/data jffs2" in mounts
    assert int(re.search(rb"MemTotal: +(\d+)", guest.read("/proc/meminfo"))[1]) < 32 << 10
    assert guest.run("printf '\\1\\2' | od -An -tx2").stdout.split() == ["0102"]

    verdicts = {line[:18].strip(): line[18:] for line in guest.run("mote doctor; true").lines}
    for feature, option in {"sampling": "PERF_EVENTS", "tracepoints": "FTRACE",
                            "(pressure)": "PSI", "(process ends)": "TASKSTATS"}.items():
        assert verdicts[feature].startswith(f"needs CONFIG_{option}"), feature
    for feature in "kernel log", "crashes", "control socket", "locked memory", "(raw flash)":
        assert verdicts[feature] == "ok", feature


def test_a_crash_the_log_and_vitals_outlast_a_power_cut(boot, host):
    guest = boot(FILES)
    symbols = install(guest)
    guest.run("echo a kernel line >/dev/kmsg; mote mark door opened")
    crash(guest, "fatal segv", "fatal handler")
    wait_until(lambda: has_recording(host, guest.get(RING)), every=1)
    wait_until(lambda: len(crashes(host, guest.get(RING))) == 2, every=1)
    guest.run("sync")
    guest.power_cycle()
    guest.run("/etc/init.d/S15mote stop")

    ring = guest.get(RING)
    assert len(info(host, ring)["recordings"]) == 2
    fault, handler = sorted(crashes(host, *symbols, ring), key=lambda each: each["first_time_ns"])
    assert fault["text"] == "fatal crashed: SIGSEGV at 0x120, in poke"
    assert functions(fault).startswith("poke middle outer main")
    assert re.match("abort on_fault .*poke middle outer main", functions(handler))
    first = "--recording", 1, ring
    assert re.search("a kernel line(?s:.*)door opened", host("script", *first).stdout)
    assert "process[init].rss" in host("vitals", "--show", "process", *first).stdout


def test_a_ring_on_raw_flash_leaves_by_the_serial_port(boot, host):
    """This chip overwrites, so a flush that ended within a word would lose its last bytes."""
    guest = boot()
    guest.run("umount /data && mote record --format-device --no-samples --vitals 100ms "
              "--flush 100ms -o /dev/mtd1 sleep 2 && "
              f"mote send /dev/mtd1 -o {guest.uart} --baud 115200")
    for ring in guest.read("/dev/mtd1"), guest.take_uart():
        assert not info(host, "-", input=ring)["damaged_bytes"]
        assert "mem.available" in host("vitals", "-", input=ring).stdout
