"""SQL in Perfetto's own trace processor, by the RPC of its trace_processor.proto."""

import struct
from collections import defaultdict
from pathlib import Path
from subprocess import PIPE, Popen

from timeline_page import varints

APPEND, FINALIZE, QUERY, RESET = 1, 2, 3, 11
NULL, INTEGER, FLOAT, STRING = 1, 2, 3, 4


def varint(value):
    return bytes([value]) if value < 0x80 else bytes([value & 0x7f | 0x80]) + varint(value >> 7)


def field(number, value):
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    return varint(number << 3 | 2) + varint(len(value)) + value


def fields(message):
    """{number: [values]}, of a message that has only numbers and bytes."""
    found, source = defaultdict(list), iter(message)
    numbers = varints(source)
    for tag in numbers:
        value = next(numbers)
        found[tag >> 3].append(bytes(next(source) for _ in range(value)) if tag & 7 == 2 else value)
    return found


def cells(batch):
    floats = b"".join(batch[3])
    sources = {
        INTEGER: (value - (value >> 63 << 64) for value in varints(b"".join(batch[2]))),
        FLOAT: iter(struct.unpack(f"<{len(floats) // 8}d", floats)),
        STRING: iter(b"".join(batch[5]).decode().split("\0"))}
    return [None if kind == NULL else next(sources[kind]) for kind in b"".join(batch[1])]


class TraceProcessor:
    def __init__(self, node, folder):
        self.process = Popen([node, Path(__file__).with_suffix(".js"), folder],
                             stdin=PIPE, stdout=PIPE)

    def close(self):
        self.process.communicate()

    def _ask(self, method, arguments=b""):
        self.process.stdin.write(field(1, field(2, method) + arguments))
        self.process.stdin.flush()
        return self._answer()

    def _answer(self):
        numbers = varints(iter(lambda: self.process.stdout.read(1)[0], None))
        _, size = next(numbers), next(numbers)
        return fields(self.process.stdout.read(size))

    def load(self, trace):
        """Fails if Perfetto finds anything wrong with it."""
        self._ask(RESET, field(107, b""))
        assert not fields(b"".join(self._ask(APPEND, field(101, trace))[201]))[2]
        self._ask(FINALIZE)
        assert not self("select name, value from stats where value and severity != 'info'")
        return self

    def __call__(self, sql):
        """The rows, as tuples."""
        result = fields(self._ask(QUERY, field(103, field(1, sql.encode())))[203][0])
        assert not any(result[2]), result[2]
        width, values = len(result[1]), []
        while True:
            batches = [fields(batch) for batch in result[3]]
            values += [cell for batch in batches for cell in cells(batch)]
            if any(batches[-1][6]):
                return list(zip(*[iter(values)] * width))
            result = fields(self._answer()[203][0])
