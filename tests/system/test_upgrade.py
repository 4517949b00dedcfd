"""From release 0.1.0, built from the project's history, to this one and back."""

import re
import struct

import pytest

from decoder.blocks import crc32c
from recordings import info, record_bytes, share, stacks
from rig import process
from rig.board import NATIVE, find_board
from rig.process import Program
from test_flash_kinds import SLC, nand  # noqa: F401

# Each flush is padded, so a ring soon wraps.
RECORD = "record -e cpu-clock -F 1000 -g --no-symbols --flush 5ms".split()
KINDS = {"plain": [], "tiers": ["--keep", "60s"], "ram": ["--keep", "60s", "--detail", "ram"]}
# It is no multiple of a slot.
SIZE = "300K"
FIRMWARE = """#!/bin/sh
mkdir -p /data/log
ln -s /data/log /var/log
[ -e /data/upgraded ] || cp /usr/bin/mote-old /usr/bin/mote
"""


@pytest.fixture(scope="session")
def release():
    folder = process.setup("release", NATIVE, find_board(NATIVE).debian)
    if not folder.is_absolute():
        pytest.skip("release 0.1.0 is built from the git history, which is not here")
    return folder


@pytest.fixture
def old(release):
    return Program(release / "mote")


def blocks(data, version):
    """The offset and the checked bytes of each good block."""
    for found in re.finditer(rb"(?s)\xb5mot(?=(....)%c.(..))" % version, data):
        checked = data[found.start() + 8:found.start() + 20 + struct.unpack("<H", found[2])[0]]
        if crc32c(checked) == struct.unpack("<I", found[1])[0]:
            yield found.start(), checked


def holds_version_1(ring):
    return any(blocks(ring.read_bytes(), 1))


def fill(old, host, hot, ring, size=SIZE):
    while not ring.exists() or holds_label(ring):
        old(*RECORD, "--size", size, "-o", ring, hot, 200)
    old(*RECORD, "-o", ring, hot, 20)
    return info(host, ring)["recording"]


def holds_label(ring):
    return ring.read_bytes()[10:16] == bytes(6)


def assert_refused(program, ring, words="not a ring"):
    before = ring.read_bytes()
    result = program(*RECORD, "-o", ring, "true", check=False)
    assert result.status == 1 and words in result.stderr, result
    assert ring.read_bytes() == before


@pytest.mark.parametrize("kind", KINDS)
def test_the_old_programs_refuse_a_new_ring(mote, old, release, hot, tmp_path, kind):
    ring = tmp_path / "ring"
    mote(*RECORD, *KINDS[kind], "--size", SIZE, "-o", ring, hot, 20)
    assert_refused(old, ring)
    result = Program(release / "mote-host")("info", ring, check=False)
    assert result.status == 1 and "version 2" in result.stderr and "newer" in result.stderr


@pytest.mark.parametrize("kind", KINDS)
def test_an_old_ring_is_added_to(mote, old, release, host, hot, tmp_path, kind):
    ring, resized = tmp_path / "ring", tmp_path / "resized"
    last = fill(old, host, hot, ring)
    before = record_bytes(host, ring)
    mote(*RECORD, *KINDS[kind], "-o", ring, hot, 20)
    mote("send", ring, "-o", resized, "--size", "512K")
    (tmp_path / "piece").write_bytes(mote("send", ring, "--since", 0).data)

    assert info(host, ring)["recording"] == last + 1
    for copy in ring, resized, tmp_path / "piece":
        assert record_bytes(host, copy, "--recording", -1) == before
        recordings = info(host, copy)["recordings"]
        assert [each["end"] for each in recordings[-2:]] == ["stopped", "stopped"]
        assert not any(each["damaged_bytes"] for each in recordings)
    assert "newer" in Program(release / "mote-host")("info", ring, check=False).stderr
    assert_refused(old, ring)
    assert_refused(old, resized)


@pytest.mark.parametrize("kind, size", [("plain", SIZE), ("tiers", SIZE), ("tiers", "1500K")])
def test_the_old_mote_refuses_until_and_after_its_last_block_has_gone(mote, old, host, hot,
                                                                      tmp_path, kind, size):
    """Of the larger ring, it reads only parts."""
    ring = tmp_path / "ring"
    fill(old, host, hot, ring, size)
    for _ in range(1000):
        mote(*RECORD, *KINDS[kind], "-o", ring, hot, 20 if size == SIZE else 100)
        assert_refused(old, ring)
        if not holds_version_1(ring):
            return
    pytest.fail("blocks of version 1 are never overwritten")


@pytest.mark.parametrize("kind", ["plain", "tiers"])
@pytest.mark.parametrize("first", [0, 4], ids=["all", "newest"])
def test_a_ring_of_a_later_release_is_refused(mote, hot, tmp_path, kind, first):
    ring = tmp_path / "ring"
    mote(*RECORD, *KINDS[kind], "--size", SIZE, "-o", ring, hot, 20)
    for _ in range(4):
        mote(*RECORD, *KINDS[kind], "-o", ring, hot, 20)
    data = bytearray(ring.read_bytes())
    for at, checked in list(blocks(bytes(data), 2)):
        if struct.unpack_from("<I", checked, 4)[0] >= first:
            struct.pack_into("<IB", data, at + 4, crc32c(b"\3" + checked[1:]), 3)
    ring.write_bytes(data)
    assert_refused(mote, ring, "a later mote")


def assert_both_are_shown(host, ring, sysroot):
    for which, task in (-1, "hot-child;"), (0, "hot-thread;"):
        options = ["--recording", which] if which else []
        facts = info(host, ring, *options)
        assert facts["complete"] and not facts["damaged_bytes"]
        assert (facts["facts"]["version"] == "0.1.0") == bool(which)
        assert share(stacks(host, ring, *options, "--sysroot", sysroot), task, "hot_leaf") > 0


@pytest.mark.guests(NATIVE)
def test_new_firmware_boots_with_the_old_config_and_init_script(boot, host, release):
    guest = boot({"/usr/bin/mote-old": release / "mote", "/etc/mote.conf": release / "mote.conf",
                  "/etc/init.d/S10firmware": FIRMWARE,
                  "/etc/init.d/S15mote": release / "mote.init"})
    guest.run("hot -c 1 300 && /etc/init.d/S15mote stop && touch /data/upgraded && sync")
    guest.power_cycle()
    guest.run("hot -t 1 300 && /etc/init.d/S15mote stop")
    back = guest.run("cp /usr/bin/mote-old /usr/bin/mote; /etc/init.d/S15mote start", check=False)
    assert back.status and "not a ring" in back.stderr

    ring = guest.get("/var/log/mote.ring")
    assert [each["end"] for each in info(host, ring)["boots"]] == ["stopped", "stopped"]
    assert_both_are_shown(host, ring, guest.sysroot)
    guest.run("mv /var/log/mote.ring /var/log/mote.ring.new && /etc/init.d/S15mote start")


@pytest.mark.guests(NATIVE)
@pytest.mark.parametrize("flash, keep", [("nor", ""), ("nand", "keep = 1h")])
def test_raw_flash(guest, host, release, nand, flash, keep):  # noqa: F811
    if flash == "nand":
        nand(f"{SLC} parts=18 badblocks=3")
    else:
        guest.modprobe("mtdram", "total_size=128 erase_size=4")
    guest.put(release / "mote", "/usr/bin/mote-old")
    config = re.sub(r"(?m)^output = .*", "output = /dev/mtd0", (release / "mote.conf").read_text())
    guest.put(config, "old.conf")
    guest.put(config + keep, "new.conf")

    def assert_flash_is_refused():
        before = guest.run("md5sum /dev/mtd0").stdout
        result = guest.run("mote-old start -c old.conf", check=False)
        assert result.status and "neither erased nor a ring" in result.stderr, result
        assert guest.run("md5sum /dev/mtd0").stdout == before

    # Each recording starts an erase block, so these go round.
    guest.run("for turn in $(seq 18); do mote-old record -e cpu-clock --no-symbols -o /dev/mtd0 "
              "true || exit; done; mote-old start -c old.conf && hot -c 1 300 && mote-old stop")
    guest.run("mote start -c new.conf && hot -t 1 300 && mote stop")
    assert_flash_is_refused()
    assert_both_are_shown(host, guest.get("/dev/mtd0"), guest.sysroot)

    assert "formatting" in guest.run("mote-old record -o /dev/mtd0 --format-device true").stderr
    guest.run("mote-old record -o /dev/mtd0 true")
