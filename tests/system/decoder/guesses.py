"""Guesses and numbers."""

from .arithmetic import mix, pick, u64, unzigzag
from .range_coder import RangeCoder


class Guesses(RangeCoder):
    left = streak_key = 0
    wrong_next = False

    def guess(self):
        if not self.left and not self.wrong_next:
            self.left = self.symbol("streak", pick(self.streak_key, 256))
            self.wrong_next = self.left < 14
            self.streak_key = mix(self.streak_key, self.left + 1)
        if self.left:
            self.left -= 1
            return True
        self.wrong_next = False
        return False

    def end_streak(self):
        self.left, self.wrong_next = 0, False

    def digits(self, n):
        return n if n < 2 else 2**(n - 1) + self.raw(n - 1)

    def number(self, key, base):
        self.end_streak()
        i = 0
        while (s := self.symbol("number", key, i)) == 14:
            i += 1
        return u64(base + unzigzag(self.digits(14 * i + s)))

    def steady(self, key, base):
        return u64(base) if self.guess() else self.number(key, base)
