"""--off-cpu, --wall and 'why', on the frames of programs/late.c, each late for a reason."""

import re
from types import SimpleNamespace

import pytest

from recordings import has_wrapped, info, stacks, wait_until

MS = 1_000_000
SLOW_DISK = "nr_devices=1 irqmode=2 completion_nsec=40000000"
CASES = "lock inversion hog storm pipe brisk faults mixture".split()
# But for MIPS, whose kernel gives a tracepoint no stack to tell a wait's kind by.
EVERYWHERE = pytest.mark.guests("arm", "arm64", "i386", "riscv64", "x86_64:*")


def why(host, guest, path, *options):
    answer = host("why", "--json", "--sysroot", guest.sysroot, *options, path).json()
    assert sum(cause["time_ns"] for cause in answer["causes"]) == answer["time_ns"]
    return answer


def largest(account, kind, least=0.9):
    """Its first cause, which must be of that kind and have that share."""
    cause = account["causes"][0]
    assert cause["kind"] == kind, account
    assert cause["time_ns"] >= least * account["time_ns"], account
    return cause


@pytest.fixture(scope="session")
def planted(steady, host):
    """One recording of every case. `frames` has the times that the program itself measured."""
    steady.program("late")
    steady.modprobe("null_blk", SLOW_DISK)
    lines = steady.run("mote record --off-cpu --markers -m 32M -o - -- sh -c 'for case in "
                       f"{' '.join(CASES)}; do late $case /dev/nullb0 >>frames; done' >late.mote; "
                       "cat frames; rm frames; rmmod null_blk").lines
    path = steady.get("late.mote")
    return SimpleNamespace(path=path, frames=dict(zip(CASES, lines, strict=True)),
                           why=lambda case: why(host, steady, path, "--span", case))


@EVERYWHERE
def test_a_lock_held_across_io(steady, planted):
    answer = planted.why("lock")
    lock = largest(answer, "lock")
    assert lock["by"]["task"] == "logger"
    io = largest(lock["by"], "I/O")
    assert io["function"] == "fsync" and io["time_ns"] > 35 * MS
    assert "interrupt" in io["by"]
    assert not answer["priority_inversion"]
    assert re.match(r"camera waited [\d.]+ m?s for a lock; woken by logger, which was in fsync "
                    r"for [\d.]+ m?s; woken by (the|an) interrupt", answer["text"])


@EVERYWHERE
def test_priority_inversion(steady, planted):
    answer = planted.why("inversion")
    low = largest(answer, "lock")["by"]
    hog = largest(low, "runnable")["by"]
    assert (low["task"], hog["task"]) == ("low", "hog")
    assert answer["prio"] < hog["prio"] < low["prio"]
    assert answer["priority_inversion"] and "priority inversion" in answer["text"]


@EVERYWHERE
def test_a_real_time_hog(steady, planted):
    answer = planted.why("hog")
    hog = largest(answer, "runnable")["by"]
    assert hog["task"] == "hog" and hog["time_ns"] > 95 * MS
    assert largest(hog, "running")["function"] == "crunch"
    assert "hog (real-time priority 20)" in answer["text"]
    assert not answer["priority_inversion"]


@EVERYWHERE
def test_an_interrupt_storm(steady, planted):
    """After a timer interrupt that overruns, the kernel gives the task as long: so it is half."""
    answer = planted.why("storm")
    storm, = (cause for cause in answer["causes"] if cause["kind"] == "interrupts")
    assert storm["time_ns"] == pytest.approx(answer["time_ns"] / 2, rel=0.1)
    assert "timer" in storm["by"]["interrupt"]


@pytest.mark.guests("mipsel")
def test_without_kernel_stacks_there_are_still_wakers_and_totals(steady, host, planted):
    assert largest(planted.why("lock"), "wait")["by"]["task"] == "logger"
    start, end = map(float, planted.frames["mixture"].split(","))
    weights = stacks(host, planted.path, "--wall", "--comm", "camera", "--time",
                     planted.frames["mixture"])
    assert weights.total() == pytest.approx((end - start) * 1e9, rel=0.02)


@EVERYWHERE
def test_a_pipe_with_a_slow_reader(steady, planted):
    pipe = largest(planted.why("pipe"), "I/O")
    assert (pipe["function"], pipe["waits"], pipe["by"]["task"]) == ("write", 20, "reader")
    assert largest(pipe["by"], "running")["function"] == "crunch"


@EVERYWHERE
def test_short_waits_are_summed_and_sampled(steady, host, planted):
    short = largest(planted.why("brisk"), "short waits", 0.7)
    assert short["time_ns"] > 95 * MS and 475 <= short["waits"] <= 525
    assert short["by"]["task"] == "reader"
    assert any("pipe_write" in function for function in short["stack"])
    stored = host("script", "--time", planted.frames["brisk"], "--comm", "camera", "-e", "mote",
                  planted.path).stdout.count("mote:off_cpu")
    assert 0 < stored < 50


@EVERYWHERE
def test_major_faults(steady, planted):
    faults = largest(planted.why("faults"), "page fault")
    assert faults["waits"] == 3 and "major_faults" in faults["stack"]


@EVERYWHERE
@pytest.mark.parametrize("case", ["mixture", "brisk", "storm", "inversion"])
def test_wall_adds_up_to_the_time_that_passed(steady, host, planted, case):
    start, end = map(float, planted.frames[case].split(","))
    weights = stacks(host, planted.path, "--wall", "--comm", "camera", "--time",
                     planted.frames[case], "--sysroot", steady.sysroot)
    assert weights.total() == pytest.approx((end - start) * 1e9, rel=0.02)
    if case == "mixture":
        assert sum(n for stack, n in weights.items() if stack.endswith("[sleep]")) > 380 * MS
        running = sum(n for stack, n in weights.items() if not stack.endswith("]"))
        assert 180 * MS < running < 230 * MS


def test_the_views_agree(steady, host, planted, tmp_path):
    options = ("--wall", "--comm", "camera", "--time", planted.frames["mixture"], planted.path)
    total = stacks(host, planted.path, *options[:-1]).total()
    rows = [line.split() for line in host("report", "--no-children", *options).lines]
    assert sum(float(row[1]) for row in rows if row[0] != "#") == pytest.approx(total / MS, abs=2)
    host("flamegraph", "-o", tmp_path / "wall.svg", *options)
    share = re.search(r"<title>all \(\d+ samples, 100.00%.*?\[sleep\] \(\d+ samples, ([\d.]+)%",
                      (tmp_path / "wall.svg").read_text(), re.DOTALL)
    assert float(share[1]) > 50


def test_the_subject_is_the_longest_span_unless_a_period_is_given(steady, host, planted):
    assert why(host, steady, planted.path, "--comm", "logger")["subject"] == "wait"
    answer = why(host, steady, planted.path, "--comm", "camera")
    assert answer["subject"] == "span"
    assert answer["time_ns"] == max(planted.why(case)["time_ns"] for case in CASES)
    answer = why(host, steady, planted.path, "--comm", "camera", "--time", planted.frames["lock"])
    assert answer["subject"] == "period"
    largest(answer, "lock")
    text = host("why", "--span", "lock", "--sysroot", steady.sysroot, planted.path).stdout
    assert "futex_wait < " in text and re.search(r"logger \(\d+\) in those", text)


def test_other_views_and_perf_take_the_recording(steady, host, planted, tool, tmp_path):
    assert info(host, planted.path)["facts"]["off_cpu"] == str(MS)
    assert "off_cpu" not in host("report", planted.path).stdout
    assert re.search(r"ms in 20 waits\n +\w*pipe_write",
                     host("report", "--sched", planted.path).stdout)
    host("timeline", "-o", tmp_path / "timeline.html", planted.path)
    assert "waiting for a CPU" in (tmp_path / "timeline.html").read_text()
    host("export", "-o", tmp_path / "perf.data", "--format", "perf", planted.path)
    assert "waker=logger:" in tool("perf")("script", "-i", tmp_path / "perf.data").stdout


def start_recorder(guest, options):
    """Returns its pid once it has begun."""
    guest.program("late")
    guest.run("rm -f /data/waits ready")
    return guest.run(f"mote record --off-cpu -o /data/waits {options} -- sh -c "
                     "'touch ready; exec sleep 1d' >/dev/null 2>said & echo $!; "
                     "until [ -e ready ]; do sleep 0.05; done").lines[0]


def stop(guest, pid):
    guest.run(f"kill {pid}")
    guest.wait_until(f"! grep -qs '^State:.[^Z]' /proc/{pid}/status")


def hang(guest):
    """Starts a thread that waits for a lock for good."""
    pid = guest.run("late deadlock >/dev/null 2>&1 & echo $!").lines[0]
    guest.wait_until(f"grep -q '(camera) S' /proc/{pid}/stat")
    return pid


def assert_hangs(answer):
    lock = largest(answer, "lock", 1)
    assert answer["open"] and lock["open"] and lock["function"].startswith("futex")
    assert "by" not in lock and "not seen to end" in answer["text"]


@pytest.mark.guests("x86_64", "arm")
def test_a_window_has_the_wait_that_began_long_before_it(guest, host):
    recorder = start_recorder(guest, "-a -F 9 --call-graph dwarf,1024 -m 16M --before 100ms "
                                     "--after 0 --trigger syscalls:sys_enter_sync")
    hung = hang(guest)
    guest.run(f"sleep 1.2; sync; sleep 0.1; kill {hung}")
    stop(guest, recorder)
    answer = why(host, guest, guest.get("/data/waits"), "--tid", hung, "--incident", 1)
    assert_hangs(answer)
    assert answer["time_ns"] >= 1200 * MS and "take_lock" in answer["causes"][0]["stack"]


def test_a_ring_that_has_wrapped_still_has_an_old_wait(guest, host):
    recorder = start_recorder(guest, "-a -e raw_syscalls:sys_enter --size 64K -m 16M")
    hung = hang(guest)
    wait_until(lambda: guest.run("dd if=/dev/zero of=/dev/null bs=1 count=5000") and
               has_wrapped(host, guest.get("/data/waits")))
    stop(guest, recorder)
    guest.run(f"kill {hung}")
    ring = guest.get("/data/waits")
    assert info(host, ring)["wrapped"]
    assert_hangs(why(host, guest, ring, "--tid", hung))


def test_the_daemon_keeps_the_waits_of_an_incident(guest, host):
    guest.program("late")
    guest.put("output = /data/kept\nsize = 8M\nkeep = 1h\ndetail = ram\nall-cpus = yes\n"
              "mmap-pages = 16M\noff-cpu = 2ms\ntrigger = log:dropped\nbefore = 1m\n",
              "waits.conf")
    guest.run("rm -f /data/kept; mote start -c /tmp/waits.conf")
    try:
        frame = guest.run("late inversion; echo 'frame dropped' >/dev/kmsg").lines[0]
    finally:
        guest.run("mote stop")
    ring = guest.get("/data/kept")
    assert info(host, ring)["facts"]["off_cpu"] == str(2 * MS)
    answer = why(host, guest, ring, "--comm", "camera", "--incident", 1, "--time", frame)
    lock = next(cause for cause in answer["causes"] if cause["kind"] == "lock")
    assert lock["by"]["task"] == "low"


def test_a_waker_outside_the_target_is_named_and_not_recorded(guest, host):
    guest.put("#!/bin/sh\nuntil grep -qs pipe_read /proc/$(cat reader.pid)/stack; do sleep 0.1; "
              "done; sleep 0.1; echo >&3\n", "outsider")
    guest.run("rm -f fifo reader.pid; mkfifo fifo; exec 3<>fifo; ./outsider 2>/dev/null & "
              "mote record --off-cpu -m 16M -o - -- sh -c "
              "'echo $$ >reader.pid; exec head -n 1 fifo >/dev/null' >outsider.mote; wait")
    path = guest.get("outsider.mote")
    waits = [cause for cause in why(host, guest, path, "--comm", "head", "--time", "0%,")["causes"]
             if cause.get("function") == "read"]
    assert waits[0]["by"]["task"] == "outsider"
    assert "causes" not in waits[0]["by"]
    assert {stack.split(";")[0] for stack in stacks(host, path, "--wall")} <= {"mote", "sh", "head"}


def test_a_process_that_never_runs_has_its_time(guest, host):
    guest.program("late")
    hung = hang(guest)
    guest.run(f"mote record --off-cpu -m 16M -p {hung} -o - -- sleep 1.2 >hung.mote; kill {hung}")
    answer = why(host, guest, guest.get("hung.mote"), "--tid", hung)
    assert largest(answer, "wait", 1)["open"] and answer["time_ns"] > 0


def test_a_loss_is_told_and_not_guessed_over(guest, host):
    recorder = start_recorder(guest, "-a -m 1")
    frame = guest.run(f"kill -STOP {recorder}; late brisk >/dev/null; late pipe; "
                      f"kill -CONT {recorder}").lines[0]
    stop(guest, recorder)
    ring = guest.get("/data/waits")
    assert info(host, ring)["lost"]
    # Whatever the shell that waited for 'late' did meanwhile, the recording cannot know.
    rows = host("report", "--wall", "--no-children", "--time", frame, ring).lines
    assert not [row for row in rows if "%" in row and "[lost]" not in row]
    answer = why(host, guest, ring, "--tid", recorder, "--time", frame)
    largest(answer, "lost", 1)
    assert "records were lost" in answer["text"]
