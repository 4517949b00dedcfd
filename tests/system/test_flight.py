"""Triggers and starting ahead of init, as docs/flight-recorder.md describes them."""

import re
import shlex

import pytest

from recordings import info, share, stacks
from rig.process import ROOT

# Time is counted in instructions, so a busy machine causes no spike, and idling takes no time.
OWN_TIME = {"cpus": 1, "qemu": ["-icount", "shift=1,sleep=off"]}
BOOT_EVENTS = ("trace_event=initcall:*,sched:sched_switch,sched:sched_process_fork,"
               "sched:sched_process_exec,sched:sched_process_exit")
SWITCH_ROOT = """#!/bin/sh
busybox mount -t tmpfs root /mnt
busybox cp -a /bin /sbin /usr /lib /etc /dev /proc /sys /tmp /run /var /data /root /mnt
/usr/bin/hot 100
exec busybox switch_root /mnt /sbin/init
"""


def windows(host, ring):
    return [line for line in host("script", ring).lines if "trigger" in line]


@pytest.mark.guests("arm64")
def test_one_stall_in_a_minute_is_caught_with_its_culprit(boot, host):
    guest = boot(**OWN_TIME)
    guest.program("stall")
    said = guest.run("mote record -a -e cpu-clock -F 199 -g --trigger wakeup:control "
                     "--longer-than 30ms --before 1s --after 200ms -o /data/ring --size 1M "
                     "stall 60").stderr
    assert "(1 window stored)" in said
    ring = guest.get("/data/ring")
    [window] = windows(host, ring)
    assert 44 < float(re.search(r"wakeup:control took ([\d.]+) ms", window)[1]) < 57
    weights = stacks(host, ring, "--sysroot", guest.sysroot, "--event", "cpu-clock")
    assert 1.2 / 0.055 < 1 / share(weights, "culprit;", "hold_the_cpu") < 2.5 / 0.04

    [finding] = host("summary", "--json", "--sysroot", guest.sysroot, ring).json()["findings"]
    why = host(*shlex.split(finding["next"])[1:], "--json").json()
    assert (why["task"], why["causes"][0]["kind"]) == ("control", "runnable")
    assert why["causes"][0]["by"]["task"] == "culprit" and 44e6 < why["time_ns"] < 57e6


@pytest.mark.guests("x86_64", "arm")
@pytest.mark.parametrize("trigger, reason", [
    ("sched:sched_process_exec --filter 'filename ~ \"*/hot\"'", "sched:sched_process_exec"),
    ("syscall:any --longer-than 1500ms", "syscall:any took"),
    ("sched:sched_process_exec..sched:sched_process_exit --longer-than 1.5s", "_exit took"),
])
def test_kinds_of_trigger(guest, host, trigger, reason):
    guest.run(f"rm -f /data/window; mote record -a -e cpu-clock -F 99 --trigger {trigger} "
              "--before 3s --size 1M -o /data/window sh -c '/bin/sleep 1.6; hot 50'")
    first = windows(host, guest.get("/data/window"))[0]
    assert reason in first
    assert "--longer-than" not in trigger or float(re.search(r"took ([\d.]+) ms", first)[1]) >= 1500


def test_nothing_is_stored_until_asked_and_then_it_rearms(guest, host):
    guest.put("event = cpu-clock\nfreq = 499\ncall-graph = fp\nbefore = 30s\nafter = 10ms\n"
              "output = /data/asked\nsize = 1M\nflush = 50ms\n", "asked.conf")
    try:
        guest.run("mote start -c asked.conf; cp /data/asked armed; hot 300; cmp /data/asked armed")
        guest.run("mote snapshot")
        first = guest.get("/data/asked")
        guest.run("hot -c 1 100; killall -USR2 mote")
        guest.wait_until("mote status | grep -q 'windows: 2, now armed'")
        guest.run("hot -t 1 100")
    finally:
        guest.run("mote stop")
    assert share(stacks(host, first, "--sysroot", guest.sysroot), "hot;", "hot_leaf") > 0
    both = guest.get("/data/asked")
    assert [line.split()[-1] for line in windows(host, both)] == ["snapshot", "SIGUSR2"]
    weights = stacks(host, both, "--sysroot", guest.sysroot)
    assert share(weights, "hot-child;", "hot_leaf") > 0 and share(weights, "hot-thread") == 0
    assert info(host, both)["damaged_bytes"] == 0


@pytest.mark.guests("x86_64", "arm64")
def test_a_boot_is_recorded_across_switch_root(boot, host):
    config = "event = cpu-clock\nfreq = 99\ncall-graph = fp\nkmsg\noutput = /data/boot\nsize = 4M\n"
    guest = boot({"/init": SWITCH_ROOT, "/etc/mote.conf": config,
                  "/etc/init.d/S15mote": ROOT / "board/common/mote.init"},
                 append=f"rdinit=/usr/bin/mote {BOOT_EVENTS}")
    assert "mote" not in guest.read("/proc/1/cmdline").decode()
    guest.run("mote snapshot; mote stop")
    ring = guest.get("/data/boot")
    assert len(info(host, ring)["recordings"]) == 1
    report = host("report", "--boot", ring).stdout
    assert all(word in report for word in ("inet_init", "hot", "insmod"))
    assert not re.search(r" (mbcache|jbd2|ext4|crc32c)\w*_(exit|fini)\n", report)
    assert "Linux version" in host("script", ring).stdout
    weights = stacks(host, ring, "--sysroot", guest.sysroot, "--event", "cpu-clock")
    assert share(weights, "hot;", "hot_leaf") > 0


def test_init_saves_what_a_panic_left_in_ram(boot, host):
    config = ("event = cpu-clock\nfreq = 499\ncall-graph = fp\noutput = /dev/mem@0x10000000\n"
              "size = 1M\nformat-device\nsave = /data/crashes\n")
    guest = boot({"/etc/mote.conf": config}, resets=True,
                 append="rdinit=/usr/bin/mote memmap=1M$0x10000000")
    guest.run("hot 300; mote snapshot")
    guest.send("echo c >/proc/sysrq-trigger")
    guest.wait_for_boot()
    guest.run("mote snapshot")
    weights = stacks(host, guest.get("/data/crashes"), "--sysroot", guest.sysroot)
    assert share(weights, "hot;", "hot_leaf") > 0


def test_the_boot_goes_on_whatever_is_wrong(boot):
    guest = boot({"/etc/mote.conf": "output = /data/boot\nevent = no-such-event\n"},
                 append="rdinit=/usr/bin/mote mote_init=/no/such/init --for-init")
    assert guest.run("mote status", check=False).status == 1
    assert all(words in guest.console for words in ("mote.conf:2", "booting on", "/no/such/init"))


@pytest.mark.parametrize("how, trigger, message", [
    ("segv", "signal:signal_generate --filter 'sig == 11'", r"crash\[\d+\]: segfault"),
    ("oom", "oom:mark_victim", r"Killed process \d+ \(crash\)"),
])
def test_the_seconds_before_a_crash(guest, host, how, trigger, message):
    guest.program("crash")
    guest.run("cd /sys/fs/cgroup; echo +memory >cgroup.subtree_control; mkdir small; "
              "echo 8M >small/memory.max")
    try:
        guest.run(f"rm -f /data/crash; mote record -a -e cpu-clock -F 499 -g --kmsg --trigger "
                  f"{trigger} --size 1M -o /data/crash sh -c "
                  f"'(echo 0 >/sys/fs/cgroup/small/cgroup.procs; exec crash {how}); true'")
    finally:
        guest.run("cd /sys/fs/cgroup; rmdir small; echo -memory >cgroup.subtree_control")
    ring = guest.get("/data/crash")
    script = host("script", "--sysroot", guest.sysroot, ring).stdout
    assert re.search(f"(?s)last_work.*{message}", script) and windows(host, ring)
