"""--call-graph dwarf: whole stacks from programs that have no frame pointers."""

import os
import re
import shutil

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


def recorded(mote, ring, *command, mode="dwarf"):
    mote("record", "-e", "cpu-clock:u", "--call-graph", mode, "-o", ring, *command)
    return ring


def unwound(guest, host, command, *words):
    """The share of samples whose stack has the words."""
    return share(stacks(host, sampled(guest, command), "--sysroot", guest.sysroot), *words)


def check_chain(guest, host, command, leaf):
    """How many samples fall before main() depends on the load, so they are no part of a share."""
    weights = stacks(host, sampled(guest, command), "--sysroot", guest.sysroot)
    assert share(weights, CHAIN, leaf) >= 0.99 * share(weights, "chain_leaf") > 0.8
    assert share(weights, "[incomplete]") <= 0.01


@pytest.mark.guests("*")
@pytest.mark.parametrize("mode, leaf", [("", "chain_leaf"), ("signal", "chain_handler;chain_leaf"),
                                        ("clock", "chain_leaf")])
def test_stacks_reach_main(guest, host, mode, leaf):
    program = guest.program("chain", frame_pointers=False)
    check_chain(guest, host, f"{program} 1500 {mode}", leaf)


@pytest.mark.guests("x86_64", "arm64")
@pytest.mark.parametrize("mode", ["", "signal", "clock"])
def test_a_32_bit_task_on_a_64_bit_kernel(guest, host, mode):
    program = guest.program("chain", compat=True, frame_pointers=False)
    check_chain(guest, host, f"{program} 1500 {mode}", "chain_leaf")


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


def check_assembly(weights):
    """A stack may be cut in a prologue or an epilogue, but none may be wrong."""
    names = "asm_leaf", "asm_saver", "asm_framed", "[jit]"
    right = [f"main;asm_outer;asm_caller;{name}{callee}"
             for name in names for callee in ("", ";asm_callee")]
    for name in names:
        whole = sum(n for stack, n in weights.items()
                    if name in stack and stack.endswith(tuple(right)))
        assert whole / weights.total() >= 0.98 * share(weights, name) > 0.05, weights
    assert share(weights, "long_gone;") == 0 < share(weights, "asm_saver;asm_callee")


def test_assembly_and_generated_code(mote, host, tmp_path):
    for frame_pointers in False, True:
        program = build.program("no_tables", frame_pointers=frame_pointers)
        check_assembly(stacks(host, recorded(mote, tmp_path / str(frame_pointers), program, 300)))


@pytest.mark.guests("i386", "arm64", "arm", "riscv64", "mipsel", each=True)
def test_assembly_and_generated_code_of_other_processors(guest, host):
    program = guest.program("no_tables", frame_pointers=False)
    check_assembly(stacks(host, sampled(guest, f"{program} 1500"), "--sysroot", guest.sysroot))


def test_stubs_that_lld_gave_no_tables(mote, host, tmp_path):
    (tmp_path / "empty.c").write_text("void empty(void) {}")
    (tmp_path / "calls.c").write_text(
        "#include <time.h>\nvoid empty(void);\n"
        "int main(void) { while (clock() < 400000) for (int i = 0; i < 99999; i++) empty(); }")
    run("cc", "-O2", "-shared", tmp_path / "empty.c", "-o", tmp_path / "empty.so")
    run("cc", "-O2", "-fuse-ld=lld", tmp_path / "calls.c", tmp_path / "empty.so",
        "-o", tmp_path / "calls")
    weights = stacks(host, recorded(mote, tmp_path / "ring", tmp_path / "calls"))
    in_stubs = [stack for stack in weights if stack.endswith("plt")]
    assert in_stubs and all(re.search(r";_start;.*;main;[^;]*$", stack) for stack in in_stubs)


def test_the_generated_code_of_node(mote, host, tool, tmp_path):
    ring = recorded(mote, tmp_path / "ring", tool("node").path, "-e",
                    "let sum = 0; for (let i = 0; i < 3e8; i++) sum = (sum * 31 + i) | 0",
                    mode="dwarf,16384")
    weights = stacks(host, ring)
    assert share(weights, "node::Start", "[jit]") >= 0.95 * share(weights, "[jit]") > 0.1


def test_a_goroutine_is_whole(mote, host, tool, tmp_path):
    (tmp_path / "spin.go").write_text("""package main
        var sum uint32
        //go:noinline
        func spin(done chan bool) { for i := 0; i < 1e8; i++ { sum = sum*31 + 1 }; done <- true }
        func main() { done := make(chan bool); go spin(done); <-done }""".replace("  ", ""))
    tool("go")("build", "-o", tmp_path / "spin", tmp_path / "spin.go",
               env={**os.environ, "GOCACHE": str(build.OUT / "go-cache")})
    weights = stacks(host, recorded(mote, tmp_path / "ring", tmp_path / "spin"))
    assert share(weights, "spin;runtime.goexit", "main.spin") >= 0.99 * share(weights, "main.spin")
    assert share(weights, "main.spin") > 0.5


def test_a_handler_on_its_own_stack_ends_at_what_it_interrupted(mote, host, tmp_path):
    program = build.program("chain")
    for mode in "dwarf", "dwarf,full":
        ring = recorded(mote, tmp_path / mode, program, 100, "altstack", mode=mode)
        assert share(stacks(host, ring), "[incomplete];chain_variable;", "chain_handler") > 0.8
        assert re.search(r"early.*\n.*another stack.* record with -g", host("report", ring).stdout)
    ring = recorded(mote, tmp_path / "fp", program, 100, "altstack", mode="fp")
    assert share(stacks(host, ring), "main;chain_outer;", "chain_leaf") > 0.8


@pytest.mark.guests("arm64", "arm")
def test_with_frame_pointers_a_leaf_without_a_frame_keeps_its_caller(guest, host):
    ring = sampled(guest, guest.program("no_tables") + " 1000", "fp")
    weights = stacks(host, ring, "--sysroot", guest.sysroot)
    assert share(weights, "asm_caller;asm_leaf") >= 0.99 * share(weights, "asm_leaf") > 0.05
    assert share(weights, "asm_caller;asm_caller") == 0
    assert "user_regs" not in host("script", ring).stdout


def test_chains_without_callers_suggest_dwarf(mote, host, tmp_path):
    for frame_pointers in False, True:
        program = build.program("hot", frame_pointers=frame_pointers)
        ring = recorded(mote, tmp_path / str(frame_pointers), program, 100, mode="fp")
        assert ("--call-graph dwarf" in host("report", ring).stdout) != frame_pointers


def test_nobody_is_told_to_rebuild_generated_code(mote, host, tmp_path):
    program = shutil.copy(build.program("jit", frame_pointers=False), tmp_path)
    ring = recorded(mote, tmp_path / "ring", program)
    os.remove(program)
    said = host("report", ring).stdout
    assert re.search(r"in generated code .* give the runtime to --sysroot", said)
    assert "have the runtime write it" in said and "build it" not in said
