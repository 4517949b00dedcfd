"""The readings in notes of the vitals. The tables are read from the page."""

import re
from types import SimpleNamespace

from rig.process import ROOT

from .arithmetic import signed
from .range_coder import RangeCoder

PAGE = (ROOT / "docs/format.md").read_text()
TABLES = {table: [column.split(":") for column in columns.split()] for table, columns in
          re.findall(r"^(\w+)((?:\s+\w+:\w+:\d+)+)$", PAGE, re.MULTILINE)}


def new_row(table):
    return SimpleNamespace(table=table, id=0, start=0, name=b"", present=0, values=[0] * 13,
                           moved=0, activity=0, usual=[0] * 13, errors=[[0] * 3 for _ in range(13)])


class Decoder(RangeCoder):
    def digits(self, n, *key):
        size = n if n < 2 else (2 + self.bit("second", min(n - 2, 3))) << n - 2 | self.raw(n - 2)
        return -size if n and self.bit(*key) else size

    def plain(self, kind):
        n = self.tree(6, "plain", kind)
        return self.digits(n + (n == 63 and self.raw(1)), "plain_negative", kind)

    def related(self, table, c):
        moves = self.moves
        return {("cpu", "idle"): self.ticks - sum(moves[:5]),
                ("mem", "unaccounted"): -moves[1] - sum(moves[3:10]),
                ("mem", "anon"): -moves[2], ("mem", "cache"): -moves[1] - moves[3]}.get(
            (table, TABLES[table][c][0]),
            self.above[c] if table == "cpu" or not c else moves[c - 1])

    def move(self, row, c, unit):
        usual, errors, key = row.usual[c], row.errors[c], (row.table, c)
        guesses, best = (0, usual, self.related(*key)), errors.index(min(errors))
        if usual:
            n = (errors[best] + 1) // 3
            wide, i = n > 1, 0
            longer = n < 64 and self.bit("longer", key, wide)
            n += longer
            while n and not (longer and n == 64) and not self.bit("walk", key, wide, longer, i):
                n, i = n + (1 if longer else -1), min(i + 1, 3)
            move = signed(guesses[best] + self.digits(n, "negative", key, best == 0))
        else:
            move = signed(self.plain(unit))
        for i, guess in enumerate(guesses):
            e = 3 * signed(move - guess).bit_length()
            errors[i] = (3 * errors[i] + e) // 4 if usual else e
        latest = max(min(move, 2**29), -2**29)
        gap = latest - usual
        row.usual[c] = (usual + int((gap + (-3 if gap < 0 else 3)) / 4) if usual else latest) or 1
        return move

    def values(self, row, new):
        if not self.bit("same_columns", row.table, new):
            row.present = self.raw(len(TABLES[row.table]))
        self.above, self.moves, moved = self.moves, [0] * 13, 0
        for c, (_, unit, step) in enumerate(TABLES[row.table]):
            key, others = (row.table, c), moved and 1 + (moved >> c - 1)
            if not row.present >> c & 1:
                row.values[c] = 0
            elif (not self.bit("first_zero", key) if new else
                  self.bit("moved", key, row.moved >> c & 1, others)):
                moved |= 1 << c
                if not self.bit("in_steps", key):
                    row.values[c] += self.plain(unit)
                elif new:
                    row.values[c] += self.plain(unit) * int(step)
                else:
                    self.moves[c] = self.move(row, c, unit)
                    row.values[c] += self.moves[c] * int(step)
                row.values[c] = signed(row.values[c])
        row.moved = 0 if new else moved
        if row.table == "system":
            self.ticks = self.moves[0]

    def name(self, table):
        if self.bit("known_name", table):
            return self.rows[self.raw(len(self.rows).bit_length())].name
        return bytes(self.tree(8, "letters") for _ in range(self.plain("length")))

    def insert(self, table, at):
        row = new_row(table)
        above = self.rows[at - 1] if at and self.rows[at - 1].table == table else new_row(table)
        row.id = (above.id + self.plain("id")) % 2**32
        if table == "process":
            row.start = (above.start + self.plain("ms")) % 2**64
        row.name, row.present = self.name(table), above.present
        self.values(row, True)
        self.rows.insert(at, row)

    def update(self, row):
        changed = self.bit("changed", row.table, row.activity)
        row.activity = (2 * row.activity + changed) % 8
        if changed:
            if row.table == "process" and self.bit("renamed"):
                row.name = self.name(row.table)
            self.values(row, False)

    def reading(self, data, alone):
        """Takes a whole run, and returns the rows."""
        if alone:
            self.odds.clear()
            self.rows, self.left_out = [], {}
        self.sequence = 0 if alone else (self.sequence + 1) % 256
        self.start(data)
        self.moves, self.ticks, at = [0] * 13, 0, 0
        assert self.raw(8) == self.sequence
        for table in TABLES:
            if any(row.table == table for row in self.rows) and self.bit("any_dropped", table):
                self.rows = [row for row in self.rows if row.table != table or
                             not self.bit("dropped", table, row.present >> 10 & 1)]
        for table in TABLES:
            if self.bit("left_out", table):
                self.left_out[table] = self.plain("count")
            any_added = self.bit("any_added", table)
            while True:
                past = at == len(self.rows) or self.rows[at].table != table
                if any_added and self.bit("added", table, past):
                    self.insert(table, at)
                elif past:
                    break
                else:
                    self.update(self.rows[at])
                at += 1
        return self.rows
