"""A file of mote-host is whole or is not there, and a command ends quietly if its reader goes."""

import errno
import itertools
import os
import resource
import signal
import subprocess
from collections import Counter
from pathlib import Path

import pytest

import synthetic as s
from browser_page import distinct_stacks, profile, schedule
from recordings import background, wait_until
from rig import build
from rig.process import run
from synthetic_device import DAY, Boot, healthy, write

OLDER = b"an older file"
WRITERS = ["flamegraph busy", "timeline busy", "summary device", "diff busy busy",
           "import perf.data", "export -f openmetrics device",
           *(f"export -f {name} busy" for name in ("perf", "folded", "pprof", "perfetto"))]
PRINTERS = ["diff busy busy", "report busy", "script busy", "trace busy", "dump busy", "info busy",
            "why --comm late busy", "summary device", "summary --json device device",
            "vitals device", "ends device", "--help", "capture -o - -",
            *(f"{writer} -o -" for writer in WRITERS)]


@pytest.fixture(scope="module")
def inputs(host, tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    s.write(folder / "busy", *schedule())
    write(folder / "device", Boot(healthy, length=DAY, readings=24))
    host("export", "-f", "perf", "-o", "perf.data", "busy", cwd=folder)
    return folder


@pytest.fixture
def output(tmp_path):
    (tmp_path / "out").write_bytes(OLDER)
    return tmp_path / "out"


def is_untouched(output):
    return list(output.parent.iterdir()) == [output] and output.read_bytes() == OLDER


def limited(kind, size):
    return lambda: resource.setrlimit(kind, (size, size))


def without_reader(folder, *argv, **options):
    """The reader has gone before the command starts, however little that has to write."""
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe, open(folder / "busy") as recording:
        return subprocess.run(list(map(str, argv)), stdin=recording, stdout=pipe,
                              stderr=subprocess.PIPE, cwd=folder, **options)


@pytest.mark.parametrize("command", PRINTERS)
def test_a_closed_pipe_ends_quietly(host, inputs, command):
    """What it would say in any case may still be said."""
    usual = host(*command.split(), input=(inputs / "busy").read_bytes(), cwd=inputs).stderr
    for parent in "--default-signal", "--ignore-signal=PIPE", "--block-signal=PIPE":
        ended = without_reader(inputs, "env", parent, host, *command.split())
        assert ended.returncode == -signal.SIGPIPE and usual.startswith(ended.stderr.decode())


@pytest.mark.parametrize("command", ["--help", "list software", "trace -e cpu-clock:u sleep 0.1"])
def test_the_device_is_quiet_too(mote, inputs, command):
    assert b"pipe" not in without_reader(inputs, mote, *command.split()).stderr


def test_a_difference_is_drawn_even_if_its_table_is_not_read(host, inputs, output):
    without_reader(inputs, "stdbuf", "-o0", host, "diff", "-o", output, "busy", "busy")
    assert output.read_text().endswith("</html>\n")


@pytest.mark.parametrize("command", WRITERS)
def test_only_a_recording_replaces_a_recording(host, inputs, output, command):
    recording = (inputs / "device").read_bytes()
    output.write_bytes(recording)
    result = host(*command.split(), "-o", output, cwd=inputs, check=False)
    is_spared = not command.startswith("import")
    assert (output.read_bytes() == recording) == ("is a recording" in result.stderr) == is_spared
    assert result.status == is_spared


@pytest.mark.parametrize("command", WRITERS)
def test_no_room(host, inputs, output, command):
    result = host(*command.split(), "-o", output, cwd=inputs, check=False,
                  preexec_fn=limited(resource.RLIMIT_FSIZE, 20))
    assert result.status == 1 and f"cannot write '{output}'" in result.stderr
    assert is_untouched(output)


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGSEGV, signal.SIGINT])
def test_killed(host, inputs, output, number):
    with background(host, "import", "-o", output, "-", stdin=subprocess.PIPE,
                    preexec_fn=limited(resource.RLIMIT_CORE, 0)) as process, process.stdin:
        wait_until(lambda: str(output.parent) in run(
            "ls", "-l", Path(f"/proc/{process.pid}/fd"), check=False).stdout)
        process.send_signal(number)
        assert process.wait() == -number
    assert is_untouched(output)


@pytest.mark.parametrize("command", ["flamegraph", "timeline", "summary"])
def test_no_memory(host, tmp_path_factory, output, command):
    """With ever more of it, up to enough."""
    ring = profile(tmp_path_factory.mktemp("large") / "ring",
                   distinct_stacks(1000, 20, [f"f{i}" for i in range(5000)], "leaf"))
    whole, said = host(command, "-o", "-", ring).data, ""
    for size in itertools.count(1 << 20, 1 << 19):
        result = host(command, "-o", output, ring, check=False,
                      preexec_fn=limited(resource.RLIMIT_DATA, size))
        if not result.status:
            break
        assert is_untouched(output), result
        said += result.stderr
    assert output.read_bytes() == whole and "mote: out of memory" in said


def test_each_of_the_last_calls_fails(host, inputs, output):
    def attempt(n, error):
        output.write_bytes(OLDER)
        return run(build.program("fail_call"), n, error, host, "import", "-o", output,
                   "perf.data", cwd=inputs, check=False)

    nr_calls = int(attempt(0, errno.EIO).stderr.split()[-1])
    whole, failures = output.read_bytes(), Counter()
    for n, error in itertools.product(range(nr_calls - 30, nr_calls + 1),
                                      [errno.ENOSPC, errno.EOPNOTSUPP]):
        result = attempt(n, error)
        assert list(output.parent.iterdir()) == [output], result
        assert output.read_bytes() == (OLDER if result.status else whole), result
        failures[error] += "cannot create" in result.stderr
    # In one call it means that the file system has no files without a name, which is no failure.
    assert failures[errno.EOPNOTSUPP] == failures[errno.ENOSPC] - 1 > 0
