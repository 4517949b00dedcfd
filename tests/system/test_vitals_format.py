"""The page on the vitals' bytes is enough to decode them."""

import random
import struct

from synthetic_vitals import notes, row
from decoder.vitals import TABLES, Decoder, signed


def wander(chance, rows):
    for key in [key for key in rows if chance.random() < 0.04]:
        del rows[key]
    for _ in range(6 if rows else 900):
        table = chance.choice(list(TABLES)[1:] + ["process"] * 4)
        number = chance.randrange(200 if table == "process" else 4)
        name = "" if table in ("mem", "pressure", "cpu") else f"{table}{number % 7}é"
        rows.setdefault((table, name, number * (table not in ("mem", "pressure"))), {})
    for (table, _, _), values in rows.items():
        for column, _, step in TABLES[table] * (chance.random() < 0.7):
            values[column] = signed(values.get(column, 0) + chance.choice([
                0, 0, chance.randrange(-9, 99) * int(step), 50 * int(step),
                chance.getrandbits(chance.randrange(1, 65))]))
            if chance.random() < 0.02:
                del values[column]
    return {key: dict(values) for key, values in rows.items()}


def test_a_decoder_written_from_the_page_reads_what_mote_writes():
    chance, rows = random.Random(1), {}
    readings = [wander(chance, rows) for _ in range(60)]
    records = notes([(60 * i, [row(*key, start=key[2] * 70 * (key[0] == "process"), **values)
                               for key, values in reading.items()])
                     for i, reading in enumerate(readings)], left_out=3)
    assert len(records) > len(readings)

    decoder, run, decoded = Decoder(), b"", []
    for record in records:
        padding, a = struct.unpack_from("<4xH2xQ", record)
        run += record[24:-8 - padding]
        if not a & 2:
            decoded.append({(each.table, each.name.decode(), each.id): {
                column[0]: each.values[c] for c, column in enumerate(TABLES[each.table])
                if each.present >> c & 1} for each in decoder.reading(run, a & 1)[1:]})
            run = b""
    assert decoded == readings and decoder.left_out == {"process": 3}
