"""mote top samples every CPU, so it runs in guests."""

import re
from contextlib import contextmanager

import pytest

from recordings import wait_until
from rig import build
from rig.process import ROOT, run

PROCESS = re.compile(r"^ *(\d+) [A-Z] +([\d.]+) +[\d.]+(?: +\S+){4}  (.*)$", re.MULTILINE)
FUNCTION = re.compile(r"^ +([\d.]+)  (\S+) +(\(no name\)|\S+)$", re.MULTILINE)


@contextmanager
def running(guest, *commands):
    pids = [guest.run(f"{command} & echo $!").stdout.strip() for command in commands]
    try:
        yield pids
    finally:
        guest.run(f"kill -KILL {' '.join(pids)}")


def frames(text):
    return re.split(r"^(?=up )", text, flags=re.MULTILINE)[1:]


@pytest.mark.guests("*")
def test_a_busy_process_and_its_function_come_first(steady):
    with running(steady, "hot 0") as [pid]:
        result = steady.run("mote top -d 300ms -n 6 | cat")
    assert len(frames(result.stdout)) == 6 and b"\x1b" not in result.data and not result.stderr
    # The median frame: a pass over kallsyms shares the one CPU, and skews the frames around it.
    frame = sorted(frames(result.stdout)[1:], key=lambda each: float(PROCESS.search(each)[2]))[2]
    process, function = PROCESS.search(frame), FUNCTION.search(frame)
    assert (process[1], process[3]) == (pid, "hot") and 80 < float(process[2]) < 110
    assert (function[2], function[3]) == ("hot", "hot_leaf") and 80 < float(function[1]) < 110


@pytest.mark.guests("*")
def test_kernel_functions_have_names_and_idleness_is_left_out(guest):
    guest.run("head -c 1 /dev/random")
    with running(guest, "dd if=/dev/urandom of=/dev/null bs=64k"):
        text = guest.run("mote top -d 500ms | sed '/chacha/q'").stdout
    lines = FUNCTION.findall(frames(text)[-1])
    assert lines[-1][1] == "[kernel]" and "chacha" in lines[-1][2]
    assert not [name for _, _, name in lines if re.search("default_idle|safe_halt", name)]


@pytest.mark.guests("x86_64", "arm64")
def test_programs_of_other_kinds(guest):
    guest.program("hot", compat=True)
    guest.put(build.program("hot", guest.board, flags="-s"), "bare")
    guest.run("cp /usr/bin/hot gone")
    with running(guest, "hot32 0", "./bare 0", "./gone 0") as pids:
        guest.wait_until(f"grep -q gone /proc/{pids[2]}/comm")
        guest.run("rm gone")
        text = guest.run("mote top -d 500ms -n 4").stdout
    for line in r"hot32 +hot_leaf", r"bare +\(no name\)", r"gone \(deleted\) +hot_leaf":
        assert re.search(line, text)


def test_a_stripped_file_that_was_relocated_has_the_names_that_it_exports(guest, tmp_path):
    run("x86_64-linux-gnu-gcc", f"-I{ROOT}", "-O2", "-pthread", "-fpie", "-pie", "-rdynamic", "-s",
        ROOT / "tests/system/programs/hot.c", "-o", tmp_path / "shared")
    guest.need("sadf")  # for its C library
    with running(guest, f"{guest.put(tmp_path / 'shared', 'shared')} 0"):
        assert re.search("shared +hot_leaf", guest.run("mote top -d 500ms -n 4").stdout)


def test_processes_can_go_by_memory(guest):
    guest.program("holder")
    with running(guest, "holder large 40 /data/held >rounds", "hot 0") as [pid, _]:
        guest.wait_until("grep -q 0 rounds")
        guest.run(f"kill -USR1 {pid}")
        guest.wait_until("grep -q 1 rounds")
        text = guest.run("mote top --sort Memory --no-samples -E 3 -d 100ms -n 1").stdout
    guest.run("rm rounds /data/held")
    assert len(PROCESS.findall(text)) == 3 and "FUNCTION" not in text
    assert re.search(r" 4\d\.\dM +(39|40)\.\dM +2 .* large", PROCESS.search(text)[0])


@pytest.mark.guests("*", "arm64:bare")
def test_a_serial_line_gets_plain_frames_that_fit(guest):
    guest.take_uart()
    with running(guest, "hot 0"):
        guest.run(f"stty -F {guest.uart} opost onlcr;"
                  f"TERM=vt100 mote top -d 200ms -n 2 >{guest.uart} && echo END >{guest.uart}")
    shown = bytearray()
    wait_until(lambda: shown.extend(guest.take_uart()) or b"END" in shown)
    assert re.fullmatch(rb"([ -~]{0,79}\r\n)+", shown)
    sizes = [len(frame.splitlines()) for frame in frames(shown.decode())]
    assert len(sizes) == 2 and max(sizes) <= 24 and b"  hot\r\n" in shown


def test_a_terminal_is_redrawn_unless_it_is_dumb(guest):
    guest.program("on_terminal")
    command = "on_terminal 12 50 mote top -d 100ms -n 2"
    screens = guest.run(f"TERM=xterm {command}").stdout.split("\x1b[H")[1:]
    assert len(screens) == 2
    for screen in screens:
        lines = screen.removesuffix("\x1b[J").replace("\x1b[K", "").splitlines()
        assert len(lines) < 12 and max(map(len, lines)) < 50 and "FUNCTION" in screen
    for plain in f"TERM=dumb {command}", f"TERM=xterm {command} -b":
        text = guest.run(plain).stdout
        assert len(frames(text)) == 2 and "\x1b" not in text


def test_it_ends_quietly_with_its_reader_or_a_signal(guest):
    result = guest.run("(mote top -d 100ms; echo status $? >&2) | head -n 1")
    assert result.stdout.startswith("up ") and result.stderr == "status 0\n"
    result = guest.run("rm -f frames; mote top -d 100ms >frames & until test -s frames;"
                       "do sleep 0.05; done; kill $!; wait $!")
    assert not result.stderr
    result = guest.run("mote top -d 100ms >/dev/full", check=False)
    assert result.status == 1 and "cannot write to standard output" in result.stderr


@pytest.mark.guests("x86_64", "arm64:bare")
def test_without_samples_it_shows_processes_and_says_why(guest):
    text = guest.run("su user -c 'mote top -d 100ms -n 1'").stdout
    why = "this kernel has no perf events" if guest.kernel == "bare" else "run as root"
    assert PROCESS.search(text) and f"no functions: {why}" in text


@pytest.mark.parametrize("words, said", [
    ("-d 10ms", "at least 100ms"), ("--sort size", "cpu or memory"), ("1", "takes no words")])
def test_a_mistake_is_refused(guest, words, said):
    result = guest.run(f"mote top {words}", check=False)
    assert result.status == 2 and said in result.stderr
