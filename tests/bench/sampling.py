"""Profiles of child processes on this machine: their bytes, and what it costs to take them."""

from places import PERF_RECORD, WORKLOADS, Native, measure, mote_bytes, perf_bytes
from table import at_most, column, heading, repeat, row

EVENT = "-e cpu-clock"
LONG_PROFILE_SECONDS = 10


def _frame_pointers(here, name, workload):
    for title, options, goal in (("no stacks", "", 0.55), ("-g", "-g", 0.6)):
        arguments = f"{EVENT} -F 4000 {options} -- {workload}"
        values = repeat(lambda: {"mote": mote_bytes(here, f"record --no-symbols {arguments}"),
                                 "named": mote_bytes(here, f"record {arguments}"),
                                 **perf_bytes(here, arguments)})
        row(f"{name}, {title}", values, at_most(goal, "perf -z"), at_most(1, "xz -6"))
        row("… with the kernel's function names", {"mote": values["named"]})


def _stack_copies(here, name, workload):
    def arguments(mode):
        return f"{EVENT} -F 1000 --call-graph {mode} -- {workload}"

    values = repeat(lambda: {
        "mote": mote_bytes(here, f"record --no-symbols {arguments('dwarf')}"),
        "full": mote_bytes(here, f"record --no-symbols {arguments('dwarf,8192,full')}"),
        **perf_bytes(here, arguments("dwarf"))})
    row(f"{name}, dwarf", values, at_most(1 / 6, "perf -z"))
    row(f"{name}, dwarf,full", {**values, "mote": values["full"]}, at_most(0.8, "perf -z"))


def profile(folder):
    heading("Bytes per sample at 4 kHz, native")
    for name, workload in WORKLOADS.items():
        _frame_pointers(Native(folder), name, workload)


def dwarf(folder):
    heading("Bytes per sample with stack copies at 1 kHz, native")
    for name, workload in WORKLOADS.items():
        _stack_copies(Native(folder), name, workload)


def _costs(here, command):
    arguments = f"{EVENT} -F 4000 -g -- {command}"
    recorders = {
        "mote": f"mote record --no-symbols -o ring {arguments}",
        "named": f"mote record -o ring {arguments}",
        "perf": f"{PERF_RECORD} -o perf.data {arguments}",
        "perf -z": f"{PERF_RECORD} -z -o perf.data {arguments}",
    }
    alone = measure(here, command)
    unrecorded = alone["cpu"] + alone["command_cpu"]
    costs = {}
    for tool, recorder in recorders.items():
        here.run("rm -f ring perf.data")
        cost = measure(here, recorder)
        costs[tool] = {**cost, "slowdown": cost["command_cpu"] / unrecorded}
    return costs


def _cpu_rows(title, values, goal, goal_with_names):
    cpu = column(values, "cpu", 1000)
    row(f"recorder CPU, ms: {title}", {**cpu, "mote": cpu["named"]},
        at_most(goal_with_names, "perf -z"))
    row("… with --no-symbols", {"mote": cpu["mote"], "perf -z": cpu["perf -z"]},
        at_most(goal, "perf -z"))


def cost(folder):
    heading("Cost of record -g at 4 kHz into a file, native")
    here = Native(folder)
    for name, workload in WORKLOADS.items():
        _cpu_rows(name, repeat(lambda: _costs(here, workload)), 0.5, 0.6)

    once = measure(here, WORKLOADS["mixed"])
    rounds = round(LONG_PROFILE_SECONDS / (once["cpu"] + once["command_cpu"]))
    here.get("long").write_text(f"{WORKLOADS['mixed']}\n" * rounds)
    values = repeat(lambda: _costs(here, "sh long"))
    _cpu_rows("ten seconds of mixed", values, 0.15, 0.45)
    rss = column(values, "rss")
    row("peak RSS, KiB", {**rss, "mote": rss["named"]}, at_most(1 / 12, "perf"))
    start = column(values, "start", 1000)
    row("time until the sampled command starts, ms", {**start, "mote": start["named"]})
    row("workload's CPU time, % of unrecorded", column(values, "slowdown", 100))
