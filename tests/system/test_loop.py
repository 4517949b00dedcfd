"""The loop goes on, whatever happens: slow work, signals, a clock that is set, new CPUs."""

import signal
import time

import pytest

from recordings import background, has_recording, info, samples_so_far, share, stacks, wait_until

CPU1 = "/sys/devices/system/cpu/cpu1/online"
RING = "/data/loop.ring"


@pytest.fixture
def start(guest):
    def start_daemon(config):
        guest.put(f"event = cpu-clock\nfreq = 499\noutput = {RING}\nsize = 4M\n{config}",
                  "loop.conf")
        guest.run("mote start -c loop.conf")

    yield start_daemon
    guest.run(f"mote stop; rm -f {RING}")


@pytest.fixture
def hang_kallsyms(guest):
    """From the call on, a pass over kallsyms waits until the function that it returns is called."""
    def hang():
        guest.run("cat /proc/kallsyms >symbols; mkfifo fifo; mount --bind fifo /proc/kallsyms")
        return release

    def release():
        guest.run("exec 3<>fifo; umount -l /proc/kallsyms; exec 4>fifo 3<&-; rm fifo;"
                  "cat symbols >&4", check=False)

    yield hang
    if not guest.run("test -p fifo", check=False).status:
        release()


def wait_for_a_pass(guest):
    guest.wait_until("grep -q 'wait_for_partner\\|fifo_open\\|pipe_wait' "
                     "/proc/$(pidof mote | xargs -n1 | sort -n | head -1)/task/*/wchan")


def test_flushes_and_commands_go_on_during_a_pass_over_kallsyms(guest, host, start, hang_kallsyms):
    start("call-graph = fp\nflush = 100ms\n")
    hang_kallsyms()
    guest.run("find /sys/kernel/mm /proc/sys/net >/dev/null; mote snapshot >/dev/null 2>&1 &")
    wait_for_a_pass(guest)
    guest.run("hot 300; mote mark meanwhile")
    assert "lost: 0" in guest.run("mote status").lines
    wait_until(lambda: has_recording(host, guest.get(RING)))
    wait_until(lambda: "meanwhile" in host("script", guest.get(RING)).stdout)
    assert share(stacks(host, guest.get(RING), "--sysroot", guest.sysroot), "hot_leaf") > 0


def test_a_snapshot_has_the_kernels_names_and_the_daemon_answers_meanwhile(guest, host, start,
                                                                           hang_kallsyms):
    start("call-graph = fp\ntrigger = wakeup:nobody\nlonger-than = 1s\nbefore = 60s\nafter = 1ms\n")
    release = hang_kallsyms()
    guest.run("dd if=/dev/urandom of=/dev/null bs=64k count=200;"
              "rm -f done; (mote snapshot; echo $? >done) >/dev/null 2>&1 &")
    wait_for_a_pass(guest)
    assert "lost: 0" in guest.run("mote status").lines
    guest.run("test ! -e done")
    release()
    guest.wait_until("test -s done")
    assert guest.read("done") == b"0\n"
    weights = stacks(host, guest.get(RING), "--event", "cpu-clock")
    assert share(weights, "dd;", "vfs_read") > 0.5 * share(weights, "dd;") > 0


@pytest.mark.parametrize("gap", [0, 0.0002, 0.002, 0.02])
def test_signals_in_quick_succession_end_it_cleanly(mote, host, hot, tmp_path, gap):
    ring = tmp_path / "ring"
    with background(mote, "record", "-e", "cpu-clock", "-g", "--flush", "20ms", "--size", "1M",
                    "-o", ring, hot, 0) as recorder:
        wait_until(lambda: samples_so_far(host, ring))
        while recorder.poll() is None:
            recorder.send_signal(signal.SIGTERM)
            time.sleep(gap)
        said = recorder.stderr.read()
    # The second signal gives a sink one second, which a busy disk may exceed.
    assert recorder.returncode == (1 if b"has stalled" in said else 0)
    assert recorder.returncode or info(host, ring)["complete"]


def test_a_clock_that_is_set_back_does_not_stall_it(guest, host, start):
    start("clockid = realtime\nflush = 100ms\n")
    try:
        guest.run("cp /usr/bin/hot before; cp before after; ./before 200; date -s 2001-01-01;"
                  "./after 200")
        wait_until(lambda: samples_so_far(host, guest.get(RING)))
        wait_until(lambda: share(stacks(host, guest.get(RING)), "after") > 0, every=0.5)
        assert ", 0 lost" in guest.run("mote stop").stdout
    finally:
        guest.run(f"date -s @{int(time.time())}")
    weights = stacks(host, guest.get(RING))
    assert 0.2 < share(weights, "after") / share(weights, "before") < 5


def test_a_program_started_on_a_new_cpu_has_its_own_name(guest, host, start):
    """mote is stopped meanwhile, so it sees the fork, on the old CPU, and not the exec."""
    guest.run(f"echo 0 >{CPU1}; cp /usr/bin/hot newcomer")
    try:
        start("")
        guest.run(f"kill -STOP $(pidof mote); echo 1 >{CPU1};"
                  "taskset 1 sh -c 'taskset 2 ./newcomer 0 >/dev/null 2>&1 & sleep 0'")
        guest.wait_until("pidof newcomer")
        guest.run("kill -CONT $(pidof mote)")
        wait_until(lambda: "[001]" in host("script", guest.get(RING), check=False).stdout,
                   every=0.5)
        pid = guest.run("mote stop >/dev/null; pidof newcomer").stdout.strip()
    finally:
        guest.run(f"echo 1 >{CPU1}; kill -CONT $(pidof mote); killall newcomer", check=False)
    weights = stacks(host, guest.get(RING), "--pid", pid, "--cpu", 1)
    assert share(weights, "newcomer;") == 1
