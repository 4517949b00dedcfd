"""The same records as a little-endian ("<") or a big-endian (">") device makes them.

The layouts are spelled out here once more, after the kernel's header and docs/format.md, so that
they check mote's own table.
"""

import random
import struct

import synthetic as s

ADDR, READ, CALLCHAIN, PERIOD, BRANCHES = 0x8, 0x10, 0x20, 0x100, 0x800
REGS_USER, STACK_USER, WEIGHT, DATA_SRC = 0x1000, 0x2000, 0x4000, 0x8000
COMMON = s.IDENTIFIER | s.IP | s.TID | s.TIME | s.CPU | PERIOD
PROFILE, TRACEPOINT, STACK_TRACE = range(3)
NAMES = "cpu-clock", "test:every_kind", "ftrace:kernel_stack"
FIELDS = (COMMON | ADDR | CALLCHAIN | BRANCHES | REGS_USER | STACK_USER | WEIGHT | DATA_SRC,
          COMMON | s.RAW, COMMON | s.RAW)
PID, TID, CODE, STACK = 300, 301, 0x400000, 0x7ff01000

HEADER_PAGE = ("\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
               "\tfield: local_t commit;\toffset:8;\tsize:8;\tsigned:1;\n"
               "\tfield: int overwrite;\toffset:8;\tsize:1;\tsigned:1;\n"
               "\tfield: char data;\toffset:16;\tsize:4080;\tsigned:1;\n")


def format_of(index, fields, program):
    text, offset = f"name: {NAMES[index].partition(':')[2]}\nID: {100 + index}\nformat:\n", 0
    for field, size in [("unsigned short common_type", 2), ("unsigned char common_flags", 1),
                        ("unsigned char common_preempt_count", 1), ("int common_pid", 4), *fields]:
        text += "\n" * (offset == 8)
        text += f"\tfield:{field};\toffset:{offset};\tsize:{size};\tsigned:0;\n"
        offset += size
    return f"{text}\nprint fmt: {program}\n"


FORMATS = {
    TRACEPOINT: format_of(TRACEPOINT, [
        ("char comm[8]", 8), ("u64 wide", 8), ("pid_t pid", 4), ("u16 port", 2), ("u8 ip[2]", 2),
        ("u32 args[2]", 8), ("__data_loc u16[] list", 4), ("__data_loc char[] name", 4),
        ("__data_loc unsigned long[] cpus", 4), ("__rel_loc u32[] more", 4)],
        '"%s %llx %d %u %u %s", REC->comm, REC->wide, REC->pid, REC->port, REC->args[1], '
        '__get_str(name)'),
    STACK_TRACE: format_of(STACK_TRACE, [("int size", 4), ("u32 unused", 4),
                                         ("unsigned long caller[8]", 64)],
                           '"%d %lx", REC->size, REC->caller[7]'),
}


class Device:
    """With `has_ids`, side-band records have the trailer of the first event, as in perf.data."""

    def __init__(self, order, has_ids=False, without=()):
        self.order, self.has_ids, self.without = order, has_ids, without
        self.random, self.time = random.Random(1), 10 ** 9

    def pack(self, layout, *values):
        return struct.pack(self.order + layout, *values)

    def bit_fields(self, *fields):
        """Pairs of a width and a value, as the compiler lays them out."""
        word, used = 0, 0
        for width, value in fields:
            word |= value << (used if self.order == "<" else 64 - used - width)
            used += width
        return word

    def numbers(self, layout):
        return self.pack(layout, *(self.random.getrandbits(8 * struct.calcsize(code) - 1)
                                   for code in layout))

    def record(self, kind, misc, body):
        return self.pack("IHH", kind, misc, 8 + len(body)) + body

    def side_band(self, kind, body, misc=0):
        self.time += 1000
        trailer = (self.pack("IIQIIQ", PID, TID, self.time, 1, 0, self.id(PROFILE))
                   if self.has_ids else self.pack("Q", self.time))
        return self.record(kind, misc, s.padded(body) + trailer)

    def note(self, kind, data=b"", a=None, b=None):
        head = self.numbers("QQ") if a is None else self.pack("QQ", a, b)
        return self.side_band(kind, head + data, -len(data) % 8)

    def id(self, index):
        return index + 1000 * self.has_ids

    def attr(self, index):
        # disabled, mmap, precise_ip and sample_id_all
        flags = self.bit_fields((1, 1), (7, 0), (1, 1), (6, 0), (2, 1), (1, 0), (1, 1))
        is_profile = index == PROFILE
        return self.pack("IIQQQQQIIQQQQIiQIHHIIQ", 2 - is_profile, 128, (100 + index) * (index > 0),
                         1000 if is_profile else 1, FIELDS[index], 0, flags, 3, 4, 5, 6,
                         8 * is_profile, 0x180 * is_profile, 256 * is_profile, 1, 7, 8, 9, 0, 10, 0,
                         11)

    def sample(self, index, rest, addr=b""):
        self.time += 1000
        return self.record(9, s.USER_MODE, self.pack(
            "QQIIQ", self.id(index), CODE + 16 * self.random.randrange(8), PID, TID, self.time) +
            addr + self.pack("IIQ", 1, 0, 1000) + rest)

    def profile(self, is_wide, has_marker):
        chain = [2 ** 64 - 512] * has_marker + [CODE + 16, CODE + self.random.randrange(0x1000)]
        flags = self.bit_fields((1, 0), (1, 1), (2, 0), (16, self.random.randrange(999)), (4, 3))
        word = "Q" if is_wide else "I"
        words = [self.random.choice([0, CODE + 0x123, STACK + 64, 0x7654321])
                 for _ in range(256 // struct.calcsize(word))]
        return self.sample(PROFILE, self.pack(f"{len(chain) + 1}Q", len(chain), *chain) +
                           self.pack("7Q", 2, CODE, CODE + 8, flags, CODE + 32, CODE + 64, flags) +
                           self.pack("4Q", 1 + is_wide, STACK, CODE, 256) +
                           self.pack(f"{len(words)}{word}Q", *words, 256) + self.numbers("QQ"),
                           self.numbers("Q"))

    def payload(self, index, fields):
        raw = self.pack("HBBI", 100 + index, 1, 2, TID) + fields
        raw += bytes(-(len(raw) + 4) % 8)
        return self.sample(index, self.pack("I", len(raw)) + raw)

    def samples(self):
        for turn in range(40):
            yield self.profile(is_wide=turn % 2, has_marker=turn % 3 > 0)
            yield self.payload(TRACEPOINT, b"camera\0\0" + self.numbers("QIHBBII") + self.pack(
                "4I", 6 << 16 | 56, 6 << 16 | 62, 16 << 16 | 68, 8 << 16 | 28) +
                self.numbers("HHH") + b"hello\0" + self.numbers("QQII"))
            yield self.payload(STACK_TRACE, self.pack("II", 11, 0) + self.numbers("Q" * 11))

    def side_bands(self):
        """One of each of the kernel's types, and both forms of MMAP2."""
        ids, numbers = self.pack("II", PID, TID), self.numbers
        mapping, rights = ids + self.pack("QQQ", CODE, 0x2000, 0x1000), self.pack("II", 5, 2)
        family = self.pack("IIIIQ", 400, PID, 401, TID, self.time)
        yield self.side_band(3, ids + b"camera\0")
        yield self.side_band(1, mapping + b"/bin/old\0", s.USER_MODE)
        yield self.side_band(10, mapping + numbers("IIQQ") + rights + b"/bin/inode\0", s.USER_MODE)
        yield self.side_band(10, mapping + b"\x14\0\0\0" + bytes(range(1, 21)) + rights +
                             b"/bin/camera\0", s.USER_MODE | 0x4000)
        throttle, counts = self.pack("QQQ", self.time, self.id(PROFILE), 77), self.pack("Q", 1234)
        for kind, body in [
                (7, family), (4, family), (2, self.pack("QQ", self.id(PROFILE), 12)), (5, throttle),
                (6, throttle), (8, ids + numbers("QQQQ")), (11, self.pack("QQQ", 0x1000, 0x200, 0)),
                (12, ids), (13, counts), (14, b""), (15, ids),
                (16, ids + self.pack("Q", 7) + numbers("Q" * 14)),
                (17, self.pack("QIHH", 0xffff0000, 64, 1, 0) + b"bpf_prog\0"),
                (18, self.pack("HHI", 2, 0, 33) + b"12345678"), (19, counts + b"/system\0"),
                (20, self.pack("QHH", 0xffff1000, 2, 2) + b"abcd"), (21, counts),
                (22, numbers("Q") + self.pack("QQQ", 2, CODE + 16, CODE + 32))]:
            if kind not in self.without:
                yield self.side_band(kind, body)

    def descriptions(self):
        for index, name in enumerate(NAMES):
            yield self.note(s.EVENT, self.attr(index) + name.encode(), index, index)
        for index, text in FORMATS.items():
            yield self.note(s.FILE, f"format/{index}\0{text}".encode(), 0, len(text))

    def notes(self):
        """With descriptions(), each type."""
        numbers, name = self.numbers, b"camera".ljust(16, b"\0")
        crash_map = lambda path: numbers("QQQ") + bytes(range(24)) + s.padded(path)  # noqa: E731
        address = lambda data: self.note(s.ARGUMENT, data, 1 << 32 | TID, STACK)  # noqa: E731
        for kind in s.INFO, s.SYMBOL, s.MARK, s.KMSG, s.TRIGGER, s.VITALS:
            yield self.note(kind, b"text=or bytes")
        for kind in s.CLOCK, s.LOSS, s.THINNING, s.END, 0x6d0f, 0x6d12:
            yield self.note(kind)
        yield self.note(s.LOSS, numbers("I"))
        yield self.note(0x6d0c, numbers("IIQQQIIBBBB") + self.pack("HH", 2, 2) + 2 * name +
                        numbers("IHBBIHBB") + crash_map(b"/bin/cam\0") + crash_map(b"[vdso]\0"))
        yield self.note(0x6d0d, numbers("Q"))
        yield self.note(0x6d0e, numbers("IIIIIIQ") + 2 * name)
        yield self.note(0x6d11, numbers("IIBB") + b"frame")
        yield self.note(s.ARGUMENT, b"/etc/passwd\0", TID, STACK)
        yield address(self.pack("H", 1) + b"/run/socket\0")
        yield address(self.pack("H", 2) + bytes(range(14)))
        yield address(self.pack("H", 10) + bytes(range(22)) + numbers("I"))
        yield address(self.pack("H", 16) + numbers("HII"))
        yield address(self.pack("H", 17) + b"\x08\0" + numbers("IH") + bytes(range(10)))

    def string(self, text):
        return self.pack("I64s", 64, text.encode())

    def tracing_data(self):
        def file(text):
            return self.pack("Q", len(text)) + text.encode()

        return (b"\x17\x08\x44tracing0.6\0" + self.pack("?BI", self.order == ">", 8, 4096) +
                b"header_page\0" + file(HEADER_PAGE) + b"header_event\0" + file("") +
                self.pack("I", 1) + file(FORMATS[STACK_TRACE]) + self.pack("I", 1) + b"test\0" +
                self.pack("I", 1) + file(FORMATS[TRACEPOINT]) + self.pack("IIQ", 0, 0, 0))

    def features(self):
        events = b"".join(self.attr(index) + self.pack("I", 1) + self.string(name) +
                          self.pack("Q", self.id(index)) for index, name in enumerate(NAMES))
        build_id = self.record(0, 0x8000 | s.USER_MODE,
                               self.pack("i20sB3x64s", -1, bytes(range(20)), 20, b"/bin/old"))
        return {1: self.tracing_data(), 2: build_id, 3: self.string("router"),
                6: self.string("x86_64"), 7: self.pack("II", 2, 2),
                12: self.pack("II", len(NAMES), 128) + events}

    def magic(self):
        return self.pack("Q", int.from_bytes(b"PERFILE2", "little"))

    def perf_file(self, long="Q"):
        count, features = len(NAMES), self.features()
        ids = self.pack(f"{count}Q", *map(self.id, range(count)))
        attrs = b"".join(self.attr(i) + self.pack("QQ", 104 + 8 * i, 8) for i in range(count))
        data, start = b"".join([*self.side_bands(), *self.samples()]), 104 + len(ids + attrs)
        table, at = b"", start + len(data) + 16 * len(features)
        for section in features.values():
            table += self.pack("QQ", at, len(section))
            at += len(section)
        bits = self.pack(long, sum(1 << bit for bit in features)).ljust(32, b"\0")
        return (self.magic() + self.pack("8Q", 104, 144, 104 + len(ids), len(attrs), start,
                                         len(data), 0, 0) +
                bits + ids + attrs + data + table + b"".join(features.values()))

    def perf_pipe(self):
        features = self.features()
        tracing = s.padded(features[1])
        return b"".join([
            self.magic(), self.pack("Q", 16),
            *(self.record(64, 0, self.attr(i) + self.pack("Q", self.id(i))) for i in range(3)),
            *(self.record(80, 0, s.padded(self.pack("Q", bit) + features[bit])) for bit in (3, 12)),
            self.record(66, 0, self.pack("II", len(tracing), 0)), tracing,
            *self.side_bands(), *self.samples()])


def every_type(order):
    """For programs/encode.c: each type of record, then the samples again as fast runs."""
    device = Device(order)
    return [device.record(0, s.USE_FORMATS, b""), *device.descriptions(), *device.side_bands(),
            *device.notes(), *device.samples(), device.record(0, s.GO_FAST, b""), *device.samples()]
