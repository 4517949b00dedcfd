"""Devices with one planted fault, or none, and what `mote-host summary` makes of their rings.

These are written from the manual, with no look at the detectors, and a fault has the size and pace
that it has in the field. If one fails, mend the detector, not the scenario.

Hours pass on the kernel without perf events, where one takes ten seconds. Sampling would make
it minutes.
"""

import os
import re

import pytest

from rig.process import run
from rig.unattended import Device

bare = pytest.mark.guests("arm64:bare")


@pytest.fixture
def live(machine, tmp_path):
    return lambda *stories, **options: Device(machine, tmp_path, *stories, **options).live()


@pytest.fixture
def blames(host):
    """Checks that the first finding and its command name the culprit. All commands must run."""
    def check(ring, kind, culprit):
        findings = host("summary", "--json", ring).json()["findings"]
        screen = host("summary", "--all", ring).stdout
        assert findings and findings[0]["kind"] == kind, screen
        assert re.search(culprit, findings[0]["text"]), screen
        path = {"PATH": f"{host.path.parent}:{os.defpath}"}
        shown = [run("sh", "-c", finding["next"], env=path).stdout for finding in findings]
        assert re.search(culprit, shown[0]) and all(shown), f"{screen}\n{shown[0]}"
        return findings[0]

    return check


@pytest.fixture
def is_healthy(host):
    def check(ring):
        summary = host("summary", "--json", ring).json()
        assert not summary["findings"] and not summary["notices"], host("summary", ring).stdout
        return summary

    return check


def ends(host, ring):
    return [boot["end"] for boot in host("summary", "--json", ring).json()["boots"]]


def values(host, ring, reading):
    rows = host("vitals", "--csv", "--recording", "all", "--show", reading, ring).lines[1:]
    return [float(row.split(",")[6]) for row in rows]


@bare
def test_slow_leak(live, blames):
    ring = live("camerad & sleep 90m", programs=["camerad"])
    assert blames(ring, "growth", "camerad")["reading"] == "process[camerad].anon"


@bare
def test_descriptor_leak(live, blames):
    """It begins when the server goes down, and ends at the limit of 1,024."""
    ring = live("telemetryd & sleep 15m; killall httpd; sleep 65m", programs=["telemetryd"])
    assert blames(ring, "growth", "telemetryd")["reading"] == "process[telemetryd].fds"


@bare
def test_slab_leak(live, blames):
    ring = live("ulimit -i unlimited; sleep 15m; meterd & sleep 1h", programs=["meterd"])
    assert "posix_timers_cache" in blames(ring, "growth", "slab")["text"]


@bare
def test_filling_disk(live, blames):
    """Recordings take most of the disk, and a debug log that nobody rotates eats the rest."""
    ring = live("""
        fallocate -l 400M /data/recordings
        sleep 15m
        while sleep 60; do head -c $((RANDOM * 32)) /dev/zero; done >/var/log/debug.log &
        sleep 1h
    """)
    blames(ring, "growth", "/data")


@bare
def test_oom_kill(live, blames):
    """The victim was small at every reading, and a bystander is the largest process."""
    ring = live("""
        tiled &
        for minute in $(seq 20); do echo 1024 768; sleep 60; done >/tmp/queue &
        sleep 1; tail -f /tmp/queue | thumbnailer &
        sleep 25m
        echo 30000 20000 >>/tmp/queue
        sleep 10m
    """, programs=["thumbnailer", "tiled"])
    assert blames(ring, "oom", "thumbnailer")["task"] == "thumbnailer"


@bare
def test_spinning_thread(live, blames):
    ring = live("modemd & sleep 5m; killall -HUP modemd; sleep 12m", programs=["modemd"], shift=9)
    blames(ring, "cpu", "modemd|modem-rx")


@bare
def test_interrupt_storm(live, blames):
    """2,500 interrupts a second, from a UART that was silent before."""
    ring = live("sleep 1m; gpsd /dev/ttyS0 & sleep 2m", programs=["gpsd"])
    blames(ring, "cpu", "ttyS0")


@bare
def test_crash_loop(live, blames, host, tmp_path):
    """A message that was cut short stays in the spool, so each new process dies of it."""
    ring = live("""
        mkdir /data/spool
        while sleep 5; do uploader /data/spool >/dev/null 2>&1 || :; done 2>/dev/null &
        for minute in $(seq 10); do echo "Reading: $minute" >/data/spool/$minute; sleep 60; done
        printf Readi >/data/spool/11
        sleep 15m
    """, programs=["uploader"])
    blames(ring, "crash", "uploader")
    loop, = host("summary", "--json", "--sysroot", tmp_path / "root", ring).json()["findings"]
    assert 150 < loop["count"] <= 180 and loop["signal"] == "SIGSEGV"
    assert [frame.split()[0] for frame in loop["stack"][:4]] == [
        "parse_header", "read_message", "upload", "main"]


@pytest.mark.guests("arm64")
def test_panic(live, blames, host):
    """Like many devices, this one would rather restart than go on without a process."""
    ring = live("""
        sysctl vm.panic_on_oom=1
        tiled &
        (echo 1024 768; sleep 2m; echo 30000 20000) | thumbnailer
    """, "sleep 1m", programs=["thumbnailer", "tiled"], pstore=True)
    assert "Out of memory" in blames(ring, "crash", "thumbnailer")["text"]
    assert ends(host, ring) == ["panic", "stopped"]


@pytest.mark.guests("arm64")
def test_watchdog_reset(live, blames, host):
    """The watchdog is fed for as long as the web server answers, and that hangs."""
    ring = live("""
        while wget -q -O - http://127.0.0.1/; do sleep 10; done >/dev/watchdog &
        sleep 2m
        killall -STOP httpd
        sleep 5m
    """, "sleep 1m", watchdog=True)
    blames(ring, "crash", "watchdog0")
    assert ends(host, ring) == ["watchdog", "stopped"]


@bare
def test_cache_that_levels_off(live, host, is_healthy):
    ring = live("tiled & sleep 1h", programs=["tiled"])
    is_healthy(ring)
    memory = values(host, ring, "process[tiled].anon")
    assert memory[-1] - memory[0] > 12 << 20


@bare
def test_sawtooth_heap(live, host, is_healthy):
    ring = live("scriptd & sleep 80m", programs=["scriptd"])
    is_healthy(ring)
    memory = values(host, ring, "process[scriptd].anon")
    assert sum(before > 2 * after for before, after in zip(memory, memory[1:])) >= 3


@bare
def test_nightly_job(live, host, is_healthy):
    ring = live("""
        (crontab -l; echo '0 2 * * * indexer /data/index.tmp') | crontab -
        sleep 100m
    """, programs=["indexer"], shift=9)
    is_healthy(ring)
    assert max(values(host, ring, "process[indexer].cpu")) > 10 * 60 * 1000


@bare
def test_clean_reboot(live, host, is_healthy):
    ring = live("tiled & sleep 15m; reboot; sleep 5m", "tiled & sleep 15m", programs=["tiled"],
                resets=True)
    is_healthy(ring)
    assert ends(host, ring) == ["stopped", "stopped"]
