"""All that a restart forgets, and the steps that samples and bodies share."""

from collections import defaultdict
from types import SimpleNamespace

from .values import PID, SIZE, Values


def table(*numbers, **others):
    """Its entries start with those numbers 0, and with what each of the others returns."""
    return defaultdict(lambda: SimpleNamespace(**dict.fromkeys(numbers, 0),
                                               **{name: new() for name, new in others.items()}))


class Model(Values):
    """The page's P, T and E are `cpu`, `thread` and `event_state`."""

    now = last_cpu = topics = id = other_pid = mapping = map_end = nr_steps = 0

    def __init__(self, run):
        super().__init__()
        self.start(run)
        self.set_size(2**(9 + self.raw(4)))
        self.time_unit = self.number("rare", 0)
        self.cpus = table("next", "followed", "task", "tasks", "topic", "time", "accounted",
                          lead=lambda: defaultdict(int))
        self.threads = table("topic", "topics", "leaf", "selector", "depth",
                             sections=lambda: [1, 2])
        self.event_states = table("shape", "ip", "size", plan=list)
        self.timers = table("time", "interval", "misses", "period")
        self.counters = table("value", "step", "steady")
        self.calls = table("function", "time", "place", "path")
        self.gaps, self.regs, self.skips, self.sorts, self.notes = (
            defaultdict(int) for _ in range(5))
        self.comms, self.shadow, self.nodes = defaultdict(lambda: bytes(16)), bytearray(2**15), []

    def size_of(self, key):
        return self.guessed(SIZE, key + self.mapping, key)

    def pid(self, field):
        v = self.guessed(PID, field + self.topics, field, self.other_pid)
        if v == 2**32:
            return self.tid
        if v != 2**32 + 1:
            self.other_pid = v
        return self.other_pid
