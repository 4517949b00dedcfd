"""A kernel without CONFIG_FILE_LOCKING, for which a seccomp filter stands in."""

import pytest

from recordings import info

MOTE = "refuse flock mote"
FTRACE = f"{MOTE} ftrace -t function -T vfs_read"


@pytest.fixture(autouse=True)
def refuse(guest):
    guest.program("refuse")


def test_a_serial_port_is_used(guest, host):
    guest.take_uart()
    guest.run(f"{MOTE} record -e cpu-clock --no-symbols -o {guest.uart} -- hot 50")
    assert info(host, "-", input=guest.take_uart())["samples"]


def test_two_motes_share_neither_the_tracer_nor_a_ring(guest):
    record = f"{MOTE} record -e cpu-clock -o unlocked.ring true"
    first = guest.run(f"{FTRACE} -o unlocked.ring sh -c 'echo $$ >command; exec sleep 600' "
                      ">/dev/null 2>&1 & echo $!").stdout.strip()
    try:
        guest.wait_until(f"test -s command || ! kill -0 {first}")
        assert "another mote is using ftrace" in guest.run(f"{FTRACE} true", check=False).stderr
        assert "another mote is writing" in guest.run(record, check=False).stderr
    finally:
        guest.run(f"kill -9 {first} $(cat command); rm -f command")
        guest.wait_until(f"! test -e /proc/{first}")
        after = guest.run(f"{FTRACE} cat /proc/uptime && {record} && rm unlocked.ring")
    assert "restored" in after.stderr and "vfs_read" in after.stdout
