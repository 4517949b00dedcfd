"""How far back a ring reaches: a replayed month, and a minute's logbook of a real workload."""

import math
import re
import shutil
from datetime import datetime, timezone

from places import HERE, WORKLOADS, Native, measure, mote_info
from recordings import record_bytes, share, stacks
from rig import build
from rig.board import NATIVE
from rig.process import ROOT, Program, run
from table import at_least, at_most, heading, repeat, row

SECOND = 10**9
HOUR = 3600 * SECOND
DAYS = 36
WEAR_DAYS = 8
TASKS = ("camera", "encoder", "uploader")
# In each phase, the milliseconds that the tasks take in turn.
PHASES = ((160, 20, 20), (20, 160, 20), (0, 60, 140), (70, 70, 60))
PHASE_SECONDS = 15
WRAPPED = ("clock_read poll fdatasync scan_target perf_source vitals_source kmsg_source "
           "medium_kind medium_open").split()
SOURCES = (HERE / "month.c", HERE / "nand.c", ROOT / "tests/unit/support/random_record.c",
           ROOT / "tests/unit/support/random_vitals.c")


def _replayer(folder):
    """--wrap cannot see through link-time optimization."""
    out = build.OUT / f"{NATIVE}-month"
    build.make(f"O={out}", f"qemu-{NATIVE}_defconfig", "all", "CONFIG_LTO=")
    link = (out / "mote.elf.cmd").read_text().split()
    run(*[word for word in link if not re.search(r"cmd/main\.o$|-Map=|callgraph", word)],
        f"-I{ROOT}", "-include", out / "autoconf.h", "-std=gnu11", "-D_GNU_SOURCE", "-w", "-O2",
        "-fno-strict-aliasing", *(f"-Wl,--wrap={name}" for name in WRAPPED), *SOURCES,
        "-o", folder / "month")
    return folder / "month"


def _config(folder, output, more=""):
    text = (ROOT / "board/common/mote.conf").read_text()
    text = re.sub(r"(?m)^output = .*", f"output = {output}", text)
    (folder / "mote.conf").write_text(text + more)
    return folder / "mote.conf"


def _date(nanoseconds):
    return f"{datetime.fromtimestamp(nanoseconds / SECOND, timezone.utc):%Y-%m-%dT%H:%M:%S.%f}Z"


def _stacks_by_hour(host, ring, last):
    dump = host("script", "--since", _date(last - 720 * HOUR), "--until", _date(last - HOUR), ring)
    hours = [0] * 719
    times = [float(time) for time in re.findall(r" (\d+\.\d+): +\d+ +cpu-clock", dump.stdout)]
    for time in times:
        hours[min(int((time - times[0]) / 3600), len(hours) - 1)] += 1
    return sorted(hours)


def month(folder):
    heading(f"A replay of {DAYS} busy days with the shipped mote.conf, on a fake clock")
    host, replayer = Program(build.host()), _replayer(folder)
    ring, records = folder / "ring", folder / "records"
    Native(folder).run(f"mote record -e cpu-clock -g -o profile -- {WORKLOADS['mixed']}")
    records.write_bytes(record_bytes(host, folder / "profile"))

    run(replayer, _config(folder, ring), records, DAYS, timeout=1800)
    info = mote_info(ring)
    tiers = info["tiers"]
    last = tiers["logbook"]["last_date_ns"]
    vitals = host("vitals", "--json", "--since", _date(last - 720 * HOUR), ring).json()
    hours = _stacks_by_hour(host, ring, last)
    row("days that the logbook reaches back",
        {"mote": [tiers["logbook"]["duration_ns"] / HOUR / 24]}, at_least(30))
    row("readings an hour, in the last 30 days", {"mote": [len(vitals["readings"]) / 720]},
        at_least(60))
    row("stacks in the median hour", {"mote": [hours[len(hours) // 2]]}, at_least(300))
    row("… and in the poorest", {"mote": [hours[0]]})
    row("incidents with their detail",
        {"mote": [sum(incident["detail"] for incident in info["incidents"])]}, at_least(16))
    row("latest minutes in full", {"mote": [tiers["detail"]["duration_ns"] / SECOND / 60]},
        at_least(15))

    here = Native(folder)
    row("its summary: CPU, as a multiple of info's", repeat(lambda: {
        "mote": measure(here, "mote-host summary ring >/dev/null")["cpu"] /
        measure(here, "mote-host info ring >/dev/null")["cpu"]}), at_most(2))
    host("summary", "-o", folder / "page.html", ring)
    row("… its page, MB", {"mote": [(folder / "page.html").stat().st_size / 1e6]}, at_most(5))

    config = _config(folder, "nand", "detail = ram\n")
    counts = run(replayer, config, records, WEAR_DAYS, timeout=1800).stdout.split()
    written, erased = (int(count) / 1024 / WEAR_DAYS for count in counts)
    row("detail = ram, on NAND: KiB written a day", {"mote": [written]}, at_most(1024))
    row("… and erased", {"mote": [erased]}, at_most(1024))


def _shares(host, path, since, until):
    period = ("--since", _date(since), "--until", _date(until))
    weights = stacks(host, path, *period)
    stored = len(host("script", *period, path).stdout.split("cpu-clock")) - 1
    return {task: share(weights, f"{task};") for task in TASKS}, stored


def phases(folder):
    heading("--keep 60s in 256 KiB beside a full recording of the same run, native")
    here, host = Native(folder), Program(build.host())
    for task in TASKS:
        shutil.copy(build.program("hot"), folder / task)
    script = "date +%s%N >>phases\n"
    for times in PHASES:
        turn = "; ".join(f"./{task} {time}" for task, time in zip(TASKS, times) if time)
        script += (f"end=$(($(date +%s) + {PHASE_SECONDS}))\n"
                   f"while [ $(date +%s) -lt $end ]; do {turn}; done\ndate +%s%N >>phases\n")
    (folder / "workload").write_text(script)
    here.run("mote record -e cpu-clock -g -o full -- "
             "mote record -e cpu-clock -g -o ring --keep 60s --size 256K -- sh workload")

    edges = [int(line) for line in (folder / "phases").read_text().split()]
    for number, period in enumerate(zip(edges, edges[1:]), 1):
        (thinned, stored), (full, _) = (_shares(host, folder / name, *period)
                                        for name in ("ring", "full"))
        errors = [abs(thinned[task] - true) / math.sqrt(true * (1 - true) / stored)
                  for task, true in full.items() if true]
        row(f"phase {number}, {stored:,} samples: worst share, in standard errors",
            {"mote": [max(errors)]}, at_most(3))
