"""From a file to the records of each of its streams."""

from .arithmetic import u32
from .blocks import CUT, FAST, MORE, RESTART, RING, SEGMENT, streams
from .fast_runs import fast_records
from .model import Model
from .runs import records


def whole_runs(blocks, has_tiers):
    """The flags and the bytes of each run that can be decoded.

    With tiers, it takes any gap of several blocks for overwritten, even if junk lies there.
    """
    due, parts = blocks[0].sequence, []
    may_have_wrapped = blocks[0].flags & (RING | CUT) and any(b.flags & SEGMENT for b in blocks)
    awaited = SEGMENT if may_have_wrapped else RESTART
    for block in blocks:
        assert block.version == 2
        missing, due = u32(block.sequence - due), block.sequence + 1
        if missing:
            is_overwritten = has_tiers and block.flags & RING and missing > 1
            awaited, parts = SEGMENT if is_overwritten else awaited or RESTART, []
        if awaited and not block.flags & awaited:
            continue
        awaited = None
        parts.append(block)
        if not block.flags & MORE:
            yield parts[0].flags, b"".join(part.payload for part in parts)
            parts = []


def stream_records(blocks, has_tiers):
    for flags, run in whole_runs(blocks, has_tiers):
        if flags & FAST:
            yield from fast_records(run)
            continue
        if flags & RESTART:
            model = Model(run)
        else:
            model.start(run)
        yield from records(model)
        assert len(run) == model.taken + 2


def decode(data):
    """For each (recording, DETAIL or LOGBOOK) in order, an iterator of its records' bytes."""
    found = streams(data)
    has_tiers = any(tier for _, tier in found)
    return {key: stream_records(blocks, has_tiers) for key, blocks in found.items()}
