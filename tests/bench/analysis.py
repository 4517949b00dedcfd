"""mote-host beside perf report on the very same samples, and the import of perf's files."""

import os
from pathlib import Path

from places import WORKLOADS, Native, measure, mote_info, size
from rig.process import ROOT
from table import at_most, column, heading, repeat, row

SCALE = 10
LARGE_FILE = 100_000


def _record(here, name, options, rounds):
    here.get("rounds").write_text(f"{WORKLOADS['mixed']}\n" * rounds)
    here.run(f"mote record -e cpu-clock {options} -o - sh rounds >{name}")
    return mote_info(here.get(name))["samples"]


def _compare(here, title, options, speedup):
    samples = _record(here, "short", options, 1)
    here.run("rm -f perf.data; mote-host export --format perf -o perf.data short")
    # perf would start addr2line for inlined frames, which measure does not count as perf.
    values = repeat(lambda: {
        "mote": measure(here, "mote-host report short >/dev/null"),
        "perf": measure(here, "perf report --stdio --no-inline -i perf.data >/dev/null")})
    row(f"{title}, {samples:,} samples: CPU, ms", column(values, "cpu", 1000),
        at_most(1 / speedup, "perf"))
    row("… peak RSS, MiB", column(values, "rss", 1 / 1024), at_most(1, "perf"))

    more = _record(here, "long", options, SCALE)
    longer = repeat(lambda: {"mote": measure(here, "mote-host report long >/dev/null")})
    base = min(column(values, "cpu")["mote"])
    row(f"… CPU for {more / samples:.1f} times the samples, as a multiple",
        column(longer, "cpu", 1 / base), at_most(more / samples))
    row("… peak RSS for those, MiB", column(longer, "rss", 1 / 1024))


def report(folder):
    heading("report, native")
    here = Native(folder)
    _compare(here, "-g", "-F 10000 -g", 2)
    _compare(here, "dwarf", "-F 4000 --call-graph dwarf", 5)


def corpus(folder):
    source = Path(os.environ.get("MOTE_CORPUS", ROOT.parent / "shared/corpus"))
    files = [path for path in sorted(source.glob("*.data")) if path.stat().st_size > LARGE_FILE]
    heading("Imported perf.data beside zstd -1, KiB" if files else f"Not run: no {source}")
    here = Native(folder)
    for path in files:
        here.run(f"rm -f imported; mote-host import -o imported {path}; zstd -1 <{path} >packed")
        row(path.name, {"mote": [size(here, "imported") / 1024],
                        "perf": [path.stat().st_size / 1024],
                        "zstd": [size(here, "packed") / 1024]}, at_most(1, "zstd"))
