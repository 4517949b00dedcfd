"""The Perfetto export, by SQL in Perfetto's own trace processor."""

import re
import struct
from collections import Counter

import pytest

import synthetic as s
import synthetic_vitals as v
from browser_page import distinct_stacks, profile
from crashing import RING, crash, daemon, install
from recordings import info
from synthetic import enter, leave, switch, waking
from trace_processor import TraceProcessor

IDLE, ANN, BOB, EVE = ("swapper", 0), ("ann", 11), ("bob", 12), ("eve", 13)
PREEMPTED, ASLEEP, BLOCKED, DEAD = 0, 1, 2, 0x10
STATES = ("select name, state, ts / 1e9, (ts + dur) / 1e9 from thread_state "
          "join thread using (utid) where dur > 0 order by name, ts")
RUNS = ("select cpu, name, ts / 1e9, (ts + dur) / 1e9 from sched join thread using (utid) "
        "where tid order by cpu, ts")
SLICES = ("select slice.name, depth, ts / 1e9, (ts + dur) / 1e9 from slice "
          "join thread_track on track_id = thread_track.id join thread using (utid) "
          "where thread.name = '{}' order by ts, depth, slice.id")
COUNTER = ("select ts / 1e9, value from counter join counter_track on track_id = counter_track.id "
           "where name = '{}' order by ts")
STACKS = """
    with recursive path(id, names) as (
        select c.id, name from stack_profile_callsite c
            join stack_profile_frame f on frame_id = f.id where parent_id is null
        union all select c.id, names || ';' || name from path
            join stack_profile_callsite c on parent_id = path.id
            join stack_profile_frame f on frame_id = f.id)
    select thread.name || ';' || names, count() from perf_sample
        join path on callsite_id = path.id join thread using (utid) group by 1"""


@pytest.fixture(scope="module")
def exported(host, tool):
    """Exports a recording, and returns a function from SQL to rows."""
    processor = TraceProcessor(tool("node").path, tool("trace_processor").path)
    yield lambda path, *options: processor.load(
        host("export", "--format", "perfetto", "-o", "-", *options, path).data)
    processor.close()


@pytest.fixture
def made(tmp_path):
    return lambda *records: s.write(
        tmp_path / "made", s.preamble(1, date=1.8e9), s.scheduler_events(1), s.call_events(1),
        s.profile_event(1), *records, s.note(s.END, 100))


def mark(time, text, writer=(11, 11)):
    return s.note(s.MARK, time, *writer, text)


def test_runs_and_states(made, exported):
    sql = exported(made(
        switch(1, 0, IDLE, PREEMPTED, ANN), switch(3, 0, ANN, PREEMPTED, BOB),
        switch(4, 0, BOB, BLOCKED, ANN), waking(6, 1, BOB), switch(7, 1, IDLE, PREEMPTED, BOB),
        switch(8, 0, ANN, ASLEEP, IDLE), switch(9, 1, BOB, DEAD, ANN),
        switch(10, 1, ANN, ASLEEP, IDLE)))
    assert sql(RUNS) == [(0, "ann", 1, 3), (0, "bob", 3, 4), (0, "ann", 4, 8), (1, "bob", 7, 9),
                         (1, "ann", 9, 10)]
    assert sql(STATES) == [
        ("ann", "Running", 1, 3), ("ann", "R", 3, 4), ("ann", "Running", 4, 8), ("ann", "S", 8, 9),
        ("ann", "Running", 9, 10), ("bob", "Running", 3, 4), ("bob", "D", 4, 6), ("bob", "R", 6, 7),
        ("bob", "Running", 7, 9)]
    assert sql("select end_state from sched where ts = 7e9") == [("X",)]
    assert sql("select to_realtime(cast(3e9 as int))") == [(1_800_000_002 * 10**9,)]


def test_no_wait_is_invented_for_a_cpu_left_out_or_a_loss(made, exported):
    def waits(sql):
        return [row[2:] for row in sql(STATES) if row[:2] == ("ann", "R")]

    start = switch(1, 0, IDLE, PREEMPTED, ANN), switch(2, 0, ANN, PREEMPTED, BOB)
    away = switch(3, 1, IDLE, PREEMPTED, ANN), switch(7, 1, ANN, ASLEEP, IDLE)
    end = switch(8, 0, BOB, ASLEEP, ANN), switch(9, 0, ANN, ASLEEP, IDLE)
    assert waits(exported(made(*start, *end))) == [(2, 8)]
    assert waits(exported(made(*start, *away, *end), "--cpu", 0)) == []
    assert waits(exported(made(*start, s.note(s.LOSS, 5, 2), *end))) == []


def test_a_task_is_renamed_by_exec_and_its_tid_may_be_used_again(made, exported):
    sql = exported(made(
        s.comm(1, 11, "ann"), s.comm(1, 12, "bob"), switch(1, 0, IDLE, PREEMPTED, ANN),
        enter(1.5, 0, 11, 0), leave(1.75, 0, 11, 0, 0), s.comm(2, 11, "eve", s.EXEC),
        switch(3, 0, ("eve", 11), DEAD, IDLE), s.fork(4, 12, 11),
        switch(5, 0, IDLE, PREEMPTED, ("bob", 11)), enter(6, 0, 11, 1), leave(7, 0, 11, 1, 0),
        switch(8, 0, ("bob", 11), ASLEEP, IDLE)))
    assert sql(RUNS) == [(0, "eve", 1, 3), (0, "bob", 5, 8)]
    assert sql(SLICES.format("eve")) == [("read", 0, 1.5, 1.75)]
    assert sql(SLICES.format("bob")) == [("write", 0, 6, 7)]
    assert sql("select name from process where pid = 11") == [("eve",), ("bob",)]


def test_spans_nest_even_where_they_share_their_times(made, exported):
    lines = {2: "B frame,B first,B inner", 3: "E,E,B second,B none,E",
             4: "E,B last,E,E,B next,B none,E", 5: "E"}
    marks = [mark(time, "|11|".join(line.split()) if " " in line else "E|11")
             for time, text in lines.items() for line in text.split(",")]
    sql = exported(made(s.comm(1, 11, "ann"), *marks))
    assert sorted(sql(SLICES.format("ann"))) == sorted([
        ("frame", 0, 2, 4), ("first", 1, 2, 3), ("inner", 2, 2, 3), ("second", 1, 3, 4),
        ("none", 2, 3, 3), ("last", 1, 4, 4), ("next", 0, 4, 5), ("none", 1, 4, 4)])


def test_spans_that_never_end_nest_too(made, exported):
    marks = [mark(2, f"B|11|{name}") for name in ("outer", "inner", "done")]
    sql = exported(made(s.comm(1, 11, "ann"), *marks, mark(3, "E|11")))
    assert sql(SLICES.format("ann")) == [
        ("outer", 0, 2, 100), ("inner", 1, 2, 100), ("done", 2, 2, 3)]


def test_a_logbook_gives_its_spans_in_any_order_and_each_keeps_its_length(tmp_path, exported):
    def kept(name, size, end, depth=0, is_counter=False):
        return s.note(s.KEPT_SPAN, 60, size, 7 << 32 | round((60 - end) * 1000),
                      struct.pack("<IIBB", 11, 11, depth, is_counter) + name.encode())

    spans = [("frame", 40, 45, 0), ("frame", 10, 11, 0), ("store", 39.75, 44, 1),
             ("store", 20, 21, 1), ("idle", 50, 50, 0)]
    (tmp_path / "ring").write_bytes(b"".join(s.segment([
        s.preamble(1), s.comm(1, 11, "ann"),
        *(kept(name, s.ns(end - start), end, depth) for name, start, end, depth in spans),
        kept("queue", 9000, 30, is_counter=True), kept("queue", 500, 5, is_counter=True),
        s.note(s.END, 100)], 2, s.LOGBOOK)))
    sql = exported(tmp_path / "ring")
    assert sorted(sql(SLICES.format("ann"))) == sorted(
        (name, 0, *times) for name, *times, _ in spans)
    assert sql(COUNTER.format("queue")) == [(5, 0.5), (30, 9)]
    assert sql("select distinct string_value from args where key = 'debug.detail'") == [
        ("from the logbook, where it stands for 7",)]
    assert exported(tmp_path / "ring", "--time", "42,43")(SLICES.format("ann")) == [
        ("frame", 0, 42, 43), ("store", 0, 42, 43)]


def test_counters_of_an_application_and_the_vitals(made, exported):
    def reading(time, cpu, anon, **more):
        return time, [v.row("mem", available=anon * 10), v.row("cpu", id=1, user=cpu),
                      v.row("process", "ann", 11, cpu=cpu, anon=anon, fds=0, **more)]

    vitals = v.notes([reading(10, 1000, 4096), reading(20, 6000, 4096),
                      reading(30, 7000, 8192, end=1)])
    path = made(s.comm(1, 11, "ann"), mark(2, "C|11|queue|3"), mark(3, "C|11|queue|0.5"), *vitals)
    sql = exported(path)
    assert sql(COUNTER.format("queue")) == [(2, 3), (3, 0.5)]
    assert sql(COUNTER.format("mem.available")) == [(10, 40960), (30, 81920)]
    assert sql(COUNTER.format("cpu[1].user")) == [(10, 50), (20, 10)]
    assert sql(COUNTER.format("process.cpu")) == [(10, 50), (20, 10), (30, 0)]
    assert sorted(sql("select t.name, unit is 'bytes' from process_counter_track t "
                      "join process p using (upid) where p.name = 'ann'")) == [
        ("process.anon", True), ("process.cpu", False), ("queue", False)]
    assert not exported(path, "--comm", "bob")("select * from process_counter_track")


def test_recordings_follow_each_other_with_tasks_of_their_own(tmp_path, exported):
    def recording(number, date, task):
        return b"".join(s.segment([
            s.preamble(1, date, boot=str(number)), s.scheduler_events(1),
            switch(1, 0, IDLE, PREEMPTED, task), switch(3, 0, task, ASLEEP, IDLE),
            s.note(s.END, 4)], flags=s.RING, recording=number))

    (tmp_path / "ring").write_bytes(recording(1, 1.8e9, ANN) +
                                    recording(2, 1.8e9 + 50, ("bob", 11)))
    assert exported(tmp_path / "ring", "--recording", "all")(RUNS) == [
        (0, "ann", 1, 3), (0, "bob", 51, 53)]


def test_texts_outlive_many_others(made, exported):
    calls = [enter(3 + i / 1000, 0, 12, 0, i) + leave(3.0005 + i / 1000, 0, 12, 0, i)
             for i in range(10_000)]
    sql = exported(made(enter(2, 0, 11, 2, 0x50), s.note(s.ARGUMENT, 2, 11, 0x50, "/slow\0"),
                        *calls, leave(50, 0, 11, 2, -2)))
    details = sql("select name, extract_arg(arg_set_id, 'debug.detail') from slice order by ts")
    assert details[0] == ("open", '("/slow", O_RDONLY, 0, 0, 0, 0) = -1 ENOENT')
    assert len(set(details)) == 10_001


def test_stacks_that_it_has_forgotten_are_written_again(host, exported, tmp_path):
    """More distinct stacks than the export remembers, and then the first ones once more."""
    stacks = distinct_stacks(6000, 24, ["a", "b"], "leaf")
    ring = profile(tmp_path / "ring", stacks + stacks[:100])
    assert dict(exported(ring)(STACKS)) == Counter(
        ";".join([task, *frames]) for task, frames, _ in stacks + stacks[:100])


def test_stacks_are_those_of_the_folded_export(mote, host, hot, exported, tmp_path):
    ring = tmp_path / "ring"
    mote("record", "-e", "cpu-clock:u", "-g", "-o", ring, hot, "-c", 1, 200)
    sql = exported(ring)
    stacks = sql(STACKS)
    leaves = Counter()
    for stack, count in stacks:
        leaves[stack] += count
    folded = dict(line.rsplit(" ", 1) for line in host("export", "-f", "folded", ring).lines)
    assert {stack.partition(";")[2] for stack in leaves} == {
        stack.partition(";")[2] for stack in folded}
    assert any(re.match("hot-child;.*;hot_outer;hot_middle;hot_leaf$", stack) for stack in leaves)
    assert sum(leaves.values()) == info(host, ring)["samples"]
    assert (str(hot.path),) in sql("select name from stack_profile_mapping")
    assert sql("select name from perf_counter_track") == [("cpu-clock:u",)]


@pytest.mark.parametrize("switches", [
    "-e sched:sched_switch,sched:sched_waking", "--switch-events"])
def test_a_real_recording_agrees_with_the_report(guest, host, exported, switches):
    guest.run(f"mote trace -a --syscalls -e 'irq:*,cpu-clock/freq=99/' {switches} "
              "--vitals 100ms -m 4M -o - sh -c 'hot 100 | cat /nope -; sleep 0.3' >/tmp/busy")
    ring = guest.get("/tmp/busy")
    sql = exported(ring)
    reported = {int(row[0]): float(row[1]) for line in host("report", "--sched", ring).lines
                if re.match(r" +\d+ +[\d.]+ +\d", line) and float((row := line.split())[1])}
    for table, condition in ("sched", "tid"), ("thread_state", "state = 'Running'"):
        ran = dict(sql(f"select tid, sum(dur) / 1e6 from {table} join thread using (utid) "
                       f"where {condition} group by tid"))
        assert len(reported) > 4
        assert {tid: ran[tid] for tid in reported} == pytest.approx(reported, abs=0.01)
    assert "clock_nanosleep" in [row[0] for row in sql(SLICES.format("sleep"))]
    assert {("hot",), ("cat",)} <= set(sql("select name from process"))
    assert sql("select * from args where string_value glob '*\"/nope\"*ENOENT'")
    assert sql("select * from slice where name = 'softirq TIMER'")
    assert sql("select * from perf_sample") and sql(COUNTER.format("mem.available"))
    assert bool(sql("select * from thread_state where waker_utid")) == ("waking" in switches)


def test_waits_without_every_switch_are_slices(guest, host, exported):
    guest.run("mote record --off-cpu -o - sleep 0.2 >/tmp/waits")
    sql = exported(guest.get("/tmp/waits"))
    assert {"running", "waiting for a CPU"} <= {row[0] for row in sql(SLICES.format("sleep"))}
    assert not sql(RUNS)


def test_a_daemon_has_its_marks_triggers_and_crashes_as_instants(guest, host, exported):
    install(guest)
    with daemon(guest):
        guest.run("mote mark hello; mote snapshot")
        crash(guest, "fatal segv")
    ring = guest.get(RING)
    instants = ("select slice.name from slice join track on track_id = track.id "
                "where track.name = 'marks' and dur = 0 order by ts")
    text = "\n".join(name for name, in exported(ring)(instants))
    assert re.match(r"mark: hello\ntrigger: .*snapshot", text)
    assert len(re.findall(r"(?m)^crash: fatal\[\d+\]: SIGSEGV at 0x120", text)) == 1
    assert "crash: fatal" in str(exported(ring, "--comm", "fatal")(instants))
    assert "crash: fatal" not in str(exported(ring, "--comm", "other")(instants))
    assert "crash: fatal" in host("timeline", "-o", "-", ring).stdout


@pytest.mark.parametrize("tier", ["", "detail = ram"])
def test_a_daemon_has_its_spans_and_counters_in_either_tier(guest, host, exported, tier):
    guest.program("spanner")
    with daemon(guest, f"output = {RING}\nsize = 2M\nno-samples = yes\nkeep = 1h\n"
                       f"vitals = 1m\n{tier}"):
        guest.run("spanner threads 2 slow 30")
    ring = guest.get(RING)
    sql = exported(ring)
    report = host("report", "--spans", "--json", ring).json()["spans"]
    assert len(report) == 3
    assert dict(sql("select name, max(dur) from slice where name in ('frame', 'outer', 'inner') "
                    "group by name")) == {
        row["name"]: row["worst"]["duration_ns"] for row in report}
    kept = sql("select * from track where name glob 'spanner *: logbook spans'")
    assert bool(kept) == bool(tier)
    assert {-1, 3} <= {value for _, value in sql(COUNTER.format("round"))}
    assert sql(COUNTER.format("mem.available"))
