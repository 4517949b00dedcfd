"""The timerlat and osnoise triggers, and 'why' on them, beside rtla on a PREEMPT_RT kernel."""

import re

import pytest

from rig.qemu import steady_at

MS = 1_000_000
SETTINGS = "cd /sys/kernel/tracing; grep -r . osnoise/[cprst]*_us osnoise/cpus current_tracer " \
           "tracing_on tracing_thresh set_event; ls instances; ps | grep -c '[t]imerlat/'"
# How to run each, and the column of its longest latency, in microseconds. On a CPU this slow, each
# turn of osnoise's loop exceeds the kernel's own threshold.
RTLA = {"timerlat": ("rtla timerlat top -q -k", -1),
        "osnoise": ("rtla osnoise top -q -T 50 -p 200000 -r 200000", 6)}


@pytest.mark.guests("arm64:6.12-rt")
def test_the_tracers_trigger_and_agree_with_rtla(boot, host):
    guest = boot(**steady_at(3))
    guest.program("late")
    guest.need("rtla")
    # A CPU that never idles has no latency from this machine's load.
    guest.run("hot 0 >/dev/null 2>&1 &")

    for tracer, (rtla, column) in RTLA.items():
        # Both read the same threads of the kernel, each through an instance of its own.
        table = guest.run(
            f"{rtla} >rtla.txt & until grep -qs {tracer} /sys/kernel/tracing/instances/*/"
            f"current_tracer; do sleep 0.05; done; mote record -a --off-cpu --trigger {tracer} "
            "--longer-than 80ms --before 200ms -o - -- sh -c 'sleep 0.2; late rival; sleep 0.5' "
            ">noise.mote; kill -INT $!; wait; cat rtla.txt").stdout
        theirs = int(re.search(r"^ *0 #.*", table, re.MULTILINE)[0].split()[column]) * 1000
        path = guest.get("noise.mote")
        answer = host("why", "--json", "--sysroot", guest.sysroot, path).json()
        assert answer["subject"] == tracer and answer["task"] == f"{tracer}/0"
        assert answer["time_ns"] == pytest.approx(theirs, abs=2000) and theirs > 95 * MS
        cause = answer["causes"][0]
        assert (cause["kind"], cause["by"]["task"]) == ("runnable", "rival")
        assert cause["time_ns"] > 0.9 * theirs
        assert "rival (real-time priority 99), which ran" in answer["text"]
        assert f"{tracer} measured" in host("info", path).stdout

    # Alone, with a limit left behind that would stop the trace; and then killed.
    guest.run("echo 1 >/sys/kernel/tracing/osnoise/stop_tracing_us")
    before = guest.run(SETTINGS, check=False).stdout
    record = "mote record -C 0 --trigger timerlat --longer-than 80ms -o - --"
    guest.run(f"{record} sh -c 'sleep 0.1; late rival' >alone.mote")
    assert "held for" in host("why", guest.get("alone.mote")).stdout
    assert guest.run(SETTINGS, check=False).stdout == before
    guest.run(f"{record} sh -c 'kill -9 $PPID' >/dev/null", check=False)
    assert guest.run(SETTINGS, check=False).stdout != before
    guest.run("mote ftrace --reset")
    assert guest.run(SETTINGS, check=False).stdout == before


def test_a_kernel_without_them_is_named_as_the_cause(guest):
    result = guest.run("mote record -a --trigger timerlat --longer-than 1ms -o - true", check=False)
    assert result.status == 1 and "CONFIG_TIMERLAT_TRACER" in result.stderr
