"""Events and sample fields on this machine's kernel, for the tests' own children."""

import os
import re
import signal
import subprocess
import time
from pathlib import Path

import pytest

from perf_reader import PerfReader
from recordings import background, info, samples_so_far, wait_until
from rig import build
from rig.process import Program, run

# As in programs/faults.c.
BASE, PAGES = 0x30000000, 500
# A task starts a period of its own on each CPU that it visits.
ON_ONE_CPU = ("taskset", "-c", min(os.sched_getaffinity(0)))


@pytest.fixture(scope="module")
def faults():
    return build.program("faults")


@pytest.fixture
def record(mote, host, tool, tmp_path):
    def record_one(*args, under=()):
        ring = tmp_path / f"ring{len(list(tmp_path.iterdir()))}"
        result = run(*under, mote, "record", "--size", "4M", "-o", ring, *args)
        reader = PerfReader(host, tool("perf"), ring)
        reader.stderr = result.stderr
        return reader

    return record_one


def test_a_fixed_period_is_kept(record, faults):
    events = record("-e", "faults/period=50,name=few/,faults/period=1,name=all/", faults,
                    under=ON_ONE_CPU)
    counts = events.count("event")
    assert PAGES <= counts["all:"] < PAGES + 100
    assert counts["few:"] == counts["all:"] // 50


def test_data_addresses_are_those_that_were_touched(record, faults):
    reader = record("-e", "faults:u", "-c", "1", "-d", "--data-page-size", faults)
    touched = [int(words[0], 16) for words in reader.script("addr")]
    assert [a for a in touched if BASE <= a < 2 * BASE] == [BASE + i * 4096 for i in range(PAGES)]


def test_every_field_at_once(record, hot):
    reader = record("-e", "cpu-clock:u", "-F", "500", "-g", "-d", "-W", "-R", "--transaction",
                    "--data-page-size", "--code-page-size", "--user-regs=sp", "-Isp",
                    "--sample-cpu", "--sample-identifier", "--max-stack", "2", hot, "100")
    fields = re.search(r"sample_type: ([\w|]+)", reader.attrs()[0])[1].split("|")
    assert set(fields) >= {"ADDR", "CALLCHAIN", "CPU", "RAW", "REGS_USER", "REGS_INTR", "DATA_SRC",
                           "IDENTIFIER", "DATA_PAGE_SIZE", "CODE_PAGE_SIZE", "WEIGHT_STRUCT"}
    registers = reader.script("iregs,uregs")
    assert len(registers) == reader.info["samples"] > 10
    assert all(words[1].startswith("SP:0x") and words[1] == words[3] for words in registers)
    frames = [words[1] for words in reader.script("ip,sym")]
    callers = {frames[i + 1] for i, frame in enumerate(frames[:-1]) if frame == "hot_leaf"}
    assert "hot_middle" in callers and len(frames) <= 2 * reader.info["samples"]


def test_a_leader_reads_its_group(record, faults):
    reader = record("-e", "{minor-faults/period=100/,faults}:Su", "-i", faults, under=ON_ONE_CPU)
    assert reader.info["samples"] == PAGES // 100
    deltas = [int(words[0]) for words in reader.script("period,event") if words[1] == "faults:"]
    assert len(deltas) == reader.info["samples"] and all(99 <= d <= 101 for d in deltas)


def test_children_are_followed_unless_told_not_to(record, hot):
    assert record("-e", "cpu-clock", hot, "-c", "1", "50").count("comm")["hot-child"] > 10
    assert set(record("-e", "cpu-clock", "-i", hot, "-c", "1", "50").count("comm")) == {"hot"}


def test_a_delay_and_a_limit_are_kept(mote, host, hot, tmp_path):
    ring, start = tmp_path / "ring", time.monotonic()
    mote("record", "-e", "cpu-clock:u", "-o", ring, "--stop-after", "0.5", hot, 0)
    assert time.monotonic() - start >= 0.5
    mote("record", "-e", "cpu-clock:u", "-o", ring, "-D", 3_600_000, hot, 100)
    assert info(host, ring)["samples"] == 0


def test_a_delay_keeps_names_and_mappings(mote, host, tool, hot, tmp_path):
    ring = tmp_path / "ring"
    with background(mote, "record", "-e", "cpu-clock:u", "-D", 100, "--flush", "50ms", "-o", ring,
                    hot, 0) as recorder:
        wait_until(lambda: samples_so_far(host, ring) > 10)
        recorder.terminate()
        assert recorder.wait() == 0
    reader = PerfReader(host, tool("perf"), ring)
    assert set(reader.count("comm")) == {"hot"}
    assert "hot_leaf" in {words[1] for words in reader.script("ip,sym")}


def test_switch_events(record):
    assert "PERF_RECORD_SWITCH OUT" in record("--switch-events", "sh", "-c", "/bin/true; :").dump()


def test_the_clock_can_be_chosen(record, hot):
    before = time.time()
    times = record("-e", "cpu-clock", "-k", "CLOCK_REALTIME", hot, "20").script("time")
    assert times and all(before <= float(words[0][:-1]) <= time.time() for words in times)


@pytest.mark.parametrize("release", ["612", "510"])
def test_a_loss_at_the_very_end_is_counted(mote, host, faults, tmp_path, release):
    """The recorder is stopped while its one-page ring overflows, and nothing is written later."""
    script = f"echo $$ $PPID; kill -STOP $PPID; exec {faults}"
    with subprocess.Popen([build.program("old_kernel"), release, mote, "record", "-e", "faults:u",
                           "-c", "1", "-m", "1", "-o", tmp_path / "ring", "sh", "-c", script],
                          stdout=subprocess.PIPE) as process:
        child, recorder = map(int, process.stdout.readline().split())
        wait_until(lambda: "(faults) Z" in Path(f"/proc/{child}/stat").read_text())
        os.kill(recorder, signal.SIGCONT)
    assert process.returncode == 0
    facts = info(host, tmp_path / "ring")
    assert facts["samples"] < PAGES <= facts["samples"] + facts["lost"] < 2 * PAGES


@pytest.mark.parametrize("args, message", [
    (["-e", "cs,cylces"], "did you mean 'cycles'?\n      cs,cylces\n         ^"),
    (["-F", "0"], "above 0"),
    (["-F", "9", "-c", "9"], "either -F or -c"),
    (["-m", "lots"], "-m takes"),
    (["-j", "sideways"], "choose from: u k hv any"),
    (["--user-regs=sp,zz"], "unknown register 'zz'"),
    (["--call-graph", "dwarf,99999"], "at most 65528"),
    (["-k", "sundial"], "unknown clock"),
    (["-e", "cs", "--filter", "a==1"], "is for tracepoints"),
    (["-e", "cpu-clock", "-b"], "branch stack"),
    (["-g", "--max-stack", "60000"], "perf_event_max_stack"),
])
def test_bad_input_is_explained(mote, tmp_path, args, message):
    result = mote("record", *args, "-o", tmp_path / "ring", "true", check=False)
    assert result.status in (1, 2) and message in result.stderr
    assert not (tmp_path / "ring").exists()


class TestFallback:
    # What is switched off below which release.
    OPTIONAL = {"following new tasks with :S": 612, "final loss counts": 600,
                "build ids in mappings": 512, "extended weights": 512,
                "BPF load records": 501, "kernel symbol records": 501}

    @pytest.fixture(scope="class")
    def old_kernel(self):
        return Program(build.program("old_kernel"))

    @pytest.mark.parametrize("release", [611, 515, 511, 404])
    def test_switches_off_what_is_missing_and_no_more(self, record, old_kernel, hot, release):
        reader = record("-v", "-W", "-e", "{cpu-clock,faults}:Su", hot, "50",
                        under=[old_kernel, release])
        said = re.findall(r"switched off.*: (.*)", reader.stderr)
        assert len(said) == len(set(said))
        assert set(said) >= {name for name, since in self.OPTIONAL.items() if release < since}
        assert all(name in reader.summary for name in said)
        assert ("|WEIGHT_STRUCT" if release >= 512 else "|WEIGHT,") in reader.attrs()[0]
        assert "hot_leaf" in {words[1] for words in reader.script("ip,sym")}
        assert "BPF load records" not in said or release < 501

    @pytest.mark.parametrize("release, args, name", [
        (607, ["-j", "any,counter"], "branch counters"),
        (602, ["-e", "software/config=0,config3=1/"], "config3"),
        (510, ["--code-page-size"], "--code-page-size"),
        (510, ["--data-page-size"], "--data-page-size"),
        (508, ["--text-poke"], "--text-poke"),
        (506, ["--all-cgroups"], "--all-cgroups"),
        (506, ["-j", "any,hw_index"], "hw_index"),
        (413, ["--phys-data"], "--phys-data"),
        (411, ["--namespaces"], "--namespaces"),
        (404, ["-g", "--max-stack", "8"], "--max-stack"),
        (402, ["--switch-events"], "--switch-events"),
    ])
    def test_names_what_was_asked_for(self, mote, old_kernel, tmp_path, release, args, name):
        result = old_kernel(release, mote, "record", *args, "-o", tmp_path / "ring", "true",
                            check=False)
        assert result.status == 1 and name in result.stderr.splitlines()[-1]
        assert not (tmp_path / "ring").exists()


class TestStat:
    def test_agrees_with_perf(self, mote, tool, faults):
        ours, perfs = (program("stat", "-x", ";", "-e", "{faults,minor-faults}:u", faults).stderr
                       for program in (mote, tool("perf")))
        for our, its in zip(ours.splitlines(), perfs.splitlines(), strict=True):
            our, its = our.split(";"), its.split(";")
            assert len(our) == len(its) and our[4] == its[4] == "100.00"
            assert abs(int(our[0]) - int(its[0])) <= 5 and int(our[0]) >= PAGES

    def test_intervals_add_up(self, mote, hot):
        lines = mote("stat", "-x,", "-I", "20", "-e", "task-clock", hot, "-c", "1", "200").stderr
        rows = [line.split(",") for line in lines.splitlines()]
        assert len(rows) > 1 and [float(r[0]) for r in rows] == sorted(float(r[0]) for r in rows)
        assert sum(float(row[1]) for row in rows) >= 390

    def test_has_default_events_and_the_commands_status(self, mote):
        result = mote("stat", "sh", "-c", "exit 7", check=False)
        assert result.status == 7
        assert re.search(r"msec task-clock\n.*branch-misses\n.*elapsed", result.stderr, re.S)


def test_what_is_listed_can_be_counted(mote):
    names = [line.split()[0] for line in mote("list", "software", "hardware", "cache").lines]
    names.remove("bpf-output")
    assert "cpu-clock" in names
    assert "not supported" not in mote("stat", "-e", ",".join(names), "true").stderr
