"""Records of any shape, with values that repeat, drift and jump, to reach the codec's corners."""

import random
import struct

import synthetic as s
from decoder import layouts as f
from decoder.arithmetic import little, u64, words

NR_SHAPES, GROUP, HW_INDEX, COUNTERS = 8, 8, 1 << 17, 1 << 19
OF_TRACEPOINTS = sum(1 << field for field in (f.IP, f.TID, f.TIME, f.ID, f.STREAM_ID, f.CPU,
                                              f.PERIOD, f.RAW, f.REGS_USER))
# The kernel's names give a field its role in a plan.
TRACEPOINTS = [
    ("ftrace:funcgraph_entry", [("unsigned long func", 8), ("int depth", 4)]),
    ("ftrace:funcgraph_exit", [("unsigned long func", 8), ("int depth", 4), ("int overrun", 4),
                               ("u64 calltime", 8), ("u64 rettime", 8)]),
    ("raw_syscalls:sys_enter", [("long id", 8), ("unsigned long args[6]", 48)]),
    ("sched:sched_stat_runtime", [("char comm[16]", 16), ("pid_t pid", 4), ("int unused", 4),
                                  ("u64 runtime", 8)]),
    ("sched:sched_switch", [("char prev_comm[16]", 16), ("pid_t prev_pid", 4), ("int prio", 4),
                            ("char next_comm[16]", 16), ("pid_t next_pid", 4)]),
    ("test:strings", [("__data_loc char[] name", 4), ("__rel_loc char[] more", 4)]),
]


class Maker(random.Random):
    def __init__(self, seed):
        super().__init__(seed)
        self.time, self.recent, self.shapes = 10**9, [0, 0x400000, 0x7ff01000, u64(-2**31)], {}

    def word(self):
        old = self.choice(self.recent[-self.choice([4, 40, 4000]):])
        self.recent.append(u64(self.choice([
            0, old, old, old, old + self.randrange(-64, 64) * 4, old ^ self.getrandbits(16),
            self.getrandbits(self.randrange(65))])))
        return self.recent[-1]

    def some(self, count):
        return words(self.word() for _ in range(count))

    def describe(self, index):
        fields = self.getrandbits(25) & self.choice([-1, self.getrandbits(25), OF_TRACEPOINTS])
        shape = self.shapes[index] = (
            fields | s.IDENTIFIER, self.getrandbits(5),
            self.getrandbits(20) & (HW_INDEX | COUNTERS),
            self.choice([0x80, 0x80, 0x180, 0xff0fff]), self.getrandbits(40))
        attr = struct.pack("<II16xQQQ24xQQ8xQ24x", 1, 128, *shape[:2], 1 << 18, *shape[2:])
        return s.note(s.EVENT, 1, index, index, attr + b"any")

    def counts(self, read_format):
        times, each = (read_format & 3).bit_count(), 1 + (read_format & 20).bit_count()
        return (little(2) + self.some(times + 2 * each) if read_format & GROUP else
                self.some(times + each))

    def chain(self):
        entries = []
        for marker in self.choice([[-128, -512], [-512], [-128], [-32, -128, -512], [0], []]):
            entries += [marker, *(self.word() for _ in range(self.choice([0, 1, 2, 5, 60])))]
        return words([len(entries), *entries])

    def branches(self, kind):
        count = self.randrange(3)
        size = bool(kind & HW_INDEX) + count * (3 + (kind >= COUNTERS))
        return little(count) + self.some(count and size)

    def registers(self, mask):
        abi = self.randrange(3)
        return little(abi) + self.some(abi and mask.bit_count())

    def stack(self):
        room = self.choice([0, 64, 512])
        used = self.choice([room, self.randrange(room + 1)])
        copy = self.some(room // 8)[:self.choice([0, used, used, room])].ljust(room, b"\0")
        return little(room) + (copy + little(used) if room else b"")

    def sample(self, index, tid, cpu):
        sample_type, read_format, branch_kind, user_mask, interrupt_mask = self.shapes[index]
        makers = {
            f.IDENTIFIER: lambda: index, f.TID: lambda: tid << 32 | tid & ~3, f.CPU: lambda: cpu,
            f.TIME: lambda: self.time, f.READ: lambda: self.counts(read_format),
            f.CALLCHAIN: self.chain, f.RAW: lambda: little(12, 4) + self.some(2)[:12],
            f.BRANCH_STACK: lambda: self.branches(branch_kind), f.STACK_USER: self.stack,
            f.REGS_USER: lambda: self.registers(user_mask), f.AUX: lambda: little(8) + self.some(1),
            f.REGS_INTR: lambda: self.registers(interrupt_mask),
            f.BODY: lambda: self.some(self.random() < 0.1)}
        fields = f.fields_of(f.SAMPLE, sample_type)
        return f.lay_out(f.SAMPLE, self.randrange(1, 3), fields,
                         {field: makers.get(field, self.word)() for field in fields})

    def field(self, declaration, size):
        if "_loc" in declaration:
            return struct.pack("<HH", self.randrange(24), self.randrange(9))
        if declaration.endswith("time"):
            return little(self.time - self.getrandbits(self.randrange(30)))
        if declaration.endswith(("depth", "id")):
            return little(self.randrange(-1, 5), size)
        return self.some(-(-size // 8))[:size]

    def tracepoint(self, tid, cpu):
        index = self.randrange(len(TRACEPOINTS))
        raw = b"".join(self.field(*field) for field in TRACEPOINTS[index][1]) + self.some(2)
        return s.tracepoint(NR_SHAPES + index, self.time / 1e9, tid, cpu,
                            raw[:self.choice([4, -16, -16, None])])

    def side_band(self):
        body = self.some(self.randrange(12))
        return s.side_band(self.choice([1, 3, 4, 7, 10, 15, 63, s.MARK, s.VITALS]),
                           self.randrange(8), self.time / 1e9, body)

    def record(self):
        self.time += self.choice([1000, 1000, 1003, -500, self.getrandbits(self.randrange(34))])
        tid, cpu = self.choice([0, 1, 2, 2, 2, self.getrandbits(32)]), self.choice([0, 0, 1, 17])
        return self.choice([
            lambda: self.sample(self.randrange(NR_SHAPES), tid, cpu),
            lambda: self.tracepoint(tid, cpu), self.side_band])()

    def records(self, count):
        """For programs/encode.c."""
        yield s.record(0, s.USE_FORMATS, b"")
        for index, (name, fields) in enumerate(TRACEPOINTS, NR_SHAPES):
            system, _, name = name.partition(":")
            yield s.tracepoint_event(1, index, name, fields, system=system)
        for i in range(count):
            if i % 100 == 0:
                yield from map(self.describe, range(NR_SHAPES))
                yield s.FLUSH
            if i == count * 3 // 4:
                yield s.record(0, s.GO_FAST, b"")
            yield self.record()
