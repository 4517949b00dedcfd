"""mote start and its config file, the commands that talk to it, and mote doctor."""

import re
import time

import pytest

from recordings import info, share, stacks
from rig.process import ROOT

CLEAN = "mode = record\noutput = /data/ring\nsize = 16M\nfreq = 99\nkmsg = yes\n"
RING = "/data/daemon.ring"
CONFIG = f"event = cpu-clock\nfreq = 499\ncall-graph = fp\noutput = {RING}\nsize = 1M\n"
INIT_SCRIPT = ROOT / "board/common/mote.init"


@pytest.fixture
def check(mote, tmp_path):
    def check_config(content):
        (tmp_path / "mote.conf").write_bytes(content if isinstance(content, bytes)
                                             else content.encode())
        return mote("start", "--check", "-c", "mote.conf", cwd=tmp_path, check=False)

    return check_config


@pytest.fixture
def start(guest):
    def start_daemon(config, **options):
        guest.put(config, "/etc/mote.conf")
        return guest.run("mote start", **options)

    yield start_daemon
    guest.run(f"mote stop; rm -f /etc/mote.conf {RING}")


def status(guest):
    return dict(line.split(": ", 1) for line in guest.run("mote status").lines)


@pytest.mark.parametrize("content", [
    CLEAN.replace("\n", "\r\n"),
    CLEAN.replace("\n", "\r"),
    "\ufeff" + CLEAN,
    CLEAN.rstrip(),
    CLEAN.replace(" = ", "="),
    CLEAN.replace(" = ", "\u00a0=\t").replace("\n", "  # why\n\n  "),
    CLEAN.replace("output", "OUTPUT").replace("/data/ring", '"/data/ring"'),
    CLEAN.replace("kmsg = yes", "--kmsg"),
])
def test_a_config_file_as_people_save_it(check, content):
    assert check(content).checked().stdout == CLEAN


def test_a_no_break_space_in_a_value_is_one_blank(check):
    said = check(CLEAN + "trigger = log:Out\u00a0of\u00a0memory").checked()
    assert said.lines[-1] == "trigger = log:Out of memory"


def test_the_shipped_config_files_are_sound(check):
    for path in *ROOT.glob("board/**/mote.conf"), *ROOT.glob("packaging/**/mote.conf"):
        assert "output = " in check(path.read_text()).checked().stdout


@pytest.mark.parametrize("content, message", [
    (CLEAN + "sise = 1M", "mote.conf:6: sise: unknown key"),
    (CLEAN + "flush = soon", "mote.conf:6: flush: bad value 'soon'"),
    (CLEAN + "size = 1M", "mote.conf:6: size: line 3 has already set it"),
    (CLEAN + "all-cpus = maybe", "mote.conf:6: all-cpus: bad value 'maybe'"),
    (CLEAN + "flush 5s", "mote.conf:6: cannot make sense of 'flush 5s'"),
    ("\nmode = profile", "mote.conf:2: mode: bad value 'profile'"),
    ("freq = 99", "names no output"),
    (CLEAN + "trigger = span:frame", "how long is too long"),
    (CLEAN + "trigger = vitals:mem.available<10%", "has no readings"),
    (CLEAN + "keep = 30", "mote.conf:6: keep: bad value '30'"),
    (CLEAN + "wait-for-mount = data", "mote.conf:6: wait-for-mount: bad value 'data'"),
    ("output = ring\nwait-for-mount = /data", "give its full path"),
    (CLEAN.encode("utf-16"), "UTF-16"),
    ("#" * 20000, "larger than 16 KiB"),
], ids=lambda value: str(value)[-20:])
def test_a_mistake_is_pointed_at(check, content, message):
    result = check(content)
    assert result.status == 2 and message in result.stderr


@pytest.mark.guests("*")
def test_from_start_to_stop(guest, host, start):
    start(CONFIG + "realtime = 5\nkmsg = yes\n")
    assert "already running" in guest.run("mote start", check=False).stderr
    guest.run("hot 200; mote mark door opened;"
              "echo 'from an app' >/sys/kernel/tracing/trace_marker;"
              "echo 'a kernel line' >/dev/kmsg; mote snapshot")

    state = status(guest)
    assert state["lost"] == "0" and {"rate", "fill", "history"} <= state.keys()
    process = f"/proc/{state['pid']}"
    assert guest.read(f"{process}/oom_score_adj") == b"-1000\n"
    assert int(re.search(rb"VmLck:\s+(\d+)", guest.read(f"{process}/status"))[1]) > 0
    assert guest.read(f"{process}/stat").split()[39] == b"5"
    for request in ("stop", "status", "snapshot", "mark x"):
        refusal = guest.run(f"su user -c 'mote {request}'", check=False)
        assert refusal.status == 1 and "only root" in refusal.stderr

    summary = guest.run("mote stop").stdout
    assert "no recorder is running" in guest.run("mote status", check=False).stderr
    assert summary.strip() in guest.run("dmesg").stdout
    ring = guest.get(RING)
    assert summary.startswith(f"{info(host, ring)['samples']} samples")
    boot_id = guest.read("/proc/sys/kernel/random/boot_id").decode().strip()
    assert boot_id in host("info", ring).stdout
    assert re.search("(?s)door opened.*from an app.*a kernel line", host("script", ring).stdout)
    assert share(stacks(host, ring, "--sysroot", guest.sysroot), "hot;", "hot_leaf") > 0


@pytest.mark.parametrize("config, word", [
    ("mode = trace\nevent = openat\n", "openat"),
    ("Mode = FTRACE\ngraph_funcs = vfs_read\ngraph-depth = 1\n", "vfs_read"),
])
def test_the_other_modes(guest, host, start, config, word):
    start(f"{config}output = {RING}\nsize = 1 MiB\n")
    guest.run("cat /proc/uptime; mote stop")
    assert word in host("trace" if word == "openat" else "script", guest.get(RING)).stdout


def test_a_check_does_not_mount_tracefs(guest):
    guest.put("output = /data/checked\n", "checked.conf")
    mounts = guest.run("unshare -m sh -ec 'umount /sys/kernel/tracing;"
                       "mote start --check -c checked.conf; cat /proc/mounts'").stdout
    assert "output = /data/checked" in mounts and "tracefs" not in mounts


def test_start_fails_with_the_reason(guest, start):
    result = start(CONFIG.replace(RING, "/no/folder/ring"), check=False)
    assert result.status == 1 and "/no/folder/ring" in result.stderr
    assert guest.run("mote status", check=False).status == 1


def test_a_snapshot_that_cannot_be_written_fails(boot):
    guest = boot({"/etc/mote.conf": "output = /tmp/fifo\nbefore = 1s\nafter = 1ms\n"})
    guest.run("mkfifo /tmp/fifo; sleep 600 </tmp/fifo >/dev/null 2>&1 & mote start; kill $!; wait")
    assert "armed" in status(guest)["windows"]
    assert guest.run("mote snapshot", check=False).status == 1


def test_an_override_is_read_instead_once_it_exists(check, tmp_path):
    first = f"{CLEAN}override = {tmp_path}/mine.conf\n"
    assert check(first).checked().stdout == first
    mine = first.replace("99", "7")
    (tmp_path / "mine.conf").write_text(mine)
    assert check(first).checked().stdout == f"# from {tmp_path}/mine.conf\n{mine}"
    (tmp_path / "mine.conf").write_text("sise = 1M")
    assert "mine.conf:1: sise: unknown key" in check(first).stderr


@pytest.mark.guests("arm64:bare")
def test_a_mount_that_never_comes_ends_the_recorder_and_leaves_no_ring(boot):
    config = "output = /mnt/ring\nwait-for-mount = /mnt\nvitals = 1m\n"
    guest = boot({"/etc/mote.conf": config}, cpus=1, qemu=("-icount", "shift=0,sleep=off"))
    waited = guest.run("time -f %e mote start --foreground", check=False, timeout=600)
    assert waited.status == 1 and "no writable file system came to /mnt" in waited.stderr
    assert 300 <= float(waited.stderr.split()[-1]) < 330
    assert guest.run("mote start && ! mote stop && ls -A /mnt").stdout == ""


def test_the_init_script(guest, start):
    start(CONFIG)
    script = guest.put(INIT_SCRIPT, "mote.init")
    first = status(guest)["pid"]
    guest.run(f"{script} start && {script} restart && {script} status")
    assert status(guest)["pid"] != first
    assert guest.run(f"{script} stop && {script} stop && {script} status", check=False).status == 3


def test_a_clock_that_is_set_later_dates_the_whole_recording(guest, host, start):
    guest.run("date -s 1971-01-01")
    try:
        start(CONFIG)
        guest.run("hot 50; date -s 2031-05-06; mote stop")
    finally:
        guest.run(f"date -s @{int(time.time())}")
    said = host("info", guest.get(RING)).stdout
    assert re.search("2031-05-0[56]", said) and "1971-01-" not in said


@pytest.mark.guests("*")
def test_doctor_finds_all_it_needs(guest):
    lines = guest.run("mote doctor", check=False).lines
    lacking = [line for line in lines if not line.endswith(" ok") and not line.startswith("(")]
    assert len(lines) > 15 and not lacking


def test_doctor_names_the_cure(guest):
    result = guest.run("su user -c 'mote doctor'", check=False)
    assert result.status == 1 and "perf_event_paranoid" in result.stdout
    result = guest.run("unshare -m sh -c 'umount -l /sys; mote doctor'", check=False)
    assert result.status == 1 and "mount -t sysfs" in result.stdout
