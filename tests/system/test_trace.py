"""mote trace: system calls, tracepoints, probes and the switch events, beside perf."""

import re

import pytest

from perf_reader import PerfReader
from recordings import info
from rig.process import run

pytestmark = pytest.mark.guests("x86_64", "arm64", "riscv64")

ENTER, EXIT = "syscalls:sys_enter_clock_nanosleep", "syscalls:sys_exit_clock_nanosleep"
SLEEP = "-e 'sched:*,syscalls:*sleep*'"
WORK = "sh -c 'cat /etc/passwd /nope; ls /; true' >/dev/null 2>&1"
TRACEFS = "/sys/kernel/tracing"


def events_in(lines):
    return [found[1] for line in lines if (found := re.search(r" (\w+:\w+)[(:]", line))]


def calls_in(lines):
    return [found[1] for line in lines if (found := re.search(r"/\d+ (\w+)\(", line))]


def recorded(guest, arguments):
    guest.run(f"rm -f /tmp/ring; mote {arguments.replace('@', '--size 2M -o /tmp/ring')}")
    return guest.get("/tmp/ring")


@pytest.mark.guests("*", "x86_64:*")
def test_calls_have_names_arguments_and_results(guest, host):
    live = guest.run("mote trace cat /nope", check=False)
    stored = host("trace", recorded(guest, "trace @ cat /nope || true"))
    assert live.status == 1
    for text in live.stdout, stored.stdout:
        assert re.search(r"\( *[\d.]+ ms\): cat/\d+ openat\(dfd: AT_FDCWD, filename: \"/nope\", "
                         r"flags: O_RDONLY.*\) = -1 ENOENT\n", text)
        assert text.endswith("exit_group(error_code: 1) = ?\n")
    assert calls_in(live.lines) == calls_in(stored.lines)


def test_the_events_are_those_that_perf_sees(guest, host, tool):
    guest.need("perf")
    events = "-e 'syscalls:*_openat,syscalls:*_close,syscalls:*_write,sched:sched_process_exec'"
    guest.run(f"perf record {events} -o /tmp/perf.data {WORK}")
    expected = guest.run("perf script -i /tmp/perf.data -F event").stdout.split()
    ring = recorded(guest, f"record @ {events} {WORK}")
    assert len(expected) > 15
    assert [name + ":" for name in events_in(host("script", ring).lines)] == expected
    exported = PerfReader(host, tool("perf"), ring).script("event,trace")
    assert [words[0] for words in exported] == expected
    assert "filename=/bin/sh" in exported[0] and "filename=/bin/sh" in host("script", ring).stdout


def test_calls_are_chosen(steady):
    def calls(options):
        return calls_in(steady.run(f"mote trace {options} sh -c 'sleep 0.5; cd /nope; true'").lines)

    assert set(calls("-e chdir,getuid")) == {"chdir", "getuid"}
    assert set(calls("")) - set(calls("-e '!brk'")) == {"brk"}
    assert "chdir" in calls("--failure") and "brk" not in calls("--failure")
    assert calls("-e clock_nanosleep,getuid --duration 400") == ["clock_nanosleep"]
    assert len(steady.run("mote trace --max-events 3 true").lines) == 3
    assert not calls("-D 3600000")
    assert re.search(r"^chdir +1 +1 ", steady.run("mote trace -s sh -c 'cd /nope; true'").stdout,
                     re.MULTILINE)
    uptime = float(steady.read("/proc/uptime").split()[0])
    assert float(steady.run("mote trace -T true").stdout.split()[0]) > uptime * 500


def test_an_interrupted_call_is_continued(steady):
    lines = steady.run("mote trace -e clock_nanosleep,sched:sched_switch sleep 0.2").lines
    start = next(i for i, line in enumerate(lines) if "clock_nanosleep(" in line)
    assert lines[start].endswith(" ...") and "sched:sched_switch" in lines[start + 1]
    ended = re.search(r"\( *([\d.]+) ms\).*\.\.\. \[continued\]: clock_nanosleep\(\) = 0",
                      "\n".join(lines[start:]))
    assert float(ended[1]) >= 200


@pytest.mark.guests("x86_64", "arm64")
def test_a_32_bit_task_gets_its_own_names(guest):
    lines = guest.run(f"mote trace {guest.program('naps', compat=True)} 1 1 1").lines
    assert {"clock_gettime64", "exit_group"} <= set(calls_in(lines))


def test_raw_syscalls_alone_give_unnamed_arguments(guest):
    text = guest.run(f"mote trace true; mount -t tmpfs none {TRACEFS}/events/syscalls; echo =====;"
                     f"mote trace cat /nope; umount {TRACEFS}/events/syscalls").stdout
    assert re.search(r"openat\((arg\d: )?(0x|-)\w+, .*ENOENT", text.split("=====")[1])


def test_system_wide_it_leaves_itself_out(guest):
    text = guest.run("mote trace -a sh -c 'sleep 0.3; ls /proc/$PPID/task >own'").stdout
    own, traced = guest.read("own").decode().split(), re.findall(r"/(\d+) \w+\(", text)
    assert "clock_nanosleep(" in text and traced and not set(own) & set(traced)


def test_hundreds_of_events_and_a_filter(guest, host):
    ring = recorded(guest, "record @ -e 'syscalls:sys_enter_*' -e sched:sched_process_exec "
                    "--filter 'filename ~ \"*ls\"' sh -c '/bin/ls; /bin/true' >/dev/null")
    counts = {event["name"]: event["samples"] for event in info(host, ring)["events"]}
    assert len(counts) > 15 and counts["syscalls:sys_enter_exit_group"] >= 2
    assert counts["sched:sched_process_exec"] == 1


def test_switch_events_frame_the_sleep(steady, host):
    switches = f"--switch-on={ENTER} --switch-off={EXIT}"
    inside = steady.run(f"mote trace {SLEEP} {switches} sleep 0.1").lines
    assert inside[0].split()[0] == "0.000" and "sched:sched_switch" in events_in(inside)
    assert all(name.startswith("sched:") for name in events_in(inside))
    framed = events_in(steady.run(f"mote trace {SLEEP} {switches} --show-on-off sleep 0.1").lines)
    assert (framed[0], framed[-1]) == (ENTER, EXIT)

    whole = recorded(steady, f"record @ {SLEEP} sleep 0.1")
    names = events_in(host("script", whole).lines)
    between = names[names.index(ENTER) + 1:names.index(EXIT)]
    for view in "script", "trace":
        assert events_in(host(view, *switches.split(), whole).lines) == between
    assert events_in(host("script", "--switch-off", ENTER, whole).lines) == \
        names[:names.index(ENTER)]
    execs = ("export", "--format", "folded", "-o", "-", "--event", "sched:sched_process_exec")
    assert host(*execs, whole).lines
    assert not host(*execs, *switches.split(), whole, check=False).lines

    gated = recorded(steady, f"record @ {SLEEP} {switches} sleep 0.1")
    assert 0 < info(host, gated)["samples"] < len(names) - 2
    assert all(line.split()[0] == "sleep" for line in host("script", gated).lines)


def test_kernel_probes_follow_a_command_that_forks(guest):
    command = "--max-stack 3 sh -c 'cat /nope; cat /nope; true'"
    text = guest.run(f"mote trace -e kprobe:do_sys_openat2 {command}").stdout
    assert len(re.findall(r"cat/\d+ kprobe:do_sys_openat2\(arg1: -100,", text)) == 2
    # At a function's entry, a kernel that walks frame pointers skips the caller.
    assert re.search(r" do_sys_openat2\n +\w*(sys_openat|syscall|ecall)", text)

    returns = guest.run(f"mote trace -e kretprobe:do_sys_openat2 {command}", check=False)
    if returns.status:
        events = "/sys/kernel/tracing/kprobe_events"
        assert guest.run(f"echo 'r:no do_sys_openat2' >>{events}", check=False).status
        assert "CONFIG_KPROBES_ON_FTRACE" in returns.stderr
    else:
        assert returns.stdout.count("kretprobe:do_sys_openat2() = -2") == 2


def test_user_probes_follow_a_command_that_forks(guest):
    path = guest.program("chain")
    symbols = run("readelf", "-sW", guest.sysroot / path[1:]).stdout
    address = int(re.search(r": (\w+) .* chain_variable$", symbols, re.MULTILINE)[1], 16)
    headers = run("readelf", "-lW", guest.sysroot / path[1:]).stdout
    offset, start = re.search(r"LOAD +(\w+) (\w+) .* R E ", headers).groups()
    place = f"{path}:{address - int(start, 16) + int(offset, 16):#x}"
    text = guest.run(f"mote trace -e uprobe:{place},uretprobe:{place} "
                     "sh -c 'chain 1; chain 1; true'").stdout
    assert text.count("(arg1: 100,") == 2 and text.count("uretprobe:") == 2


def test_a_killed_run_leaves_no_probe(guest):
    probes = "/sys/kernel/debug/kprobes/list"
    guest.run("mount -t debugfs none /sys/kernel/debug; "
              "mote trace -a -e kprobe:do_sys_openat2 >/dev/null & "
              f"until grep -q openat2 {probes}; do sleep 0.1; done; kill -9 $!; wait")
    guest.wait_until(f"! grep -q openat2 {probes}")
    guest.run("umount -l /sys/kernel/debug")
    assert not guest.read(f"{TRACEFS}/kprobe_events")


def test_names_cannot_drive_the_terminal(guest, host):
    guest.put("#!/bin/sh\n/bin/true\n", "/tmp/a\x1b[2Jb")
    arguments = "-e 'sched:sched_process_*,getuid' /tmp/a?[[]2Jb"
    ring = recorded(guest, f"trace @ {arguments}")
    for shown in (guest.run(f"mote trace {arguments}"), host("trace", ring), host("script", ring),
                  host("report", ring), host("dump", ring), host("info", ring)):
        assert "\x1b" not in shown.stdout and "[2Jb" in shown.stdout


def test_in_a_storm_each_event_is_kept_or_counted(guest, host):
    facts = info(host, recorded(guest, "record @ -m 1 -e syscalls:sys_enter_write dd if=/dev/zero "
                                "of=/dev/null bs=1 count=20000 status=none"))
    # The record of dd's exit may be among the lost.
    assert facts["lost"] and facts["samples"] + facts["lost"] in (20000, 20001)


@pytest.mark.parametrize("arguments, message", [
    ("-e nope:x", "CONFIG_"),
    ("-e kprobe:nope", "/proc/kallsyms"),
    ("-e opnat", "did you mean 'openat'"),
    ("-e sched:sched_switch --switch-on x", "they are: sched:sched_switch"),
    ("-e sched:sched_switch --filter 'nope == 1'", "nope == 1"),
    ("-e ./sleep.bpf.o", "CONFIG_BPF"),
])
def test_bad_input_names_the_cure(guest, arguments, message):
    result = guest.run(f"mote trace {arguments} true", check=False)
    assert result.status and message in result.stderr
