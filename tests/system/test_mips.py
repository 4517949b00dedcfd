"""What is particular to MIPS: no floating point, its own numbers, and no user call chains."""

import re

import pytest

from crashing import RING, crash, crashes, daemon
from recordings import stacks
from rig import build
from rig.process import run

pytestmark = pytest.mark.guests("mipsel")

# Coprocessor 1's two groups of operations, its loads and stores, and the moves on its conditions.
FLOAT_OPCODES = 0x11, 0x13, 0x31, 0x35, 0x39, 0x3d
MOVE_ON_CONDITION = 1


@pytest.mark.parametrize("board", ["mips", "mipsel"])
def test_no_instruction_needs_a_floating_point_unit(board):
    def floats(program):
        listing = run(f"{board}-linux-gnu-objdump", "-d", "-j", ".text", program).stdout
        words = [int(word, 16) for word in re.findall(r":\t([0-9a-f]{8}) ", listing)]
        return [word for word in words
                if word >> 26 in FLOAT_OPCODES or word & 0xfc00003f == MOVE_ON_CONDITION]

    assert floats(run(f"{board}-linux-gnu-gcc", "-print-libgcc-file-name").stdout.strip())
    assert not floats(f"{build.mote(board)}.elf")
    assert "FP ABI: Soft float" in run("readelf", "-A", build.mote(board)).stdout


def test_errors_have_the_names_that_the_device_gives_them(guest, host):
    guest.run("ln -sf loop loop; mote trace -o - cat loop >stream; true")
    for text in (guest.run("mote trace cat loop", check=False).stdout,
                 host("trace", guest.get("/tmp/stream")).stdout):
        assert re.search(r'"loop".*\) = -1 ELOOP\n', text)


def test_so_have_signals(guest, host):
    with daemon(guest):
        crash(guest, *(f"sh -c 'kill -{name} $$'" for name in ("BUS", "SYS", "USR1")))
    ring = guest.get(RING)
    assert {each["signal"] for each in crashes(host, ring)} == {"SIGBUS", "SIGSYS"}
    assert set(re.findall(r"killed by (\w+)", host("ends", ring).stdout)) == {
        "SIGBUS", "SIGSYS", "SIGUSR1"}


def test_frame_pointers_are_said_to_be_of_no_use(guest, host):
    said = guest.run("rm -f fp; mote record -e cpu-clock:u --call-graph fp -o fp hot 100").stderr
    ring = guest.get("/tmp/fp")
    assert "use --call-graph dwarf" in said
    assert stacks(host, ring, "--sysroot", guest.sysroot).most_common(1)[0][0] == "hot;hot_leaf"
    assert re.search(r"\(frame pointers\) +needs .*MIPS", guest.run("mote doctor; true").stdout)
