"""How a boot ended, from traces that no guest leaves on demand: stale, sticky, split and packed."""

import zlib

import pytest

from recordings import info
from shipped_device import brief, summarize
from synthetic import END, FILE, INFO, KMSG, note, preamble, segment

DATE, DAY, UPTIME = 1_800_000_000, 86400, 1000
FLAG = "watchdog_reset=watchdog0 (imx2+ watchdog)"
ACTIVE = f"{FLAG}\nwatchdog=active"
OOPS = ["Unable to handle kernel NULL pointer dereference at virtual address 00000008",
        "Internal error: Oops: 96000004 [#1] SMP",
        "CPU: 0 PID: 300 Comm: camera Not tainted 6.1.0 #1", "pc : isp_irq+0x1c/0x90 [isp]",
        "---[ end trace 0000000000000000 ]---", "Kernel panic - not syncing: Oops: Fatal exception"]


def text(lines, time=UPTIME + 2, heading="Panic#1 Part1\n", level="<0>"):
    stamp = "" if time is None else f"[{time:12.6f}][  T300] "
    return (heading + "".join(f"{level}{stamp}{line}\n" for line in lines)).encode()


def file(data, name="dmesg-ramoops-0", date=DATE + UPTIME):
    return note(FILE, 5, 0, len(data), f"pstore/{date}/{name}\0".encode() + data)


def says(lines):
    return note(INFO, 5, data=lines)


def recording(*records, stopped=False, reads=True, same_boot=False):
    return [*records, *[says("pstore=read")] * reads,
            note(END if stopped else KMSG, UPTIME, 6, data="")], same_boot


@pytest.fixture
def ring(tmp_path):
    def write(*recordings, dated=True):
        blocks, boot = [], 0
        for number, (records, same_boot) in enumerate(recordings, 1):
            boot += not same_boot
            date = dated * (DATE + (boot - 1) * DAY) + 5
            blocks += segment([preamble(5, date, f"boot{boot}"), *records], 2, recording=number)
        (tmp_path / "ring").write_bytes(b"".join(blocks))
        return tmp_path / "ring"
    return write


def ends(host, path):
    return " ".join(each["end"] for each in info(host, path)["boots"][:-1])


PANIC = file(text(OOPS))


@pytest.mark.parametrize("dated", [True, False])
def test_a_panic_is_counted_once_however_often_it_is_found(host, ring, dated):
    copy = file(text(OOPS), date=DATE + 2 * DAY)
    logged = [note(KMSG, UPTIME - 1, 1, data=line) for line in OOPS[:4]]
    path = ring(recording(*logged), recording(PANIC, stopped=True),
                recording(PANIC, same_boot=True), recording(copy), dated=dated)
    result = summarize(host, path)
    assert ends(host, path) == "panic cut" and brief(result) == [("crash", "camera", 1)]
    finding, = result["findings"]
    assert finding["text"] == ("the kernel panicked in isp_irq, running camera: "
                               f"Oops: Fatal exception, after {OOPS[0]}")
    assert finding["first_date_ns"] == dated * (DATE + UPTIME + 2) * 10**9
    assert all(f"1002.000000  {line}" in finding["more"] for line in OOPS)
    assert result["boots"][0]["reason"] == "Oops: Fatal exception"


def test_equal_texts_without_times_are_told_apart_by_their_dates(host, ring):
    first, second = (file(text(OOPS, None), date=date) for date in (1000, 2000))
    path = ring(recording(), recording(first), recording(first), recording(second))
    assert ends(host, path) == "panic cut panic"
    assert brief(summarize(host, path)) == [("crash", "camera", 2)]


@pytest.mark.parametrize("before", [[], [recording(reads=False)]], ids=["first", "upgraded"])
def test_a_panic_of_unknown_age_is_blamed_on_no_boot(host, ring, before):
    old = file(text(OOPS), date=DATE - 90 * DAY)
    path = ring(*before, recording(old), recording(old))
    result = summarize(host, path)
    assert "panic" not in ends(host, path) and not result["findings"]
    assert sum(f"ends --boot {len(before) + 1}" in each for each in result["notices"]) == 1
    assert OOPS[-1] in host("ends", "--boot", len(before) + 1, path).stdout


def test_the_date_decides_after_a_recorder_that_did_not_read_pstore(host, ring):
    assert ends(host, ring(recording(reads=False), recording(PANIC))) == "panic"


def test_a_panic_before_any_recorder_ran_is_a_finding_of_its_own(host, ring):
    lines = ["Kernel panic - not syncing: VFS: Unable to mount root fs"]
    restart = file(text(lines, 1.5, "Emergency#2 Part1\n"), "dmesg-ramoops-1")
    path = ring(recording(stopped=True), recording(file(text(lines, 1.5)), restart))
    finding, = summarize(host, path)["findings"]
    assert finding["count"] == 1
    assert ends(host, path) == "stopped" and "left no recording" in finding["text"]
    assert "Unable to mount root" in finding["more"]


def deflated(data):
    packer = zlib.compressobj(wbits=-15)
    return packer.compress(data) + packer.flush()


CONSOLE = file(text(OOPS, heading="", level=""), "console-ramoops-0")


@pytest.mark.parametrize("files", [
    [file(text(OOPS[i:i + 2], heading=f"Panic#2 Part{3 - i // 2}\n"), f"dmesg-efi-{i}",
          DATE + UPTIME - i) for i in (2, 4, 0)] +
    [file(text(["stale"], heading="Panic#2 Part2\n"), "dmesg-efi-9", DATE - DAY)],
    [file(deflated(text(OOPS)), "dmesg-ramoops-0.enc.z")],
    [CONSOLE], [CONSOLE, PANIC]], ids=["parts", "deflate", "console", "both"])
def test_each_form_of_a_panic(host, ring, files):
    path = ring(recording(), recording(*files))
    result = summarize(host, path)
    assert ends(host, path) == "panic" and brief(result) == [("crash", "camera", 1)]
    shown = result["findings"][0]["more"].splitlines()
    assert [line.split(maxsplit=1)[1] for line in shown[4:]] == OOPS


def test_a_dump_that_cannot_be_read_is_told_but_names_no_end(host, ring):
    path = ring(recording(), recording(file(b"\x28\xb5\x2f\xfd" * 20, "dmesg-ramoops-1.enc.z")))
    finding, = summarize(host, path)["findings"]
    assert ends(host, path) == "cut" and "dmesg-ramoops-1.enc.z" in finding["text"]


def test_a_panics_text_cannot_drive_the_terminal(host, ring):
    path = ring(recording(), recording(file(text(["Kernel panic - not syncing: \x1b[2J"]))))
    for view in ["summary"], ["info"], ["ends", "--boot", 1]:
        assert r"\x1b[2J" in host(*view, path).stdout
    assert "no boot 3" in host("ends", "--boot", 3, path, check=False).stderr


@pytest.mark.parametrize("expected, recordings", [
    ("watchdog cut", [recording(), recording(says(FLAG)), recording()]),
    ("watchdog cut cut", [recording(), *[recording(says(FLAG))] * 3]),
    ("watchdog watchdog", [recording(), recording(says(ACTIVE)), recording(says(FLAG))]),
    ("watchdog stopped cut", [recording(), recording(says(ACTIVE), stopped=True),
                              recording(says(ACTIVE)), recording(says(FLAG))]),
    ("stopped", [recording(stopped=True), recording(says(FLAG))]),
    ("panic", [recording(), recording(says(FLAG), PANIC)]),
    ("watchdog", [recording(), recording(says(FLAG)), recording(says(FLAG), same_boot=True)]),
    ("cut", [recording(says(FLAG)), recording()]),
    ("watchdog", [recording(), recording(file(text(
        ["softdog: Initiating system reboot"], heading="", level=""), "console-ramoops-0"))])])
def test_a_watchdogs_flag_counts_only_when_it_is_new(host, ring, expected, recordings):
    path, resets = ring(*recordings), expected.count("watchdog")
    assert ends(host, path) == expected
    assert [each["count"] for each in summarize(host, path)["findings"]
            if "watchdog" in each["text"]] == [resets] * bool(resets)
