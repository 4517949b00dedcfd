"""Registers, and copies of the stack."""

from .arithmetic import GOLDEN, little, mix, mix64, pick, u64
from .layouts import IP
from .values import ID, REGISTER, SIZE, STACK_LOCAL, STACK_WORD

ZERO, LOCAL, OTHER = 1, 2, 3


def registers(m, count):
    """The abi, then the registers."""
    abi = m.guessed(ID, m.event)
    if not abi:
        return [abi]
    m.end_streak()
    for i in range(count):
        s = m.symbol("register", (2 * i + (m.regs[i] == 0)) % 64)
        m.regs[i] = ((m.regs[i], 0, m.found.get(IP, 0))[s] if s < 3 else
                     m.value(REGISTER, mix(m.thread.leaf, i), i + 1, m.regs[i]))
    m.work += 8 * count
    return [abi, *(m.regs[i] for i in range(count))]


def sort_of(word, at):
    return ZERO if not word else LOCAL if u64(word - at + 2**20) < 2**21 else OTHER


def piece(m, words, at, spot):
    """Brings a view of the shadow up to date, and returns the next spot."""
    m.end_streak()
    width, done = words.itemsize, 0
    while done < len(words):
        ahead = words[done:done + 8]
        zeros, i = next((z for z, word in enumerate(ahead) if word), len(ahead)), pick(spot, 8192)
        s = m.symbol("skip", m.skips[i], zeros)
        m.skips[i] = s + 1
        n = s if s < 13 else m.number("skip", 0) if s == 13 else len(words) - done
        done, at, spot = done + n, at + n * width, spot + n * GOLDEN
        for j in range(1, min(n, 16) + 1):
            if sort_of(words[done - j], at - j * width) == OTHER:
                spot = mix64(0, words[done - j]) + j * GOLDEN
                break
        if done < len(words):
            i = pick(spot, 8192)
            s = m.symbol("sort", m.sorts[i], sort_of(words[done], at))
            m.sorts[i] = (4 * m.sorts[i] + s) % 16
            word = (0 if s == ZERO else at + m.value(STACK_LOCAL, spot) if s == LOCAL else
                    m.value(STACK_WORD, spot, 0, words[done]))
            words[done] = word % 256**width
            if s == OTHER:
                spot = mix64(0, words[done])
            done, at, spot = done + 1, at + width, spot + GOLDEN
    return spot


def stack(m, abi, *user_registers):
    room = m.guessed(SIZE, m.event + 2)
    if not room:
        return little(room)
    r = m.guessed(SIZE, m.event + 3)
    sp = user_registers[r - 1] if r else 0
    top = m.guessed(REGISTER, m.task, 0, sp)
    used = m.steady("rare", top - sp if top else room)
    size, width = m.steady("rare", min(used, 65536)), 4 if abi == 1 else 8
    at, spot, copy = u64(sp if r else -used) // width * width, m.thread.leaf, b""
    while left := (size - len(copy)) // width * width:
        start = (8 * pick(m.task, 4096) + at) % len(m.shadow)
        view = memoryview(m.shadow)[start:start + left]
        spot = piece(m, view.cast("I" if width == 4 else "Q"), at, spot)
        at, copy = at + len(view), copy + view
    m.work += size
    return little(room) + (copy + m.text(size % width)).ljust(room, b"\0") + little(used)
