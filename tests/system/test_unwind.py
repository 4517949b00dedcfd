"""--call-graph dwarf: whole stacks from programs that have no frame pointers."""

import pytest

from recordings import record_bytes, share, stacks
from rig import build
from rig.process import run

CHAIN = "main;chain_outer;chain_variable;chain_inlined;"
SECRET = b"ADGJMPSV"


def sampled(guest, command, mode="dwarf"):
    guest.run(f"rm -f /tmp/dwarf; mote record -e cpu-clock:u -F 499 --call-graph {mode} "
              f"--size 2M -o /tmp/dwarf {command}")
    return guest.get("/tmp/dwarf")


def unwound(guest, host, command, *words):
    """The share of samples whose stack has the words."""
    return share(stacks(host, sampled(guest, command), "--sysroot", guest.sysroot), *words)


@pytest.mark.guests("*")
@pytest.mark.parametrize("mode, leaf", [("", "chain_leaf"), ("signal", "chain_handler;chain_leaf"),
                                        ("clock", "chain_leaf")])
def test_stacks_reach_main(guest, host, mode, leaf):
    program = guest.program("chain", frame_pointers=False)
    weights = stacks(host, sampled(guest, f"{program} 1500 {mode}"), "--sysroot", guest.sysroot)
    assert share(weights, "[incomplete]") <= 0.01
    # Where the clock is a system call there are few samples, and those before main() weigh more.
    assert share(weights, CHAIN, leaf) >= (0.9 if mode == "clock" else 0.99)


@pytest.mark.guests("x86_64", "arm64")
@pytest.mark.parametrize("mode", ["", "signal"])
def test_a_32_bit_task_on_a_64_bit_kernel(guest, host, mode):
    program = guest.program("chain", compat=True, frame_pointers=False)
    assert unwound(guest, host, f"{program} 1500 {mode}", CHAIN, "chain_leaf") >= 0.99


@pytest.mark.guests("arm64")
def test_signed_return_addresses(boot, host):
    guest = boot(qemu=["-cpu", "max,pauth-impdef=on"])
    assert b"paca" in guest.read("/proc/cpuinfo")
    program = guest.program("chain", frame_pointers=False, flags="-mbranch-protection=pac-ret+leaf")
    assert unwound(guest, host, f"{program} 1500", CHAIN + "chain_leaf") >= 0.99


@pytest.mark.guests("*")
def test_scrubbing_keeps_the_frames_and_drops_the_secret(guest, host):
    command = guest.program("chain", frame_pointers=False) + " 200"
    scrubbed, full = sampled(guest, command), sampled(guest, command, "dwarf,full")
    assert SECRET in record_bytes(host, full) and SECRET not in record_bytes(host, scrubbed)
    hottest = [stacks(host, ring, "--sysroot", guest.sysroot).most_common(1)[0][0]
               for ring in (scrubbed, full)]
    assert hottest[0] == hottest[1] and CHAIN in hottest[0]


def test_debug_frame_of_a_stripped_program(mote, host, tmp_path):
    program = build.program("chain", frame_pointers=False, flags="-fno-asynchronous-unwind-tables")
    run("strip", "-o", tmp_path / "chain", program)
    mote("record", "-e", "cpu-clock:u", "--call-graph", "dwarf", "-o", tmp_path / "ring",
         tmp_path / "chain", 300)
    assert share(stacks(host, tmp_path / "ring", "--symbols", program.parent), CHAIN) >= 0.99


def test_a_short_copy_is_marked_and_explained(mote, host, tmp_path):
    ring, program = tmp_path / "ring", build.program("chain", frame_pointers=False)
    mote("record", "-e", "cpu-clock:u", "--call-graph", "dwarf", "-o", ring, program, 100, "deep")
    assert share(stacks(host, ring), "[incomplete]") > 0.9
    assert "larger --call-graph dwarf,BYTES" in host("report", ring).stdout
    mote("record", "-e", "cpu-clock:u", "--call-graph", "dwarf,32768", "-o", ring, program, 100,
         "deep")
    assert share(stacks(host, ring), CHAIN) > 0.9
