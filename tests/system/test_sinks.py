"""Ring files, plain streams and mote send, on this machine."""

import os
import re
import resource
import stat
import subprocess
import time
from pathlib import Path

import pytest

from recordings import background, has_wrapped, info, samples_so_far, share, stacks, wait_until
from rig.process import TIMEOUT

RECORD = ("record", "-e", "cpu-clock:u", "-g")
SYNC = b"\xb5mot"


def recording(mote, hot, *options, **more):
    """A recorder that runs until it is stopped."""
    return background(mote, *RECORD, *options, "--", hot, 0, **more)


def hot_share(host, path, *options):
    """Of the samples, those with the name and the mapping that it takes to find hot_leaf."""
    return share(stacks(host, path, *options), "hot;", "hot_leaf")


@pytest.fixture
def ring(tmp_path):
    return tmp_path / "ring"


def test_a_new_ring_is_private_allocated_and_continued(mote, host, hot, ring):
    ring.touch(0o666)
    mote(*RECORD, "-o", ring, "--size", "1M", "--", hot, 100)
    first = info(host, ring)["samples"]
    assert stat.S_IMODE(ring.stat().st_mode) == 0o600
    assert ring.stat().st_blocks * 512 >= ring.stat().st_size == 1 << 20

    again = mote(*RECORD, "-o", ring, "--size", "64K", "--", hot, 20)
    assert "ignoring --size" in again.stderr and ring.stat().st_size == 1 << 20
    assert len(info(host, ring)["recordings"]) == 2
    assert info(host, ring, "--recording", 1)["samples"] == first > info(host, ring)["samples"]


def test_a_command_marks_its_own_recording_and_not_another(mote, host, hot, ring, tmp_path):
    other = tmp_path / "other"
    with recording(mote, hot, "-o", other, "--flush", "10ms") as first:
        wait_until(lambda: samples_so_far(host, other))
        mote(*RECORD, "-o", ring, "--", "sh", "-c", f"({mote.path} mark mine; true); true")
        first.terminate()
        first.wait(TIMEOUT)
    assert [each["text"] for each in info(host, ring)["moments"]] == ["mine"]
    assert not info(host, other)["moments"]


def test_a_ring_that_is_mostly_padding_keeps_its_names(mote, host, hot, ring):
    with recording(mote, hot, "-F", 1000, "-o", ring, "--size", "64K",
                   "--flush", "10ms") as recorder:
        wait_until(lambda: has_wrapped(host, ring))
        recorder.terminate()
        taken = int(re.search(rb"(\d+) samples", recorder.stderr.readline())[1])
    facts = info(host, ring)
    assert ring.stat().st_size == 64 << 10
    assert 0 < facts["samples"] < taken and facts["damaged_bytes"] == 0
    assert hot_share(host, ring) > 0.9


@pytest.mark.parametrize("content", [b"x", b"notes\n" * 20000, bytes(1 << 17), SYNC * 1000],
                         ids=["byte", "text", "zeros", "marks"])
def test_another_file_is_never_overwritten(mote, ring, content):
    ring.write_bytes(content)
    result = mote(*RECORD, "-o", ring, "--format-device", "--", "true", check=False)
    assert result.status == 1 and "not a ring" in result.stderr
    assert ring.read_bytes() == content


def test_nor_is_a_stream_or_an_archive_of_a_ring(mote, ring, tmp_path):
    mote(*RECORD, "-o", ring, "--size", "64K", "--", "true")
    subprocess.run(["tar", "-cf", "archive", "ring"], cwd=tmp_path, check=True)
    (tmp_path / "stream").write_bytes(mote("send", ring).data)
    for path in tmp_path / "archive", tmp_path / "stream":
        before = path.read_bytes()
        assert mote(*RECORD, "-o", path, "--", "true", check=False).status == 1
        assert path.read_bytes() == before


@pytest.mark.parametrize("options, status, message", [
    (["-o", "no/folder"], 1, "folder must exist"),
    (["-o", "."], 1, "directory"),
    (["-o", "/dev/ttyMOTE9"], 1, "no device"),
    (["-o", "ring", "--size", "4K"], 2, "--size"),
    (["-o", "ring", "--baud", "9600"], 2, "serial link"),
    (["-o", "ring", "--save", "other"], 2, "ring in RAM"),
    (["-o", "-", "--rtscts"], 2, "serial"),
    (["-o", "ring", "-e", "no-such-event"], 2, "no-such-event"),
])
def test_a_refusal_leaves_no_file(mote, tmp_path, options, status, message):
    result = mote(*RECORD, *options, "--", "true", cwd=tmp_path, check=False)
    assert result.status == status and message in result.stderr
    assert not list(tmp_path.iterdir())


def test_a_ring_that_does_not_fit_is_not_left_half_made(mote, ring):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100 << 10, 100 << 10))

    result = mote(*RECORD, "-o", ring, "--", "true", preexec_fn=limit, check=False)
    assert result.status == 1 and "lower --size" in result.stderr and not ring.exists()


def test_a_second_writer_is_refused_and_kill_9_keeps_what_was_flushed(mote, host, hot, ring):
    with recording(mote, hot, "-o", ring, "--size", "1M", "--flush", "50ms"):
        wait_until(lambda: samples_so_far(host, ring) > 100)
        flushed = samples_so_far(host, ring)
        second = mote(*RECORD, "-o", ring, "--", "true", check=False)
        assert second.status == 1 and "another mote" in second.stderr
    facts = info(host, ring)
    assert facts["samples"] >= flushed and facts["damaged_bytes"] == 0


def test_a_ring_killed_before_its_first_flush_is_still_ours(mote, host, hot, ring):
    with recording(mote, hot, "-F", 1, "-o", ring, "--size", "1M", "--flush", "1h"):
        wait_until(lambda: ring.exists() and ring.stat().st_size)
    assert "no recording yet" in host("info", ring, check=False).stderr
    mote(*RECORD, "-o", ring, "--size", "2M", "--", hot, 50)
    assert ring.stat().st_size == 2 << 20 and info(host, ring)["samples"]


def test_streams_in_one_log_are_separate_recordings(mote, host, hot, tmp_path):
    noisy = f"echo to-stdout; {hot} 50"
    runs = [mote(*RECORD, "-o", "-", "--", "sh", "-c", noisy) for _ in range(2)]
    assert "to-stdout" in runs[0].stderr and b"to-stdout\n" not in runs[0].data
    facts = info(host, "-", input=runs[0].data + runs[1].data)
    assert len(facts["recordings"]) == 2 and facts["samples"] and not facts["damaged_bytes"]
    assert info(host, "-", input=runs[0].data + runs[1].data[:-5], check=False)["damaged_bytes"]


def test_a_fifo_is_a_stream_and_its_end_is_reported(mote, host, hot, tmp_path):
    os.mkfifo(tmp_path / "fifo")
    with recording(mote, hot, "-o", tmp_path / "fifo", "--flush", "20ms") as recorder:
        with open(tmp_path / "fifo", "rb") as fifo:
            assert fifo.read(4) == SYNC
        assert b"cannot write" in recorder.stderr.readline()


def test_the_wait_for_a_reader_can_be_ended(mote, hot, tmp_path):
    os.mkfifo(tmp_path / "fifo")
    with recording(mote, hot, "-o", tmp_path / "fifo") as recorder:
        wait_until(lambda: "wait_for_partner" in Path(f"/proc/{recorder.pid}/wchan").read_text())
        recorder.terminate()
        assert recorder.wait(TIMEOUT) == 1 and b"fifo" in recorder.stderr.read()


def test_a_very_slow_sink_is_not_taken_for_a_stalled_one(mote, host, hot, ring):
    """At this rate each page of a ring takes 12 seconds."""
    mote(*RECORD, "-F", 20000, "-o", ring, "--size", "1M", "--max-write-rate", 340, "--", hot, 100)
    assert info(host, ring)["samples"] > 0


def test_send_copies_every_recording(mote, host, hot, ring, tmp_path):
    for milliseconds in 600, 30:
        mote(*RECORD, "-o", ring, "--size", "128K", "--flush", "10ms", "--", hot, milliseconds)
    (tmp_path / "stream").write_bytes(mote("send", ring).data)
    (tmp_path / "log").write_bytes(mote("send", ring, "--armor").data.replace(b"\n", b"\r\n"))
    mote("send", ring, "-o", tmp_path / "copy")
    for number in 1, 2:
        expected = host("script", "--recording", number, ring).stdout
        for name in "stream", "log", "copy":
            assert host("script", "--recording", number, tmp_path / name).stdout == expected
            assert info(host, tmp_path / name, "--recording", number)["damaged_bytes"] == 0
    assert "not a ring" in mote("send", tmp_path / "stream", check=False).stderr
    assert "itself" in mote("send", ring, "-o", ring, check=False).stderr


def test_send_of_a_ring_that_is_being_written_is_consistent(mote, host, hot, ring, tmp_path):
    copy = tmp_path / "copy"
    with recording(mote, hot, "-o", ring, "--size", "256K", "--flush", "10ms"):
        wait_until(lambda: ring.exists() and any(ring.read_bytes()[-4096:]))
        for _ in range(10):
            sent = mote("send", ring)
            copy.write_bytes(sent.data)
            assert info(host, copy)["damaged_bytes"] == 0 or "overwrote" in sent.stderr
            assert hot_share(host, copy) > 0.9


def test_max_write_rate_counts_padding(mote, host, hot, ring):
    rate, start = 32 << 10, time.monotonic()
    mote(*RECORD, "-o", ring, "--flush", "10ms", "--max-write-rate", rate, "--", hot, 500)
    elapsed = time.monotonic() - start
    # The label, and a last block with its padding, are not waited for.
    assert len(ring.read_bytes().rstrip(b"\0")) <= rate * elapsed + 3 * 4096
    assert info(host, ring)["samples"]
