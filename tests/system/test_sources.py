"""Rules for the source tree as a whole."""

from collections import defaultdict

from rig import build
from rig.process import ROOT, run

FOLDERS = "arch board cmd core drivers examples host os scripts tests".split()


def listing(lists, more_than):
    """In full, where pytest would show only the first few."""
    return "\n".join(f"{key}: {' '.join(items)}" for key, items in lists.items()
                     if len(items) > more_than)


def writable_symbols(source, folder):
    """Unoptimized, so that none is dropped. Without PIE, a constant pointer is read-only."""
    config = build.mote().parent / "autoconf.h"
    run(build.compiler(), "-std=gnu11", "-O0", "-fno-pie", "-D_GNU_SOURCE", '-DMOTE_VERSION=""',
        f"-I{ROOT}", "-include", config, "-c", source, "-o", folder / "object.o")
    symbols = (line.split() for line in run("nm", "--portability", folder / "object.o").lines)
    return [name for name, kind, *_ in symbols if kind in "bBCdDgGsS"]


def test_writable_data_is_found_and_constants_are_not(tmp_path):
    (tmp_path / "each.c").write_text(
        'int zeroed; static int set = 1; const char *const names[] = { "a" };\n'
        "int count(void) { static int calls; return calls++ + set; }\n")
    found = writable_symbols(tmp_path / "each.c", tmp_path)
    assert {name.split(".")[0] for name in found} == {"zeroed", "set", "calls"}


def test_core_has_no_writable_data(tmp_path):
    """All state is in objects of the caller's, so one process can run several recorders."""
    found = {str(source.relative_to(ROOT)): writable_symbols(source, tmp_path)
             for source in sorted(ROOT.glob("core/**/*.c"))}
    assert found and not any(found.values()), listing(found, more_than=0)


def test_no_two_files_share_a_name():
    places = defaultdict(list)
    for path in (path for folder in FOLDERS for path in ROOT.glob(f"{folder}/**/*.[ch]")):
        # Each architecture has its own version of a few files.
        if path.parent.parent != ROOT / "arch":
            places[path.name].append(str(path.parent.relative_to(ROOT)))
    assert set(places.pop("main.c", [])) <= {"cmd", "host"}
    assert max(map(len, places.values())) == 1, listing(places, more_than=1)
