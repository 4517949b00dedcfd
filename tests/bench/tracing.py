"""Tracepoints, system-wide recording and function graphs, in an emulated guest.

Bytes are as on a device. Times and rates are the emulator's, and only their ratios mean anything.
"""

import re

from places import (PERF_RECORD, emulated, measure, mote_bytes, mote_info, perf_bytes,
                    perf_samples, size, xz_size)
from table import at_least, at_most, column, heading, repeat, row

# BusyBox at work, as "$1" rounds each; the function graph takes one.
WORKLOADS = {
    "files": "for i in $(seq $1); do find /sys/bus -type f | sort | gzip | wc -c; done",
    "processes": "for i in $(seq $(($1 * 8))); do /bin/cat /etc/group | /bin/sed 1q; done",
    "pipes": "dd if=/bin/busybox bs=512 count=$(($1 * 150)) | tr a-z A-Z | cat | md5sum",
}
ROUNDS = 20
EVENTS = {"scheduler event": "-a -e sched:sched_switch,sched:sched_wakeup,sched:sched_waking",
          "system call event": "-e raw_syscalls:sys_enter,raw_syscalls:sys_exit"}

STORM_CALLS = 400_000
STORM = "-m 128 -e raw_syscalls:sys_enter"
FIRST_RATE, RATE_STEP = 25_000, 1.5
IDLE_SECONDS = 10
GRAPH_BUFFER_KIB = 4096
# These hold a whole run, so that neither recorder loses events or needs fast runs.
AMPLE_BUFFER_KIB = 256 * 1024


def workload(guest, name, rounds):
    guest.put(f"exec >/dev/null 2>&1\n{WORKLOADS[name]}\n", name)
    return f"/bin/sh /tmp/{name} {rounds}"


def tracepoints(folder):
    heading("Bytes per tracepoint record, in a guest")
    with emulated(folder) as guest:
        for title, events in EVENTS.items():
            for name in WORKLOADS:
                arguments = f"-m 2048 {events} -- {workload(guest, name, ROUNDS)}"
                values = repeat(lambda: {
                    "mote": mote_bytes(guest, f"record --no-symbols {arguments}"),
                    **perf_bytes(guest, arguments)})
                row(f"{title}, {name}", values, at_most(0.5, "perf -z"), at_most(1, "xz -6"))


def _rate_of(result):
    return int(re.search(r"storm: (\d+)", result.stderr)[1])


def _storm(guest, tool, calls, rate=""):
    """The rate reached, and the share of the calls that the recording lacks."""
    command = f"{STORM} -- storm {calls} {rate}"
    if tool == "mote":
        result = guest.run(f"mote record --no-symbols -o - {command} >mote.out")
        kept = mote_info(guest.get("mote.out"))["samples"]
    else:
        result = guest.run(f"rm -f perf.data; {PERF_RECORD} -z -o perf.data {command}")
        kept = perf_samples(guest, "perf.data")
    return {"rate": _rate_of(result), "lost": max(0, 1 - kept / calls)}


def _highest_rate(guest, tool):
    """Raises the rate until events are lost, or the storm can go no faster."""
    best, rate = 0, FIRST_RATE
    while not (outcome := _storm(guest, tool, rate, rate))["lost"]:
        best = max(best, outcome["rate"])
        if outcome["rate"] < rate / RATE_STEP:
            break
        rate = int(rate * RATE_STEP)
    return best


def _unread_rate(guest):
    """Both of the guest's CPUs are one thread here, so any reader slows the storm down."""
    result = guest.run(f"rm -f perf.data; {PERF_RECORD} --overwrite -o perf.data {STORM} -- "
                       f"storm {STORM_CALLS}")
    return _rate_of(result)


def _wakeups(guest, recorder):
    """Of its main thread, each second, once it has settled."""
    count = "sed -n 's/^voluntary_ctxt_switches://p' /proc/$!/status"
    before, after = guest.run(f"rm -f /data/idle; {recorder} -o /data/idle & sleep 3; {count}; "
                              f"sleep {IDLE_SECONDS}; {count}; kill $!; wait").lines
    return (int(after) - int(before)) / IDLE_SECONDS


def storm(folder):
    heading("Storms and idleness, emulated")
    tools = ("mote", "perf -z")
    with emulated(folder) as guest:
        values = repeat(lambda: {tool: _storm(guest, tool, STORM_CALLS) for tool in tools})
        row("system calls flat out, 512 KiB buffers: % lost", column(values, "lost", 100),
            at_most(1, "perf -z"))
        values = repeat(lambda: {tool: _highest_rate(guest, tool) / 1000 for tool in tools})
        row("highest rate without loss, thousands a second", values, at_least(5, "perf -z"))
        row("… and the most that the kernel makes, with no reader",
            repeat(lambda: {"perf": _unread_rate(guest) / 1000}))
        for title, event in (("user time", "cpu-clock:u"), ("idle time too", "cpu-clock -F 99")):
            values = repeat(lambda: {"mote": _wakeups(guest, f"mote record -a -e {event}"),
                                     "perf -z": _wakeups(guest, f"{PERF_RECORD} -z -a -e {event}")},
                            times=1)
            # A window of whole seconds can hold one tick more than it has seconds.
            row(f"idle -a, sampling {title}: wake-ups of the loop a second", values,
                at_most(1 + 1 / IDLE_SECONDS))


def _trace_cmd(guest, options, kib=GRAPH_BUFFER_KIB):
    cost = measure(guest, f"trace-cmd record -q -b {kib} --compression none "
                          f"-o trace.dat {options}")
    guest.run("trace-cmd reset; trace-cmd convert --compression zstd -i trace.dat -o zstd.dat")
    stats = guest.run("trace-cmd report --stat -i trace.dat").stdout

    def total(name):
        return sum(map(int, re.findall(rf"^{name}: (\d+)", stats, re.MULTILINE)))

    sizes = {"trace-cmd": size(guest, "trace.dat"), "zstd": size(guest, "zstd.dat"),
             "xz -6": xz_size(guest.get("trace.dat"))}
    # It takes these figures before its readers have emptied the buffers.
    kept = total("read events") + total("entries")
    return cost, sizes, kept, total("overrun") + total("dropped events")


def _graph(guest, command, empty, kib):
    options = f"-m {kib}K --inherit -o -"
    cost = measure(guest, f"mote ftrace {options} -- {command} >mote.out")
    stream = guest.get("mote.out")
    info, length = mote_info(stream), stream.stat().st_size
    kept, lost = info["samples"], info["lost"]
    result = {"mote": {**cost, "bytes": length / kept, "net": length / kept,
                       "lost": lost / (kept + lost)}}

    cost, sizes, kept, lost = _trace_cmd(guest, f"-p function_graph -F -c {command}", kib)
    for tool, length in sizes.items():
        result[tool] = {**cost, "bytes": length / kept, "net": (length - empty[tool]) / kept,
                        "lost": lost / (kept + lost)}
    return result


def ftrace(folder):
    heading("Function graph, in a guest; zstd and xz are of trace-cmd's file")
    # mote takes at most a quarter of the memory for its buffers.
    with emulated(folder, memory=3072) as guest:
        empty = _trace_cmd(guest, "-p function_graph -l ksys_sync -F /bin/true")[1]
        for name in WORKLOADS:
            command = workload(guest, name, 1)
            values = repeat(lambda: _graph(guest, command, empty, AMPLE_BUFFER_KIB), times=1)
            row(f"bytes per event, {name}, in ample buffers", column(values, "bytes"),
                at_most(1 / 8, "trace-cmd"), at_most(0.6, "zstd"), at_most(1, "xz -6"))
            row("… less the peer's symbol table and formats", column(values, "net"))

        command = workload(guest, "files", 1)
        values = repeat(lambda: _graph(guest, command, empty, GRAPH_BUFFER_KIB))
        recorders = {tool: values[tool] for tool in ("mote", "trace-cmd")}
        row("files, in 4 MiB buffers: % lost", column(recorders, "lost", 100),
            at_most(1, "trace-cmd"))
        row("… bytes per event", column(values, "bytes"))
        row("… peak RSS of all its processes, KiB", column(recorders, "rss"),
            at_most(1 / 4, "trace-cmd"))
