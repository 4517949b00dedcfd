"""The flame graph and the timeline, driven in a browser, with names that hold markup."""

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from rig.process import TIMEOUT, run

TASK = "<img src=x>&'\""
SYMBOL = "</script><script>window.ran=1</script>]]><!--"


@pytest.fixture(scope="module")
def browser(tool):
    options = webdriver.ChromeOptions()
    for flag in ("headless", "no-sandbox", "disable-dev-shm-usage", "window-size=1280,720",
                 "disable-background-networking", "host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE "
                 "localhost, EXCLUDE 127.0.0.1"):
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(service=Service(str(tool("chromedriver"))), options=options) as driver:
        yield driver


def element(browser, name):
    return browser.find_element(By.CSS_SELECTOR, f"#{name}")


def frames(browser):
    return {frame.get_property("textContent"): frame
            for frame in browser.find_elements(By.CSS_SELECTOR, ".frame")}


def assert_only_text_was_shown(browser):
    assert not browser.get_log("browser")
    assert browser.execute_script("return !window.ran && !document.querySelector('img')")


@pytest.mark.parametrize("suffix", ["html", "svg"])
def test_flame_graph(mote, host, hot, browser, tmp_path, suffix):
    page = tmp_path / f"flames.{suffix}"
    run("objcopy", "--strip-debug", f"--redefine-sym=hot_middle={SYMBOL.replace('=', ':')}", hot,
        tmp_path / TASK)
    mote("record", "-e", "cpu-clock:u", "-g", "-o", tmp_path / "ring", tmp_path / TASK,
         "-c", 1, 100)
    host("flamegraph", "-o", page, tmp_path / "ring")
    browser.get(page.as_uri())
    assert {TASK, SYMBOL.replace("=", ":"), "hot-child"} <= set(frames(browser))

    narrow = frames(browser)["hot-child"].rect["width"]
    frames(browser)["hot-child"].click()
    assert frames(browser)["hot-child"].rect["width"] > 1.5 * narrow and TASK not in frames(browser)
    element(browser, "reset").click()

    element(browser, "search").send_keys("hot_le.f")
    assert float(element(browser, "found").text.split("%")[0]) > 90
    assert frames(browser)["hot_leaf"].rect["y"] < frames(browser)["hot_outer"].rect["y"]
    element(browser, "invert").click()
    assert frames(browser)["hot_leaf"].rect["width"] > 1.5 * narrow
    assert_only_text_was_shown(browser)


def test_timeline(guest, host, browser):
    guest.put("#!/bin/sh\necho '<img src=y> logged' >/dev/kmsg; sleep 0.1; :\n",
              f"/tmp/named/{TASK}")
    guest.run("rm -f /tmp/busy; mote trace -a --syscalls -e 'sched:sched_switch,irq:*' --kmsg "
              "--size 1M -o /tmp/busy /tmp/named/*")
    ring = guest.get("/tmp/busy")
    host("timeline", "-o", ring.with_suffix(".html"), ring)
    browser.get(ring.with_suffix(".html").as_uri())
    WebDriverWait(browser, TIMEOUT).until(lambda _: "spans" in element(browser, "facts").text)

    for words, shown in [("img src=x", TASK), ("src=y", "<img src=y> logged"), ("TIMER", "CPU"),
                         ("clock_nanosleep", "sleep")]:
        element(browser, "search").clear()
        element(browser, "search").send_keys(words, Keys.ENTER)
        assert shown in element(browser, "picked").text

    width = "return view.to - view.from"
    before = browser.execute_script(width)
    ActionChains(browser).send_keys(Keys.ESCAPE, "w", "w").perform()
    assert browser.execute_script(width) < before / 2
    assert_only_text_was_shown(browser)
