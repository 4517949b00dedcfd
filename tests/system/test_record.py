"""mote record: its targets, how it ends, and what a ring that has wrapped still knows."""

import fcntl
import os
import re
import signal
import subprocess
import time
from pathlib import Path

import pytest

from recordings import (background, has_recording, has_wrapped, info, samples_so_far, share,
                        stacks, states, wait_until)
from rig import build

CHAIN = "main;hot_outer;hot_middle;hot_leaf"
RECORD = ("record", "-e", "cpu-clock:u", "-g")
SUMMARY = re.compile(r"mote: (\d+) samples, (\d+) lost, (\d+) bytes written to .*\n")


@pytest.fixture
def ring(tmp_path):
    return tmp_path / "ring"


def threads_of(pid):
    """Their ids, by name."""
    return {path.read_text().strip(): int(path.parent.name)
            for path in Path(f"/proc/{pid}/task").glob("*/comm")}


def tasks_in(weights):
    return {stack.split(";")[0] for stack in weights}


@pytest.mark.guests("*", "x86_64:*")
@pytest.mark.parametrize("profile", ["defconfig", "tiny"])
def test_the_hot_function_is_found(guest, host, profile):
    """A kernel whose interrupts are slow throttles a PMU, so it runs until there are samples."""
    guest.run(f"rm -f /data/hot; {guest.mote(profile)} record -g -F 997 --size 256K -o /data/hot "
              "sh -c 'echo $$ >pid; exec hot 0' >said 2>&1 & echo $! >recorder")
    try:
        guest.wait_until("test -s pid -a -s /data/hot")
        wait_until(lambda: samples_so_far(host, guest.get("/data/hot")) > 100, every=0.5)
    finally:
        guest.run("kill $(cat pid); while kill -0 $(cat recorder); do sleep 0.1; done; rm pid")
    said = guest.read("said").decode()
    ring = guest.get("/data/hot")
    facts = info(host, ring)
    assert f"{facts['samples']} samples, 0 lost" in said
    assert facts["samples"] > 50 and not facts["lost"] and not facts["damaged_bytes"]
    # A MIPS kernel follows no frame pointers, and a tiny build copies no stacks.
    chain = "hot_leaf" if (guest.board, profile) == ("mipsel", "tiny") else CHAIN
    assert share(stacks(host, ring, "--sysroot", guest.sysroot), "hot;", chain) > 0.5


@pytest.mark.guests("*")
def test_what_was_already_running_has_names(guest, host):
    cpu = guest.hardware.cpus - 1
    guest.run(f"rm -f /data/all; taskset {1 << cpu} hot -t 1 0 & "
              "until grep -qs hot-thread /proc/$!/task/*/comm; do sleep 0.1; done; "
              f"mote record -e cpu-clock -F 499 -g -C {cpu} --size 1M -o /data/all "
              f"sh -c 'taskset {1 << cpu} hot 100; "
              f"taskset {1 << cpu} dd if=/dev/zero of=/data/zeros bs=4k count=400'; "
              "kill $!; rm /data/zeros")
    ring = guest.get("/data/all")
    weights = stacks(host, ring, "--sysroot", guest.sysroot)
    assert share(weights, "hot-thread;", "hot_leaf") > 0.1
    assert share(weights, "hot;", CHAIN) > 0.1
    assert share(weights, "dd;", "ext4_") > 0
    assert stacks(host, ring, "--cpu", cpu).total() == weights.total()


@pytest.mark.guests("x86_64", "x86_64:5.10", "arm")
@pytest.mark.parametrize("profile", ["defconfig", "tiny"])
def test_a_wrapped_ring_knows_tasks_that_have_exited(guest, host, profile):
    guest.run(f"rm -f /data/small wrapped status; ({guest.mote(profile)} record -a -e cpu-clock "
              "-F 999 -g --size 64K --flush 30ms -o /data/small sh -c 'hot 0 & "
              "until [ -e wrapped ]; do hot -c 1 20; done; "
              "for i in $(seq 60); do hot -c 1 20; done; kill $!'; echo $? >status) >said 2>&1 &")
    try:
        guest.wait_until("test -s /data/small -o -s status")
        wait_until(lambda: has_wrapped(host, guest.get("/data/small")))
    finally:
        guest.run("touch wrapped; until [ -s status ]; do sleep 1; done")
    said = guest.run("cat said; exit $(cat status)").stdout
    ring = guest.get("/data/small")
    assert ring.stat().st_size == 64 << 10
    assert 0 < info(host, ring)["samples"] < int(re.search(r"(\d+) samples", said)[1]) * 0.8
    weights = stacks(host, ring, "--sysroot", guest.sysroot)
    assert share(weights, "hot-child;", "hot_leaf") > 0
    # On a busy machine the pass over kallsyms may fall into the seconds that the ring holds.
    assert share(weights, "hot", "hot_leaf") > 0.3 * (1 - share(weights, "mote-"))
    assert share(weights, "hot", "hot_leaf") > 0.5 * share(weights, "hot")
    assert not [task for task in tasks_in(weights) if re.fullmatch(r":?\d+|\[unknown\]", task)]
    # The kernel's names came along, and cost no records.
    assert profile == "tiny" or share(weights, "sys_") > 0 and ", 0 lost" in said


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
        wait_until(lambda: "hot-thread" in threads_of(target.pid))
        thread = threads_of(target.pid)["hot-thread"]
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
        child = int(children.read_text())
        wait_until(lambda: states(child) <= {"Z"})
        facts = info(host, "-", input=pipe.read())
        summary = SUMMARY.fullmatch(recorder.communicate()[1].decode())
    assert facts["samples"] == int(summary[1]) > 5000 and facts["lost"] == 0


def test_nothing_is_written_while_nothing_happens(mote, host, ring):
    with background(mote, *RECORD, "--flush", "20ms", "-o", ring, "sleep", 600) as recorder:
        def is_still():
            """For 25 flush intervals, and not because it was waiting for a CPU or the disk."""
            before = ring.stat().st_mtime_ns
            for _ in range(25):
                time.sleep(0.02)
                wait_until(lambda: states(recorder.pid) == {"S"})
            return ring.stat().st_mtime_ns == before

        wait_until(lambda: has_recording(host, ring))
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
