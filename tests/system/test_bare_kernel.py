"""On a kernel without perf events and ftrace, mote records what it can and says what is missing."""

import re

import pytest

from recordings import info
from rig import build
from rig.process import ROOT, run

pytestmark = pytest.mark.guests("arm64:bare")


def test_it_has_statistics_and_no_tracing(guest):
    guest.run("test ! -e /proc/sys/kernel/perf_event_paranoid && ! grep tracefs /proc/filesystems")
    guest.run("cd /proc; cat slabinfo pressure/memory diskstats vmstat self/io self/smaps "
              "sys/kernel/core_pattern && grep tmpfs filesystems && grep '/data ext4' mounts")
    guest.run("ip link set lo up && ping -c 1 127.0.0.1")


def test_doctor_names_what_is_missing(guest):
    result = guest.run("mote doctor", check=False)
    verdicts = {line[:18].strip(): line[18:] for line in result.lines}
    assert result.status == 1
    for feature, option in {"sampling": "PERF_EVENTS", "stack copies": "PERF_EVENTS",
                            "(cycles)": "PERF_EVENTS", "tracepoints": "FTRACE",
                            "function tracer": "FUNCTION_TRACER"}.items():
        assert re.match(f"needs CONFIG_{option}", verdicts[feature]), feature
    for feature in "/proc", "/sys", "kernel names", "kernel log", "control socket", "locked memory":
        assert verdicts[feature] == "ok", feature


@pytest.mark.parametrize("command, option", [
    ("record -o ring", "PERF_EVENTS"),
    ("record -a -g -e cpu-clock -o ring", "PERF_EVENTS"),
    ("record -e cycles -o ring", "PERF_EVENTS"),
    ("stat", "PERF_EVENTS"),
    ("record -e sched:sched_switch -o ring", "FTRACE"),
    ("trace", "FTRACE"),
    ("ftrace", "FTRACE"),
])
def test_a_command_names_the_option_that_it_needs(guest, command, option):
    result = guest.run(f"rm -f ring ran; mote {command} touch ran", check=False)
    cause, cure = result.stderr.splitlines()
    assert result.status == 1 and cause.startswith("mote: cannot") and f"CONFIG_{option}" in cure
    guest.run("test ! -e ring && test ! -e ran")


@pytest.mark.parametrize("profile, cause", [("defconfig", "this kernel has no perf events"),
                                            ("vitals", "this build has no CONFIG_PERF")])
def test_the_daemon_records_vitals_and_says_why_it_has_no_samples(guest, host, profile, cause):
    mote = guest.mote(profile)
    shipped = (ROOT / "board/common/mote.conf").read_text()
    others = re.sub(r"(?m)^(output|vitals) = .*", "", shipped)
    others += "event = cpu-clock\n" * (profile == "defconfig")
    guest.put(f"{others}output = /data/ring\nvitals = 1m\n", "mote.conf")
    try:
        said = guest.run(f"rm -f /data/ring; dmesg -c >/dev/null; {mote} start -c mote.conf 2>&1;"
                         f"dmesg; {mote} mark door opened; echo a kernel line >/dev/kmsg").stdout
    finally:
        guest.run(f"{mote} stop")
    ring = guest.get("/data/ring")
    assert f"recording no samples, as {cause}" in said
    shown = host("info", ring)
    assert f"there are no samples, as {cause}" in shown.stdout + shown.stderr
    assert info(host, ring)["samples"] == 0
    assert re.search("door opened(?s:.*)a kernel line", host("script", ring).stdout)
    assert "process[init].rss" in host("vitals", "--show", "process", ring).stdout


def test_the_vitals_profile_has_no_code_for_perf_and_needs_none(guest):
    def functions(profile):
        return set(run("nm", "-j", f"{build.mote(guest.board, profile)}.elf").lines)

    assert "attr_open" in functions("defconfig") - functions("vitals")
    mote = guest.mote("vitals")
    assert "needs" not in guest.run(f"{mote} doctor | grep -v '^('").stdout
    assert "no functions: this build" in guest.run(f"{mote} top -n 1 -d 100ms").stdout
    for options in "", "-e cpu-clock":
        result = guest.run(f"{mote} record {options} -o ring true", check=False)
        assert result.status and "CONFIG_PERF" in result.stderr
    needs = build.make(f"O={build.mote(guest.board, 'vitals').parent}", "kernel-fragment").stdout
    assert "CONFIG_TASK_IO_ACCOUNTING=y" in needs and not re.search("PERF|PMU|FTRACE", needs)
