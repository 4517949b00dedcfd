"""mote-host summary: planted faults are found and named, and healthy devices have no findings."""

import math
import os
import subprocess
import time

import pytest

from rig import build
from rig.process import TIMEOUT, run
from synthetic import KMSG, TRIGGER, note, preamble, segment
from synthetic_device import BOOTED, DAY, HOUR, KIB, MIB, START, Boot, healthy, write
from decoder.vitals import TABLES

# Five days, and the minute of a test.
LENGTHS = 5 * DAY, 60
HOSTILE = "a]'$(x),\x1b[2J"
SEGFAULT = ("{}[{}]: segfault at 0 ip 000055d0c1a2b139 sp 00007ffc5e1f3a40 error 6 "
            "in libcam.so[55d0c1a2b000+1000] likely on CPU 0 (core 0, socket 0)")
KILLED = ("Out of memory: Killed process 300 (hog) total-vm:210000kB, anon-rss:184320kB, "
          "file-rss:4kB, shmem-rss:0kB, UID:0 pgtables:420kB oom_score_adj:0")


@pytest.fixture
def summary(host, tmp_path):
    """Also runs the command of each finding as a user would, and keeps its output as `more`."""
    def summarize(*boots, path=None, options=()):
        path = path or write(tmp_path / "my ring", *boots)
        result = host("summary", "--json", *options, path).json()
        for finding in result["findings"]:
            finding["more"] = run("sh", "-c", finding["next"], env={
                **os.environ, "PATH": f"{host.path.parent}:{os.environ['PATH']}"}).stdout
            assert finding["more"].strip(), finding
        return result
    return summarize


def brief(result):
    return [(each["kind"], each["task"], each["count"]) for each in result["findings"]]


def since(boot, share):
    return max(boot.share - share, 0) / (1 - share)


def warming_cache(boot):
    boot.process("cache", 300, anon=boot.noisy(60 * MIB * (1.05 - math.exp(-boot.share * 4))))
    boot.process("pool", 301, anon=boot.noisy((4 + 50 * min(boot.share, 0.75)) * MIB),
                 fds=10 + 600 * min(boot.share, 0.3), threads=1 + 200 * min(boot.share, 0.2))


def sawtooth(boot):
    for pid, teeth in enumerate((1.9, 2.95, 7.5, 11.9, 60.8), 300):
        boot.process(f"heap{pid}", pid, anon=boot.noisy((10 + boot.share * teeth % 1 * 40) * MIB))


def nightly_job(boot):
    """It takes a tenth of each day, and the last run has not ended."""
    night, part = divmod(boot.share * 4.99, 1)
    running = max(part - 0.9, 0) * 10
    boot.process("server", 299, cpu=1 if running else 0.02, anon=(5 + 30 * running) * MIB)
    boot.put("irq", "eth0", 30, count=boot.count("eth0", 9000 if running else 50))
    boot.put("pressure", io_full=boot.count("io", 800 if running else 1), memory_full=0)
    boot.put("fs", "/data", free=boot.noisy((300 - 200 * running) * MIB))
    if running:
        boot.process("backup", 300 + int(night), cpu=1, anon=(1 + 80 * running) * MIB,
                     born=(night + 0.9) / 4.99 * boot.length)


def one_step(boot):
    boot.process("viewer", 300, anon=boot.noisy((60 if boot.share > 0.6 else 10) * MIB))


def always_busy(boot):
    boot.process("detector", 300, cpu=2.5, threads=4)
    boot.put("irq", "vsync", 30, count=boot.count("vsync", boot.noisy(8000)))
    boot.put("process", "vendor_kthread", 9, cpu=0, rss=0, state=4)


def chatty_kernel(boot):
    boot.log("eth0: link up", (4, "usb 1-1: reset high-speed USB device"))
    if boot.at(1):
        boot.log((0, "reboot: Restarting system"), after=0)


@pytest.mark.parametrize("scenario", [healthy, warming_cache, sawtooth, nightly_job, one_step,
                                      always_busy, chatty_kernel])
def test_healthy(summary, scenario):
    for seed, length in enumerate(LENGTHS):
        assert summary(Boot(scenario, seed, length))["findings"] == []


def leak(boot):
    start_up = min(boot.share * 50, 1) * 20 * MIB
    boot.process("camera", 300, anon=boot.noisy(start_up + since(boot, 0.4) * 36 * MIB))


def leak_under_sawtooth(boot):
    boot.process("camera", 300,
                 anon=boot.noisy((10 + boot.share * 45.5 % 1 * 20 + since(boot, 0.4) * 36) * MIB))


def descriptor_leak(boot):
    boot.process("camera", 300, fds=min(12 + since(boot, 0.4) * 1500 + boot.index % 3, 1024))


def thread_leak(boot):
    boot.process("camera", 300, threads=4 + since(boot, 0.4) * 60)


def slab_leak(boot):
    boot.put("mem", slab_unreclaimable=boot.noisy((9 + since(boot, 0.4) * 36) * MIB))
    if boot.share > 0.45:
        boot.put("slab", "kmalloc-512", size=since(boot, 0.4) * 36 * MIB)


def filling_disk(boot):
    boot.put("fs", "/data", free=boot.noisy((300 - since(boot, 0.4) * 200) * MIB))


@pytest.mark.parametrize("scenario, task, reading, amount, words", [
    (leak, "camera", "process[camera].anon", 36 * MIB, "the memory of camera grew"),
    (leak_under_sawtooth, "camera", "process[camera].anon", 36 * MIB, "the memory of camera grew"),
    (descriptor_leak, "camera", "process[camera].fds", 1500, "descriptors of camera grew"),
    (thread_leak, "camera", "process[camera].threads", 60, "the threads of camera grew"),
    (slab_leak, None, "mem.slab_unreclaimable", 36 * MIB, "the cache kmalloc-512 grew most"),
    (filling_disk, None, "fs[/data].free", -200 * MIB, "the free space of /data fell")])
def test_growth_has_its_rate_and_start(summary, scenario, task, reading, amount, words):
    for seed, length in enumerate(LENGTHS):
        [found] = summary(Boot(scenario, seed, length))["findings"]
        assert (found["kind"], found["task"], found["reading"]) == ("growth", task, reading)
        assert found["rate"] == pytest.approx(amount / (0.6 * length), rel=0.1)
        assert found["first_date_ns"] / 1e9 - START == pytest.approx(0.4 * length, abs=length / 20)
        assert words in found["text"] and reading in found["more"]


def test_job_that_has_just_begun_again(summary):
    def scenario(boot):
        running = boot.time % DAY > 21 * HOUR
        boot.process("server", 299, cpu=1 if running else 0.02)
        boot.put("irq", "eth0", 30, count=boot.count("eth0", 9000 if running else 50))

    assert summary(Boot(scenario, length=3 * DAY - 600))["findings"] == []


def test_late_leak_of_an_old_process(summary):
    result = summary(Boot(lambda boot: boot.process(
        "camera", 300, anon=boot.noisy((10 + since(boot, 0.96) * 30) * MIB))))
    assert brief(result) == [("growth", "camera", 1)]


def test_growth_through_reboots(summary):
    def scenario(boot):
        boot.process("camera", 300, anon=boot.noisy((5 + boot.share * 20) * MIB))
        boot.put("fs", "/data", free=max(300 - (boot.before + boot.time) / 1000, 0) * MIB)

    result = summary(*(Boot(scenario, i, 8 * HOUR, 48, i + 1, i * 8 * HOUR) for i in range(12)))
    assert brief(result) == [("growth", None, 1), ("growth", "camera", 12), ("full", None, 2)]
    assert "/data was down to 0 bytes free, of 512 MiB" in result["findings"][2]["text"]


def spin(boot):
    boot.process("camera", 300, cpu=0.99 if boot.share > 0.5 else 0.03)
    boot.sample("camera", 300)


def spin_on_a_full_cpu(boot):
    boot.process("camera", 300, cpu=0.6 if boot.share > 0.5 else 0.03)
    boot.cpus(user=0.99 if boot.share > 0.5 else 0.4)


def storm(boot):
    raging = 0.5 < boot.share < 0.55
    boot.put("irq", "gpio keys", 41, count=boot.count("gpio", 30000 if raging else 2))
    boot.cpus(interrupt=0.7 if raging else 0.01)


def thrashing(boot):
    boot.put("pressure", memory_full=boot.count("memory", 600 if 0.5 < boot.share < 0.52 else 1))


def blocked(boot):
    boot.process("camera", 300, cpu=0 if boot.share > 0.5 else 0.1, state=4 * (boot.share > 0.5))


@pytest.mark.parametrize("scenario, kind, task, words, more", [
    (spin, "cpu", "camera", "camera took 99% of a CPU", "cpu-clock: "),
    (spin_on_a_full_cpu, "cpu", "camera", "camera took 60% of a CPU", "process[camera].cpu"),
    (storm, "cpu", None, "interrupts took 70% of a CPU", "irq[gpio keys]"),
    (thrashing, "stall", None, "waited for memory, for 60%", "pressure.memory_full"),
    (blocked, "stall", "camera", "camera was blocked in the kernel", "process[camera].state")])
def test_stretches(summary, scenario, kind, task, words, more):
    for seed, length in enumerate(LENGTHS):
        result = summary(Boot(scenario, seed, length))
        assert brief(result) == [(kind, task, 1)]
        [found] = result["findings"]
        assert found["first_date_ns"] / 1e9 - START == pytest.approx(length / 2, abs=length / 300)
        assert words in found["text"] and more in found["more"]


def logging(*lines):
    return Boot(lambda boot: boot.at(0.5) and boot.log(*lines), length=HOUR, readings=4)


COMM = "CPU: 0 PID: 300 Comm: camera Not tainted 6.1.0 #1"


@pytest.mark.parametrize("kind, task, words, lines", [
    ("crash", "camera", "segfault at 0, in libcam.so", [SEGFAULT.format("camera", 300)]),
    ("crash", "my cam", "trap divide error, in cam", [
        "traps: my cam[300] trap divide error ip:401136 sp:7ffd1c error:0 in cam[401000+1000]"]),
    ("crash", "camera", "level 2 translation fault, in cam", [
        "camera[300]: unhandled exception: DABT (lower EL), ESR 0x0000000092000046, "
        "level 2 translation fault in cam[400000+7d000]", COMM,
        "potentially unexpected fatal signal 11.", COMM]),
    ("crash", "camera", "unhandled signal 11", [
        "camera[300]: unhandled signal 11 code 0x1 at 0x0000000000000000 in cam[10000+5c000]"]),
    ("crash", "camera", "unhandled page fault (11)", [
        (3, "8<--- cut here ---"),
        (3, "camera: unhandled page fault (11) at 0x00000000, code 0x805"),
        (3, "[00000000] *pgd=00000000")]),
    ("crash", "camera", "fatal signal 6", ["potentially unexpected fatal signal 6.", COMM]),
    ("crash", "camera", "the kernel crashed in isp_irq", [
        (1, "BUG: kernel NULL pointer dereference, address: 0000000000000008"),
        (1, "#PF: supervisor read access in kernel mode"), (4, "Oops: 0000 [#1] PREEMPT SMP"),
        (4, COMM), (4, "RIP: 0010:isp_irq+0x1c/0x90 [isp]"), (4, "---[ end trace 00000000 ]---")]),
    ("crash", "camera", "the kernel crashed in isp_irq", [
        (1, "Unable to handle kernel NULL pointer dereference at virtual address 00000008"),
        (1, "Mem abort info:"), (0, "Internal error: Oops: 96000004 [#1] SMP"), (4, COMM),
        (4, "pc : isp_irq+0x1c/0x90 [isp]")]),
    ("oom", "hog", "in its cgroup, holding 180 MiB", [(3, "Memory cgroup o" + KILLED[1:])]),
    ("oom", "hog", "holding 180 MiB", [
        (3, "Out of memory: Kill process 300 (hog) score 700 or sacrifice child"),
        (3, KILLED.split(": ", 1)[1])]),
    ("cpu", None, "interrupt 41", [
        (3, 'irq 41: nobody cared (try booting with the "irqpoll" option)'), (3, "handlers:"),
        (0, "Disabling IRQ #41")]),
    ("stall", "jbd2/sda1-8", "more than 120 seconds", [
        (3, "INFO: task jbd2/sda1-8:300 blocked for more than 120 seconds."),
        (3, "      Not tainted 6.1.0 #1")]),
    ("stall", "kworker/0:1", "stuck for 22s", [
        (0, "watchdog: BUG: soft lockup - CPU#0 stuck for 22s! [kworker/0:1:300]")]),
    ("stall", None, "self-detected stall", [
        (3, "rcu: INFO: rcu_preempt self-detected stall on CPU"),
        (3, "rcu: 0-....: (5249 ticks)")]),
    ("log", None, "at net/sched/sch_generic.c", [
        (4, "WARNING: CPU: 0 PID: 0 at net/sched/sch_generic.c:525 dev_watchdog+0x207/0x210")]),
    ("log", None, "UBIFS error", [(3, "UBIFS error (ubi0:0 pid 300): bad node type")])])
def test_reports_of_the_kernel(summary, kind, task, words, lines):
    result = summary(logging(*lines))
    assert brief(result) == [(kind, task, 1)]
    assert words in result["findings"][0]["text"]
    if kind != "oom":
        assert (lines[-1][1] if len(lines[-1]) == 2 else lines[-1]) in result["findings"][0]["more"]


def hog(boot, logs=True):
    boot.system["oom_kills"] = boot.share > 0.9
    if 0.89 < boot.share <= 0.9:
        boot.process("hog", 300, anon=180 * MIB, born=0.89 * boot.length)
    if logs and boot.at(0.9):
        boot.log((3, KILLED))


@pytest.mark.parametrize("logs", [True, False])
def test_oom_says_who_held_the_memory(summary, logs):
    result = summary(Boot(lambda boot: hog(boot, logs), readings=200))
    assert brief(result) == [("oom", "hog", 1)]
    assert "then: hog 180 MiB, encoder " in result["findings"][0]["text"]
    assert "process[hog]" in result["findings"][0]["more"]


def everything(boot):
    leak(boot)
    hog(boot)
    storm(boot)
    thrashing(boot)
    boot.put("fs", "/tmp", size=MIB, free=0 if boot.share > 0.8 else 900 * KIB)
    boot.sample("encoder", 80)
    if 0.7 <= boot.share < 0.8:
        boot.log(SEGFAULT.format("uploader", 1000 + boot.index),
                 (3, f"mmc0: error -110 in sector {boot.index * 8}"))
    if boot.at(0.2) or boot.at(0.3):
        boot.records.append(note(TRIGGER, BOOTED + boot.time, 10**9, 10**9,
                                 f"wakeup:encoder took {boot.index}.000 ms (task 80)"))


def test_order_counts_and_boots(summary, host, tmp_path):
    ring = write(tmp_path / "ring", Boot(healthy, 1, HOUR, 10),
                 Boot(everything, 2, number=2, before=DAY, stopped=False),
                 Boot(healthy, 3, HOUR, 10, number=3, before=32 * DAY, stopped=False))
    result = summary(path=ring)
    assert [(boot["boot_id"], boot["end"]) for boot in result["boots"]] == [
        ("boot1", "stopped"), ("boot2", "cut"), ("boot3", "running")]
    assert result["boots"][1]["first_date_ns"] == (START + DAY) * 1e9
    assert brief(result) == [
        ("crash", "uploader", 72), ("oom", "hog", 1), ("growth", "camera", 1), ("cpu", None, 1),
        ("stall", None, 1), ("trigger", "encoder", 2), ("log", None, 72), ("full", None, 1)]

    text = host("summary", ring)
    assert len(text.lines) <= 40 and not text.stderr
    for finding in result["findings"]:
        assert finding["text"] in text.stdout and f"$ {finding['next']}\n" in text.stdout
    assert "72 times, from 2026-03-23T00:18:00Z to 2026-03-25T23:18:00Z" in text.stdout

    early = summary(path=ring, options=["--since", "2026-03-03", "--until", "2026-03-10"])
    assert len(early["boots"]) == 1 and [each[0] for each in brief(early)] == ["trigger"]
    late = host("summary", "--since", "2027-01-01", ring, check=False)
    assert late.status == 1 and "nothing of that time" in late.stderr


def test_device_without_a_date(summary, host, tmp_path):
    result = summary(Boot(everything, date=None), Boot(healthy, 1, HOUR, 10, number=2, date=None))
    assert len(result["findings"]) == 8
    assert {each["first_date_ns"] for each in result["findings"]} == {0}
    assert "segfault" in result["findings"][0]["more"]
    assert "from 1815500 s in recording 1" in host("summary", tmp_path / "my ring").stdout


def test_log_that_is_read_again_counts_once(summary, tmp_path):
    lines = [note(KMSG, 2, 3, data="isp: probe failed with error -2"),
             note(KMSG, 15, 6, data=SEGFAULT.format("camera", 300))]
    (tmp_path / "ring").write_bytes(b"".join(
        block for number, began in ((1, 10), (2, 50)) for block in segment(
            [preamble(began, START + began), *lines, note(KMSG, began + 9, 6, data="eth0: up")],
            recording=number)))
    result = summary(path=tmp_path / "ring")
    assert brief(result) == [("crash", "camera", 1)]
    assert "no vitals" in result["notices"][0]


def test_names_stay_text(summary, host, tmp_path):
    def scenario(boot):
        boot.process(HOSTILE, 300, anon=(5 + boot.share * 30) * MIB)
        if boot.at(0.5):
            boot.log(SEGFAULT.format(HOSTILE + "\udcff", 300), (3, "x" + "é" * 900))

    result = summary(Boot(scenario, readings=100))
    assert [each[0] for each in brief(result)] == ["crash", "growth", "log"]
    assert "\\x1b[2J" in result["findings"][1]["more"]
    assert "\x1b" not in host("summary", tmp_path / "my ring").stdout


def test_absurd_readings(summary, host, tmp_path):
    def scenario(boot):
        def wild():
            return boot.random.choice([0, -1, 2**63 - 1, -2**63, boot.index << 56, boot.index])

        boot.system["oom_kills"] = wild()
        for table in ("mem", "pressure", "cpu", "slab", "irq", "fs", "process"):
            if boot.random.random() < 0.9:
                boot.put(table, **{column[0]: wild() for column in TABLES[table]})

    assert summary(Boot(scenario, readings=100))["readings"] == 101
    host("summary", "-o", tmp_path / "page.html", tmp_path / "my ring")
    assert host("export", "-f", "openmetrics", tmp_path / "my ring").lines[-1] == "# EOF"


def test_text_keeps_to_a_screen(host, tmp_path):
    ring = write(tmp_path / "ring", *(
        Boot(lambda boot: boot.at(0) and boot.log(SEGFAULT.format(f"app{i}", 9)), i, HOUR, 1, i + 1,
             i * DAY, stopped=i % 2) for i in range(12)))
    text = host("summary", ring)
    assert len(text.lines) <= 45
    assert "6 earlier boots, 3 of them cut" in text.stdout and "4 less serious" in text.stdout
    assert host("summary", "--all", ring).stdout.count("crashed") == 12


@pytest.mark.parametrize("what, column", [("memory", "anon"), ("descriptors", "fds")])
def test_real_leak(summary, mote, tmp_path, what, column):
    """The child leaks in step with the clock, and catches up whenever it has been held up."""
    ring, steps = tmp_path / "ring", 0
    with subprocess.Popen(
            [mote, "record", "--keep", "60s", "--vitals", "100ms", "-o", ring, "--",
             build.program("leak"), what], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
            bufsize=0) as recorder:
        began = None
        while steps < 160:
            recorder.stdin.write(b".")
            assert recorder.stdout.read(1) == b"."
            began, steps = began or time.monotonic(), steps + 1
            time.sleep(max(began + steps / 20 - time.monotonic(), 0))
        recorder.stdin.close()
        assert recorder.wait(TIMEOUT) == 0
    # The vitals are also those of this machine, which may have findings of its own.
    [found] = [each for each in summary(path=ring)["findings"] if each["task"] == "leak"]
    assert (found["kind"], found["reading"]) == ("growth", f"process[leak].{column}")
    assert found["rate"] == pytest.approx(20 * (256 * KIB if what == "memory" else 1), rel=0.25)


@pytest.mark.parametrize("task, is_own_finding", [("hog", False), ("other", True)])
def test_the_last_allocation_of_a_victim_is_part_of_its_kill(summary, task, is_own_finding):
    def killing(boot):
        if boot.at(0.5):
            boot.log((3, KILLED), (4, f"{task}: page allocation failure: order:0, mode:0x140dca"))

    assert brief(summary(Boot(killing))) == [("oom", "hog", 1)] + is_own_finding * [
        ("log", task, 1)]
