"""ELF files of any architecture, and recordings that have a sample at each of some addresses."""

import re
import struct

import synthetic
from rig.process import run

PID, BIAS = 100, 0x10000000


def listing(path, *options):
    return run("readelf", "-W", *options, path).stdout


def functions(path):
    """The range of each function, by its symbol."""
    found = re.findall(r": (\w+) +(\d+) FUNC .* \d+ (\S+)$", listing(path, "-s"), re.MULTILINE)
    mask = ~1 if re.search("Machine: +(ARM|MIPS)", listing(path, "-h")) else ~0
    return {name: range(int(start, 16) & mask, (int(start, 16) & mask) + int(size))
            for start, size, name in found if int(size)}


def section(path, name):
    """Its offset in the file, and its size."""
    found = re.search(rf" {re.escape(name)} +\w+ +\w+ (\w+) (\w+)", listing(path, "-S"))
    return int(found[1], 16), int(found[2], 16)


def segments(path):
    """The offset, address, size and flags of each that is loaded."""
    found = re.findall(r"LOAD +(\w+) (\w+) \w+ (\w+) \w+ (...)", listing(path, "-l"))
    return [(*(int(number, 16) for number in numbers), flags) for *numbers, flags in found]


def offset_of(path, address):
    return next(offset + address - start for offset, start, size, _ in segments(path)
                if start <= address < start + size)


def patch(path, offset, data):
    with open(path, "r+b") as file:
        file.seek(offset)
        file.write(data)


def sstrip(path):
    """Leaves only what is loaded, as OpenWrt does."""
    end = max(offset + size for offset, _, size, _ in segments(path))
    data = bytearray(path.read_bytes()[:end])
    for at, size in ((40, 8), (58, 6)) if data[4] == 2 else ((32, 4), (46, 6)):
        data[at:at + size] = bytes(size)
    path.write_bytes(data)


def mmap2(time, start, size, offset, path, pid=PID, flags=2):
    body = struct.pack("<IIQQQ24xII", pid, pid, start, size, offset, 5, flags)
    return synthetic.side_band(10, synthetic.USER_MODE, time, body + f"{path}\0".encode())


def code_mappings(path):
    return [mmap2(1, BIAS + address, size, offset, path)
            for offset, address, size, flags in segments(path) if "E" in flags]


def recording(ring, mappings, addresses, pid=PID):
    return synthetic.write(ring, synthetic.preamble(1), synthetic.profile_event(1),
                           synthetic.comm(1, pid, "app"), *mappings,
                           *(synthetic.sample(2 + n / 1e3, pid, address)
                             for n, address in enumerate(addresses)))


def recording_in(path, addresses):
    """The addresses are the file's own."""
    return recording(path.with_name("ring"), code_mappings(path),
                     [BIAS + address for address in addresses])


def leaves(host, ring, *options):
    """The function of each sample."""
    lines = host("script", *options, ring).lines
    return [re.search(r"cpu-clock: +\w+ (.*?)(\+0x\w+)? \([^ ]*\)$", line)[1] for line in lines]


def names_at(host, path, addresses, *options):
    return leaves(host, recording_in(path, addresses), *options)
