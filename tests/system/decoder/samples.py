"""A sample, with its call chain, counts and branches."""

from . import layouts as f
from .arithmetic import GOLDEN, little, mix, mix64, pick, u64, words
from .bodies import body
from .payloads import Payload
from .stack_copies import registers, stack
from .times import periodic_time
from .values import BRANCH, CALLEE, FIELD, FRAME, INNER_NODE, LEAF, NODE, ROOT, SIZE

FIRST_MARKER, KERNEL_MARKER = u64(-4095), u64(-128)
COMMON_FIELDS = {f.CALLCHAIN, f.IP, f.PERIOD, f.RAW, f.TIME, f.TID, f.CPU, f.IDENTIFIER, f.ID,
                 f.STREAM_ID, f.BODY}
NUMBERS = (f.ADDR, f.WEIGHT, f.DATA_SRC, f.TRANSACTION, f.PHYS_ADDR, f.CGROUP, f.DATA_PAGE_SIZE,
           f.CODE_PAGE_SIZE)


def section(m, n):
    """Its entries, from the end. Node n is nodes[n - 1], a pair of its parent and its entry."""
    callers, entry, above = [], m.nodes[n - 1][1] if n else 0, n
    while above:
        above, on_path = m.nodes[above - 1]
        if on_path < FIRST_MARKER:
            callers.insert(0, on_path)
    while entry < FIRST_MARKER:
        entry = m.value(FRAME if callers else ROOT, mix64(0, entry), 0, entry)
        if entry < FIRST_MARKER:
            callers.append(entry)
        if len(m.nodes) < m.size - 1:
            m.nodes.append((n, entry))
            n = len(m.nodes)
    if entry == KERNEL_MARKER and callers:
        return [*callers, m.value(LEAF, mix64(0, callers[-1]), 0, callers[-1]), entry]
    return [*callers, m.address(entry == KERNEL_MARKER), entry]


def chain(m, sections, in_kernel):
    if len(m.nodes) == m.size - 1:
        m.nodes.clear()
    entries = section(m, m.value(NODE, m.task + in_kernel))
    for _ in range(sections - 1):
        entries += section(m, m.value(INNER_NODE, 0))
    return words(reversed(entries))


def counts(m):
    found = []
    for i in range(m.guessed(SIZE, mix(m.event, 16))):
        k = m.counters[pick(mix64(m.place, m.id) + i * GOLDEN, 64)]
        w = m.number(("read", k.step == 0, k.steady), k.value + k.step * k.steady)
        step = u64(w - k.value)
        k.steady, k.step, k.value = u64(step - k.step // 2) < k.step, step, w
        found.append(w)
    m.work += 8 * len(found)
    return words(found)


def branches(m, shape):
    size = m.guessed(SIZE, mix(m.event, 2048))
    has_index = min(shape >> 48 & 1, size)
    count, found, path, to = (size - has_index) // (3 + (shape >> 49 & 1)), [], 0, 0
    for _ in range(count):
        origin = m.value(BRANCH, path, mix64(1, to), to)
        h = mix64(0, origin)
        path, to = mix64(h, to), m.value(CALLEE, h, 0, origin)
        found[:0] = origin, to, m.value(FIELD, h)
    others = [m.guessed(FIELD + 1, i < has_index) for i in range(size - len(found))]
    m.work += 8 * size
    return words([count, *others[:has_index], *found, *others[has_index:]])


def common_fields(m):
    has, found, thread = m.fields, m.found, m.thread
    in_kernel, timer, sections = m.misc % 8 == 1, m.timers[pick(m.place, 32)], 0
    if f.CALLCHAIN in has:
        sections = thread.sections[in_kernel] = m.steady("rare", thread.sections[in_kernel])
    ip_is_leaf = f.IP in has and sections > 0 and m.guess()
    if f.PERIOD in has:
        found[f.PERIOD] = timer.period = m.steady("period", timer.period)
    if f.RAW in has:
        if f.IP in has and not ip_is_leaf:
            found[f.IP] = m.event_state.ip = m.event_state.ip if m.guess() else m.address(True)
        raw = Payload(m).decode()
        found[f.RAW] = little(len(raw), 4) + raw
        m.work += len(raw)
    else:
        if f.TIME in has:
            periodic_time(m, timer)
        if f.IP in has and not ip_is_leaf:
            found[f.IP] = m.address(in_kernel)
    if f.CALLCHAIN in has:
        entries = chain(m, sections, in_kernel) if sections else m.name(0, m.size_of(1))
        found[f.CALLCHAIN] = little(len(entries) // 8) + entries
        m.work += len(entries)
        if ip_is_leaf:
            found[f.IP] = int.from_bytes(entries[8:16], "little")


def sample(m):
    has, found, shape = m.fields, m.found, m.event_state.shape
    has_body, user_registers = not m.guess(), [0]
    common_fields(m)
    if not COMMON_FIELDS.issuperset(has):
        m.thread.leaf = mix64(0, found.get(f.IP, 0) >> 8)
    if f.REGS_USER in has:
        user_registers = registers(m, shape >> 32 & 255)
        found[f.REGS_USER] = words(user_registers)
    if f.STACK_USER in has:
        found[f.STACK_USER] = stack(m, *user_registers)
    for field in (field for field in NUMBERS if field in has):
        n = 25 if field == f.WEIGHT else 1 + field
        key = mix(m.task, n)
        k = m.counters[pick(key, 64)]
        found[field] = k.value = m.value(FIELD + n % 16, key + m.thread.leaf, key, k.value)
    if f.READ in has:
        found[f.READ] = counts(m)
    if f.BRANCH_STACK in has:
        found[f.BRANCH_STACK] = branches(m, shape)
    if f.REGS_INTR in has:
        found[f.REGS_INTR] = words(registers(m, shape >> 40 & 255))
    if f.AUX in has:
        aux = m.text(m.size_of(m.event + 1))
        found[f.AUX] = little(len(aux)) + aux
        m.work += len(aux)
    found[f.BODY] = body(m) if has_body else b""
