"""decoder/, which knows only docs/format.md, finds the same records as mote-host."""

import signal

import pytest

import synthetic as s
from decoder.arithmetic import little, words
from decoder.blocks import DETAIL, LOGBOOK, PINNED, RESTART, SEGMENT, TIER, crc32c, find_blocks
from decoder.streams import decode
from either_order import CALLCHAIN, every_type
from random_records import Maker
from recordings import background, each_record, info, record_bytes, wait_until
from rig.process import ROOT

COMPAT = sorted((ROOT / "tests/compat").glob("v2-*.mote"))


def tells_of_damage(record):
    """mote-host makes up such a loss."""
    return record[:4] == little(s.LOSS, 4) and record[16:24] == little(4)


def compare(host, path):
    """Returns the records of each stream. `dump` gives a recording's detail, then its logbook."""
    streams = {key: list(records) for key, records in decode(path.read_bytes()).items()}
    listed = info(host, path)["recordings"]
    for entry, number in zip(listed, dict.fromkeys(key[0] for key in streams), strict=True):
        ours = streams.get((number, DETAIL), []) + streams.get((number, LOGBOOK), [])
        theirs = each_record(record_bytes(host, path, "--recording", entry["number"]))
        assert ours == [record for record in theirs if not tells_of_damage(record)]
    return streams


@pytest.mark.parametrize("path", COMPAT, ids=[path.stem for path in COMPAT])
def test_the_recordings_of_a_release(host, path):
    assert all(compare(host, path).values())


def more_steps_than_are_kept():
    fields = [("u64 wide", 8), ("char comm[8]", 8), ("char text[24]", 24)] * 20
    yield s.record(0, s.USE_FORMATS, b"")
    for index in range(16):
        # Fields that shrink leave padding.
        yield s.tracepoint_event(1, index, "many", fields).replace(b"size:8", b"size:4", index)
    for i in range(40):
        yield s.tracepoint(i % 16, 1, 1, 0, bytes(range(i, i + 100)) * 8)


def more_callers_than_are_kept():
    yield s.event(1, 0, "chains", 1, 0, 1, CALLCHAIN)
    for i in range(60):
        chain = [-512, *range(i % 50, 100 + i % 50)]
        yield s.record(9, s.USER_MODE, words([0, 1, i, 0, len(chain), *chain]))


SYNTHETIC = {
    "every-type": lambda: every_type("<"),
    "any-shape": lambda: Maker(1).records(2000),
    "plans": more_steps_than_are_kept,
    "callers": more_callers_than_are_kept,
    "padded-for-its-work": lambda: [s.comm(1, 1, "again" * 400)] * 300,
}


@pytest.mark.parametrize("name", SYNTHETIC)
def test_synthetic_records(host, tmp_path, name):
    records = list(each_record(b"".join(SYNTHETIC[name]())))
    (tmp_path / "stream").write_bytes(b"".join(s.segment(records, sequence=2**32 - 2)))
    assert compare(host, tmp_path / "stream") == {
        (1, DETAIL): [record for record in records if any(record[:4])]}


@pytest.mark.parametrize("ring, other_tier, expected", [
    (0, [], [1, 2, 4, 7, 8]), (s.RING, [], [2, 4, 7, 8]), (s.RING, [LOGBOOK], [2, 4, 8])],
    ids=["stream", "ring", "tiers"])
def test_where_reading_resumes_after_a_gap(host, tmp_path, ring, other_tier, expected):
    def block(sequence, flags):
        [made] = s.segment([s.note(s.MARK, sequence, sequence)], sequence=sequence)
        checked = bytes([2, flags | ring]) + made[10:]
        return made[:4] + little(crc32c(checked), 4) + checked

    blocks = [block(n, RESTART | SEGMENT * (n in (2, 8))) for n in (1, 2, 4, 7, 8)]
    blocks += [block(0, RESTART | SEGMENT | tier) for tier in other_tier]
    (tmp_path / "gaps").write_bytes(b"".join(blocks))
    assert [mark[8] for mark in compare(host, tmp_path / "gaps")[1, DETAIL]] == expected


def test_a_ring_with_tiers_that_has_wrapped(mote, host, hot, tmp_path):
    ring = tmp_path / "ring"
    options = ("--size 256K --keep 60s --vitals 100ms --before 50ms --after 50ms --flush 10ms "
               "-e cpu-clock -F 2000 -g --time-resolution 1us").split()

    def has_pinned_and_overwritten():
        tiers = {block.sequence: block.flags & TIER for block in find_blocks(ring.read_bytes())
                 if block.flags & TIER in (DETAIL, PINNED)}
        return PINNED in tiers.values() and len(tiers) < max(tiers) - 8

    ring.touch()
    with background(mote, "record", *options, "-o", ring, "sh", "-c",
                    f"{hot} 50; kill -USR2 $PPID; exec {hot} 0") as recorder:
        wait_until(has_pinned_and_overwritten, every=0.3)
        recorder.send_signal(signal.SIGTERM)
        recorder.wait()
    assert compare(host, ring).keys() == {(1, DETAIL), (1, LOGBOOK)}
