"""Readings of the vitals made row by row, as notes for the recordings of synthetic.py."""

import struct
from functools import cache

from rig import build
from rig.process import ROOT, run
from synthetic import ns
from decoder.vitals import TABLES


def row(table, name="", id=0, start=0, **values):
    columns = [column[0] for column in TABLES[table]]
    present = sum(1 << columns.index(column) for column in values)
    numbers = [int(values.get(column, 0)) for column in columns] + [0] * (13 - len(columns))
    return struct.pack("<40sQIHH13q", name.encode(errors="surrogateescape"), start, id,
                       list(TABLES).index(table), present, *numbers)


@cache
def encoder():
    sources = [*(ROOT / f"core/vitals/{name}.c" for name in (
        "columns", "row_model", "value_model", "vitals", "vitals_encoder")),
        *ROOT.glob("core/codec/range*.c")]
    return build.program("encode_vitals", flags="-DMOTE_HOST -w", sources=tuple(sources))


def notes(readings, left_out=0):
    """Each reading is an uptime in seconds, rows, and optionally more columns of `system`.

    The first stands alone.
    """
    data = run(encoder(), input=b"".join(
        struct.pack("<3Q", ns(time), len(rows) + 1, left_out) +
        row("system", uptime=time * 1000, **(system[0] if system else {})) + b"".join(rows)
        for time, rows, *system in readings)).data
    records, at = [], 0
    while at < len(data):
        size = struct.unpack_from("<H", data, at + 6)[0]
        records.append(data[at:at + size])
        at += size
    return records
