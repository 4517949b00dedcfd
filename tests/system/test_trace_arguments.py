"""The paths, flags, signals and socket addresses of mote trace, beside the real strace."""

import re
from itertools import zip_longest

import pytest

import synthetic as s
from recordings import info
from rig.process import ROOT

TRACEFS = "/sys/kernel/tracing"
STRACE = "strace -f -qq -e signal=none -s 4096 -o /tmp/strace.txt"
FRESH = "ip link set lo up; rm -rf /tmp/fresh; mkdir /tmp/fresh; cd /tmp/fresh;"
STRING = r'"((?:[^"\\]|\\.)*)"'
# strace also shows the data that is written.
NOT_COMPARED = {"write"}
# What mote leaves a number.
NUMBERS = {"NULL", "IPPROTO_IP"}
SPELLINGS = {"FASYNC": "O_ASYNC", "SIGIOT": "SIGABRT"}


def unescape(text):
    return text.encode().decode("unicode_escape").encode("latin-1")


def meaning(name, arguments, result):
    """A call's name, strings, named constants and error."""
    strings = [unescape(text) for text in re.findall(STRING, arguments)]
    words = re.findall(r"\b[A-Z][A-Z0-9_]{3,}\b", re.sub(STRING, "", arguments))
    error = re.match(r"-1 (E\w+)", result)
    constants = {SPELLINGS.get(word, word) for word in words} - NUMBERS
    return name, strings, constants, error and error[1]


def as_mote_shows(name, arguments):
    """strace's text, without the output of calls and with mote's form of an address."""
    arguments = re.sub(r'sin_port=htons\((\d+)\), sin_addr=inet_addr\("(.*?)"\)', r'"\2:\1"',
                       arguments)
    arguments = re.sub(r'sin6_port=htons\((\d+)\).*?AF_INET6, "(.*?)"', r'"[\2]:\1"', arguments)
    arguments = re.sub(r'sa_handler=[^}]*|msg_iov=[^}]*', "", arguments)
    if name in ("sendto", "recvfrom"):
        return re.sub(STRING, "", arguments, count=1)
    if name in ("readlinkat", "execve"):
        return re.match(f'[^"]*{STRING}', arguments)[0]
    return arguments


def strace_calls(text):
    found = re.findall(r"^\d+ +(\w+)\((.*)\) += (.*)", text, re.MULTILINE)
    return [meaning(name, as_mote_shows(name, arguments), result)
            for name, arguments, result in found]


def mote_calls(text):
    text = re.sub(r"({AF_INET6?, )([^}]*)", r'\1"\2"', text)
    return [meaning(*call) for call in re.findall(r"/\d+ (\w+)\((.*)\) = (.*)", text)]


def marked(calls, without):
    first, last = (i for i, call in enumerate(calls) if call[0] == "getppid")
    # Without a signature, mote cannot tell a folder's descriptor.
    return [(name, strings, words - {"AT_FDCWD"}, error)
            for name, strings, words, error in calls[first:last] if name not in without]


def live_and_stored(guest, host, arguments):
    live = guest.run(f"{FRESH} mote trace {arguments}")
    guest.run(f"{FRESH} mote trace -o - {arguments} >/tmp/stream")
    return live.stdout, host("trace", guest.get("/tmp/stream")).stdout


def compare_with_strace(guest, host, program, without=NOT_COMPARED):
    guest.need("strace")
    guest.run(f"{FRESH} {STRACE} {program}")
    expected = marked(strace_calls(guest.read("/tmp/strace.txt").decode()), without)
    assert len(expected) > 100
    for text in live_and_stored(guest, host, program):
        assert [pair for pair in zip_longest(marked(mote_calls(text), without), expected)
                if pair[0] != pair[1]] == []
        assert "\x1b" not in text and "€" in text
    assert not guest.read(f"{TRACEFS}/kprobe_events")


@pytest.mark.guests("*", "x86_64:*", "x86_64:newest")
def test_arguments_are_those_that_strace_shows(guest, host):
    compare_with_strace(guest, host, guest.program("arguments"))


@pytest.mark.guests("x86_64", "arm64")
def test_so_are_those_of_a_32_bit_task(guest, host):
    # Debian's strace for arm64 reads a 32-bit msghdr as a 64-bit one.
    without = NOT_COMPARED | ({"sendmsg"} if guest.board == "arm64" else set())
    compare_with_strace(guest, host, guest.program("arguments", compat=True), without)


@pytest.mark.guests("*")
def test_the_files_that_short_lived_processes_miss(guest, host):
    guest.need("strace")
    guest.put("exec 2>/dev/null\nfor i in 1 2 3 4 5; do\n/bin/cat /no/$i & /bin/ls /not/$i &\n"
              "/bin/mv /from/$i /to/$i & done\n/usr/bin/strace -V >/dev/null; wait", "misses")
    guest.run(f"{FRESH} {STRACE} -Z -e %file sh /tmp/misses")
    expected = {(name, *strings) for name, strings, _, error in
                strace_calls(guest.read("/tmp/strace.txt").decode()) if error == "ENOENT"}
    assert len(expected) >= 15
    for options in "", "--failure":
        for text in live_and_stored(guest, host, f"{options} sh /tmp/misses"):
            calls = mote_calls(text.replace(" ... [continued]: ", ""))
            assert {(name, *strings) for name, strings, _, error in calls
                    if error == "ENOENT"} == expected


@pytest.mark.guests("x86_64", "riscv64")
def test_a_call_that_never_returns_has_its_path(guest):
    text = guest.run(f"{FRESH} mkfifo never; mote trace -e 'open*' sh -c 'cat never & until "
                     "grep -q fifo_open /proc/$!/stack; do :; done; kill -9 $!'").stdout
    assert re.search(r'cat/\d+ .*openat\(.*filename: "never".*\) \.\.\.\n', text)


def test_empty_and_long_paths(guest):
    text = guest.run("mote trace -e openat cat '' /" + "a/" * 400 + " /" + "b/" * 900,
                     check=False).stdout
    assert 'filename: "",' in text and f'filename: "/{"a/" * 400}",' in text
    assert f'filename: "/{"b/" * 511}b"...,' in text


def test_a_recording_holds_only_the_paths_of_selected_calls(guest, host):
    guest.run("mote trace -e chdir --keep 1m --size 4M -o /tmp/chosen sh -c "
              "'cd /wanted; cat /secret; true'; mv /tmp/chosen /tmp/got")
    ring = guest.get("/tmp/got")
    dump = host("dump", ring).stdout
    assert re.findall(r"MOTE_ARGUMENT.* text=(.*)", dump) == ['"/wanted"']
    assert [event["name"] for event in info(host, ring)["events"]] == [
        "raw_syscalls:sys_enter", "raw_syscalls:sys_exit"]


def test_probes_are_removed_and_those_of_others_stay(guest):
    events = f"{TRACEFS}/kprobe_events"
    start = f"mote trace sleep 1000 >/dev/null & until grep -q mote_$!/address {events}; do :; done"
    theirs = guest.run(f"echo 'p:theirs do_exit' >>{events}; cat {events}").data
    try:
        both = guest.run(f"{start}; mote trace cat /nope; grep -c mote_$!/path {events}; "
                         "kill -9 $! $(pidof sleep); wait").stdout
        assert '"/nope"' in both and both.endswith("\n1\n")
        assert guest.read(events) != theirs
        guest.wait_until(f"mote trace true >/dev/null; ! grep -q mote_ {events}")
        assert guest.read(events) == theirs
    finally:
        guest.run(f"echo '-:theirs' >>{events}")


def without_kprobes(command):
    """Runs it where every definition of a probe is refused."""
    return f"unshare -m sh -c 'mount --bind /proc/version {TRACEFS}/kprobe_events; {command}'"


def test_without_kprobes_the_output_and_doctor_say_why(guest, host):
    live = guest.run(without_kprobes("mote trace cat /nope; mote trace -o - true >/tmp/stream"))
    assert re.search(r"openat\(dfd: AT_FDCWD, filename: 0x\w+, flags: O_RDONLY.*ENOENT",
                     live.stdout)
    for said in live.stderr, host("trace", guest.get("/tmp/stream")).stderr:
        assert re.search("paths are shown as pointers.*CONFIG_KPROBE_EVENTS", said)
    assert re.search(r"^\(paths\) +needs CONFIG_KPROBE_EVENTS",
                     guest.run(without_kprobes("mote doctor"), check=False).stdout, re.MULTILINE)
    assert re.search(r"^\(paths\) +ok\n\(addresses\) +ok",
                     guest.run("mote doctor", check=False).stdout, re.MULTILINE)
    assert not guest.run(without_kprobes("mote trace --no-paths true")).stderr


@pytest.mark.guests("x86_64:newest")
def test_without_kprobes_the_newest_kernel_gives_the_start_of_a_path(guest):
    shown = guest.run(without_kprobes(f"mote trace -e openat,symlink cat /nope /{'x' * 200}; "
                                      "mote trace -e symlink ln -s from /no/to; true"))
    assert re.search(r'filename: "/nope", flags: O_RDONLY, mode: 0\) = -1 ENOENT', shown.stdout)
    assert re.search(r'filename: "/x{20,199}"\.\.\., ', shown.stdout)
    assert 'symlink(oldname: "from", newname: "/no/to") = -1 ENOENT' in shown.stdout
    assert "long paths are cut" in shown.stderr
    guest.put("while :; do cd /nope; sleep 0.1; done 2>/dev/null", "retry")
    attached = guest.run(without_kprobes("sh /tmp/retry & mote trace -p $! -e chdir --failure "
                                         "--max-events 2; kill $!"))
    assert 'chdir(filename: "/nope") = -1 ENOENT' in attached.lines[-1]


def test_a_delivered_signal_has_its_name(guest):
    shown = guest.run("mote trace -e signal:signal_deliver sh -c 'trap : USR1; kill -USR1 $$'")
    assert "signal:signal_deliver(sig: SIGUSR1," in shown.stdout


@pytest.mark.parametrize("board", ["x86_64", "arm64", "riscv64", "arm", "i386"])
def test_an_old_recording_has_its_flags_named_and_keeps_its_pointers(host, board):
    text = host("trace", "--recording", -1, ROOT / f"tests/compat/v1-{board}.mote").stdout
    assert re.search(r"mprotect\(start: \w+, len: \d+, prot: PROT_READ\) = 0", text)
    assert re.search(r"readlink(at)?\(.*path\w*: 0x", text)


OPEN, STAT, POINTER = 2, 4, 0x5000


def path(time, tid, text, pointer=POINTER):
    return s.note(s.ARGUMENT, time, tid, pointer, text + "\0")


@pytest.fixture
def traced(host, tmp_path):
    """The calls in the lines of a made-up recording."""
    def lines(*records, options=()):
        file = s.write(tmp_path / "calls", s.preamble(1), s.call_events(1), *records,
                       s.note(s.END, 100))
        return [re.sub(r".*?\?/\d+ +|(, 0)*(?=\))", "", line)
                for line in host("trace", *options, file).lines if "?/" in line]

    return lines


def test_a_path_that_comes_after_its_line_gets_another(traced):
    assert traced(s.enter(1, 0, 11, OPEN, POINTER), s.enter(2, 1, 12, STAT, 8), path(3, 11, "late"),
                  s.leave(4, 1, 12, STAT, 0), s.leave(5, 0, 11, OPEN, -2)) == [
        "open(0x5000, O_RDONLY) ...", "stat(0x8) ...", '... [continued]: open("late") ...',
        "... [continued]: stat() = 0", '... [continued]: open("late") = -1 ENOENT']


def test_a_path_is_shown_only_for_its_own_call_and_argument(traced):
    lines = traced(
        s.enter(1, 0, 11, STAT, POINTER), path(2, 11, "first"), s.leave(3, 0, 11, STAT, 0),
        s.enter(4, 0, 11, STAT, POINTER), path(5, 12, "of another thread"),
        path(5, 11, "of another pointer", 8), s.leave(6, 0, 11, STAT, 0),
        s.enter(7, 0, 11, STAT, POINTER), s.note(s.LOSS, 8, 3), path(9, 11, "of a lost call"),
        s.leave(10, 0, 11, STAT, 0))
    assert lines == ['stat("first") = 0', "stat(0x5000) = 0", "stat(0x5000) ...",
                     "... [continued]: stat() = 0"]


def test_a_call_that_ends_on_a_cpu_left_out_lends_nothing_to_the_next(traced):
    assert traced(s.enter(1, 0, 11, STAT, POINTER), s.leave(2, 1, 11, STAT, 0),
                  s.enter(3, 1, 11, STAT, POINTER), path(4, 11, "second"),
                  s.leave(5, 0, 11, STAT, -2), options=["--cpu", 0]) == [
        "stat(0x5000) ...", "... [continued]: stat() = -1 ENOENT"]


def test_past_the_limit_the_oldest_paths_are_pointers_again(traced):
    tids = range(100, 170)
    lines = traced(*(s.enter(i, 0, i, STAT, POINTER) + path(i, i, f"of {i}") for i in tids),
                   *(s.leave(100 + i, 0, i, STAT, -2) for i in tids), options=["--failure"])
    assert lines == [f'stat("of {i}") = -1 ENOENT' if i >= 106 else "stat(0x5000) = -1 ENOENT"
                     for i in tids]


@pytest.mark.parametrize("groups, text", [
    ((0,) * 8, "::"), ((0,) * 7 + (1,), "::1"), ((0xfe80,) + (0,) * 7, "fe80::"),
    ((1, 0, 2, 0, 0, 0, 3, 4), "1:0:2::3:4"), (range(1, 9), "1:2:3:4:5:6:7:8")])
def test_forms_of_an_ipv6_address(traced, groups, text):
    address = b"\x0a\0\0\x35" + bytes(4) + b"".join(group.to_bytes(2) for group in groups)
    assert traced(s.enter(1, 0, 11, 42, 0, POINTER),
                  s.note(s.ARGUMENT, 2, 11 | 1 << 32, 0, address),
                  s.leave(3, 0, 11, 42, 0)) == [f"connect(0, {{AF_INET6, [{text}]:53}}) = 0"]
