"""The samples of a fast run."""

from . import layouts as f
from .arithmetic import little, u64, unzigzag, words


def leb128(data):
    value = shift = 0
    while (byte := next(data)) & 128:
        value, shift = value | (byte & 127) << shift, shift + 7
    return value | byte << shift


def sample(slot):
    head, event_id, register, ip, task, cpu, period, time, *raw = slot
    size, misc = head % 2**12, (head >> 12) % 2**16
    sample_type, abi = (head >> 44) % 2**18, head >> 62
    return f.lay_out(f.SAMPLE, misc, f.fields_of(f.SAMPLE, sample_type), {
        f.IDENTIFIER: event_id, f.ID: event_id, f.IP: ip, f.TID: task, f.CPU: cpu, f.PERIOD: period,
        f.TIME: time, f.RAW: little(size, 4) + words(raw)[:size], f.BODY: b"",
        f.REGS_USER: words([abi, register] if abi else [abi])})


def fast_records(run):
    data, slots = iter(run), [[0] * (8 + 256 // 8) for _ in range(8)]
    for index in data:
        slot, first = slots[index], 0
        while 8 * first < 64 + slot[0] % 2**12:
            changed = next(data)
            for i in range(first, first + 8):
                if changed >> i - first & 1:
                    slot[i] = u64(slot[i] + unzigzag(leb128(data)))
            first += 8
        yield sample(slot)
