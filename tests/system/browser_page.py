"""One of mote-host's pages in the browser, and made-up recordings to draw."""

import random
import struct

from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

import synthetic as s
from rig.process import TIMEOUT

TASK = "<img src=x>&'\""
SCRIPT = "</script><script>window.ran=1</script>]]><!--"
CALLCHAIN = 0x20
IN_KERNEL, IN_USER = 2**64 - 128, 2**64 - 512
KERNEL_TEXT = 0xffffffff81000000

# All that a user sees of the view.
LOOK = """
const texts = (selector, read) => [...document.querySelectorAll(selector)].map(read);
return [texts("header, footer, aside, main", (each) => each.textContent),
        texts("input", (each) => each.value), texts("button", (each) => each.ariaPressed),
        texts(".frame", (each) => each.className + each.style.cssText),
        texts("main, #scroller", (each) => each.scrollTop),
        texts("#canvas", (each) => each.toDataURL())];
"""


class Page:
    def __init__(self, browser, path):
        self.browser = browser
        self.open(path.as_uri())

    def open(self, url):
        """Afresh, as from a link that someone sent."""
        self.browser.get("about:blank")
        self.browser.get(url)
        WebDriverWait(self.browser, TIMEOUT, 0.05).until(
            lambda _: self.text("#summary") != "Loading")

    def all(self, selector):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def one(self, selector, text=None):
        return self.all(selector)[0 if text is None else self.texts(selector).index(text)]

    def texts(self, selector):
        return self.browser.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map((each) => each.textContent)",
            selector)

    def text(self, selector):
        return self.texts(selector)[0]

    def settle(self):
        self.browser.execute_async_script(
            "requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")

    def look(self):
        self.settle()
        return self.browser.execute_script(LOOK)

    def press(self, *keys):
        ActionChains(self.browser, 0).send_keys(*keys).perform()

    def type(self, selector, text):
        """In place of what the field holds."""
        ActionChains(self.browser, 0).click(self.one(selector)).key_down(Keys.CONTROL).send_keys(
            "a").key_up(Keys.CONTROL).send_keys(text).perform()

    def drag(self, selector, first, last, shift=False):
        """Between two points of the element, each a pair of shares of its width and height."""
        element = self.one(selector)
        self.browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", element)
        width, height = element.rect["width"], element.rect["height"]
        chain = ActionChains(self.browser, 0)
        if shift:
            chain.key_down(Keys.SHIFT)
        for (x, y), act in (first, chain.click_and_hold), (last, chain.release):
            chain.move_to_element_with_offset(element, (x - 0.5) * width, (y - 0.5) * height)
            act()
        (chain.key_up(Keys.SHIFT) if shift else chain).perform()

    def assert_link_gives_the_view(self):
        view = self.look()
        self.open(self.browser.current_url)
        assert self.look() == view

    def assert_only_text_was_shown(self):
        assert not self.browser.get_log("browser")
        assert self.browser.execute_script("return !window.ran && !document.querySelector('img')")


def profile(path, stacks, *more):
    """`stacks` are (task, frames from the outermost in, samples). A frame is the path of a file
    that has no symbols, or else the name of a kernel function."""
    records = [s.preamble(1),
               s.event(1, s.PROFILE, "cpu-clock", 1, 0, s.PERIOD, s.IP | CALLCHAIN, flags=1)]
    tids, places, time = {}, {}, 1

    def address(tid, frame):
        key = (tid, frame) if frame[0] == "/" else frame
        if key not in places:
            places[key] = 0x10000 * (len(places) + 1) + (frame[0] != "/") * KERNEL_TEXT
            records.append(s.mapping(time, tid, places[key], frame) if frame[0] == "/" else
                           s.note(s.SYMBOL, time, places[key], 0x100, frame))
        return places[key] + 8

    for task, frames, count in stacks:
        if task not in tids:
            tids[task] = 100 + len(tids)
            records.append(s.comm(time, tids[task], task))
        tid = tids[task]
        addresses = [address(tid, frame) for frame in reversed(frames)]
        kernel, user = ([each for each in addresses if each >> 63 == bit] for bit in (1, 0))
        chain = [IN_KERNEL] * bool(kernel) + kernel + [IN_USER] * bool(user) + user
        for _ in range(count):
            time += 0.01
            records.append(s.record(9, s.KERNEL_MODE if kernel else s.USER_MODE, struct.pack(
                f"<QQIIQQQ{len(chain)}Q", s.PROFILE, addresses[0], tid, tid, s.ns(time), 0,
                len(chain), *chain)))
    return s.write(path, *records, *more, s.note(s.END, time))


def distinct_stacks(count, depth, names, leaf):
    """For profile(): each goes its own way through the names, and every other ends in `leaf`."""
    choose = random.Random(1).choices
    return [("app", ["start", *choose(names, k=depth), *[leaf] * (i % 2)], 1) for i in range(count)]


def schedule(start=1):
    """The records of 100 ms on one CPU, with a sample in each ms. The task "late" sleeps from 2
    to 42 and gets the CPU at 47, and waits again from 49 to 60 and from 62 to 99."""
    def at(ms):
        return start + ms / 1000

    idle, busy, late = ("swapper", 0), (TASK, 11), ("late", 12)
    turns = [(0, idle, 0, late), (2, late, 1, busy), (47, busy, 0, late), (49, late, 1, busy),
             (60, busy, 2, late), (62, late, 0, busy), (99, busy, 1, late), (100, late, 1, idle)]
    events = [(ms, s.switch(at(ms), 0, *turn)) for ms, *turn in turns]
    events += [(42, s.waking(at(42), 0, late)), (59, s.waking(at(59), 0, late)),
               (61, s.waking(at(61), 0, busy))]
    events += [(ms + 0.5, s.sample(at(ms + 0.5), 11, 0x10008)) for ms in range(100)]
    events += [(30, s.note(s.MARK, at(30), data=SCRIPT)),
               *((ms, s.note(s.MARK, at(ms), 11, 11, f"C|11|{name}|{ms}"))
                 for ms in (10, 50, 90) for name in ("queue", "load"))]
    return [s.preamble(start, more="cpus=1"), s.scheduler_events(start),
            s.event(start, s.PROFILE, "cpu-clock", 1, 0, 1_000_000, s.IP, flags=1),
            s.comm(start, 11, TASK), s.comm(start, 12, "late"),
            s.mapping(start, 11, 0x10000, "/bin/busybox"),
            *(record for _, record in sorted(events)), s.note(s.END, at(100))]
