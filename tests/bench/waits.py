"""--off-cpu beside perf recording the scheduler's events with stacks, in an emulated guest."""

from places import PERF_RECORD, emulated, mote_info, size
from rig.process import Failure
from table import at_most, heading, repeat, row
from tracing import ROUNDS, WORKLOADS, workload

# The least from which perf could tell the same: each wait's stack, its length and its waker.
PERF_EVENTS = "-a -g -e sched:sched_switch,sched:sched_waking"
AMPLE_BUFFERS = "-m 2048"


def _mote(guest, options, command):
    guest.run(f"mote record -a --off-cpu {AMPLE_BUFFERS} {options} -o - -- {command} >mote.out")
    stream = guest.get("mote.out")
    if mote_info(stream)["lost"]:
        raise Failure("mote lost events, so its size would flatter it")
    return stream.stat().st_size / 1024


def _perf(guest, options, command):
    guest.run(f"rm -f perf.data; {PERF_RECORD} {options} {AMPLE_BUFFERS} {PERF_EVENTS} "
              f"-o perf.data -- {command}")
    return size(guest, "perf.data") / 1024


def waits(folder):
    heading("KiB of record -a --off-cpu, and of scheduler events with stacks, in a guest")
    with emulated(folder) as guest:
        for name in WORKLOADS:
            command = workload(guest, name, ROUNDS)
            values = repeat(lambda: {"mote": _mote(guest, "", command),
                                     "waits": _mote(guest, "-e dummy", command),
                                     "perf": _perf(guest, "", command),
                                     "perf -z": _perf(guest, "-z", command)})
            row(f"{name}, with mote's profile at 999 Hz", values, at_most(1 / 50, "perf"))
            row("… the waits alone, as perf has no profile", {**values, "mote": values["waits"]},
                at_most(1 / 50, "perf"))
