"""The text views of mote-host, and the exports with their independent readers."""

import gzip
import json
import re
import subprocess
from collections import Counter

import pytest

import synthetic as s
from perf_reader import PerfReader
from recordings import background, info, share, stacks
from rig import build
from rig.process import ROOT


@pytest.fixture(scope="module")
def record(mote, tmp_path_factory):
    def record_into_new_ring(*arguments):
        ring = tmp_path_factory.mktemp("views") / "ring"
        mote("record", "-e", "cpu-clock:u", "--size", "1M", "-o", ring, *arguments)
        return ring

    return record_into_new_ring


@pytest.fixture(scope="module")
def ring(record, hot):
    return record("-g", "--sample-cpu", hot, "-t", 1, "-c", 1, 100)


@pytest.fixture(scope="module")
def dwarf(record):
    return record("--call-graph", "dwarf", build.program("chain", frame_pointers=False), 200)


def test_reports_by_each_key(host, ring):
    assert re.search(r"\d%.* hot_leaf\n", host("report", ring).stdout)
    assert "hot-child" in host("report", "--sort", "task", ring).stdout
    assert re.search(r"100\.00%.* hot\n", host("report", "--sort", "file", ring).stdout)
    assert "CPU" in host("report", "--sort", "cpu", ring).stdout
    assert re.search(r"hot_leaf\n.*hot_middle\n.*hot_outer\n", host("report", "-g", ring).stdout)


def test_filters_divide_the_samples(host, ring):
    def count(*options):
        return stacks(host, ring, *options).total()

    whole = count()
    assert count("--time", "0%,50%") + count("--time", "50%,100%") in (whole, whole + 1)
    assert 0 < count("--comm", "hot-*") == whole - count("--comm", "hot")
    pid = re.search(r"hot-child +(\d+)", host("script", "-G", ring).stdout)[1]
    assert count("--pid", pid) == count("--comm", "hot-child")
    assert count("--event", "cpu-*") == count("--cpu", "0-1023") == whole
    assert "cpu-clock" in host("report", "--event", "nope", ring, check=False).stderr


def test_a_fleet_is_merged(host, ring, dwarf):
    assert stacks(host, ring, dwarf).total() == sum(stacks(host, one).total()
                                                    for one in (ring, dwarf))
    report = host("report", ring, dwarf).stdout
    assert "hot_leaf" in report and "chain_leaf" in report


def test_diff_shows_what_got_hotter(host, ring, dwarf, tmp_path):
    table = host("diff", "-o", tmp_path / "diff.svg", ring, dwarf).stdout
    assert re.search(r"\+(9\d|100)\.\d+%.* chain_leaf", table)
    assert re.search(r"-(9\d|100)\.\d+%.* hot_leaf", table)
    assert "chain_leaf" in (tmp_path / "diff.svg").read_text()


def test_a_damaged_recording_gives_the_rest(host, record, hot, tmp_path):
    whole = record("--flush", "20ms", "-g", hot, 300)
    data, facts = bytearray(whole.read_bytes()), info(host, whole)
    blocks = [sync.start() for sync in re.finditer(b"\xb5mot", data)]
    payload = blocks[len(blocks) // 2] + 21
    data[payload] ^= 1
    (tmp_path / "damaged").write_bytes(data)
    (tmp_path / "short").write_bytes(data[:payload])
    for name in "damaged", "short":
        after = info(host, tmp_path / name)
        assert 0 < after["samples"] < facts["samples"] and after["damaged_bytes"]
        assert "damaged" in host("report", tmp_path / name).stderr


def test_perf_agrees(host, tool, ring):
    reader = PerfReader(host, tool("perf"), ring)
    report = tool("perf")("report", "-i", reader.data, "--stdio", "--no-children", "-g", "none",
                          "-s", "sym", "-n")
    assert not report.stderr
    counts = {name: int(n) for n, name in re.findall(r"% +(\d+) +\[\.\] (\w+)", report.stdout)}
    ours = Counter()
    for stack, n in stacks(host, ring, "--no-inline").items():
        ours[stack.rsplit(";")[-1]] += n
    assert counts["hot_leaf"] == ours["hot_leaf"]
    assert reader.count("event").total() == reader.info["samples"]


def test_perf_unwinds_the_scrubbed_stacks(host, tool, dwarf):
    reader = PerfReader(host, tool("perf"), dwarf)
    mains = [words for words in reader.script("ip,sym", "--no-inline") if words[-1] == "main"]
    assert len(mains) >= 0.99 * reader.info["samples"]


@pytest.mark.parametrize("which, depth", [("ring", 4), ("dwarf", 5)])
def test_samply_reads_it(host, tool, tmp_path, request, which, depth):
    recording = request.getfixturevalue(which)
    host("export", "-o", tmp_path / "perf.data", "--format", "perf", recording)
    tool("samply")("import", "--save-only", "-o", tmp_path / "out.json.gz", tmp_path / "perf.data")
    threads = json.loads(gzip.decompress((tmp_path / "out.json.gz").read_bytes()))["threads"]
    assert sum(thread["samples"]["length"] for thread in threads) == \
        info(host, recording)["samples"]
    busiest = max(threads, key=lambda thread: thread["samples"]["length"])
    stack, frames = Counter(busiest["samples"]["stack"]).most_common(1)[0][0], 0
    while stack is not None:
        stack, frames = busiest["stackTable"]["prefix"][stack], frames + 1
    assert frames >= depth


def test_pprof_reads_it(host, tool, ring, tmp_path):
    host("export", "--format", "pprof", "-o", tmp_path / "profile", ring)
    top = tool("pprof")("-top", "-symbolize=none", "-sample_index=0", tmp_path / "profile").stdout
    assert f"of {info(host, ring)['samples']} total" in top
    percent = float(re.search(r"([\d.]+)%.*%.*% +hot_leaf", top)[1])
    assert percent == pytest.approx(100 * share(stacks(host, ring), "hot_leaf"), abs=2)


@pytest.mark.parametrize("program", ['"%d", REC->prev_pid / 0',
                                     '"%s", __print_hex(REC->prev_comm, 0x7fffffff)',
                                     '"%999999d", REC->prev_pid'])
def test_a_hostile_format_is_shown_plainly(host, tmp_path, program):
    recording = ROOT / "tests/compat/v1-x86_64.mote"
    data = host("export", "--format", "perf", "--recording", 4, "-o", "-", recording).data
    real = re.search(rb'(?<=print fmt: )"prev_comm=.*', data)[0]
    (tmp_path / "data").write_bytes(data.replace(real, program.encode().ljust(len(real))))
    host("import", "-o", tmp_path / "hostile", tmp_path / "data")
    result = host("script", tmp_path / "hostile")
    assert "shown plainly" in result.stderr and "prev_comm: " in result.stdout


@pytest.mark.parametrize("attached", [False, True], ids=["started", "attached"])
def test_a_process_with_many_mappings_and_children(mote, host, tmp_path, attached):
    command = [build.program("many_maps"), 20000, 5]
    options = ["record", "-e", "cpu-clock:u", "-o", tmp_path / "ring"]
    if attached:
        with background(*command, 600_000, stdout=subprocess.PIPE) as process:
            assert process.stdout.readline() == b"mapped\n"
            mote(*options, "-p", process.pid, "--max-events", 200)
    else:
        mote(*options, "-m", "4M", *command, 300)
    assert share(stacks(host, tmp_path / "ring"), "burn") > 0.5


def test_mappings_have_no_limit_but_memory(host, tmp_path):
    """More than vm.max_map_count allows by default, and children that each add one to them."""
    count = 200_000
    children = (s.fork(1, 7, pid) + s.mapping(1, pid, 0, "/lib/own.so") for pid in range(8, 5000))
    path = s.write(tmp_path / "maps", s.preamble(1), s.profile_event(1), s.comm(1, 7, "many"),
                   *(s.mapping(1, 7, page << 12, "/lib/same.so") for page in range(count)),
                   s.mapping(1, 7, count << 12, "/lib/last.so"), *children,
                   s.sample(2, 99, count << 12), s.sample(3, 99, 1), s.sample(4, 7, 1))
    assert re.findall(r"/lib/(\w+)", host("script", path).stdout) == ["last", "own", "same"]
