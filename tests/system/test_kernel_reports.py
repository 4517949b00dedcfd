"""Names of kernel functions, markers, and the scheduler and boot reports, on real kernels."""

import re
from collections import Counter

import pytest

from perf_reader import PerfReader
from recordings import stacks

T = "/sys/kernel/tracing"
SCHED = "sched:sched_switch,sched:sched_waking"
DD = "dd if=/dev/zero of=/dev/null bs=1 status=none count="


def record(guest, arguments, mode="record"):
    result = guest.run(f"rm -f /tmp/ring; mote {mode} -o /tmp/ring {arguments}")
    return guest.get("/tmp/ring"), result


@pytest.mark.guests("x86_64", "arm64", "riscv64", "arm")
def test_kernel_names_travel_and_agree_with_kallsyms(guest, host):
    ring, _ = record(guest, "-e cpu-clock -F 2000 -g -- sh -c "
                            f"'{DD}20000; dd if=/dev/zero of=/data/x bs=1k count=2000; rm /data/x'")
    carried = host("export", "--format", "folded", ring).stdout
    assert "vfs_read" in carried and "ext4_" in carried
    bare = host("script", record(guest, f"--no-symbols -g {DD}20000")[0]).stdout
    assert "([kernel" in bare and not re.search(r" [\w.]+\+0x\w+ \(\[kernel", bare)

    kallsyms = {}
    for line in guest.run("grep -i ' [tw] ' /proc/kallsyms").lines:
        kallsyms.setdefault(line.split()[2], []).append(int(line.split()[0], 16))
    frames = set(re.findall(r"([0-9a-f]{8,}) ([\w.]+)\+0x([0-9a-f]+) \(\[(?:kernel|ext4)",
                            host("script", ring).stdout))
    assert len(frames) > 20
    for address, name, offset in frames:
        assert int(address, 16) - int(offset, 16) in kallsyms[name]


@pytest.mark.guests("x86_64", "arm64")
def test_perf_takes_the_kernels_names_from_the_export(guest, host, tool):
    ring, _ = record(guest, f"-e cpu-clock:k -F 2000 -g {DD}20000")
    report = tool("perf")("report", "-i", PerfReader(host, tool("perf"), ring).data, "--stdio",
                          "--no-children", "-g", "none", "-s", "sym", "-n")
    theirs, ours = Counter(), Counter()
    for count, name in re.findall(r"% +(\d+) +\[k\] (\S+)", report.stdout):
        theirs[name + "_[k]"] += int(count)
    for stack, count in stacks(host, ring).items():
        ours[stack.rsplit(";")[-1]] += count
    assert not report.stderr and len(ours) > 5
    assert all(theirs[name] == count for name, count in ours.most_common(5))


def test_a_wrapped_ring_keeps_its_kernel_names(guest, host):
    ring, _ = record(guest, f"--size 128K -T vfs_read,vfs_write {DD}60000", "ftrace")
    assert host("info", "--json", ring).json()["wrapped"]
    assert {row.split()[-1] for row in host("report", ring).lines if row[0] != "#"} == {
        "vfs_read", "vfs_write"}


def test_function_fields_are_named_and_exported(guest, host):
    ring, _ = record(guest, "-e timer:hrtimer_start,sched:sched_switch -a -- usleep 300000")
    assert "function=hrtimer_wakeup" in host("script", ring).stdout

    guest.need("trace-cmd")
    host("export", "--format", "trace.dat", "-o", ring.parent / "t.dat", ring)
    theirs = guest.run(f"trace-cmd report -t {guest.put(ring.parent / 't.dat', 't.dat')}").stdout
    assert re.search(r"usleep-\d+ .* hrtimer_start: .*function=hrtimer_wakeup", theirs)
    times = re.findall(r" (\d+\.\d{6})\d*: +(?:\w+:)?(\w+):", theirs)
    ours = re.findall(r" (\d+\.\d{6})\d*: +(?:\d+ +)?\w+:(\w+):", host("script", ring).stdout)
    assert len(times) == host("info", "--json", ring).json()["samples"]
    assert sorted(times) == sorted(ours)


def sched_row(report, comm):
    rows = [line.split() for line in report.splitlines()
            if re.fullmatch(rf" *\d+ .*  {comm}", line)]
    assert len(rows) == 1, report
    names = "tid run preempted asleep switches wakeups mean max".split()
    return {name: float(cell.replace("-", "0")) for name, cell in zip(names, rows[0])}


def test_scheduler_report(steady, host):
    steady.program("naps")
    ring, result = record(steady, f"-a -g -e {SCHED} -- naps 10 20 30")
    report = host("report", ring).stdout
    row = sched_row(report, "naps")
    assert row["run"] == pytest.approx(int(result.stdout) / 1000, rel=0.2)
    assert row["asleep"] >= 270 and row["wakeups"] >= 10 and 0 < row["mean"] <= row["max"]
    waited = re.search(r"naps \(\d+\)\n(?:.+\n)*? *([\d.]+) ms in 10 waits\n"
                       r"(?: +\w+\n)*? +do_nanosleep",
                       report)
    assert float(waited[1]) >= 270
    assert "swapper" not in report
    rows = re.findall(r"^ *\d+ +\d.*  (.*)$", host("report", "--comm", "naps", ring).stdout, re.M)
    assert rows == ["naps"]


def test_scheduler_report_of_one_command(steady, host):
    steady.program("naps")
    ring, result = record(steady, "--switch-events -e sched:sched_switch -- naps 10 20 30")
    row = sched_row(host("report", ring).stdout, "naps")
    assert row["run"] == pytest.approx(int(result.stdout) / 1000, rel=0.3) and row["asleep"] >= 270

    ring, _ = record(steady, "-e sched:sched_switch -- naps 3 1 10")
    assert "record with -a, or with --switch-events" in host("report", ring).stdout
