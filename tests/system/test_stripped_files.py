"""Names from what stripping leaves in a file, for each architecture and linker."""

import os
import re
import shutil

import pytest

from elf_files import (functions, listing, names_at, offset_of, patch, recording_in, section,
                       sstrip)
from recordings import share, stacks
from rig.board import Machine
from rig import process
from rig.process import ROOT, run

# The board, the triplet, and the compiler's flags.
TARGETS = {
    "x86_64": ("x86_64", "x86_64-linux-gnu", ""),
    "i386": ("i386", "i686-linux-gnu", ""),
    "arm64": ("arm64", "aarch64-linux-gnu", ""),
    "arm64-be": ("arm64", "aarch64-linux-gnu", "-mbig-endian"),
    "arm": ("arm", "arm-linux-gnueabihf", "-marm"),
    "thumb": ("arm", "arm-linux-gnueabihf", "-mthumb"),
    "riscv64": ("riscv64", "riscv64-linux-gnu", "-mno-relax"),
    "mips": ("mips", "mips-linux-gnu", ""),
    "mipsel": ("mipsel", "mipsel-linux-gnu", ""),
    "mips16": ("mips", "mips-linux-gnu", "-mips16 -msoft-float"),
}
CALLS = {"call_one": "far_one", "call_two": "far_two", "call_three": "far_three"}


def triplet_of(target):
    board, triplet, _ = TARGETS[target]
    if not Machine.named(board).wanted:
        pytest.skip(f"BOARDS leaves out {board}")
    if not shutil.which(f"{triplet}-gcc"):
        process.setup("packages", f"gcc-{triplet.replace('_', '-')}")
    return triplet


def link(folder, target, linker, flags):
    """programs/exports.c, and the library that it calls."""
    (folder / "ld").symlink_to(shutil.which("ld.lld" if linker == "lld" else
                                            f"{triplet_of(target)}-ld"))
    compiler = [f"{triplet_of(target)}-gcc", *TARGETS[target][2].split(), f"-B{folder}", "-O1",
                "-nostdlib", "-fno-use-linker-plugin", "-fasynchronous-unwind-tables",
                "-Wl,--eh-frame-hdr,-z,notext", ROOT / "tests/system/programs/exports.c"]
    run(*compiler, "-DIMPORTED", "-shared", "-fPIC", "-o", folder / "far.so")
    run(*compiler, *flags.split(), folder / "far.so", "-o", folder / "app")
    return folder / "app"


@pytest.mark.parametrize("hash_style", ["sysv", "gnu"])
@pytest.mark.parametrize("target", TARGETS)
def test_a_library_keeps_its_exports_and_is_split_by_its_tables(host, tmp_path, target, hash_style):
    path = link(tmp_path, target, "bfd", f"-shared -fPIC -Wl,--hash-style={hash_style}")
    expected = {}
    for name, code in functions(path).items():
        if name.startswith(("call_", "inner_")):
            shown = name if "call" in name else f"[app+{offset_of(path, code.start):#x}]"
            expected |= {code[0]: shown, code[-1]: shown}
    assert len(set(expected.values())) == 6

    run(f"{triplet_of(target)}-strip", path)
    assert names_at(host, path, expected) == list(expected.values())
    sstrip(path)
    assert "no sections" in listing(path, "-S")
    assert names_at(host, path, expected) == list(expected.values())


def stubs(target, path):
    """Where the call in each function leads, as a disassembler sees it."""
    found = {}
    for caller, callee in CALLS.items():
        text = run(f"{triplet_of(target)}-objdump", f"--disassemble={caller}", path).stdout
        called = re.findall(r"\s(?:call|blx?|jal[rx]?)\s.*?\b([0-9a-f]+) <", text)
        found[int(called[-1], 16) & ~1] = f"{callee}@plt"
    return found


SHARED, FIXED = "-shared -fPIC", "-fno-pie -no-pie -Wl,-ecall_one"
PLTS = [(target, linker, flags) for linker in ("bfd", "lld") for target, flags in [
    ("x86_64", SHARED), ("x86_64", f"{SHARED} -fcf-protection -Wl,-z,now"),
    ("i386", SHARED), ("i386", f"{SHARED} -fcf-protection"),
    # Where it may relocate the code itself, lld makes no PLT.
    ("i386", f"{FIXED} -Wl,-z,text"),
    ("arm64", SHARED), ("arm64", f"{FIXED} -mbranch-protection=standard -Wl,-z,pac-plt"),
    ("arm", SHARED), ("thumb", SHARED), ("arm", f"{FIXED} -Wl,--long-plt,--section-start=.got.plt="
                                                "0x20000000,--section-start=.got=0x20010000"),
    ("riscv64", SHARED), ("mips", f"{FIXED} -mplt"), ("mipsel", f"{FIXED} -mplt")]]


@pytest.mark.parametrize("target, linker, flags", [*PLTS, ("mips16", "bfd", f"{FIXED} -mplt")])
def test_a_plt_stub_is_named_after_its_function(host, tmp_path, target, linker, flags):
    path = link(tmp_path, target, linker, flags)
    expected = {start + into: name for start, name in stubs(target, path).items()
                for into in (0, 4, 8)}
    assert len(expected) == 9
    assert names_at(host, path, expected) == list(expected.values())
    sstrip(path)
    assert names_at(host, path, expected) == list(expected.values())


def test_the_lazy_stubs_of_mips_are_named(host, tmp_path):
    path = link(tmp_path, "mips", "bfd", SHARED)
    found = re.findall(r": (\w+) +0 FUNC .* UND (far_\w+)", listing(path, "--dyn-syms"))
    sstrip(path)
    assert len(found) == 3
    assert (names_at(host, path, [int(stub, 16) + 12 for stub, _ in found]) ==
            [f"{name}@plt" for _, name in found])


@pytest.mark.parametrize("flags", ["-static", "-static -fuse-ld=lld", "-static-pie"])
def test_a_stub_for_a_function_with_variants(host, tmp_path, flags):
    run("cc", "-xc", "-", *flags.split(), "-o", tmp_path / "app", input=b"""
        #include <string.h>
        int main(int argc, char **argv) { return strlen(*argv); }""")
    text = run("objdump", "--disassemble=main", tmp_path / "app").stdout
    stub = int(re.search(r"\s(?:call|bl)\s+(\w+) <", text)[1], 16)
    assert names_at(host, tmp_path / "app", [stub]) == ["strlen@plt"]


def test_a_program_without_section_headers_is_unwound(mote, host, tmp_path):
    run("cc", f"-I{ROOT}", "-O2", "-rdynamic", ROOT / "tests/system/programs/hot.c", "-o",
        tmp_path / "hot")
    sstrip(tmp_path / "hot")
    mote("record", "-e", "cpu-clock:u", "--call-graph", "dwarf", "-o", tmp_path / "ring",
         tmp_path / "hot", 100)
    assert share(stacks(host, tmp_path / "ring"), ";main;hot_outer;hot_middle;hot_leaf") > 0.9


def test_a_debug_link_on_mips(host, tmp_path):
    """The checksum is of the file as it is stored, and mote-host changes its view of these."""
    path = link(tmp_path, "mipsel", "bfd", "-shared -fPIC")
    inner = functions(path)["inner_one"].start
    run("sh", "-ec", "$0 --only-keep-debug app app.debug; $0 -S --add-gnu-debuglink=app.debug app",
        "mipsel-linux-gnu-objcopy", cwd=tmp_path)
    assert names_at(host, path, [inner]) == ["inner_one"]


def test_mini_debug_info_adds_to_the_exports(host, tmp_path):
    path = link(tmp_path, "x86_64", "bfd", SHARED)
    code = [functions(path)[name].start for name in ("inner_one", "call_one")]
    run("sh", "-ec", """objcopy --only-keep-debug app debug; objcopy -S -K inner_one debug mini
        xz mini; rm debug; strip app; objcopy --add-section .gnu_debugdata=mini.xz app""",
        cwd=tmp_path)
    assert names_at(host, path, code) == ["inner_one", "call_one"]

    patch(path, section(path, ".gnu_debugdata")[0] + 40, b"damage")
    result = host("report", recording_in(path, code))
    assert "call_one" in result.stdout and "inner_one" not in result.stdout
    assert ".gnu_debugdata is damaged" in result.stderr


@pytest.fixture(scope="module")
def go_build(tool, tmp_path_factory):
    """A Go program, stripped by Go's linker, and its functions."""
    folder = tmp_path_factory.mktemp("go")
    (folder / "app.go").write_text("""package main
        type queue struct{ n int }
        //go:noinline
        func (q *queue) push() { q.n++ }
        func main() { new(queue).push() }""")

    def build(path, *flags):
        for strip in "-w", "-s -w":
            tool("go")("build", *flags, f"-ldflags={strip}", "-o", path, folder / "app.go",
                       env={**os.environ, "GOCACHE": str(folder / "cache")})
            if strip == "-w":
                code = functions(path)
        assert not functions(path)
        return {code[name][at]: name for name in ("main.main", "main.(*queue).push", "runtime.main")
                for at in (0, -1)}

    return build


def test_a_stripped_go_program(host, go_build, tmp_path):
    path = tmp_path / "app"
    expected = go_build(path)
    assert names_at(host, path, expected) == list(expected.values())

    bare = shutil.copy(path, tmp_path / "bare")
    sstrip(bare)
    assert names_at(host, bare, expected) == list(expected.values())

    table = section(path, ".gopclntab")[0]
    patch(path, table + 24, bytes(8))  # the address of the code, which Go 1.26 leaves out
    assert names_at(host, path, expected) == list(expected.values())

    patch(path, table, b"\xe0")
    assert "table of Go functions" in host("report", recording_in(path, expected)).stderr
