"""The daemon over time: hours with the shipped config, and many laps of a small ring."""

import os
import re

import pytest

from recordings import info
from rig import build
from rig.process import ROOT
from shipped_device import brief, summarize

MINUTES = int(os.environ.get("MOTE_SOAK_MINUTES", 0))
# The guest's clock then counts 4 ns for each instruction, and jumps to the end of each sleep.
SKIPPING = {"cpus": 1, "qemu": ("-icount", "shift=2,sleep=off", "-rtc", "clock=vm")}
HARDWARE = SKIPPING if os.environ.get("MOTE_SOAK_SKIP_IDLE") else {}
CRASH_EVERY = 5
RING = "/var/log/mote.ring"
SYSTEM = """#!/bin/sh
mkdir -p /data/log
ln -s /data/log /var/log
echo 1000 >/proc/sys/kernel/pid_max
"""
MINUTE = """#!/bin/sh -e
sleep 60 &
for turn in 0 1 2 3 4 5; do
    mote mark "turn $(($1 * 6 + turn))"
    echo "<6>soak: turn $(($1 * 6 + turn))" >/dev/kmsg
    hot -c 1 -t 1 20
    ls /usr/bin | sort -r | gzip >/data/report.gz
    grep -q nothing /etc/passwd || sleep 8
done
wait
"""
GAUGES = {"rss": r"VmRSS:\s+(\d+)", "threads": r"Threads:\s+(\d+)", "fds": r"fds (\d+)",
          "lost": r"lost: (\d+)", "thinned": r"thinned: (\d+)", "samples": r"samples: (\d+)"}


def read_gauges(guest, pid):
    text = guest.run(f"cat /proc/{pid}/status; echo fds $(ls /proc/{pid}/fd | wc -l); "
                     "/etc/init.d/S15mote status").stdout
    return {name: int(re.search(pattern, text)[1]) for name, pattern in GAUGES.items()}


def assert_samples_are_named(script):
    user = [line for line in script.lines if re.search(r"cpu-clock: +(?!ffff)\w+ ", line)]
    named = [line for line in user if not re.match(r" *:\d", line) and "([unknown])" not in line]
    assert len(user) > 10 and len(named) >= 0.99 * len(user)


@pytest.mark.skipif(not MINUTES, reason="takes MOTE_SOAK_MINUTES=120 minutes")
def test_soak(boot, machine, host):
    guest = boot({"/etc/mote.conf": ROOT / "board/common/mote.conf",
                  "/etc/init.d/S10system": SYSTEM,
                  "/etc/init.d/S15mote": ROOT / "board/common/mote.init",
                  "/usr/bin/fatal": build.program("fatal", machine.board.name),
                  "/usr/bin/minute": MINUTE}, **HARDWARE)
    pid = re.search(r"pid: (\d+)", guest.run("mote status").stdout)[1]
    readings = []
    for minute in range(MINUTES):
        if minute % CRASH_EVERY == 0:
            guest.run("! fatal abort")
        guest.run(f"minute {minute}")
        readings.append(read_gauges(guest, pid))
        print(minute, readings[-1], flush=True)
    guest.run("/etc/init.d/S15mote stop")
    ring = guest.get(RING)
    facts = info(host, ring)
    print(ring, facts["tiers"])

    warm, last = readings[MINUTES // 2], readings[-1]
    assert last["rss"] <= warm["rss"] * 1.05 and last["threads"] == warm["threads"]
    # A reading of the vitals may have a file open.
    assert min(each["fds"] for each in readings[-3:]) <= readings[0]["fds"]
    assert last["lost"] == last["thinned"] == 0 and last["samples"] > 60 * MINUTES

    assert facts["complete"] and [each["end"] for each in facts["boots"]] == ["stopped"]
    assert facts["lost"] == facts["damaged_bytes"] == facts["gaps"] == 0
    summary = summarize(host, ring)
    assert brief(summary) == [("crash", "fatal", len(range(0, MINUTES, CRASH_EVERY)))]
    assert summary["readings"] >= MINUTES

    # The detail has each line of the last half hour. The logbook may only have counted older ones.
    script = host("script", "-G", "--sysroot", guest.sysroot, ring)
    recent = list(range(6 * MINUTES))[-6 * 30:]
    for kind in "mark", "soak":
        turns = [int(turn) for turn in re.findall(rf"{kind}: turn (\d+)", script.stdout)]
        assert turns[-len(recent):] == recent
    assert_samples_are_named(script)


def test_tasks_keep_their_names_while_the_ring_and_the_process_ids_wrap(boot, host):
    """Each flush is padded, so the ring soon wraps. The kernel reuses only the ids from 300 up."""
    guest = boot({"/etc/mote.conf": "event = cpu-clock\nfreq = 499\ncall-graph = fp\nkmsg\n"
                                    "output = /data/laps\nsize = 128K\nflush = 20ms\n"})
    guest.run("""
        cd /proc/sys/kernel; echo 340 >pid_max; echo 300 >ns_last_pid
        mote start
        turns=0
        until [ $((turns += 1)) -gt 20 ] && mote status | grep -qE ' ([3-9]|[0-9]{2,}) wraps'; do
            hot -c 1 -t 1 10; ls / | wc -l
        done
        mote stop""")
    ring = guest.get("/data/laps")
    assert info(host, ring)["wrapped"]
    assert_samples_are_named(host("script", "-G", "--sysroot", guest.sysroot, ring))
