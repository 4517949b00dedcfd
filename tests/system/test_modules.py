"""From Linux 6.4 the sizes in /proc/modules overlap. An address is the nearest module's."""

import re
import struct
from itertools import pairwise

import pytest

import synthetic as s
from recordings import record_bytes

BASE = 0xffffffffc0000000


def overlaps(ranges):
    return [(one, other) for one, other in pairwise(sorted(ranges)) if sum(one) > other[0]]


def test_recorded_modules_do_not_overlap(guest, host):
    """Whether the real sizes overlap depends on the holes that the modules fell into."""
    listed = {f"[{words[0]}]": (int(words[5], 16), int(words[1]) + (1 << 20))
              for words in map(str.split, guest.run("cat /proc/modules").lines)}
    guest.put("".join(f"{name[1:-1]} {size} 0 - Live {start:#x}\n"
                      for name, (start, size) in listed.items()), "modules")
    assert overlaps(listed.values())

    guest.run("rm -f ring; unshare -m sh -c 'mount --bind /tmp/modules /proc/modules && "
              "mote record -e cpu-clock --no-symbols -o ring true'")
    records = record_bytes(host, guest.get("/tmp/ring"))
    # An MMAP2 record's start and length are 56 bytes ahead of its name.
    mapped = {name: struct.unpack_from("<QQ", records, records.index(f"{name}\0".encode()) - 56)
              for name in listed}
    assert not overlaps(mapped.values())
    assert all(mapped[name][0] == start and mapped[name][1] for name, (start, _) in listed.items())


def module(time, name, start, size):
    body = struct.pack("<iIQQQ", -1, 0, BASE + start, size, 0) + f"[{name}]\0".encode()
    return s.side_band(1, s.KERNEL_MODE, time, body)


@pytest.mark.parametrize("order", [1, -1])
def test_the_host_sorts_out_modules_that_were_recorded_with_their_sizes(host, tmp_path, order):
    """A module that is mapped later does take the place of those before."""
    listed = [module(1, "inner", 0x2000, 0x1000), module(1, "outer", 0, 0x8000)]
    path = s.write(tmp_path / "modules", s.preamble(1), s.profile_event(1), s.comm(1, 7, "task"),
                   *listed[::order], s.sample(2, 7, BASE + 0x10), s.sample(3, 7, BASE + 0x2010),
                   module(4, "later", 0x1000, 0x4000), s.sample(5, 7, BASE + 0x2010))
    lines = host("script", path).lines
    found = [match[0] for line in lines if (match := re.search("inner|outer|later", line))]
    assert found == ["outer", "inner", "later"]
