"""mote beside perf, xz, trace-cmd and atop, all in one run; docs/performance.md gives the method.

usage: make bench [T="SECTION..."] [REPEATS=3]
"""

import sys
import tempfile
from pathlib import Path

import analysis
import daemon
import flash
import fleet
import instructions
import link
import readings
import retention
import sampling
import table
import tracing
import waits
from rig.process import Failure, main

SECTIONS = {section.__name__: section for section in (
    flash.size, sampling.profile, sampling.dwarf, sampling.cost, tracing.tracepoints,
    tracing.storm, tracing.ftrace, waits.waits, readings.vitals, retention.month,
    retention.phases, link.serial, instructions.replay, daemon.daemon,
    analysis.report, analysis.flamegraph,
    analysis.perfetto, analysis.corpus, fleet.fleet)}


def bench():
    chosen = " ".join(sys.argv[1:]).replace(",", " ").split() or SECTIONS
    for name in chosen:
        if name not in SECTIONS:
            raise Failure(f"no section '{name}'; there are: {' '.join(SECTIONS)}")

    status = 0
    table.begin()
    for name in chosen:
        with tempfile.TemporaryDirectory() as folder:
            try:
                SECTIONS[name](Path(folder))
            except Failure as failure:
                print(f"section '{name}' failed:\n{failure}", file=sys.stderr)
                status = 1
    return status


main(bench)
