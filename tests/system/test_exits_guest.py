"""--exits on real kernels: statuses, threads, restarts, and thousands of short jobs."""

import re

import pytest

from recordings import info
from rig import build
from shipped_device import FILES, RING, brief, summarize

# It fails six times, and then stays.
FLAKY = """#!/bin/sh
echo >>/tmp/starts
[ $(wc -l </tmp/starts) -le 6 ] || exec sleep 100000
exit 3
"""


def programs(host, ring):
    """The count of each (program, end) in the table of `ends`."""
    table = host("ends", ring).stdout.partition("Mean life")[2]
    rows = re.findall(r"^ *(\d+) .* (\S+) +\S+ +((?:exited|was) .*)", table, re.M)
    return {(name, end): int(count) for count, name, end in rows}


@pytest.mark.guests("*", "x86_64:5.10")
def test_a_process_ends_once_whatever_its_threads(guest, host):
    guest.program("exiter")
    guest.run("rm -f ring; mote record -a --no-samples --exits -o ring -- sh -c '"
              "exiter 4 0 20; exiter 4 0 20; exiter 5 0 0; exiter 0 0 3;"
              "exiter 0 900000 3 & until [ $(ls /proc/$!/task | wc -l) = 4 ]; do :; done;"
              "kill -KILL $!; wait; :'")
    ring = guest.get("/tmp/ring")
    found = programs(host, ring)
    assert {key: n for key, n in found.items() if key[0] in ("exiter", "worker")} == {
        ("exiter", "exited with 4"): 2, ("exiter", "exited with 5"): 1,
        ("exiter", "was killed by SIGKILL"): 1}
    shown = host("script", "--comm", "exiter", ring).stdout
    assert re.search(r"exiter +\d+ .* exit: exited with 5 after .*; parent \w*\[\d+\]", shown)
    assert "(process ends)    ok" in guest.run("mote doctor", check=False).stdout


@pytest.mark.guests("x86_64", "arm64:bare")
def test_services_are_findings_and_short_jobs_are_not(boot, machine, host):
    guest = boot({**FILES, "/usr/bin/flaky": FLAKY,
                  "/usr/bin/exiter": build.program("exiter", machine.board.name)})
    guest.run("mote start; echo ::respawn:/usr/bin/flaky >>/etc/inittab; kill -HUP 1")
    guest.run("for i in $(seq 500); do /bin/grep -q x /dev/null; done; :")
    guest.run("for i in 1 2 3 4 5; do exiter 2 200 2; done; yes | head -1")
    guest.wait_until("[ $(wc -l </tmp/starts) -gt 6 ]")
    guest.run("mote snapshot")
    guest.power_cycle()

    ring = guest.get(RING)
    result = summarize(host, ring)
    assert [each for each in brief(result) if each[0] != "trigger"] == [
        ("crash", "flaky", 6), ("crash", "exiter", 5)]
    first = result["findings"][0]
    assert first["text"].startswith("flaky keeps being restarted by init: it exited with 3, after")
    assert first["more"].count("exited with 3") == 6
    assert programs(host, ring)["grep", "exited with 1"] == 500
    assert len(host("ends", "--comm", "grep", ring).lines) < 30


def test_without_the_right_it_says_so_and_records_the_rest(guest, host):
    said = guest.run("rm -f ring; su user -c 'mote record -a --no-samples --vitals 1s --exits "
                     "-o /tmp/ring true'").stderr
    assert "not recording how processes end: it takes CAP_NET_ADMIN" in said
    ring = guest.get("/tmp/ring")
    assert "CAP_NET_ADMIN" in info(host, ring)["notices"][0]
    assert host("vitals", "--json", ring).json()["readings"]


def test_it_is_not_for_one_command_or_for_live_text(mote, tmp_path):
    said = mote("record", "-e", "cpu-clock:u", "--exits", "-o", tmp_path / "ring", "true").stderr
    assert "it is for the whole system" in said
    live = mote("trace", "-e", "cpu-clock:u", "--exits", "true", check=False)
    assert "add -o" in live.stderr
