"""Each system call of the recorder fails in turn: a clear message, a sound ring, no leftovers."""

import errno
import itertools
import os
import re

import pytest

from recordings import info
from rig import build
from rig.process import run

SHORT_WRITE = 0
ERRORS = {"EINTR": errno.EINTR, "ENOSPC": errno.ENOSPC, "EIO": errno.EIO, "EMFILE": errno.EMFILE,
          "ENOMEM": errno.ENOMEM, "short": SHORT_WRITE}
# In a guest each run takes long, so there only every so many calls fail.
STRIDE = int(os.environ.get("MOTE_FAILURE_STRIDE", 61))
KERNEL_STATE = """cd /sys/kernel/tracing
grep -H . current_tracer tracing_on trace_clock buffer_size_kb set_event set_ftrace_pid \
    set_ftrace_filter set_graph_function max_graph_depth tracing_thresh trace_options \
    kprobe_events enabled_functions | sed 's/7 (expanded: \\(.*\\))/\\1/'
ls instances"""


def outcome(result):
    """Whether a call was failed, and what mote said."""
    said, failed = re.fullmatch(r"(?s)(.*)fail_call: (-?\d+) \d+\n", result.stderr).groups()
    assert result.status in (0, 1), result
    assert not result.status or said.startswith("mote: "), result
    return failed != "-1", said


@pytest.mark.parametrize("error", ERRORS)
def test_record(mote, host, hot, tmp_path, error):
    ring = tmp_path / "ring"
    record = [mote, "record", "-e", "cpu-clock:u", "-g", "--size", "64K", "-o", ring, hot, 2]
    for n in itertools.count(1):
        ring.unlink(missing_ok=True)
        result = run(build.program("fail_call"), n, ERRORS[error], *record, check=False)
        failed, said = outcome(result)
        summary = re.fullmatch(r"mote: (\d+) samples, 0 lost.*\n", said)
        if summary:
            facts = info(host, ring)
            assert (facts["samples"], facts["damaged_bytes"]) == (int(summary[1]), 0), result
        elif ring.exists():
            run(*record)
            assert info(host, ring)["damaged_bytes"] == 0, result
        assert error != "short" or summary, result
        if not failed:
            break
    assert n > 3


@pytest.mark.parametrize("command", [
    "ftrace -G vfs_read --graph-depth 2 --graph-opts nosleep-time -e sched:sched_switch",
    "trace -e kprobe:vfs_read,openat",
])
def test_the_kernel_is_left_as_it_was(guest, command):
    guest.program("fail_call")
    mote = f"/usr/bin/mote {command} --no-symbols --size 64K -o /tmp/failing true"
    guest.run(mote)
    before = guest.run(KERNEL_STATE).stdout
    for n, error in zip(itertools.count(1, STRIDE), itertools.cycle(list(ERRORS.values())[:-1])):
        result = guest.run(f"rm -f /tmp/failing; fail_call {n} {error} {mote}", check=False)
        failed, said = outcome(result)
        if "--reset" in said:
            guest.run("mote ftrace --reset")
        assert guest.run(KERNEL_STATE).stdout == before, result
        if not failed:
            break
    assert n > 1
