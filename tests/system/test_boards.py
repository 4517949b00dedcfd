"""What even the shortest run shows of every board, and of the kernels that stand out."""

import re

import pytest

from recordings import info, samples_so_far, share, stacks, wait_until

CHAIN = "main;hot_outer;hot_middle;hot_leaf"


@pytest.mark.guests("*", "arm64:6.12-16k", "x86_64:newest", each=True)
def test_a_recording_has_samples_vitals_and_the_log(guest, host):
    page = int(re.search(rb"KernelPageSize: +(\d+) kB", guest.read("/proc/self/smaps"))[1])
    assert page == (16 if guest.kernel.endswith("-16k") else 4)

    guest.run("rm -f /data/board pid; mote record -a -g -e cpu-clock -F 99 --vitals 100ms --kmsg "
              "--flush 200ms --size 4M -o /data/board sh -c 'echo $$ >pid; exec hot 0' "
              ">said 2>&1 & echo $! >recorder")
    try:
        guest.wait_until("test -s pid -a -s /data/board")
        guest.run("echo a line for the board >/dev/kmsg")
        wait_until(lambda: samples_so_far(host, guest.get("/data/board")) > 300, every=1)
        resident = int(guest.run("cut -d' ' -f2 /proc/$(cat pid)/statm").stdout) * page << 10
    finally:
        guest.run("kill $(cat pid); while kill -0 $(cat recorder); do sleep 0.1; done; rm pid")
    ring = guest.get("/data/board")
    guest.run("rm /data/board")

    assert not info(host, ring)["damaged_bytes"]
    assert share(stacks(host, ring, "--sysroot", guest.sysroot, "--comm", "hot"), CHAIN) > 0.5
    assert "a line for the board" in host("script", ring).stdout
    shown = host("vitals", "--csv", "--show", "process[hot].rss", ring).stdout
    assert str(resident) in re.split("[,\n]", shown)
