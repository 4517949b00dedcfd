"""mote-host import: other people's perf.data files come back as they were."""

import re

import pytest

from recordings import info
from rig.process import run


def round_trip(host, data, folder):
    host("import", "-o", folder / "imported", data)
    host("export", "--format", "perf", "-o", folder / "back.data", folder / "imported")
    return folder / "imported", folder / "back.data"


@pytest.fixture
def record(tool, hot, tmp_path):
    def record_hot(*options):
        tool("perf")("record", "-N", "-e", "cpu-clock:u", *options, "-o", tmp_path / "perf.data",
                     hot, "-c", 1, 100)
        return tmp_path / "perf.data"

    return record_hot


def test_the_corpus_comes_back_byte_for_byte(host, corpus, tmp_path):
    table = [line.split() for line in (corpus / "samples.tsv").read_text().splitlines()]
    assert table
    for name, samples in table:
        original = (corpus / name).read_bytes()
        imported, back = round_trip(host, corpus / name, tmp_path)
        assert back.read_bytes() == original, name
        assert info(host, imported)["samples"] == int(samples), name
        if len(original) > 100_000:
            assert imported.stat().st_size < len(run("zstd", "-1", input=original).data), name
        for view in "script", "report", "dump":
            assert host(view, imported).data, name
        imported.unlink()


@pytest.mark.parametrize("name, arguments, expected", [
    ("weight-struct-data-src", "report --sort weight,weight2,weight3",
     r"(?i)weight.*weight.*weight"),
    ("intel-pt-aux", "script --show-aux-events", r"ITRACE_START(.|\n)*AUX "),
    ("switch-namespaces", "script --show-namespace-events", "NAMESPACES"),
    ("tracepoints", "script", r"prev_comm=\S+ prev_pid=\d+"),
    ("hybrid", "dump", r"^0x0@\S+ \[0x\w+\]: event: \d+\n"),
])
def test_what_only_the_corpus_has_is_shown(host, corpus, tmp_path, name, arguments, expected):
    host("import", "-o", tmp_path / "imported", corpus / f"{name}.data")
    assert re.search(expected, host(*arguments.split(), tmp_path / "imported").stdout)


@pytest.mark.parametrize("options", [[], ["-g", "-d"], ["--call-graph", "dwarf"], ["-z"]])
def test_fresh_files_show_the_same_in_perf(host, tool, record, tmp_path, options):
    data = record(*options)
    _, back = round_trip(host, data, tmp_path)
    before, after = (tool("perf")("script", "--show-mmap-events", "--show-task-events",
                                  "--no-inline", "-i", path).stdout for path in (data, back))
    assert before == after and "hot_leaf" in after


def test_a_pipe_is_read(host, tool, hot):
    data = tool("perf")("record", "-e", "cpu-clock:u", "-o", "-", hot, 100).data
    imported = host("import", "-o", "-", "-", input=data).data
    assert host("export", "--format", "perf", "-o", "-", "-", input=imported).data == data


def test_a_killed_perf_leaves_its_whole_records(host, record, tmp_path):
    data = bytearray(record().read_bytes())
    start, size = (int.from_bytes(data[at:at + 8], "little") for at in (40, 48))
    data[48:56] = bytes(8)
    (tmp_path / "killed").write_bytes(data[:start + size // 2 + 3])
    host("import", "-o", tmp_path / "imported", tmp_path / "killed")
    assert info(host, tmp_path / "imported")["samples"] > 100


@pytest.mark.parametrize("start, message", [(b"2ELIFREP", "is damaged"), (b"hello", "not a perf")])
def test_what_cannot_be_read_is_named(host, tmp_path, start, message):
    result = host("import", "-o", tmp_path / "out", "-", input=start + bytes(200), check=False)
    assert result.status == 1 and message in result.stderr and not list(tmp_path.iterdir())
