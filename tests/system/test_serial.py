"""Serial links and mote-host capture, over pseudo-terminals on this machine."""

import os
import random
import re
import select
import signal
import subprocess
import termios
import time
import tty

import pytest

from recordings import background, info, samples_so_far, wait_until
from rig import build
from rig.process import TIMEOUT
from test_sinks import RECORD, hot_share, recording


class Link:
    """mote has `path`; the test is at the far end."""

    def __init__(self):
        self.far, self.near = os.openpty()
        self.path = os.ttyname(self.near)
        self.before = self.settings()
        self.received = b""

    def settings(self):
        return termios.tcgetattr(self.near)

    def receive(self):
        while select.select([self.far], [], [], 0.05)[0]:
            self.received += os.read(self.far, 1 << 16)

    def record(self, mote, *options):
        """Returns mote's summary."""
        argv = [mote, *RECORD, "-o", self.path, *map(str, options)]
        with subprocess.Popen(argv, stderr=subprocess.PIPE, text=True) as recorder:
            while recorder.poll() is None:
                self.receive()
            self.receive()
            said = recorder.stderr.read()
        assert recorder.returncode == 0, said
        return said


@pytest.fixture
def link():
    link = Link()
    yield link
    os.close(link.far)
    os.close(link.near)


@pytest.fixture(scope="module")
def stream(mote):
    """As sent over a fast serial link. The kernel's buffer holds it all, however late mote runs.

    It samples no timer, since some kernels count the periods that a fast one misses as lost.
    """
    sent = mote("record", "-e", "page-faults:u", "-c", 1, "-g", "-m", "4M", "-o", "-", "--baud",
                4000000, build.program("faults"), 60)
    assert ", 0 lost" in sent.stderr
    return sent.data


def test_a_link_is_raw_paced_and_restored(mote, host, hot, link):
    start = time.monotonic()
    link.record(mote, "--baud", 57600, "--rtscts", "--", hot, 500)
    assert len(link.received) <= 5760 * (time.monotonic() - start) + 1044
    facts = info(host, "-", input=link.received)
    assert facts["samples"] and facts["damaged_bytes"] == facts["lost"] == 0
    assert link.settings() == link.before


def test_armor_leaves_a_console_as_it_is(mote, host, hot, link):
    link.record(mote, "--armor", "--", hot, 100)
    assert re.fullmatch(rb"(#~[A-Za-z0-9+/=]{4,76}\r\n)+", link.received)
    logged = b"".join(b"[12:00:01.5] " + line for line in link.received.splitlines(True))
    facts = info(host, "-", input=b"login: " + logged + b"# ")
    assert facts["samples"] and facts["damaged_bytes"] == 0


def test_bad_ports_and_speeds_are_refused(mote, link):
    odd = mote(*RECORD, "-o", link.path, "--baud", 115201, "--", "true", check=False)
    assert odd.status == 2 and "standard baud rate" in odd.stderr
    binary = subprocess.run([mote, *RECORD, "-o", "-", "--", "true"], stdout=link.near,
                            stderr=subprocess.PIPE, text=True)
    assert binary.returncode == 2 and "--armor" in binary.stderr
    assert link.settings() == link.before


def test_a_stalled_link_does_not_hang_and_is_restored(mote, hot, link):
    termios.tcflow(link.near, termios.TCOOFF)
    with recording(mote, hot, "-o", link.path, "--baud", 115200, "--flush", "20ms") as recorder:
        wait_until(lambda: link.settings()[5] == termios.B115200)
        assert "another" in mote(*RECORD, "-o", link.path, "--", "true", check=False).stderr
        wait_until(lambda: recorder.terminate() or recorder.poll() is not None)
        assert recorder.returncode >= 0
        assert b"stalled" in recorder.stderr.readline()
    assert link.settings() == link.before


def test_an_interrupted_send_restores_the_port(mote, hot, link, tmp_path):
    mote(*RECORD, "-o", tmp_path / "ring", "--", hot, 50)
    termios.tcflow(link.near, termios.TCOOFF)
    with subprocess.Popen([mote, "send", tmp_path / "ring", "-o", link.path]) as sender:
        wait_until(lambda: link.settings() != link.before)
        sender.terminate()
    assert sender.returncode == -signal.SIGTERM and link.settings() == link.before


def test_a_slow_link_thins_and_the_profile_keeps_its_weight(mote, host, hot, link, tmp_path):
    """Two seconds of CPU time at 20 kHz are several times what the link and its backlog take."""
    link.record(mote, "-c", 50000, "--max-write-rate", "2K", "--", hot, 2000)
    (tmp_path / "log").write_bytes(link.received)
    facts = info(host, tmp_path / "log")
    lines = host("export", "--format", "folded", "-o", "-", tmp_path / "log").lines
    weight = sum(int(line.rsplit(" ", 1)[1]) for line in lines)
    assert facts["samples"] < weight * 0.9
    assert weight + facts["lost"] == pytest.approx(40000, rel=0.25)


def test_what_cannot_be_thinned_is_counted_as_lost(mote, host, link):
    faults = "import mmap\nfor _ in range(30): mmap.mmap(-1, 1 << 24)[::4096] = bytes(4096)"
    said = link.record(mote, "-F", 1, "-e", "page-faults/period=1/u", "-d", "-m", "2048",
                       "--max-write-rate", "16K", "--", "python3", "-c", faults)
    facts = info(host, "-", input=link.received)
    assert facts["lost"] > 0 and str(facts["lost"]) in said
    assert facts["samples"] + facts["lost"] >= 30 * 4096 and facts["damaged_bytes"] == 0


def test_a_late_receiver_decodes_from_the_next_restart(host, stream):
    whole = info(host, "-", input=stream)["samples"]
    late = info(host, "-", input=stream[len(stream) // 2:])
    assert 0.3 * whole < late["samples"] < 0.6 * whole and late["damaged_bytes"] < 6 << 10


@pytest.mark.parametrize("new", [b"", b"\x55\xaa", b"[ 7.01] eth0: link up\r\n"],
                         ids=["dropped", "flipped", "console"])
def test_line_noise_costs_one_restart_and_yields_no_wrong_sample(host, stream, new):
    clean = host("script", "-", input=stream).lines
    at = random.Random(len(new)).randrange(len(stream) // 3, len(stream) // 2)
    noisy = stream[:at] + new + stream[at + 2:]
    assert 0 < info(host, "-", input=noisy)["damaged_bytes"] < 6 << 10
    lines = host("script", "-", input=noisy).lines
    assert len(lines) > 0.8 * len(clean)
    assert all("damage" in line.lower() for line in set(lines) - set(clean))


def test_names_come_back_within_ten_seconds(mote, host, hot, tmp_path):
    """The receiver misses the first block, and with it the first segment's names."""
    def late():
        (tmp_path / "late").write_bytes((tmp_path / "log").read_bytes()[1:])
        return samples_so_far(host, tmp_path / "late")

    with open(tmp_path / "log", "wb") as log:
        with recording(mote, hot, "-F", 100, "-o", "-", "--baud", 115200, stdout=log):
            wait_until(lambda: late() and hot_share(host, tmp_path / "late"), every=0.5)
    times = [[float(t) for t in re.findall(r" (\d+\.\d{6,}):", host("script", path).stdout)]
             for path in (tmp_path / "log", tmp_path / "late")]
    assert times[1][0] - times[0][0] < 10


def test_capture_saves_a_port_and_restores_it(host, link, stream, tmp_path):
    saved = tmp_path / "saved"
    status = Link()
    tty.setraw(status.near)
    with background(host, "capture", "--baud", 921600, "-o", saved, link.path,
                    stderr=status.near) as capture:
        wait_until(lambda: link.settings()[5] == termios.B921600)
        with open(link.far, "wb", closefd=False) as far:
            far.write(stream)
        samples = f"bytes/s, {info(host, '-', input=stream)['samples']} samples, 0 lost".encode()
        wait_until(lambda: status.receive() or samples in status.received)
        capture.send_signal(signal.SIGINT)
        capture.wait(TIMEOUT)
    assert capture.returncode == 0 and saved.read_bytes() == stream
    assert link.settings() == link.before


def test_capture_never_replaces_an_earlier_one(host, stream, tmp_path):
    saved = tmp_path / "saved"
    assert "1 gaps" in host("capture", "-o", saved, input=stream[:9000] + stream[9001:]).stderr
    assert "--append" in host("capture", "-o", saved, input=stream, check=False).stderr
    host("capture", "-o", saved, "--append", input=stream)
    assert len(info(host, saved)["recordings"]) == 2
    silent = host("capture", "-o", tmp_path / "silent", input=b"login: ", check=False)
    assert silent.status == 1 and "--baud" in silent.stderr
