"""The guests themselves: if these fail, the other system tests say nothing about mote."""

import random

import pytest

from rig.process import Failure


@pytest.mark.guests("*")
def test_guest_runs_the_kernel_it_is_named_for(guest):
    assert guest.run("uname -r").stdout.startswith(guest.kernel + ".")
    assert guest.run("nproc").lines == [guest.machine.board.cpus]
    assert "/dev/vda /data ext4" in guest.read("/proc/mounts").decode()


@pytest.mark.guests("*")
def test_bytes_survive_both_ways_out(guest):
    data = random.Random(1).randbytes(100_000)
    assert guest.read(guest.put(data, "bytes")) == data

    guest.take_uart()
    guest.run(f"exec >{guest.uart}; stty raw <&1; head -c 2000 bytes; stty -raw <&1")
    assert guest.take_uart() == data[:2000]


def test_peers_for_statistics_can_be_installed(guest):
    guest.need("atop", "sar", "sadf")
    assert "Average:" in guest.run("sar -r -o sar.data 1 1").stdout
    assert "kbmemfree" in guest.run("sadf -d sar.data -- -r").stdout
    guest.run("atop -w atop.data 1 1")
    assert "(rig-agent)" in guest.run("atop -r atop.data -P PRM").stdout


def test_failures_are_reported(guest):
    result = guest.run("echo out; echo err >&2; exit 3", check=False)
    assert (result.stdout, result.stderr, result.status) == ("out\n", "err\n", 3)
    with pytest.raises(Failure, match="killed after 1 s"):
        guest.run("sleep 1000", timeout=1)


def test_power_cut_keeps_only_what_was_synced(boot):
    guest = boot(profile=None)
    guest.run("echo kept >/data/synced; sync; echo lost >/tmp/in-memory")
    guest.power_cycle()
    assert guest.read("/data/synced") == b"kept\n"
    assert guest.run("test -e /tmp/in-memory", check=False).status == 1


@pytest.mark.guests("x86_64")
def test_a_panic_and_a_watchdog_reset_leave_their_traces(boot):
    guest = boot(profile=None, pstore=True, watchdog=True)
    status = "/sys/class/watchdog/*/bootstatus"
    guest.panic()
    assert guest.run(f"cat {status}").lines == ["0"]
    guest.starve_watchdog()
    assert guest.run(f"cat {status}").lines == ["32"]
    guest.run("mount -t pstore pstore /mnt && grep 'Kernel panic' /mnt/dmesg-ramoops-0")
