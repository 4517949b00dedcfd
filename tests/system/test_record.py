"""mote record: its targets, how it ends, and what a ring that has wrapped still knows."""

import fcntl
import os
import re
import signal
import subprocess
import time
from pathlib import Path

import pytest

from recordings import background, info, samples_so_far, share, stacks, wait_until
from rig import build

CHAIN = "main;hot_outer;hot_middle;hot_leaf"
RECORD = ("record", "-e", "cpu-clock:u", "-g")
SUMMARY = re.compile(r"mote: (\d+) samples, (\d+) lost, (\d+) bytes written to .*\n")


@pytest.fixture
def ring(tmp_path):
    return tmp_path / "ring"


def threads_of(pid):
    return sorted(int(tid) for tid in os.listdir(f"/proc/{pid}/task"))


def tasks_in(weights):
    return {stack.split(";")[0] for stack in weights}


@pytest.mark.guests("*", "x86_64:*")
@pytest.mark.parametrize("profile", ["defconfig", "tiny"])
def test_the_hot_function_is_found(guest, host, profile):
    said = guest.run(f"rm -f /data/hot; {guest.mote(profile)} record -g -F 997 --size 256K "
                     "-o /data/hot hot 1000").stderr
    ring = guest.get("/data/hot")
    facts = info(host, ring)
    assert f"{facts['samples']} samples, 0 lost" in said
    assert facts["samples"] > 50 and not facts["lost"] and not facts["damaged_bytes"]
    assert share(stacks(host, ring, "--sysroot", guest.sysroot), "hot;", CHAIN) > 0.5


@pytest.mark.guests("*")
def test_what_was_already_running_has_names(guest, host):
    guest.run("rm -f /data/all; taskset 2 hot -t 1 0 & "
              "until grep -qs hot-thread /proc/$!/task/*/comm; do sleep 0.1; done; "
              "mote record -e cpu-clock -F 499 -g -C 1 --size 1M -o /data/all "
              "sh -c 'taskset 2 hot 100; "
              "taskset 2 dd if=/dev/zero of=/data/zeros bs=4k count=400'; "
              "kill $!; rm /data/zeros")
    ring = guest.get("/data/all")
    weights = stacks(host, ring, "--sysroot", guest.sysroot)
    assert share(weights, "hot-thread;", "hot_leaf") > 0.1
    assert share(weights, "hot;", CHAIN) > 0.1
    assert share(weights, "dd;", "ext4_") > 0
    assert stacks(host, ring, "--cpu", "1").total() == weights.total()


@pytest.mark.guests("x86_64", "x86_64:5.10", "arm")
@pytest.mark.parametrize("profile", ["defconfig", "tiny"])
def test_a_wrapped_ring_knows_tasks_that_have_exited(guest, host, profile):
    # Emulated, a pass over kallsyms for each small segment takes seconds, and records get lost.
    plain = "" if profile == "tiny" else "--no-symbols"
    said = guest.run(f"rm -f /data/small; {guest.mote(profile)} record -a -e cpu-clock -F 999 -g "
                     f"{plain} --size 64K --flush 30ms -o /data/small "
                     "sh -c 'hot 0 & for i in $(seq 60); do hot -c 1 20; done; kill $!'").stderr
    ring = guest.get("/data/small")
    assert ring.stat().st_size == 64 << 10
    assert 0 < info(host, ring)["samples"] < int(re.search(r"(\d+) samples", said)[1]) * 0.8
    weights = stacks(host, ring, "--sysroot", guest.sysroot)
    assert share(weights, "hot-child;", "hot_leaf") > 0
    # How much of the rest is idle time, or mote's, depends on the machine's load.
    assert share(weights, "hot", "hot_leaf") > 0.5 * share(weights, "hot")
    assert not [task for task in tasks_in(weights) if re.fullmatch(r":?\d+|\[unknown\]", task)]


def test_without_permission_the_sysctl_is_named(guest):
    result = guest.run("su user -c 'mote record -a -o /tmp/refused true'", check=False)
    level = guest.read("/proc/sys/kernel/perf_event_paranoid").decode().strip()
    assert result.status == 1 and re.search(f"perf_event_paranoid.* {level}", result.stderr)
    guest.run("test ! -e /tmp/refused")


def test_a_command_is_followed_with_its_children(mote, host, hot, ring):
    said = mote(*RECORD, "-o", ring, hot, "-t", 1, "-c", 1, 100).stderr
    assert int(SUMMARY.fullmatch(said)[1]) == info(host, ring)["samples"]
    weights = stacks(host, ring, "--sysroot", "/")
    assert tasks_in(weights) == {"hot", "hot-thread", "hot-child"}
    assert share(weights, "hot_leaf") > 0.9


@pytest.mark.parametrize("option, tasks", [("-p", {"hot", "hot-thread"}), ("-t", {"hot-thread"})])
def test_attaching_ends_with_the_target(mote, host, hot, ring, option, tasks):
    with background(hot, "-t", 1, 0) as target:
        wait_until(lambda: len(threads_of(target.pid)) == 2)
        thread = next(tid for tid in threads_of(target.pid) if tid != target.pid)
        with background(mote, *RECORD, "--flush", "50ms", "-o", ring, option,
                        target.pid if option == "-p" else thread) as recorder:
            wait_until(lambda: samples_so_far(host, ring) > 400)
            target.kill()
            assert recorder.wait() == 0
    weights = stacks(host, ring, "--sysroot", "/")
    assert tasks_in(weights) == tasks and share(weights, "hot_leaf") > 0.9


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_ends_it_cleanly(mote, host, hot, ring, number):
    with background(mote, *RECORD, "--flush", "50ms", "-o", ring, hot, 0) as recorder:
        wait_until(lambda: samples_so_far(host, ring))
        recorder.send_signal(number)
        summary = SUMMARY.fullmatch(recorder.communicate()[1].decode())
        assert recorder.returncode == 0
    assert int(summary[1]) == info(host, ring)["samples"]


@pytest.mark.parametrize("script, status", [("exit 7", 7), ("kill -SEGV $$", 139)])
def test_the_status_is_the_commands(mote, ring, script, status):
    assert mote(*RECORD, "-o", ring, "sh", "-c", script, check=False).status == status


def test_the_commands_output_stays_out_of_a_stream(mote, host):
    result = mote(*RECORD, "-o", "-", "echo", "hello")
    assert result.stderr.startswith("hello\n")
    assert info(host, "-", input=result.data)["damaged_bytes"] == 0


@pytest.mark.parametrize("profile", ["defconfig", "tiny"])
def test_a_sink_that_stalls_loses_nothing(host, hot, profile):
    reader, writer = os.pipe()
    fcntl.fcntl(writer, fcntl.F_SETPIPE_SZ, 4096)
    with background(build.mote(profile=profile), *RECORD, "-F", 4000, "--flush", "20ms", "-o", "-",
                    hot, 2500, stdout=writer) as recorder, open(reader, "rb") as pipe:
        os.close(writer)
        children = Path(f"/proc/{recorder.pid}/task/{recorder.pid}/children")
        wait_until(children.read_text)
        wait_until(lambda: not children.read_text())
        facts = info(host, "-", input=pipe.read())
        summary = SUMMARY.fullmatch(recorder.communicate()[1].decode())
    assert facts["samples"] == int(summary[1]) > 5000 and facts["lost"] == 0


def test_nothing_is_written_while_nothing_happens(mote, host, ring):
    with background(mote, *RECORD, "--flush", "20ms", "-o", ring, "sleep", 600) as recorder:
        def is_still():
            before = ring.stat().st_mtime_ns
            time.sleep(0.5)
            return ring.stat().st_mtime_ns == before

        wait_until(lambda: host("info", ring, check=False).status == 0)
        wait_until(is_still)
        assert recorder.poll() is None


def test_names_are_read_again_after_a_loss(mote, host, hot, ring, tmp_path):
    """While the recorder is stopped its ring overflows, and the records of an exec are lost."""
    late = tmp_path / "late"
    late.write_bytes(Path(hot).read_bytes())
    late.chmod(0o755)
    script = f"echo; read go; {hot} 400; exec {late} 0"
    with background(mote, *RECORD, "-m", 1, "--flush", "50ms", "-o", ring, "sh", "-c", script,
                    stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0,
                    preexec_fn=lambda: os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
                    ) as recorder:
        recorder.stdout.readline()
        shell = Path(f"/proc/{recorder.pid}/task/{recorder.pid}/children").read_text().strip()
        recorder.send_signal(signal.SIGSTOP)
        recorder.stdin.write(b"\n")
        wait_until(lambda: str(late) in Path(f"/proc/{shell}/maps").read_text())
        recorder.send_signal(signal.SIGCONT)
        wait_until(lambda: samples_so_far(host, ring) > 500)
    assert info(host, ring)["lost"] > 0
    assert share(stacks(host, ring, "--sysroot", "/"), "late;", "hot_leaf") > 0.5


@pytest.mark.parametrize("args, status, message", [
    ([], 2, "nothing to trace"),
    (["--frobnicate", "true"], 2, "unknown option '--frobnicate'"),
    (["--s", "1", "true"], 2, "could be"),
    (["--flush"], 2, "needs a value"),
    (["--flush", "soon", "true"], 2, "bad value 'soon' for --flush"),
    (["--flush", "1us", "true"], 2, "at least 1ms"),
    (["-p", "one"], 2, "give numbers"),
    (["-p", "2147483647"], 1, "no task 2147483647"),
    (["/no/such/command"], 1, "cannot run '/no/such/command'"),
    (["--longer-than", "1ms", "true"], 2, "follows a trigger"),
])
def test_bad_input_leaves_no_file(mote, ring, args, status, message):
    result = mote(*RECORD, "-o", ring, *args, check=False)
    assert result.status == status and message in result.stderr
    assert not ring.exists()
