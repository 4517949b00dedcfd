"""Values: what a slot remembers of a key, what a list holds, or a new one."""

from collections import defaultdict
from dataclasses import dataclass, replace

from .arithmetic import mix, mix64, pick, u32, words
from .guesses import Guesses
from .text import Text

(KIND, SELECTOR, TASK, PID, NAME, NAME_REST, KERNEL_IP, LEAF, USER_IP, ROOT, FRAME, CALLEE, BRANCH,
 REGISTER, STACK_WORD, STACK_LOCAL, NODE, INNER_NODE, ID, SIZE, PLAN, COMMON, MAP, DISTANCE, NOTE_A,
 NOTE_B, FIELD) = range(27)


class List:
    """Rank 0 is at the end of `values`."""

    def __init__(self, size, of_addresses=False):
        self.size, self.of_addresses = size, of_addresses
        self.values, self.zeros, self.history = [], 2, 0

    def push(self, value):
        self.values.append(value)
        del self.values[:-self.size]

    def take(self, rank):
        values, old, new = self.values, ~rank, ~(rank // 2)
        values[old], values[new] = values[new], values[old]
        return values[new]


@dataclass
class Slot:
    key: int = 0
    first: int = 0
    second: int = 0
    history: int = 0

    def confirm(self):
        self.history = (2 * self.history + 1) % 4

    def put(self, value):
        self.first, self.second, self.history = value, self.first, 2 * self.history % 4


class Values(Guesses):
    topic = word_before = 0

    def set_size(self, size):
        self.size, self.text = size, Text(self, size)
        self.slots, self.backoff_slots = defaultdict(Slot), defaultdict(Slot)
        self.lines, self.regions = List(size // 2), List(size // 8)
        self.list_of = (2 * [List(size // 32)] + 2 * [List(size // 32)] + 2 * [List(size // 4)] +
                        2 * [List(size // 4, True)] + [List(size // 2, True)] +
                        6 * [List(size // 4, True)] + 27 * [List(size // 4)])

    def ranked(self, recent, *key):
        return recent.take(self.digits(self.symbol(*key)))

    def low_bits(self, recent, bits):
        return self.raw(bits - recent.zeros) << recent.zeros

    def listed_or_new(self, context, outcome, origin):
        recent = self.list_of[context]
        if outcome == 8:
            return self.ranked(recent, "rank", context)
        if outcome == 9:
            v = self.ranked(self.lines, "line", recent) << 8 | self.low_bits(recent, 8)
        elif outcome == 10:
            v = self.ranked(self.regions, "region", recent) << 16 | self.low_bits(recent, 16)
            self.lines.push(v >> 8)
        elif outcome == 11:
            v = int.from_bytes(self.text(8, self.word_before >> 40), "little")
        else:
            assert 4 <= outcome <= 7
            v = self.number(("distance", recent) if origin else "plain", origin)
            if recent.of_addresses:
                while v % 2**recent.zeros:
                    recent.zeros -= 1
                if v >> 8 != origin >> 8:
                    self.lines.push(v >> 8)
                if v >> 16 != origin >> 16:
                    self.regions.push(v >> 16)
        recent.push(v)
        return v

    def address(self, in_kernel):
        context = KERNEL_IP if in_kernel else USER_IP
        recent = self.list_of[context]
        self.end_streak()
        outcome = self.symbol("outcome", context, recent.history)
        recent.history = (2 * recent.history + (outcome == 8)) % 8
        return self.listed_or_new(context, outcome, recent.values[-1] if recent.values else 0)

    def backoff_slot(self, context, backoff, base):
        if not u32(backoff):
            return None
        k = mix(backoff, context)
        i = pick(k, self.size // 4)
        if self.backoff_slots[i].key != k:
            self.backoff_slots[i] = Slot(k, base, base)
        return self.backoff_slots[i]

    def slot(self, context, key, backoff, base):
        k = mix(key, context)
        i = pick(k, self.size // 2)
        if self.slots[i].key != k:
            source = self.backoff_slot(context, backoff, base) or Slot(0, base, base)
            self.slots[i] = replace(source, key=k, history=source.history + 4)
        return self.slots[i]

    def value(self, context, key, backoff=0, base=0):
        self.end_streak()
        slot = self.slot(context, key, backoff, base)
        outcome = self.symbol("outcome", context, slot.history)
        if outcome == 0:
            slot.confirm()
        elif outcome == 1:
            slot.put(slot.second)
        else:
            other = self.backoff_slot(context, backoff, base)
            if outcome < 4:
                slot.put(other.first if outcome == 2 else other.second)
            else:
                origin = {4: slot.first, 5: slot.second, 6: base}.get(outcome, 0)
                slot.put(self.listed_or_new(context, outcome, origin))
            if outcome == 2:
                other.confirm()
            elif other:
                other.put(slot.first)
        return slot.first

    def guessed(self, context, key, backoff=0, base=0):
        slot = self.slot(context, key, backoff, base)
        if self.guess():
            return slot.first
        v = self.value(context, key, backoff, base)
        self.streak_key = mix(self.topic, context)
        if context in (KIND, SELECTOR):
            self.streak_key = mix64(self.streak_key, v)
        return v

    def name_and_hash(self, key, size):
        found, digest, self.word_before = [], size, 0
        for at in range(0, size, 8):
            word = (self.guessed(NAME_REST, key + digest, mix64(0, self.word_before)) if at else
                    self.guessed(NAME, key + digest, size))
            digest, self.word_before = mix64(digest, word), word
            found.append(word)
        return words(found)[:size], digest

    def name(self, key, size):
        return self.name_and_hash(key, size)[0]
