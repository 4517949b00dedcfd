"""Names for code that no file holds: a JIT's, a program's copy of itself, and the kernel's."""

import os
import re

import pytest

import synthetic
from elf_files import BIAS, PID, code_mappings, functions, leaves, mmap2, recording, segments
from recordings import share, stacks
from rig.process import run

CODE = 0x7f0000000000
ANONYMOUS = mmap2(1, CODE, 0x1000, CODE, "//anon")


def write_map(folder, pid, *entries, base=CODE):
    folder.mkdir(exist_ok=True)
    (folder / f"perf-{pid}.map").write_text(
        "".join(f"{base + start:x} {size:x} {name}\n" for start, size, name in entries))


@pytest.fixture
def named(host, tmp_path):
    return lambda mappings, *addresses: leaves(
        host, recording(tmp_path / "ring", mappings, addresses), "--sysroot", "/", "--symbols",
        tmp_path)


def test_a_later_line_wins_as_far_as_it_reaches(named, tmp_path):
    write_map(tmp_path, PID, (0x24, 2, "inside"), (0, 0x100, "first"), (0x28, 8, "stale"),
              (0x20, 0x20, "second"), (0x38, 0x10, "third"))
    places = 0x1f, 0x24, 0x28, 0x37, 0x38, 0x48, 0x100
    assert named([ANONYMOUS], *(CODE + at for at in places)) == [
        "first", "second", "second", "second", "third", "first", "[jit]"]


@pytest.mark.parametrize("path, flags", [
    ("/memfd:doublemapper (deleted)", 1), ("/dev/shm/cache", 1), ("/tmp/#4711 (deleted)", 2),
    ("[anon:code]", 2), ("/dev/zero (deleted)", 1)])
def test_wherever_a_runtime_puts_it(named, tmp_path, path, flags):
    write_map(tmp_path, PID, (0x10, 0x10, "made"))
    assert named([mmap2(1, CODE, 0x1000, 0x5000, path, flags=flags)], CODE + 0x10) == ["made"]


def test_each_container_has_its_own_map_of_pid_1(named, tmp_path):
    write_map(tmp_path / "a", 1, (0x5000, 0x10, "other"))
    write_map(tmp_path / "b", 1, (0, 0x10, "ours"))
    write_map(tmp_path / "c", PID, (0x9000, 0x10, "namesake"))
    assert named([ANONYMOUS], CODE + 0x20, CODE) == ["[jit]", "ours"]


def test_the_map_of_another_recorded_process_is_not_borrowed(named, tmp_path):
    write_map(tmp_path, 7, (0, 0x10, "other"))
    assert named([ANONYMOUS, mmap2(1, CODE, 0x1000, CODE, "//anon", pid=7)], CODE) == ["[jit]"]


def test_maps_that_contradict_each_other_are_not_used(host, named, tmp_path):
    write_map(tmp_path, 1, (0, 0x10, "one"))
    write_map(tmp_path, 2, (0, 0x10, "two"))
    assert named([ANONYMOUS], CODE) == ["[jit]"]
    assert (f"rename the right one to perf-{PID}.map" in
            host("report", "--symbols", tmp_path, tmp_path / "ring").stderr)


@pytest.mark.parametrize("in_namespace", [False, True])
def test_node(mote, host, tool, tmp_path, in_namespace):
    """Its map goes to /tmp, so it gets a /tmp of its own."""
    unshare = ["unshare", "-m", *["-r"] * bool(os.geteuid()), *["-pf"] * in_namespace]
    if run(*unshare, "true", check=False).status:
        pytest.skip("namespaces are not allowed")
    script = """function crunch(x) { for (let i = 0; i < 1e6; i++) x = (x * 31 + i) | 0; return x }
                while (process.cpuUsage().user < 4e5) crunch(1)"""
    mote("record", "-e", "cpu-clock:u", "-g", "-o", tmp_path / "ring", *unshare, "sh", "-c",
         'mount --bind . /tmp && exec "$@"', "-", tool("node"), "--perf-basic-prof", "-e", script,
         cwd=tmp_path)
    assert (tmp_path / "perf-1.map").exists() == in_namespace
    assert share(stacks(host, tmp_path / "ring", "--sysroot", "/", "--symbols", tmp_path),
                 "crunch") > 0.3


@pytest.mark.parametrize("copy", ["//anon", "/anon_hugepage (deleted)",
                                  "/dev/hugepages/libhugetlbfs.tmp.Xq3 (deleted)"])
def test_code_that_was_moved_to_huge_pages_keeps_its_names(named, hot, tmp_path, copy):
    leaf = BIAS + functions(hot)["hot_leaf"].start
    moved = [*code_mappings(hot), mmap2(1.5, leaf - 16, 32, 0, copy)]
    write_map(tmp_path, PID, (0, 8, "as node lists its built-in functions"), base=leaf - 16)
    assert named(moved, leaf) == ["hot_leaf"]


def test_code_that_was_moved_before_the_recording(named, hot):
    leaf = BIAS + functions(hot)["hot_leaf"].start
    [(offset, address, _, _)] = [segment for segment in segments(hot) if "E" in segment[3]]
    start = BIAS + address
    assert named([mmap2(1, start, leaf - start, offset, hot), mmap2(1, leaf, 16, 0, "//anon"),
                  mmap2(1, leaf + 16, 16, offset + leaf + 16 - start, hot)], leaf) == ["hot_leaf"]


def test_a_jit_in_the_place_of_a_closed_library(named, tmp_path):
    library, huge = mmap2(1, CODE, 0x800000, 0, "/lib/libgone.so.1"), 0x200000
    assert named([library, mmap2(1.5, CODE + huge, 0x1000, 0, "//anon")], CODE + huge) == ["[jit]"]
    moved = [library, mmap2(1.5, CODE + huge, huge, 0, "//anon")]
    assert named(moved, CODE + huge) == ["[libgone.so.1]"]
    write_map(tmp_path, PID, (huge, 16, "made"))
    assert named(moved, CODE + huge) == ["made"]


def test_the_kernels_trampolines_in_a_process(host, named, tmp_path):
    pages = [mmap2(1, CODE, 0x1000, 0, "[uprobes]"),
             mmap2(1, CODE + 0x1000, 0x1000, 0, "[sigpage]")]
    assert named(pages, CODE, CODE + 0x1000) == ["uprobe_trampoline", "sigreturn_trampoline"]
    result = host("report", tmp_path / "ring")
    assert "not found" not in result.stdout + result.stderr


@pytest.mark.parametrize("from_file", [False, True])
def test_the_kernels_trampolines(host, tmp_path, from_file):
    first = 0xffffffffc0001000
    symbols = [("ftrace_trampoline", "__builtin__ftrace", "trampoline"),
               ("kprobe_insn_page", "__builtin__kprobes", "trampoline"),
               ("bpf_trampoline_6442", "bpf", "bpf")]
    (tmp_path / "kallsyms").write_text("ffffffff81000000 T _text\n" + "".join(
        f"{first + 0x1000 * n:x} t {name}\t[{module}]\n"
        for n, (name, module, _) in enumerate(symbols)))
    notes = [synthetic.note(synthetic.SYMBOL, 1, first + 0x1000 * n, 0x1000, f"{name}\t{module}")
             for n, (name, module, _) in enumerate(symbols) if not from_file]
    ring = recording(tmp_path / "ring", notes, [first + 0x1000 * n + 8 for n in range(3)])
    text = host("script", *["--kallsyms", tmp_path / "kallsyms"] * from_file, ring).stdout
    assert re.findall(r"(\w+)\+0x8 \(\[(\w+)\]\)", text) == [
        (name, kind) for name, _, kind in symbols]
