"""What a record holds besides its fields."""

from .arithmetic import little, mix, mix64, u64, words
from .values import DISTANCE, MAP, NOTE_A

MMAP, COMM, EXIT, FORK, MMAP2, SWITCH_CPU_WIDE, FIRST_NOTE, VITALS = (
    1, 3, 4, 7, 10, 15, 0x6d00, 0x6d0b)
FRONTS = {MMAP: 32, MMAP2: 64, COMM: 8, SWITCH_CPU_WIDE: 8, EXIT: 24, FORK: 24}


def pids(m, n):
    return b"".join(little(m.pid(mix(m.event, i)), 4) for i in range(n))


def mapping(m, size_of_path):
    text, path = m.name_and_hash(m.mapping, size_of_path)
    length = m.guessed(MAP, path + m.mapping, path)
    key = mix64(path, length)
    offset = m.guessed(MAP, key)
    m.mapping = mix64(key, offset)
    length, offset = (u64(pages << 12 | pages >> 52) for pages in (length, offset))
    more = m.name(path, 24) + m.name(key, 8) if m.type == MMAP2 else b""
    start = ((m.map_end >> 12) + m.guessed(DISTANCE, m.mapping) << 12) + m.steady("rare", 0)
    m.map_end = u64(start + length)
    return words([start, length, offset]) + more + text


def note(m):
    for i in 0, 1:
        m.notes[i] = m.value(NOTE_A + i, 2 * m.type + i, 0, m.notes[i])
    return words([m.notes[0], m.notes[1]])


def front(m, size):
    if m.type >= FIRST_NOTE and size >= 16:
        return note(m)
    if m.type not in FRONTS or size < FRONTS[m.type]:
        return b""
    if m.type in (EXIT, FORK):
        return pids(m, 4) + little(m.number("task_time", m.now * m.time_unit))
    if m.type in (MMAP, MMAP2):
        return pids(m, 2) + mapping(m, size - FRONTS[m.type])
    return pids(m, 2)


def body(m):
    size = m.size_of(m.event)
    m.work += size
    data = front(m, size)
    if m.type == VITALS:
        m.end_streak()
        data += bytes(m.raw(8) for _ in range(size - len(data) - m.misc))
    left = size - len(data)
    return data + (m.name(m.event, left) if m.type < 64 else m.text(left))
