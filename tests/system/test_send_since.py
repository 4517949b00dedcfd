"""mote send --since and mote-host cursor, on real recordings. test_ring_piece.c has the races."""

import random
import shlex
import shutil
import signal

import pytest

from recordings import (background, has_wrapped, info, record_bytes, samples_so_far, stacks,
                        wait_until)
from rig.process import ROOT

RECORD = "record -e cpu-clock -F 999 -g".split()
KEEP = "--keep 60s --vitals 100ms --before 100ms --after 10ms".split()


class Link:
    """It keeps each piece in a file."""

    def __init__(self, mote, ring, *options):
        self.mote, self.ring, self.options = mote, ring, options
        self.cursor, self.pieces, self.said = "", [], ""

    def send(self, cut=lambda data: data):
        result = self.mote("send", "--since", self.cursor, *self.options, self.ring)
        self.said, _, self.cursor = result.stderr.rstrip().rpartition("\n")
        self.pieces.append(self.ring.with_name(f"{self.ring.name}.{len(self.pieces)}"))
        self.pieces[-1].write_bytes(cut(result.data))
        return result.data

    def joined(self):
        path = self.ring.with_name("joined")
        path.write_bytes(b"".join(piece.read_bytes() for piece in self.pieces))
        return path


def assert_same(host, ring, *files):
    assert host("info", "--json", *files).json() == info(host, ring)
    assert record_bytes(host, files[-1], "--recording", "all", *files[:-1]) == record_bytes(
        host, ring, "--recording", "all")
    assert stacks(host, files[-1], *files[:-1]) == stacks(host, ring)


@pytest.mark.parametrize("options", [[], KEEP, [*KEEP, "--detail", "ram"]],
                         ids=["plain", "tiers", "ram"])
def test_pieces_of_a_ring_in_use_read_as_that_ring(mote, host, hot, tmp_path, options):
    link = Link(mote, tmp_path / "ring")
    for is_killed in True, False:
        with background(mote, *RECORD, *options, "--size", "64M", "-o", link.ring, hot,
                        0) as recorder:
            wait_until(lambda: samples_so_far(host, link.ring) and
                       len(info(host, link.ring)["recordings"]) == 2 - is_killed)
            for _ in range(3):
                wait_until(link.send, every=0.3)
                recorder.send_signal(signal.SIGUSR2)
            if not is_killed:
                recorder.terminate()
                recorder.wait()
    link.send()
    assert not link.said and not link.send()
    assert host("cursor", *link.pieces).stdout == link.cursor + "\n"
    assert_same(host, link.ring, link.joined())
    assert_same(host, link.ring, *link.pieces)
    assert_same(host, link.ring, *reversed(link.pieces), *link.pieces)
    summary = host("summary", "--json", *link.pieces).json()
    assert summary["boots"] == host("summary", "--json", link.ring).json()["boots"]
    for finding in summary["findings"]:
        host(*shlex.split(finding["next"])[1:])
    assert summary["findings"]


@pytest.mark.parametrize("options", [[], ["--armor"]], ids=["binary", "armor"])
@pytest.mark.parametrize("kind", ["version 1", "tiers"])
def test_a_link_that_keeps_breaking(mote, host, hot, tmp_path, kind, options):
    link, dice = Link(mote, tmp_path / "ring", *options), random.Random(1)
    if kind == "tiers":
        mote(*RECORD, *KEEP, "-o", link.ring, "sh", "-c", f"{hot} 500; kill -USR2 $PPID; {hot} 500")
    else:
        shutil.copy(ROOT / "tests/compat/v1-ring.mote", link.ring)
    for size in [0, 1, 30, 83, 84, 85]:
        link.send(lambda data: data[:size])
        link.cursor = host("cursor", *link.pieces, check=False).stdout
    while link.send(lambda data: data[:dice.randrange(8000)]):
        link.cursor = host("cursor", link.joined()).stdout
        assert not link.said and len(link.pieces) < 1000
    assert len(link.pieces) > 8
    assert_same(host, link.ring, link.joined())
    assert_same(host, link.ring, *link.pieces)


def test_wrapped_replaced_and_missing(mote, host, hot, tmp_path):
    link = Link(mote, tmp_path / "ring")
    mote(*RECORD, "--size", "64K", "-o", link.ring, hot, 50)
    link.send()
    first = info(host, link.ring)["samples"]
    with background(mote, *RECORD, "--flush", "10ms", "-o", link.ring, hot, 0):
        wait_until(lambda: has_wrapped(host, link.ring) and info(host, link.ring)["recording"] == 2)
    link.send()
    assert "wrapped past the cursor" in link.said
    second = info(host, link.ring)["samples"]
    link.ring.unlink()
    mote(*RECORD, "-o", link.ring, hot, 50)
    link.send()
    assert "replaced or erased" in link.said
    third = info(host, link.ring)["samples"]
    assert [(facts["samples"], facts["damaged_bytes"]) for facts in (
        info(host, link.joined(), "--recording", number) for number in (1, 2, 3))] == [
        (first, 0), (second, 0), (third, 0)]

    link.pieces, link.cursor = [], ""
    with background(mote, *RECORD, "--flush", "50ms", "-o", link.ring, hot, 0):
        wait_until(lambda: info(host, link.ring)["recording"] == 2)
        link.send()
        after_first = link.cursor
        for _ in range(2):
            wait_until(link.send)
    del link.pieces[1:-1]
    assert info(host, link.joined())["damaged_bytes"]
    link.cursor = host("cursor", link.joined()).stdout.strip()
    assert link.cursor == after_first
    link.pieces.append(link.joined().rename(tmp_path / "so far"))
    link.pieces[:-1] = []
    link.send()
    assert not info(host, link.joined())["damaged_bytes"]


def test_pieces_are_grouped_by_device(mote, host, hot, tmp_path):
    links = [Link(mote, tmp_path / name) for name in ("one", "two")]
    for link in links * 2:
        mote(*RECORD, "--tag", f"device={link.ring.name}", "-o", link.ring, hot, 20)
        link.send()
    files = [link.pieces[i] for i in (0, 1) for link in links]
    fleet = host("summary", "--json", *files).json()
    assert (fleet["devices"], fleet["name_tags"]) == (2, ["device"])
    assert [boot["recordings"] for boot in fleet["boots"]] == [[1, 2], [1, 2]]
    assert "one word too many" in host("info", *files, check=False).stderr


def test_the_cursor_as_it_is_kept(mote, host, hot, tmp_path):
    link = Link(mote, tmp_path / "ring")
    mote(*RECORD, "-o", link.ring, hot, 20)
    size, cursor = len(link.send()), link.cursor
    for text in (cursor + "\r\n", f"\ufeff {cursor.upper()}\n\n"):
        result = mote("send", "--since", text, link.ring)
        assert (result.data, result.stderr) == (b"", cursor + "\n")
    assert {len(mote("send", "--since", text, link.ring).data) for text in ("0", "\r\n")} == {size}
    for text in (cursor[:-1], cursor[:20], "1" + cursor, cursor * 2, "2026-01-01"):
        result = mote("send", "--since", text, link.ring, check=False)
        assert result.status == 2 and "give 0" in result.stderr and not result.data
    result = mote("send", "--since", 0, "-o", tmp_path / "piece", link.ring, check=False)
    assert "with >" in result.stderr and not (tmp_path / "piece").exists()
    assert "not a ring" in mote("send", link.pieces[0], check=False).stderr
    assert "no piece" in host("cursor", link.ring, check=False).stderr
