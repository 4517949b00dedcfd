"""A made-up device with noise in every reading. A scenario adds rows and log lines to it."""

import random
from collections import defaultdict
from datetime import datetime, timezone

from synthetic import END, KMSG, comm, note, preamble, profile_event, sample, segment
from synthetic_vitals import notes, row

KIB, MIB = 1 << 10, 1 << 20
HOUR, DAY = 3600, 86400
START = datetime(2026, 3, 1, tzinfo=timezone.utc).timestamp()
BOOTED = 20
MEMORY = 256 * MIB


class Boot:
    """A scenario is called with it for each reading, and changes what that reading will hold."""

    def __init__(self, scenario, seed=0, length=30 * DAY, readings=720, number=1, before=0,
                 date=START, stopped=True, boot_id=None, tags=None):
        """`before` is the time that earlier boots took."""
        self.random, self.length, self.step = random.Random(seed), length, length / readings
        self.totals, self.records, self.before = defaultdict(float), [], before
        taken = []
        for self.index in range(readings + 1):
            self.time = self.index * self.step
            self.share = self.index / readings
            self.rows, self.system = {}, {}
            self.background()
            scenario(self)
            taken.append((BOOTED + self.time,
                          [row(*key, **values) for key, values in self.rows.items()], self.system))
        self.data = b"".join(segment([
            preamble(BOOTED, date and date + before, boot_id or f"boot{number}",
                     "\n".join(f"tag.{key}={value}" for key, value in (tags or {}).items())),
            profile_event(BOOTED), *notes(taken), *self.records,
            *[note(END, BOOTED + length)] * stopped], version=2, recording=number))

    def noisy(self, value, spread=0.02):
        return value * (1 + self.random.uniform(-spread, spread))

    def count(self, key, rate):
        """A counter that has grown at this rate since the reading before."""
        self.totals[key] += rate * self.step
        return self.totals[key]

    def put(self, table, name="", id=0, start=0, **values):
        self.rows.setdefault((table, name, id, start), {}).update(values)

    def process(self, name, pid, cpu=0.01, anon=2 * MIB, fds=8, threads=1, born=0, **more):
        """`cpu` is its share of one CPU."""
        self.put("process", name, pid, round((BOOTED + born) * 1000) if born else 0,
                 cpu=self.count((pid, born), 1000 * self.noisy(cpu)), anon=anon, rss=anon + MIB,
                 fds=fds, threads=threads, **more)

    def cpus(self, user=0.2, interrupt=0.01):
        shares = dict(user=user, interrupt=interrupt, idle=1 - user - interrupt)
        for column, share in shares.items():
            self.totals[column] += (share - self.totals[column, self.index]) * self.step * 1000
            self.totals[column, self.index] = share
        self.put("cpu", **{column: self.totals[column] for column in shares})

    def background(self):
        self.put("mem", total=MEMORY, available=self.noisy(150 * MIB, 0.1), tmpfs=MIB,
                 slab_unreclaimable=self.noisy(9 * MIB), vmalloc=3 * MIB,
                 slab_reclaimable=(4 + 40 * self.share) * MIB, unaccounted=self.noisy(6 * MIB, 0.3))
        self.cpus()
        self.put("slab", "dentry", size=self.noisy(3 * MIB))
        self.put("irq", "arch_timer", 11, count=self.count("timer", self.noisy(250, 0.2)))
        self.put("fs", "/data", size=512 * MIB, free=self.noisy(300 * MIB), inodes=32768,
                 inodes_free=30000)
        self.process("init", 1, cpu=0.001)
        self.process("encoder", 80, cpu=self.noisy(0.2, 0.3), anon=self.noisy(30 * MIB, 0.1),
                     fds=self.random.randint(20, 40), threads=self.random.randint(6, 9))

    def at(self, share):
        """Whether this is the reading at that share of the boot."""
        return self.index == round(share * self.length / self.step)

    def log(self, *lines, level=6, after=0.3):
        """They come that part of the way to the next reading."""
        for i, line in enumerate(lines):
            own, text = line if isinstance(line, tuple) else (level, line)
            self.records.append(note(KMSG, BOOTED + self.time + after * self.step + i / 1000, own,
                                     data=text.encode(errors="surrogateescape")))

    def sample(self, name, pid, ip=0x1000):
        self.records += [comm(BOOTED + self.time, pid, name), sample(BOOTED + self.time, pid, ip)]


def healthy(boot):
    pass


def write(path, *boots):
    path.write_bytes(b"".join(boot.data for boot in boots))
    return path
