"""mote-host beside perf report on the very same samples, its import, and its largest outputs."""

import os
from pathlib import Path

from places import HERE, WORKLOADS, Native, emulated, measure, mote_info, size
from rig import build
from rig.process import ROOT
from table import at_most, column, heading, repeat, row
from tracing import ROUNDS, workload

SCALE = 10
LARGE_FILE = 100_000
EXPORTED = "sched:sched_switch,sched:sched_waking,cpu-clock/call-graph=fp,freq=99/"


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


def _record_branching(here, name, seconds):
    here.run(f"mote record -e cpu-clock:u -F 20000 -g -m 16M -o - "
             f"{build.program(HERE / 'branching.c')} {seconds} >{name}")


def flamegraph(folder):
    heading("Pages of a recording whose stacks are nearly all distinct, native")
    here = Native(folder)
    _record_branching(here, "ring", SCALE)
    report = repeat(lambda: {"mote": measure(here, "mote-host report ring >/dev/null")})
    row(f"report, {mote_info(here.get('ring'))['samples']:,} samples: CPU, ms",
        column(report, "cpu", 1000))
    row("… peak RSS, MiB", column(report, "rss", 1 / 1024))
    for command, page in ("flamegraph", "page.html"), ("flamegraph", "page.svg"), (
            "summary", "page.html"):
        costs = repeat(lambda: {"mote": measure(here, f"mote-host {command} -o {page} ring")})
        row(f"{command} -o {page}: its size, MB", {"mote": [size(here, page) / 1e6]}, at_most(10))
        for field, name, *goal in ("cpu", "CPU"), ("rss", "peak RSS", at_most(2)):
            row(f"… {name}, as a multiple of report's",
                column(costs, field, 1 / min(column(report, field)["mote"])), *goal)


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


def _export_both(here, title):
    """Of the recordings "short" and "long"."""
    short, long = (repeat(lambda: {"mote": measure(
        here, f"mote-host export --format perfetto -o - {name} >/dev/null")})
        for name in ("short", "long"))
    few, many = (mote_info(here.get(name))["samples"] for name in ("short", "long"))
    row(f"{title}, {few:,} samples: CPU, ms", column(short, "cpu", 1000))
    row("… peak RSS, MiB", column(short, "rss", 1 / 1024))
    row(f"… peak RSS for {many / few:.1f} times the samples, as a multiple",
        column(long, "rss", 1 / min(column(short, "rss")["mote"])), at_most(1.5))


def perfetto(folder):
    heading("The Perfetto export, native")
    here = Native(folder)
    with emulated(folder) as guest:
        for name, times in ("short", 1), ("long", SCALE):
            guest.put(f"{workload(guest, 'pipes', ROUNDS)}\n" * times, "rounds")
            guest.run(f"mote trace -a --syscalls -e {EXPORTED} --vitals 1s -m 64M -o - "
                      f"sh rounds >{name}")
            guest.get(name, here.get(name))
    _export_both(here, "a guest's switches, calls and vitals")
    for name, times in ("short", 1), ("long", SCALE):
        _record_branching(here, name, times)
    _export_both(here, "distinct stacks")
