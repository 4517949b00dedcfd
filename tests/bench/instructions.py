"""Instructions per sample from the parser to the checksum, over the same records on each processor.

replay.c is linked against the very objects of each board's mote.
"""

import re

from places import WORKLOADS, Native, emulated
from recordings import record_bytes
from rig import build
from rig.board import NATIVE, Machine
from rig.guest import Guest
from rig.process import ROOT, Program, run
from table import at_most, heading, row
from tracing import EVENTS, workload

COUNTED_BOARDS = ("arm64", "riscv64")
GOALS = {"no stacks": 1000, "-g": 2500, "dwarf": 15000, "scheduler event": 1500}


def _replay(board, folder):
    out = build.mote(board).parent
    link = (out / "mote.elf.cmd").read_text().split()
    run(*[word for word in link if not re.search(r"cmd/main\.o$|-Map=|callgraph", word)],
        f"-I{ROOT}", "-include", out / "autoconf.h", "-std=gnu11", "-D_GNU_SOURCE", "-w",
        "-fno-strict-aliasing", ROOT / "tests/bench/replay.c", "-o", folder / f"replay-{board}")
    return folder / f"replay-{board}"


def _capture(folder):
    """Files of decoded records, by title."""
    streams = {}
    for suffix, name in ("", "mixed"), (" of unseen", "unseen"):
        # A tiny build leaves the chains as the kernel gave them, for the replay to scrub.
        for title, profile, options in (
                ("no stacks", "defconfig", "--no-symbols"), ("-g", "tiny", "-g"),
                ("dwarf", "defconfig", "--no-symbols -F 250 --call-graph dwarf")):
            mote = build.mote(profile=profile)
            streams[title + suffix] = Native(folder).run(
                f"{mote} record -e cpu-clock {options} -o - {WORKLOADS[name]}").data
    with emulated(folder) as guest:
        command = workload(guest, "processes", 4)
        for title, events in EVENTS.items():
            streams[title] = guest.run(f"mote record --no-symbols {events} -o - {command}").data
        streams["function graph"] = guest.run("mote ftrace --no-symbols -o - ls /dev").data
    for number, (title, stream) in enumerate(streams.items()):
        path = folder / f"records{number}"
        path.write_bytes(stream)
        path.write_bytes(record_bytes(Program(build.host()), path))
        yield title, path


def _per_sample(count):
    """`count` runs the replay with 0 or 1, and returns its result and its instructions."""
    (_, overhead), (result, total) = count(0), count(1)
    return [(total - overhead) / int(result.stdout.split()[0])]


def replay(folder):
    heading("Instructions per sample to parse, encode and check")
    captures = dict(_capture(folder))
    native = _replay(NATIVE, folder)
    for title, path in captures.items():
        def callgrind(coding):
            result = run("valgrind", "--tool=callgrind", native, path, coding, cwd=folder)
            return result, int(re.search(r"Collected : (\d+)", result.stderr)[1])

        row(f"{title}, {NATIVE} under callgrind", {"mote": _per_sample(callgrind)},
            *[at_most(goal) for kind, goal in GOALS.items() if title.startswith(kind)])

    for board in COUNTED_BOARDS:
        (folder / board).mkdir()
        files = {"/usr/bin/replay": _replay(board, folder),
                 **{f"/{path.name}": path for path in captures.values()}}
        with Guest(Machine.named(board), folder / board, files, cpus=1,
                   qemu=["-icount", "shift=0,sleep=off"]) as guest:
            for title, path in captures.items():
                def icount(coding):
                    command = f"replay /{path.name} {coding}"
                    result = guest.run(f"mote stat -x, -e instructions {command}")
                    return result, int(result.stderr.split(",")[0])

                row(f"{title}, {board} with -icount", {"mote": _per_sample(icount)})
