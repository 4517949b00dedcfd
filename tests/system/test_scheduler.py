"""The one model of the scheduler, through the report and the timeline, on made-up schedules."""

import re

import pytest

import synthetic as s
from synthetic import enter, leave, switch, waking
from timeline_page import timeline_spans

IDLE, ANN, BOB, EVE = ("swapper", 0), ("ann", 11), ("bob", 12), ("eve", 13)
PREEMPTED, ASLEEP, BLOCKED = 0, 1, 2
READ, WRITE, EXECVE = 0, 1, 59


@pytest.fixture
def schedule(tmp_path):
    def write(*records, letters=s.STATES_SINCE_4_14, cpus=1):
        return s.write(tmp_path / "schedule", s.preamble(1, more=f"cpus={cpus}"),
                       s.scheduler_events(1, letters), s.call_events(1), *records,
                       s.note(s.END, 100))

    return write


@pytest.fixture
def drawn(host):
    """The spans on one of each task's tracks in the timeline, as (name, start, end)."""
    def read(path, *options, track="state"):
        return timeline_spans(host("timeline", "-o", "-", *options, path).stdout, track)

    return read


def reported(host, path, *options):
    """Each task's seconds of running, being preempted and sleeping."""
    rows = [line.split() for line in host("report", "--sched", *options, path).lines
            if re.match(r" +\d", line)]
    return {row[-1]: tuple(float(cell) / 1000 for cell in row[1:4]) for row in rows}


def test_the_report_and_the_timeline_agree(host, schedule, drawn):
    path = schedule(switch(1, 0, IDLE, PREEMPTED, ANN), switch(3, 0, ANN, PREEMPTED, BOB),
                    switch(4, 0, BOB, BLOCKED, ANN), waking(6, 0, BOB),
                    switch(7, 0, ANN, ASLEEP, BOB), switch(9, 0, BOB, ASLEEP, IDLE))
    assert reported(host, path) == {"ann": (5, 1, 0), "bob": (3, 0, 2)}
    assert drawn(path) == {
        "ann": [("running", 1, 3), ("waiting for a CPU", 3, 4), ("running", 4, 7)],
        "bob": [("running", 3, 4), ("blocked", 4, 6), ("waiting for a CPU", 6, 7),
                ("running", 7, 9)]}


@pytest.mark.parametrize("renaming", [s.comm(2, 11, "bob", s.EXEC),
                                      s.execution(2, 0, 11, "/bin/bob")], ids=["comm", "exec"])
def test_a_task_has_the_name_from_its_exec(host, schedule, drawn, renaming):
    path = schedule(s.comm(1, 11, "ann"), switch(1, 0, IDLE, PREEMPTED, ANN), renaming,
                    switch(3, 1, IDLE, PREEMPTED, IDLE))
    assert reported(host, path) == {"bob": (2, 0, 0)}
    assert drawn(path) == {"bob": [("running", 1, 3)]}


def test_a_run_on_a_cpu_that_is_left_out_is_no_wait(host, schedule, drawn):
    path = schedule(switch(1, 0, IDLE, PREEMPTED, ANN), switch(2, 0, ANN, PREEMPTED, BOB),
                    switch(3, 1, IDLE, PREEMPTED, ANN), switch(7, 1, ANN, PREEMPTED, IDLE),
                    switch(8, 0, BOB, ASLEEP, ANN), switch(9, 0, ANN, ASLEEP, IDLE))
    assert drawn(path, "--cpu", 0)["ann"] == [("running", 1, 2), ("waiting for a CPU", 7, 8),
                                              ("running", 8, 9)]
    assert reported(host, path, "--cpu", 0)["ann"] == (2, 1, 0)


@pytest.mark.parametrize("loss", [s.note(s.LOSS, 4, 7), b""], ids=["counted", "unnoticed"])
def test_a_task_whose_exit_was_lost_does_not_live_on(host, schedule, drawn, loss):
    path = schedule(switch(1, 0, IDLE, PREEMPTED, ANN), switch(2, 0, ANN, PREEMPTED, BOB),
                    switch(3, 0, BOB, ASLEEP, ANN), loss, switch(5, 0, IDLE, PREEMPTED, EVE),
                    switch(50, 0, EVE, ASLEEP, IDLE))
    assert drawn(path)["ann"] == [("running", 1, 2), ("waiting for a CPU", 2, 3)]
    assert reported(host, path)["ann"] == (1, 1, 0)


@pytest.mark.parametrize("letters, state, wait", [
    (s.STATES_SINCE_4_14, 0x100, "waiting for a CPU"), (s.STATES_SINCE_4_14, 0x80, None),
    (s.STATES_OF_4_4, 0x800, "waiting for a CPU"), (s.STATES_OF_4_4, 0x200, None),
    (s.STATES_OF_4_4, 0x82, "blocked"), (s.STATES_OF_4_4, 0x402, None)])
def test_states_have_the_bits_of_the_recorded_kernel(schedule, drawn, letters, state, wait):
    path = schedule(switch(1, 0, IDLE, PREEMPTED, ANN), switch(2, 0, ANN, state, IDLE),
                    switch(3, 0, IDLE, PREEMPTED, ANN), letters=letters)
    assert [name for name, start, _ in drawn(path)["ann"] if start == 2] == [wait] * bool(wait)


@pytest.mark.parametrize("letters, dead", [(s.STATES_SINCE_4_14, 0x10), (s.STATES_OF_4_4, 0x40)])
def test_the_tid_of_a_dead_task_is_a_new_task(host, schedule, letters, dead):
    heir = ("heir", ANN[1])
    path = schedule(switch(1, 0, IDLE, PREEMPTED, ANN), switch(2, 0, ANN, dead, IDLE),
                    switch(5, 0, IDLE, PREEMPTED, heir), switch(7, 0, heir, ASLEEP, IDLE),
                    letters=letters)
    assert reported(host, path) == {"ann": (1, 0, 0), "heir": (2, 0, 0)}


def test_a_thread_that_execs_goes_on_as_its_leader(host, schedule):
    path = schedule(switch(1, 0, IDLE, PREEMPTED, EVE), s.execution(3, 0, 11, "/bin/bob", 13),
                    switch(4, 0, ("bob", 11), ASLEEP, IDLE))
    assert reported(host, path) == {"eve": (2, 0, 0), "bob": (1, 0, 0)}


@pytest.mark.parametrize("cpus", [1, 2])
def test_a_task_may_have_moved_to_a_cpu_that_was_not_recorded(host, schedule, drawn, cpus):
    path = schedule(switch(1, 0, IDLE, PREEMPTED, ANN), switch(2, 0, ANN, PREEMPTED, BOB),
                    switch(9, 0, BOB, ASLEEP, EVE), cpus=cpus)
    assert (("waiting for a CPU", 2, 9) in drawn(path)["ann"]) == (cpus == 1)
    assert ("-C left them out" in host("report", "--sched", path).stdout) == (cpus == 2)


def test_a_call_ends_where_the_filters_do_not_look(schedule, drawn):
    path = schedule(s.comm(1, 11, "ann"), enter(1, 0, 11, READ), leave(2, 1, 11, READ, 0),
                    enter(3, 1, 11, WRITE), leave(4, 0, 11, WRITE, 0), enter(5, 0, 11, EXECVE),
                    s.comm(6, 11, "bob", s.EXEC), leave(7, 0, 11, EXECVE, 0),
                    switch(50, 0, IDLE, PREEMPTED, EVE))
    assert drawn(path, "--cpu", 0, track="system calls")["bob"] == [
        ("read", 1, 2), ("execve", 5, 7)]
    assert drawn(path, "--comm", "ann", track="system calls")["ann"][-1] == ("execve", 5, 7)


def test_a_call_does_not_take_the_exit_of_another_after_a_loss(schedule, drawn):
    path = schedule(s.comm(1, 11, "ann"), enter(1, 0, 11, READ), s.note(s.LOSS, 4, 2),
                    leave(9, 0, 11, WRITE, 0))
    assert drawn(path, track="system calls") == {"ann": [("read", 1, 1)]}


def test_a_tid_that_is_used_again_has_its_own_tracks(schedule, drawn):
    path = schedule(s.comm(1, 11, "ann"), s.comm(1, 12, "bob"), enter(1, 0, 11, READ),
                    s.fork(5, 12, 11), enter(6, 0, 11, WRITE), leave(7, 0, 11, WRITE, 0))
    assert drawn(path, track="system calls") == {"ann": [("read", 1, 1)], "bob": [("write", 6, 7)]}


@pytest.mark.parametrize("loss, shown", [(s.note(s.LOSS, 4, 7), "1000.000?"), (b"", "49000.000+")])
def test_a_boot_does_not_wait_for_a_process_whose_exit_may_be_lost(host, schedule, loss, shown):
    path = schedule(switch(1, 0, IDLE, PREEMPTED, ANN), switch(2, 0, ANN, ASLEEP, IDLE), loss,
                    switch(50, 0, IDLE, PREEMPTED, EVE))
    lines = host("report", "--boot", path).lines
    assert {line.split()[1] for line in lines if line.endswith(" ann")} == {shown}
