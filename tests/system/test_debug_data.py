"""DWARF in each form that it is shipped in: it is read, or the user is told why not."""

import shutil
import struct

import pytest

from elf_files import functions, patch, recording_in, section
from recordings import stacks
from rig.process import ROOT, run

SHARED = "/usr/lib/debug/.dwz/package.debug"
HIDDEN = "media::(anonymous namespace)::"
INLINED = {f"{HIDDEN}Parser::run", f"{HIDDEN}Parser::Cursor::run", f"{HIDDEN}Painter<7>::run",
           "media::run", "main::{lambda at line 30}::operator()",
           "main::{lambda at line 31}::operator()"}


class App:
    """programs/scopes.cc, with a sample at each byte of main()."""

    def __init__(self, host, folder, flags=""):
        self.host, self.path, self.root = host, folder / "app", folder / "root"
        run("g++", "-O2", "-g", *flags.split(), ROOT / "tests/system/programs/scopes.cc", "-o",
            self.path, cwd=folder)
        self.ring = recording_in(self.path, functions(self.path)["main"])

    def inlined(self, *options):
        return {name for stack in stacks(self.host, self.ring, *options)
                for name in stack.split(";")} - {"app", "main"}

    def is_listed(self, reason, *options):
        """In the report, and beside any other view."""
        ending = self.host("report", "-g", *options, self.ring).stdout.rsplit("\n#\n")[-1]
        said = self.host("export", "--format", "folded", *options, self.ring).stderr
        assert reason in ending and "100.00%" in ending and reason in said
        return True

    def move_into_root(self):
        inside = self.root / str(self.path)[1:]
        inside.parent.mkdir(parents=True)
        (self.root / SHARED[1:]).parent.mkdir(parents=True)
        return self.path.rename(inside)


@pytest.mark.parametrize("flags", [
    "", "-gdwarf-3", "-flto", "-fdebug-types-section", "-gz=zlib", "-gz=zlib-gnu", "-gsplit-dwarf",
    "-gsplit-dwarf -gdwarf-4", "-Wl,--compress-debug-sections=zstd"])
def test_inlined_functions_keep_their_scopes(host, tmp_path, flags):
    app = App(host, tmp_path, flags)
    assert app.inlined() == INLINED
    result = host("report", "-g", app.ring)
    assert "not used" not in result.stdout + result.stderr


@pytest.mark.parametrize("link", [["-M", SHARED], ["-r"], ["-M", "/of/the/build/machine"]])
@pytest.mark.parametrize("flags", ["", "-include stdio.h -fno-eliminate-unused-debug-types"])
def test_what_dwz_moved_is_found(host, tool, tmp_path, link, flags):
    """Without types to share, it moves only strings."""
    app = App(host, tmp_path, flags)
    path, shared = app.move_into_root(), app.root / SHARED[1:]
    tool("dwz")("-m", shared, *link, path, shutil.copy(path, tmp_path / "twin"))
    assert app.inlined("--sysroot", app.root) == INLINED

    shared.unlink()
    assert not app.inlined("--sysroot", app.root)
    assert app.is_listed("dwz moved a part of it", "--sysroot", app.root)
    assert "scopes.cc:" in host("script", "--srcline", "--sysroot", app.root, app.ring).stdout


def test_a_supplementary_file_of_dwarf_5_lends_no_wrong_names(host, tool, tmp_path):
    app = App(host, tmp_path)
    tool("dwz")("-5", "-m", tmp_path / "shared", app.path, shutil.copy(app.path, tmp_path / "twin"))
    assert not app.inlined() and app.is_listed("run dwz without -5")


def test_split_dwarf_that_is_gone(host, tmp_path):
    app = App(host, tmp_path, "-gsplit-dwarf")
    [split] = tmp_path.glob("*.dwo")
    split.unlink()
    assert app.is_listed(f"'{split}', which is missing")


@pytest.mark.parametrize("flags, offset, data, reason", [
    ("-gz=zlib", 0, struct.pack("=I", 77), "unknown type 77"),
    ("-gz=zlib", 8, struct.pack("=Q", 1 << 40), "larger than 4096 MiB"),
    ("-gz=zlib", 40, b"damage", "section is damaged"),
    ("-Wl,--compress-debug-sections=zstd", 24, b"damage", "section is damaged"),
    ("", 4, b"\x63\x63", "DWARF is damaged")])
def test_debug_data_that_cannot_be_read(host, tmp_path, flags, offset, data, reason):
    app = App(host, tmp_path, flags)
    patch(app.path, section(app.path, ".debug_info")[0] + offset, data)
    assert not app.inlined() and app.is_listed(reason)


def test_a_damaged_line_table(host, tmp_path):
    app = App(host, tmp_path)
    patch(app.path, section(app.path, ".debug_line")[0] + 4, b"\x63\x63")
    assert app.is_listed("DWARF is damaged")


def test_a_debug_file_of_another_build(host, tmp_path):
    app = App(host, tmp_path, "-Wl,--build-id=none")
    run("sh", "-ec", "objcopy --only-keep-debug app app.debug; "
        "objcopy -g --add-gnu-debuglink=app.debug app", cwd=tmp_path)
    assert app.inlined() == INLINED
    patch(tmp_path / "app.debug", section(tmp_path / "app.debug", ".comment")[0], b"new")
    assert not app.inlined() and app.is_listed("fails the checksum")


def test_a_file_that_is_cut_short(host, tmp_path):
    app = App(host, tmp_path)
    app.path.write_bytes(app.path.read_bytes()[:-3000])
    assert app.is_listed("is cut short")
