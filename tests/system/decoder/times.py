"""A record's time."""

from .arithmetic import pick, signed, u32, u64
from .layouts import CPU, TIME


def units(m, key, base):
    rest = m.steady("rare", 0) if m.time_unit > 1 else 0
    m.now = m.cpu.time = m.number(key, base)
    m.found[TIME] = m.now * m.time_unit + rest


def time(m, key):
    if TIME not in m.fields:
        return
    origin, i = m.cpu.time if CPU in m.fields and m.cpu.time else m.now, pick(key, 1024)
    g = m.gaps[i]
    units(m, ("gap", min(g.bit_length() // 2, 11)), origin + g)
    gap = min(u64(m.now - origin), 2**30)
    m.gaps[i] = (g + min(gap, 2 * g)) // 2 if g else gap


def periodic_time(m, timer):
    due, reach = u64(timer.time + (timer.interval + 8) // 16), timer.interval // 128
    if u64(due + reach) < m.now:
        units(m, ("timer", 3), m.now)
    else:
        units(m, ("timer", timer.misses), due)
    error = signed(m.now - due)
    if -reach <= error <= reach:
        timer.time = u64(due + (error if timer.misses else error // 2))
        timer.interval, timer.misses = u32(timer.interval + error), 0
    else:
        if timer.misses == 2 or not timer.interval:
            passed = u64(m.now - timer.time)
            timer.interval = 16 * passed if passed < 2**27 - 1 else 0
        timer.misses, timer.time = min(timer.misses + 1, 2), m.now
