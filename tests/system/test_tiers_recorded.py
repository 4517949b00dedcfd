"""Reading rings with tiers that mote has really recorded, of this machine's own children."""

import re
import shutil
import signal
from collections import Counter

import pytest

from recordings import background, facts_so_far, info, stacks, wait_until

RATE = 10000
RECORD = f"record --size 256K --keep 60s --vitals 1s -e cpu-clock -F {RATE} -g".split()
WINDOW = "--before 100ms --after 100ms".split()


@pytest.fixture
def programs(hot, tmp_path):
    return [shutil.copy(str(hot), tmp_path / name) for name in ("early", "late")]


def by_task(host, ring, *options):
    weights = Counter()
    for stack, weight in stacks(host, ring, *options).items():
        weights[stack.split(";")[0]] += weight
    return weights


@pytest.mark.parametrize("detail", ["ring", "ram"])
def test_the_tiers_together_weigh_as_much_as_was_sampled(mote, host, programs, tmp_path, detail):
    ring, (early, late) = tmp_path / "ring", programs

    def is_past_the_incident():
        tiers = facts_so_far(host, ring)["tiers"] or Counter()
        name, end = ("detail", "first") if detail == "ring" else ("logbook", "last")
        return (tiers["incidents"] and tiers[name] and
                tiers[name][f"{end}_date_ns"] > tiers["incidents"]["last_date_ns"] + 5e8)

    # Each flush is padded, so the detail soon wraps.
    with background(mote, *RECORD, *WINDOW, "--detail", detail, "--flush", "20ms", "-o", ring, "sh",
                    "-c", f"{early} 1000; kill -USR2 $PPID; exec {late} 0") as recorder:
        wait_until(is_past_the_incident, every=0.3)
        recorder.send_signal(signal.SIGTERM)
        sampled = int(re.search(rb"(\d+) samples", recorder.communicate()[1])[1])

    facts, weights = info(host, ring), by_task(host, ring)
    assert facts["complete"] and not facts["damaged_bytes"]
    assert 0 < facts["logbook_samples"] < facts["samples"] < sampled
    assert weights.total() == pytest.approx(sampled, rel=0.05)
    [incident] = facts["incidents"]
    assert (incident["reason"], incident["triggers"], incident["detail"]) == ("SIGUSR2", 1, True)
    before, after = (by_task(host, ring, option, f"@{incident['date_ns'] / 1e9:.6f}")
                     for option in ("--until", "--since"))
    # A trigger has the time up to which the buffers were read, which lags a little.
    assert before + after == weights and before["early"] > 0.9 * weights["early"] > 0
    assert by_task(host, ring, "--incident", 1).total() < weights.total() / 2
    assert host("vitals", "--json", "--incident", 1, ring).json()["readings"]


def test_the_end_of_a_killed_recorder_is_an_incident(mote, host, programs, tmp_path):
    ring, (early, late) = tmp_path / "ring", programs
    with background(mote, *RECORD, "-o", ring, early, 0):
        wait_until(lambda: facts_so_far(host, ring)["samples"] > 100)
    mote(*RECORD, "-o", ring, late, 100)

    facts = info(host, ring)
    assert [(item["kind"], item["recording"], item["detail"]) for item in facts["incidents"]] == [
        ("unclean end", 1, True)]
    assert [item["end"] for item in facts["recordings"]] == ["cut", "stopped"]
    assert facts["tiers"]["incidents"]["first_recording"] == 1
    for options, tasks in [("--incident 1", {"early"}), ("--recording -1", {"early"}),
                           ("", {"late"}), ("--recording all", {"early", "late"})]:
        assert by_task(host, ring, *options.split()).keys() & {"early", "late"} == tasks
