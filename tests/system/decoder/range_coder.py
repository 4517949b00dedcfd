"""The range coder. Odds and counts live on from run to run."""

from collections import defaultdict

RATES = (150, 96, 68, 54, 44, 37, 32, 28, 24, 21, 18, 16, 14, 12, 10, 7)
FRESH_ODDS = 2048, 0


class RangeCoder:
    def __init__(self):
        self.odds, self.counts = defaultdict(lambda: FRESH_ODDS), defaultdict(lambda: [0] * 16)

    def start(self, run):
        self.range, self.code = 2**32 - 1, int.from_bytes(run[:4].ljust(4, b"\0"), "big")
        self.bytes, self.taken = iter(run[4:]), 0

    def widen(self):
        if self.range < 1 << 16:
            self.range <<= 16
            self.code = self.code << 16 | next(self.bytes, 0) << 8 | next(self.bytes, 0)
            self.taken += 2

    def bit(self, *key):
        p, n = self.odds[key]
        bound = (self.range >> 12) * p
        bit = self.code < bound
        if bit:
            self.range, p = bound, p + ((4095 - p) * RATES[n] + 255) // 256
        else:
            self.range, self.code = self.range - bound, self.code - bound
            p -= ((p - 1) * RATES[n] + 255) // 256
        self.odds[key] = p, min(n + 1, 15)
        self.widen()
        return bit

    def raw(self, bits):
        value = 0
        for step in [12] * (bits // 12) + [bits % 12]:
            self.range >>= step
            part, self.code = divmod(self.code, self.range)
            value = value << step | part
            self.widen()
        return value

    def tree(self, bits, *key):
        node = 1
        for _ in range(bits):
            node = 2 * node + self.bit(*key, node)
        return node - (1 << bits)

    def symbol(self, *key):
        counts, s = self.counts[key], 0
        unit = self.range * ((2**32 - 1) // (16 * counts[0] + 15)) >> 32
        while (start := (16 * counts[s + 1] + 14 - s) * unit) > self.code:
            s += 1
        self.code -= start
        self.range = (16 * (counts[s] - counts[s + 1]) + 1) * unit
        for i in range(s + 1):
            counts[i] += 1
        if counts[0] == 255:
            counts[:] = [count // 2 for count in counts]
        self.widen()
        return s
