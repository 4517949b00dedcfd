"""The RAW field of a sample, by the steps of its event's plan."""

from .arithmetic import little, mix, mix64, pick, signed, u32, u64
from .times import time
from .values import CALLEE, COMMON, FIELD, PLAN, SELECTOR, SIZE

NEXT_PID, REL_LOC, EXIT_DEPTH, FIRST_OF_A_CALL, CALLTIME = 8, 12, 14, 15, 17


def read_plan(m):
    """Its steps as (offset, size, role), with the one that ends it."""
    if m.nr_steps > 928:
        m.nr_steps = 0
        for state in m.event_states.values():
            state.plan = []
    plan, step = [], 0
    while not plan or plan[-1][2]:
        step = m.guessed(PLAN, step)
        plan.append((step >> 16, step >> 8 & 255, step & 255))
    m.nr_steps += len(plan)
    return plan


class Payload:
    """A role's method returns the field, as bytes or as a number."""

    digest = last_pid = 0
    call = None

    def __init__(self, m):
        self.m = m

    def decode(self):
        m, state = self.m, self.m.event_state
        if not m.guess():
            state.size = m.value(SIZE, m.topics, m.event)
        state.plan = state.plan or read_plan(m)
        self.raw = bytearray(state.size)
        self.tail = max(offset + size for offset, size, _ in state.plan)
        if state.size >= self.tail:
            for offset, size, role in state.plan[:-1]:
                field = (m.number("rare", 0) if role >= FIRST_OF_A_CALL and not self.call else
                         self.ROLES[role - 1](self, offset, size, role))
                field = little(field, size) if isinstance(field, int) else field
                self.raw[offset:offset + len(field)] = field
        else:
            self.tail = 0
            time(m, m.event)
        self.strings(m.topic, state.size)
        return bytes(self.raw)

    def strings(self, key, end):
        if self.tail < end <= len(self.raw):
            self.raw[self.tail:end] = self.m.name(key, end - self.tail)
            self.tail = end

    def frame(self, depth):
        return self.m.calls[(pick(self.m.task, 256) + depth) % 256]

    def time(self, *_):
        m = self.m
        time(m, mix(m.topic, m.cpu.topic))
        if self.call and not self.call.time:
            self.call.time = u64(m.now * m.time_unit)
        return b""

    def array(self, offset, size, _):
        return self.m.name(self.m.topic + offset, size)

    def comm(self, offset, size, role):
        if size != 16:
            return self.array(offset, size, role)
        m, i = self.m, pick(mix(0, self.last_pid), 64)
        if not m.guess():
            m.comms[i] = m.name(self.last_pid, 16)
        return m.comms[i]

    def number(self, offset, *_):
        m, f = self.m, mix(self.m.topic, offset)
        v = m.guessed(FIELD + pick(mix(m.event, offset), 16), f + self.digest, f)
        self.digest = mix64(self.digest, v)
        return v

    def common(self, *_):
        return self.m.guessed(COMMON, self.m.topics, self.m.event) ^ self.m.tid << 32

    def selector(self, *_):
        m, thread = self.m, self.m.thread
        thread.selector = m.guessed(SELECTOR, m.event + thread.topics, m.event + thread.topic,
                                    thread.selector)
        m.topic = mix64(m.event, thread.selector)
        m.topics = mix(thread.topic, m.topic)
        return thread.selector

    def pid(self, offset, _, role):
        m = self.m
        self.last_pid = m.pid(mix(m.event, offset))
        self.digest = mix(self.digest, self.last_pid)
        if role == NEXT_PID:
            m.cpu.tasks = m.cpu.task = self.last_pid
        return self.last_pid

    def runtime(self, *_):
        m = self.m
        before, m.cpu.accounted = m.cpu.accounted, m.now * m.time_unit
        return m.number("runtime", m.cpu.accounted - before)

    def padding(self, offset, *_):
        return self.m.guessed(COMMON, mix(self.m.topics, offset))

    def location(self, offset, size, role):
        m = self.m
        v = m.guessed(SIZE, mix(m.topic + len(self.raw), offset))
        start = v % 2**16 + (offset + size) * (role == REL_LOC)
        self.strings(m.event, start)
        self.strings(m.topic + m.task, start + (u32(v) >> 16))
        return v

    def depth(self, _offset, _size, role):
        thread, is_exit = self.m.thread, role == EXIT_DEPTH
        d = self.m.steady("rare", u32(thread.depth - is_exit))
        thread.depth, self.call = u32(d + 1 - is_exit), self.frame(d)
        return d

    def callee(self, *_):
        m, call, above = self.m, self.call, self.frame(self.m.thread.depth - 2)
        call.function, call.time = m.guessed(CALLEE, above.path, above.place, above.function), 0
        m.topic = call.place = mix64(0, call.function)
        m.topics = call.path = mix(above.place, call.place)
        return call.function

    def returner(self, *_):
        m, call, above = self.m, self.call, self.frame(self.m.thread.depth - 1)
        if not m.guess():
            call.function, call.time = m.address(True), 0
        m.topic = above.place = mix64(mix64(0, above.function), call.function)
        m.topics = above.path = mix(above.path, call.place)
        return call.function

    def call_time(self, _offset, _size, role):
        m, lead = self.m, self.m.cpu.lead
        due = (self.call.time if role == CALLTIME else m.now * m.time_unit) + lead[role]
        v = m.number(role, due)
        error = signed(v - due)
        n = max(error, ~error).bit_length()
        lead[role] += error if n > 20 else (1 + 2**(n // 2) // 2) * (1 if error > 0 else -1)
        return v

    ROLES = (time, array, comm, number, common, selector, pid, pid, runtime, padding, location,
             location, depth, depth, callee, returner, call_time, call_time)
