"""The blocks of a file, sorted into streams."""

import re
import struct
from collections import defaultdict, namedtuple
from functools import reduce

from .arithmetic import u32

RESTART, SEGMENT, MORE, RING, CUT, FAST = (1 << bit for bit in range(6))
TIER, DETAIL, LOGBOOK, PINNED, STATE = 0xc0, 0x00, 0x40, 0x80, 0xc0
HEADER = struct.Struct("<4xIBBHII")
CRC_TABLE = [reduce(lambda crc, _: crc >> 1 ^ 0x82f63b78 * (crc & 1), range(8), byte)
             for byte in range(256)]

Block = namedtuple("Block", "version flags recording sequence payload")


def crc32c(data):
    crc = 0xffffffff
    for byte in data:
        crc = crc >> 8 ^ CRC_TABLE[crc & 255 ^ byte]
    return crc ^ 0xffffffff


def find_blocks(data):
    for sync in re.finditer(b"\xb5mot(?=.{16})", data, re.DOTALL):
        at = sync.start()
        crc, version, flags, size, recording, sequence = HEADER.unpack_from(data, at)
        end = at + HEADER.size + size
        if size <= 4076 and crc32c(data[at + 8:end]) == crc:
            yield Block(version, flags, recording, sequence, data[at + HEADER.size:end])


def in_order(by_sequence):
    """The sequence may wrap, so it counts from half the circle before any one block."""
    origin = next(iter(by_sequence)) - 2**31
    return sorted(by_sequence.values(), key=lambda block: u32(block.sequence - origin))


def streams(data):
    """The blocks of each (recording, DETAIL or LOGBOOK)."""
    found = defaultdict(dict)
    for block in find_blocks(data):
        tier = block.flags & TIER
        if tier != STATE and block.recording:
            found[block.recording, DETAIL if tier == PINNED else tier][block.sequence] = block
    # The number of a stream is picked at random, so those stay in the file's order.
    return {key: in_order(found[key]) for key in sorted(found, key=lambda key: min(key[0], 2**31))}
