"""A message says what is so, and its cure fits whoever reads it."""

import re

import pytest

RECORD = "mote record -e cpu-clock --size 64K -o /tmp/messages.ring"
NO_TRACEFS = ("unshare -m sh -c "
              "'umount -l /sys/kernel/tracing /sys/kernel/debug 2>/dev/null; {}'").format


def cause_and_cure(result):
    """Of a run that failed with one message."""
    assert result.status and "\\x0a" not in result.stderr, result
    cause, cure = result.stderr.splitlines()
    return cause, cure.strip()


@pytest.mark.parametrize("program, words, meant", [
    ("mote", "recrod", "record"),
    ("mote", "Doctor", "doctor"),
    ("mote", "--verison", "--version"),
    ("mote", "record --ouptut ring", "--output"),
    ("mote", "record --flsuh=1s", "--flush"),
    ("mote", "record -size 1M", "--size"),
    ("mote", "ftrace --graph_depth 1", "--graph-depth"),
    ("mote", "stat --hlep", "--help"),
    ("host", "reprot", "report"),
    ("host", "report --sysrot /", "--sysroot"),
    ("host", "export --fromat folded", "--format"),
    ("mote", "frobnicate", None),
    ("mote", "record --frobnicate", None),
    ("host", "info -Z", None),
    ("host", "info --" + "x" * 300, None),
], ids=lambda value: str(value)[:30])
def test_a_mistyped_word_gets_the_nearest(request, program, words, meant):
    result = request.getfixturevalue(program)(*words.split(), check=False)
    cause, cure = cause_and_cure(result)
    assert result.status == 2 and "unknown" in cause and "--help lists" in cure
    assert re.findall(r"did you mean '(.*)'\?", cause) == ([meant] if meant else [])


@pytest.mark.parametrize("key, meant", [
    ("sise", "size"), ("ALL_CUPS", "all-cpus"), ("mdoe", "mode"), ("nmae", "name"),
    ("graph-dept", "graph-depth"), ("frobnicate", None),
])
def test_a_mistyped_key_gets_the_nearest(mote, tmp_path, key, meant):
    (tmp_path / "mote.conf").write_text(f"mode = ftrace\n{key} = 1\noutput = ring\n")
    cause, _ = cause_and_cure(mote("start", "--check", "-c", tmp_path / "mote.conf", check=False))
    assert "mote.conf:2" in cause and "unknown key" in cause
    assert re.findall(r"did you mean '(.*)'\?", cause) == ([meant] if meant else [])


@pytest.mark.parametrize("options, cause", [
    ("--trigger syscall:exit_group --longer-than 1s", "never returns"),
    ("--trigger syscall:opne --longer-than 1s", "no system call"),
    ("--trigger wakeup:4000000 --longer-than 1s", "no task 4000000"),
    ("--trigger wakeup:a-name-that-is-too-long --longer-than 1s", "bad task"),
    ("--trigger dummy", "never occurs"),
    ("--trigger 'vitals:load>1'", "no readings"),
    ("--trigger syscall:read --longer-than 2s --stop-after 1s", "before the run ends"),
])
def test_a_trigger_that_can_never_fire_is_refused(guest, options, cause):
    result = guest.run(f"{RECORD} -a {options} true", check=False)
    assert result.status == 2 and cause in cause_and_cure(result)[0]


def test_a_newline_in_a_name_starts_no_line(mote, tmp_path):
    result = mote("record", "-e", "cpu-clock:u", "-o", tmp_path / "ring", "no\nsuch", check=False)
    assert "'no\\x0asuch'" in result.stderr


@pytest.mark.parametrize("command, cure", [
    (f"{RECORD} -e cycles true", "cpu-clock works everywhere"),
    ("mote record -e cpu-clock -o /dev/vda true", "it is mounted, or another mote is writing it"),
])
def test_a_cure_has_a_line_of_its_own(guest, command, cure):
    assert cause_and_cure(guest.run(command, check=False))[1] == cure


def test_hidden_kernel_names_get_their_cure(guest):
    level = guest.run("sysctl -n kernel.kptr_restrict").stdout.strip()
    try:
        said = guest.run(f"sysctl -w kernel.kptr_restrict=2; {RECORD} -g "
                         "dd if=/dev/zero of=/dev/null count=20000 status=none").stderr
    finally:
        guest.run(f"sysctl -w kernel.kptr_restrict={level}")
    assert re.search(r"hides its addresses\n +it takes .*kptr_restrict below 2\n", said)


@pytest.mark.parametrize("command", [
    f"refuse perf_event_open {RECORD} true",
    f"refuse perf_event_open {RECORD} -a true",
    "refuse perf_event_open mote stat true",
    f"refuse sched_setscheduler {RECORD} --realtime 5 true",
    NO_TRACEFS("refuse mount mote trace true"),
    NO_TRACEFS("refuse mount mote ftrace true"),
])
def test_root_is_pointed_to_the_policy_that_refused_it(guest, command):
    guest.program("refuse")
    _, cure = cause_and_cure(guest.run(command, check=False))
    assert "seccomp" in cure and "as root" not in cure


def test_doctor_and_a_user_are_advised_likewise(guest):
    said = guest.run(f"{guest.program('refuse')} perf_event_open mote doctor", check=False).stdout
    assert re.search(r"^sampling .*seccomp", said, re.MULTILINE) and "needs root" not in said
    for command in f"{RECORD} -a true", "mote ftrace true":
        _, cure = cause_and_cure(guest.run(f"su user -c '{command}'", check=False))
        assert "run as root" in cure


@pytest.mark.guests("*")
def test_a_daemon_locks_its_code_and_does_not_say_otherwise(guest):
    guest.put("event = cpu-clock\nfreq = 9\noutput = /tmp/messages.ring\nsize = 64K\n", "lock.conf")
    try:
        said = guest.run("dmesg -c >/dev/null; mote start -c lock.conf 2>&1; dmesg").stdout
        maps = guest.run("cat /proc/$(mote status | sed -n 's/^pid: //p')/smaps").stdout
    finally:
        guest.run("mote stop")
    assert "cannot lock" not in said
    sizes = re.findall(r"/usr/bin/mote\nSize: +(\d+)(?:.*\n)+?Rss: +(\d+)(?:.*\n)+?VmFlags:(.*)",
                       maps)
    assert len(sizes) >= 2 and all(size == rss and " lo" in flags for size, rss, flags in sizes)


def test_buffers_that_would_not_fit_are_refused_with_a_size_that_does(boot):
    guest = boot(memory=192)
    for command in RECORD, "mote trace", "mote ftrace -T vfs_read":
        cause, cure = cause_and_cure(guest.run(f"{command} -m 64M true", check=False))
        available = int(re.search(r"(\d+)K of available memory", cause)[1])
        fitting = int(re.fullmatch(r"give at most -m (\d+)K", cure)[1])
        assert available / 8 < 2 * fitting <= available / 4
        # What is available moves a little from run to run.
        guest.run(f"{command} -m {fitting // 2}K true")
    assert "oom-killer" not in guest.run("dmesg").stdout


def test_default_buffers_shrink_to_fit(guest):
    guest.put("MemTotal: 16384 kB\nMemAvailable: 1024 kB\n", "meminfo")
    for command in RECORD, "mote ftrace -T vfs_read":
        said = guest.run(f"unshare -m sh -c 'mount --bind meminfo /proc/meminfo; {command} true'")
        assert "going on with -m 128K" in said.stderr
