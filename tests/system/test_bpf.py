"""The examples' BPF programs, whose output is known."""

import re

import pytest

from rig import build

pytestmark = pytest.mark.guests("x86_64", "arm64", "riscv64")

OUTPUT = "bpf-output/no-inherit,name=evt/"


def install(guest):
    for example in build.bpf_examples().glob("*.bpf.o"):
        guest.put(example, example.name)
    return f"cd /tmp; {guest.mote('full')} trace"


@pytest.fixture
def full(guest):
    return install(guest)


def test_output_sorts_among_the_calls(guest, host, full):
    events = f"-e clock_nanosleep --ev {OUTPUT} -e ./sleep.bpf.o/map:channel.event=evt/"
    live = guest.run(f"{full} {events} sleep 0.2").lines
    guest.run(f"rm -f /tmp/bpf; {full} {events} --size 256K -o bpf sleep 0.2")
    for lines in live, host("trace", guest.get("/tmp/bpf")).lines:
        call, first, second, end = lines
        assert "clock_nanosleep(" in call and call.endswith("...")
        assert re.search("evt:.*going to sleep", first) and re.search("evt:.*awake again", second)
        assert float(re.search(r"\( *([\d.]+) ms\).*\[continued\]", end)[1]) >= 200
        times = [float(line.split()[0]) for line in lines]
        assert times == sorted(times) and times[2] - times[1] >= 200


def test_file_names_of_children_by_co_re(guest, full):
    text = guest.run(f"{full} --no-syscalls -e ./files.bpf.o sh -c '/bin/cat /etc/group; :'").stdout
    assert "exec /bin/cat" in text and "open /etc/group" in text


def test_time_off_the_cpu(steady):
    text = steady.run(f"{install(steady)} -a --no-syscalls -e ./offcpu.bpf.o sleep 0.3").stdout
    assert max(map(int, re.findall(r"(\d+) us off CPU: +\d+ sleep", text))) >= 290_000


def test_a_refusal_shows_the_verifiers_log(guest, full):
    program = (build.bpf_examples() / "sleep.bpf.o").read_bytes()
    call_output, call_nothing = b"\x85\0\0\0\x19\0\0\0", b"\x85\0\0\0\xff\x7f\0\0"
    guest.put(program.replace(call_output, call_nothing), "bad.bpf.o")
    result = guest.run(f"{full} -e ./bad.bpf.o true", check=False)
    assert result.status == 1 and "invalid func" in result.stderr


def test_a_pinned_map_needs_no_libbpf(guest):
    guest.run("grep -q /sys/fs/bpf /proc/mounts || mount -t bpf none /sys/fs/bpf")
    text = guest.run(f"{guest.program('bpf_pin')} /sys/fs/bpf/channel mote trace --no-syscalls "
                     "-e bpf-output/name=evt,pinned=channel/ sh -c 'bpf_pin; :'; "
                     "rm /sys/fs/bpf/channel").stdout
    assert re.search("evt:.*01 ?02 ?03 ?04", text)
