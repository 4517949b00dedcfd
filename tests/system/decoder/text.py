"""Text: each byte is the one that followed the same bytes before, or two halves."""

from .arithmetic import GOLDEN, mix, pick
from .range_coder import FRESH_ODDS


class Text:
    def __init__(self, coder, size):
        self.coder, self.size = coder, size
        self.past, self.last = bytearray(2 * size), [0] * (size // 4)
        self.position = self.match = self.matched = 0

    def __call__(self, size, recent=0):
        self.coder.end_streak()
        text = bytearray()
        for _ in range(size):
            i = pick(recent * GOLDEN, len(self.last))
            if not self.matched:
                self.match = self.last[i]
            b = self.past[self.match % len(self.past)]
            self.match += 1
            if self.coder.bit("match", self.matched):
                self.matched = min(self.matched + 1, 15)
            else:
                high = self.half(16, recent >> 16)
                b, self.matched = 16 * high + self.half(high, recent >> 16), 0
            self.last[i] = self.position % 2**16
            self.past[self.position % len(self.past)] = b
            self.position += 1
            recent = recent >> 8 | b << 16
            text.append(b)
        return bytes(text)

    def half(self, h, before):
        odds, row, node = self.coder.odds, pick(mix(h, before), self.size // 8), 1
        while node < 16:
            after, after_any = ("after", row, node), ("any", h, node)
            if odds[after] == FRESH_ODDS:
                odds[after] = odds[after_any][0], 2
            node = 2 * node + self.coder.bit(*after)
            odds[after_any] = odds[after]
        return node - 16
