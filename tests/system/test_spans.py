"""Spans from mote_spans.h and from trace_marker, through the recorder, on real kernels."""

import re
import shlex

import pytest

from recordings import info
from rig import build
from rig.process import ROOT, run
from shipped_device import CONFIG, RING, brief, summarize

RECORD = "rm -f /data/ring; mote record --no-samples --spans --size 2M -o /data/ring"
MARKER = "/sys/kernel/tracing/trace_marker"
MS = 1_000_000


@pytest.fixture
def device(guest):
    guest.program("spanner")
    guest.run("rm -f /data/ring /tmp/flag*")
    yield guest
    guest.run("mote stop; killall spanner; true")


def start(device, more=""):
    device.put(f"output = /data/ring\nsize = 2M\nno-samples = yes\n{more}", "/tmp/spans.conf")
    device.run("mote start -c /tmp/spans.conf")


def spans(host, ring, *options):
    whole = host("report", "--spans", "--json", *options, ring).json()
    return {**whole, **{row["name"]: row for row in whole["spans"] + whole["counters"]}}


@pytest.mark.parametrize("compiler", [
    "gcc -std=c99", "clang -std=gnu11", "g++ -std=c++11 -x c++", "clang++ -std=c++17 -x c++"])
def test_the_header_needs_nothing_and_may_be_in_every_file(tool, tmp_path, compiler):
    name, *options = compiler.split()
    (tmp_path / "a.c").write_text('#include <mote_spans.h>\nint other(void);\n'
                                  'int main(void) { MOTE_SPAN("a"); return other(); }\n')
    (tmp_path / "b.c").write_text('#include <mote_spans.h>\nint other(void);\n'
                                  'int other(void) { mote_counter("b", 1); return 0; }\n')
    tool(name)(*options, "-O2", "-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Wconversion",
               "-Werror", f"-I{ROOT}/include", tmp_path / "a.c", tmp_path / "b.c",
               "-o", tmp_path / "program")
    assert run("nm", tmp_path / "program").stdout.count(" mote_spans_own\n") == 1


@pytest.mark.guests("*", "arm64:bare")
def test_the_daemon_gets_the_spans_of_any_user_with_their_own_times(device, host):
    start(device)
    programs = ["spanner"]
    if device.machine.board.compat and device.kernel != "bare":
        programs.append(device.program("spanner", compat=True).split("/")[-1])
    times = [device.run(f"su user -c '{program} threads 4 slow 30'").stdout.split()
             for program in programs]
    device.run("mote stop")

    ring = device.get("/data/ring")
    for program, (before, after) in zip(programs, times):
        worst = spans(host, ring, "--comm", program)["frame"]["worst"]
        assert int(before) <= worst["time_ns"] <= int(after) - worst["duration_ns"]
        assert worst["duration_ns"] >= 30 * MS and worst["tid"] == worst["pid"]
    found = spans(host, ring, "--comm", "worker")
    assert found["outer"]["count"] == found["inner"]["count"] == 20 * len(programs)
    assert (found["round"]["least"]["value"], found["round"]["most"]["value"]) == (-1, 3)
    assert (found["lost"], found["stray_ends"]) == (0, 0)
    threads = set(re.findall(r"worker +(\d+)", host("script", ring).stdout))
    assert len(threads) == 4 * len(programs)


def test_the_example_has_its_late_frame(device, host):
    device.put(build.program(ROOT / "examples/spans/camera.c", device.board), "/usr/bin/camera")
    device.run("mote record --spans -o /data/ring camera 50")
    found = spans(host, device.get("/data/ring"))
    assert [found[name]["count"] for name in ("frame", "encode", "store")] == [50] * 3
    assert found["store"]["worst"]["duration_ns"] >= 120 * MS
    assert found["frames stored"]["last"]["value"] == 50


def test_the_shipped_config_leads_from_a_late_frame_to_the_culprit(steady, host):
    lines = "#trigger = span:frame\n#longer-than = 100ms\n#off-cpu = yes\n"
    assert lines in CONFIG
    steady.put(CONFIG.replace(lines, lines.replace("#", "")), "/tmp/late.conf")
    steady.put(build.program(ROOT / "examples/spans/camera.c", steady.board), "/usr/bin/camera")
    steady.run(f"rm -f {RING}; dmesg -c; mote start -c /tmp/late.conf && camera 60; mote stop")
    ring = steady.get(RING)
    steady.run(f"rm {RING}")

    result = summarize(host, ring)
    assert brief(result) == [("trigger", "camera", 1)]
    [finding] = result["findings"]
    assert finding["next"] == f"mote-host why --span frame --incident 1 {ring}"
    sentence = finding["more"].splitlines()[0]
    waited = re.search(r"waited (\d+) ms for a lock; woken by cleaner, .*nanosleep", sentence)
    assert waited and 115 <= int(waited[1]) <= 125, finding["more"]


def test_with_no_recorder_a_span_makes_no_system_call(device):
    few, many = (device.run(f"mote trace spanner span {count}").lines for count in (1, 100000))
    assert len(few) == len(many) and any("memfd_create" in line for line in many)


@pytest.mark.guests("x86_64", "arm64:bare")
def test_an_application_notices_recorders_that_come_and_go(device, host):
    device.run("su user -c 'spanner span 3 touch /tmp/flag0 listen span 7 "
               "touch /tmp/flag1 await /tmp/flag2 alone touch /tmp/flag3 listen span 9 "
               "touch /tmp/flag4 await /tmp/flag5 alone touch /tmp/flag6' >/dev/null 2>&1 &")
    device.wait_until("test -e /tmp/flag0")
    start(device)
    device.wait_until("test -e /tmp/flag1")
    device.run("mote stop; touch /tmp/flag2")
    assert spans(host, device.get("/data/ring"))["short"]["count"] == 7
    device.wait_until("test -e /tmp/flag3")
    start(device)
    device.wait_until("test -e /tmp/flag4")
    device.wait_until("mote snapshot && test $(wc -c </data/ring) -gt 0")
    # The application has written too little to have woken this recorder even once.
    device.run("kill -9 $(pidof mote); touch /tmp/flag5")
    device.wait_until("test -e /tmp/flag6")
    assert spans(host, device.get("/data/ring"))["short"]["count"] == 9


def test_a_recorder_in_another_network_namespace_is_not_taken_for_dead(device, host):
    device.run("unshare -n spanner span 1 touch /tmp/flag0 listen span 400 touch /tmp/flag1 "
               ">/dev/null 2>&1 &")
    device.wait_until("test -e /tmp/flag0")
    start(device)
    device.wait_until("test -e /tmp/flag1")
    device.run("mote stop")
    assert spans(host, device.get("/data/ring"))["short"]["count"] == 400


def test_two_recorders_each_get_all_of_a_program_that_forks(device, host):
    start(device)
    device.run("rm -f /tmp/second; mote record --no-samples --spans --size 1M -o /tmp/second -- "
               "spanner span 2 fork fork span 5; mote stop")
    for ring in device.get("/data/ring"), device.get("/tmp/second"):
        assert spans(host, ring)["short"]["count"] == 22
        assert len(set(re.findall(r"spanner +(\d+)", host("script", ring).stdout))) == 4


def test_a_process_that_execs_again_and_again_does_not_fill_the_table(device, host):
    start(device)
    # The answer to each command shows that the recorder has had its turn.
    device.run("spanner $(for i in $(seq 80); do echo span 1 touch at$i await go$i exec; done) &"
               "for i in $(seq 80); do until test -e at$i; do sleep 0.01; done;"
               "mote status >/dev/null; touch go$i; done; wait; rm at[0-9]* go[0-9]*; mote stop")
    found = spans(host, device.get("/data/ring"))
    assert (found["short"]["count"], found["lost"]) == (80, 0)


def test_giving_up_an_old_ring_does_not_end_a_span_in_the_newest(device, host):
    start(device)
    # The recorder meets the ninth ring when its span has begun.
    device.run(f"kill -STOP $(pidof mote); spanner {'span 1 exec ' * 8} slow 2000 &"
               "until grep -q nanosleep /proc/$!/wchan; do sleep 0.05; done;"
               "kill -CONT $(pidof mote); wait; mote stop")
    found = spans(host, device.get("/data/ring"))
    assert (found["frame"]["count"], found["frame"]["open"], found["stray_ends"]) == (1, 0, 0)


def test_a_recorder_that_is_stuck_holds_nobody_up_and_counts_what_it_missed(device, host):
    start(device)
    device.run("kill -STOP $(pidof mote); spanner span 100000; kill -CONT $(pidof mote); mote stop")
    found = spans(host, device.get("/data/ring"))
    # The thread's name is a line too.
    assert (found["short"]["count"], found["lost"]) == (512, 200001 - 1024)


def test_a_garbled_ring_and_a_file_size_limit_hurt_nobody(device, host):
    start(device)
    device.run("spanner span 1 garble; spanner nofile span 1; spanner slow 1; mote stop")
    ring = device.get("/data/ring")
    found = spans(host, ring)
    assert found["frame"]["count"] == 1 and found["lost"] >= 512
    assert "\x1b" not in host("script", ring).stdout and info(host, ring)["complete"]


def test_writers_in_pid_namespaces_are_told_apart(device, host):
    device.put(f'#!/bin/sh\nprintf $1 >/proc/self/comm\necho "B|$$|work" >{MARKER}\n'
               f'echo "hello from $1" >{MARKER}\necho "E|$$" >{MARKER}\n', "/usr/bin/inside")
    device.run("mote record -a -e sched:sched_switch --markers --size 2M -o /data/ring -- sh -c '"
               "unshare -pf inside boxA; unshare -pf inside boxB;"
               "unshare -pf spanner threads 3 slow 1'")
    ring = device.get("/data/ring")
    marks = re.findall(r"(\w+) +(\d+) .* mark: hello from (\w+)", host("script", ring).stdout)
    assert [(task, text) for task, _, text in marks] == [("boxA", "boxA"), ("boxB", "boxB")]
    assert re.findall(r"(\w+)/\d+ mark: hello", host("trace", "--comm", "boxA", ring).stdout) == [
        "boxA"]
    assert spans(host, ring, "--comm", "boxB")["work"]["count"] == 1
    found = spans(host, ring)
    assert found["frame"]["worst"]["pid"] > 1 and found["inner"]["count"] == 15


@pytest.mark.guests("x86_64", "arm64:bare")
def test_a_trigger_fires_for_a_span_that_is_late_or_never_ends(device, host):
    start(device, "keep = 1h\ntrigger = span:fr*\nlonger-than = 300ms\n"
                  "trigger = span:short\nlonger-than = 1h\nbefore = 10ms\nafter = 10ms\n")
    device.run("spanner span 10 slow 400")
    device.wait_until("mote status | grep -q 'incidents: 1'")
    device.run("spanner begin await /tmp/flag >/dev/null 2>&1 &")
    device.wait_until("mote status | grep -q 'incidents: 2'")
    device.run("mote stop")

    ring = device.get("/data/ring")
    late, stuck = [each["reason"] for each in info(host, ring)["incidents"]]
    assert float(re.fullmatch(r"span:frame took ([\d.]+) ms \(task \d+\)", late)[1]) >= 400
    assert "had not ended" in stuck
    assert spans(host, ring, "--incident", 2)["frame"]["longest_open"]["duration_ns"] > 300 * MS
    finding, = host("summary", "--json", ring).json()["findings"]
    assert (finding["kind"], finding["task"], finding["count"]) == ("trigger", "spanner", 2)
    assert finding["next"].startswith("mote-host report --spans --incident 1 ")
    assert "frame" in run(host.path, *shlex.split(finding["next"])[1:]).stdout


def test_a_trigger_sees_trace_marker_and_stores_the_whole_span(device, host):
    device.run("mote record -a --trigger span:job --longer-than 200ms --before 10ms -o /data/ring "
               f"-- sh -c 'echo \"B|1|job\" >{MARKER}; sleep 0.5; echo \"E|1\" >{MARKER}'")
    assert spans(host, device.get("/data/ring"))["job"]["worst"]["duration_ns"] >= 500 * MS


def test_the_logbook_alone_has_the_count_and_the_worst(device, host):
    start(device, "keep = 30d\ndetail = ram\n")
    device.run("mote mark before; for i in $(seq 12); do spanner span 400; mote status; done;"
               "spanner slow 50; mote mark after; mote stop")
    ring = device.get("/data/ring")
    found = spans(host, ring)
    assert found["short"]["count"] == 4800 and found["short"]["estimated"] > 0
    assert found["frame"]["worst"]["task"] == "spanner"
    assert found["frame"]["worst"]["duration_ns"] >= 50 * MS
    assert [each["text"] for each in info(host, ring)["moments"]] == ["before", "after"]


@pytest.mark.parametrize("options, message", [
    ("--trigger span:frame", "--longer-than"), ("--trigger span: --longer-than 1s", "bad span")])
def test_a_trigger_that_is_not_whole_is_refused(device, options, message):
    assert message in device.run(f"{RECORD} {options} true", check=False).stderr
