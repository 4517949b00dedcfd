"""Events on real kernels: PMUs, whole CPUs, cgroups, hot-plug and the limits of a user."""

import re

import pytest

from perf_reader import PerfReader
from rig import build
from rig.process import run

CPU1 = "/sys/devices/system/cpu/cpu1/online"
RECORD = "rm -f ring; mote record --size 4M -o ring"


@pytest.fixture
def record(host, tool):
    def record_one(guest, args, before=""):
        stderr = guest.run(f"{before}\n{RECORD} {args}").stderr
        reader = PerfReader(host, tool("perf"), guest.get("ring"))
        reader.stderr = stderr
        return reader

    return record_one


def counts(result):
    """The lines of mote stat -x';', as lists of fields."""
    return [line.split(";") for line in result.stderr.splitlines() if ";" in line]


@pytest.mark.guests("x86_64:*")
def test_what_each_kernel_lacks_is_switched_off(guest, record):
    reader = record(guest, "-v -W -F 200 -e '{cpu-clock,faults}:S' hot 100")
    # Late releases of 5.10 have had the loss counts backported, and early ones have not.
    backported = {"final loss counts"} if guest.kernel == "5.10" else set()
    assert set(re.findall(r"switched off.*: (.*)", reader.stderr)) - backported == {
        "6.12": set(),
        "6.1": {"following new tasks with :S"},
        "5.10": {"following new tasks with :S", "build ids in mappings", "extended weights"},
    }[guest.kernel]
    assert reader.info["samples"] > 5
    result = guest.run(f"{RECORD} --code-page-size true", check=False)
    assert (result.status, "--code-page-size" in result.stderr) == (
        (1, True) if guest.kernel == "5.10" else (0, False))


@pytest.mark.guests("*")
def test_default_event_and_registers(steady, record, host):
    """On a busy machine, an emulated PMU can count for long without an interrupt."""
    reader = record(steady, "-F 200 --user-regs -I hot 200")
    event = "cycles" if steady.board in ("arm64", "riscv64") else "cpu-clock"
    assert f"sampling {event}" in reader.stderr and "no samples" not in reader.stderr
    assert reader.info["samples"] > 5


@pytest.mark.guests("x86_64", "arm64")
def test_32_bit_programs_on_a_64_bit_kernel(guest, record, host, tool):
    """Both the task and mote itself; the registers are still the kernel's."""
    guest.program("hot", compat=True)
    guest.put(build.mote(guest.machine.board.compat), "/usr/bin/mote32")
    guest.run("rm -f ring; linux32 mote32 record -o ring --size 4M -e cpu-clock:u,faults -F 200 "
              "--user-regs hot32 200")
    ring = guest.get("ring")
    mask = {"x86_64": "0xff0fff", "arm64": "0x1ffffffff"}[guest.board]
    assert f"mask {mask} ABI 32-bit" in PerfReader(host, tool("perf"), ring).dump()
    assert "hot_leaf" in host("report", "--sysroot", guest.sysroot, ring).stdout


@pytest.mark.guests("arm64", "riscv64")
def test_architectural_events_count(guest):
    name = {"arm64": "cpu_cycles", "riscv64": "fw_illegal_insn"}[guest.board]
    assert name in guest.run("mote list arch").stdout
    cycles, named = counts(guest.run(f"mote stat -x';' -e cycles,{name} hot 50"))
    assert int(cycles[0]) > 1e6 and named[0].isdigit() and int(named[3]) > 0


@pytest.mark.guests("arm64")
def test_multiplexed_counts_are_scaled(guest):
    rows = counts(guest.run(f"mote stat -x';' -e {','.join(['cycles'] * 14)} hot 500"))
    assert all(0 < float(row[4]) < 90 for row in rows)
    # QEMU's cycle counter runs at 1 GHz, so a whole count is the time enabled.
    assert all(0.7 < int(row[0]) / (int(row[3]) * 100 / float(row[4])) < 1.3 for row in rows)


@pytest.mark.guests("riscv64")
def test_a_pmu_without_an_interrupt_is_read_by_a_timer(boot, record):
    guest = boot(qemu=["-cpu", "rv64,sscofpmf=false"], cpus=1)
    assert "counts only" in guest.run("mote list cycles").lines[0]
    assert "overflow interrupt" in guest.run(f"{RECORD} -e cycles true", check=False).stderr
    assert "sampling cpu-clock" in record(guest, "-F 100 true").stderr
    reader = record(guest, "-F 100 -e '{cpu-clock,cycles}:S' hot 200")
    cycles = [int(words[0]) for words in reader.script("period,event") if words[1] == "cycles:"]
    assert len(cycles) == reader.info["samples"] > 5 and min(cycles) > 0


UNLIKE_CORES = """
/ {
    /delete-node/ pmu;
    cpus { little: cpu@0 {}; big: cpu@1 {}; };
    intc@8000000 {
        #interrupt-cells = <4>;
        ppi-partitions {
            littles: interrupt-partition-0 { affinity = <&little>; };
            bigs: interrupt-partition-1 { affinity = <&big>; };
        };
    };
    pmu-little { compatible = "arm,cortex-a53-pmu"; interrupts = <1 7 4 &littles>; };
    pmu-big { compatible = "arm,cortex-a72-pmu"; interrupts = <1 7 4 &bigs>; };
};
"""
# The PMU's interrupt is number 7.
MISWIRED = "/ { pmu { interrupts = <1 5 4>; }; };"


def changed_tree(machine, dtc, folder, change):
    """Options for QEMU that boot with its own device tree, after `change` to the source."""
    tree = folder / "tree.dtb"
    run(*machine.board.qemu.split(), "-M", f"gic-version=3,dumpdtb={tree}", "-smp", "2",
        "-nodefaults", "-nic", "none", "-display", "none")
    dtc("-q", "-O", "dtb", "-o", tree, "-", input=change(dtc("-q", tree).stdout).encode())
    return ["-M", "gic-version=3", "-dtb", str(tree)]


def with_unlike_cores(source):
    def widen(match):
        """A partitioned interrupt has a fourth cell, and then every interrupt needs one."""
        cells, size = match[2].split(), 3 if match[1] == "interrupts" else 10
        groups = (" ".join(cells[i:i + size]) + " 0" for i in range(0, len(cells), size))
        return f"{match[1]} = <{' '.join(groups)}>"

    return re.sub(r"(interrupts|interrupt-map) = <(.*)>", widen, source) + UNLIKE_CORES


@pytest.mark.guests("arm64", "arm64:5.10")
def test_unlike_cores(machine, boot, record, tool, tmp_path):
    guest = boot(qemu=changed_tree(machine, tool("dtc"), tmp_path, with_unlike_cores))
    both = "sh -c 'taskset 1 hot 150; taskset 2 hot 150'"

    for event in ("cycles", "cpu_cycles"):
        reader = record(guest, f"-F 200 --sample-cpu -e {event} {both}")
        assert min(reader.count("cpu")[cpu] for cpu in ("[000]", "[001]")) > 5
        assert "no samples" not in reader.stderr
    reader = record(guest, f"-F 200 --sample-cpu -e armv8_cortex_a72/cycles/ {both}")
    assert set(reader.count("cpu")) == {"[001]"}

    every, big = counts(guest.run(f"mote stat -x';' -e cycles,armv8_cortex_a72/cycles/ {both}"))
    assert float(every[4]) > 95 and 0.1 < int(big[0]) / int(every[0]) < 0.9


@pytest.mark.guests("arm64")
def test_a_miswired_interrupt(machine, boot, record, tool, tmp_path):
    guest = boot(qemu=changed_tree(machine, tool("dtc"), tmp_path, lambda tree: tree + MISWIRED))
    reader = record(guest, "-F 200 hot 500")
    warning = "is busy, but 'cycles' yields no samples"
    assert warning in reader.stderr and warning in reader.summary


@pytest.mark.guests("x86_64")
def test_a_breakpoint_fires_for_each_write(guest, record):
    guest.program("faults")
    symbols = run("nm", build.program("faults", guest.board)).stdout
    address = re.search(r"(\w+) . watched", symbols)[1]
    assert record(guest, f"-e mem:0x{address}/4:w:u faults").info["samples"] == 500


@pytest.mark.guests("x86_64", "x86_64:5.10")
def test_cpus_that_come_and_go(guest, host, tool):
    """CPU 1 is offline at the start, and later leaves and returns between two checks."""
    arrival = "[ $(grep -c 'CPU 1 has come online' log) = {} ]".format
    guest.run(f"echo 0 >{CPU1}; rm -f first second; cp /usr/bin/hot first; cp first second")
    try:
        guest.run(f"{RECORD} -v -a -F 200 -e cpu-clock >log 2>&1 & echo $! >pid")
        guest.wait_until("[ -s ring ]")
        guest.run(f"echo 1 >{CPU1}")
        guest.wait_until(arrival(1))
        guest.run(f"taskset 2 ./first 100; kill -STOP $(cat pid); echo 0 >{CPU1}; echo 1 >{CPU1}; "
                  "kill -CONT $(cat pid)")
        guest.wait_until(arrival(2))
        guest.run("taskset 2 ./second 100")
    finally:
        guest.run(f"echo 1 >{CPU1}; kill $(cat pid)")
        guest.wait_until("! kill -0 $(cat pid)")
    samples = PerfReader(host, tool("perf"), guest.get("ring")).count("comm,cpu")
    assert samples["first [001]"] > 5 and samples["second [001]"] > 5


def test_a_task_is_followed_onto_a_cpu_that_was_offline(guest, record):
    reader = record(guest, f"-F 200 --sample-cpu sh -c 'echo 1 >{CPU1}; taskset 2 hot 100'",
                    before=f"echo 0 >{CPU1}")
    assert reader.count("comm,cpu")["hot [001]"] > 5


def test_one_cpu_still_gets_names_from_the_others(guest, record):
    reader = record(guest, "-C 1 -F 200 taskset 1 sh -c 'cp /usr/bin/hot moved; ./moved 0 & "
                           "until grep -q moved /proc/$!/comm; do :; done; taskset -p 2 $!; "
                           "taskset 2 hot 200; kill $!'")
    assert set(reader.count("cpu")) == {"[001]"} and reader.count("comm")["moved"] > 5
    rows = counts(guest.run("mote stat -x';' -a -A -e cpu-clock true"))
    assert [row[0] for row in rows] == ["CPU0", "CPU1"]


def test_cgroups(guest, record):
    root = "/sys/fs/cgroup"
    # The kernel gives cgroups their perf_event controller only once any controller is handed down.
    guest.run(f"echo +pids >{root}/cgroup.subtree_control; mkdir -p {root}/old/deep {root}/other")
    guest.put(f"""#!/bin/sh
        for group in old/deep new; do
            mkdir -p {root}/$group; sh -c "echo 0 >{root}/$group/cgroup.procs; exec hot 100"
        done
        rmdir {root}/new""", "work")
    try:
        reader = record(guest, "-F 200 --all-cgroups --namespaces ./work")
        report = reader.perf("report", "-i", reader.data, "--sort", "comm,cgroup").stdout
        assert re.search(r"hot +/old/deep", report) and re.search(r"hot +/new", report)
        dump = reader.dump()
        assert re.search(r"PERF_RECORD_CGROUP.* /other", dump) and "RECORD_NAMESPACES" in dump

        inside = record(guest, "-F 200 -e cpu-clock -G old ./work").count("comm,pid")
        assert len([task for task in inside if task.startswith("hot")]) == 1
        refused = guest.run(f"{RECORD} -e cs -G no true", check=False)
        assert "below the mount point" in refused.stderr
    finally:
        guest.run(f"rmdir {root}/old/deep {root}/old {root}/other")


def test_text_pokes(guest, record):
    flip = "sh -c 'sysctl -w kernel.sched_schedstats=1 kernel.sched_schedstats=0'"
    assert "PERF_RECORD_TEXT_POKE" in record(guest, f"-F 10 --text-poke {flip}").dump()


def test_bpf_programs_are_named(guest, record):
    guest.program("bpf_spin")
    guest.run("sysctl -w net.core.bpf_jit_enable=1; bpf_spin early 0 >/dev/null & echo $! >pid")
    try:
        guest.wait_until("grep -q bpf_prog_.*_early /proc/kallsyms")
        dump = record(guest, "-a -F 500 --no-symbols bpf_spin late 300").dump()
    finally:
        guest.run("kill $(cat pid)")
    assert set(re.findall(r"KSYMBOL.* bpf_prog_\w{16}_(\w+)", dump)) == {"early", "late"}


def test_a_thousand_threads(guest, record):
    guest.program("sleepers")
    guest.run("sleepers 1000 & echo $! >pid")
    try:
        guest.wait_until("[ $(ls /proc/$(cat pid)/task | wc -l) = 1001 ]")
        wake = ("-p $(cat pid) -e cs -c 1 sh -c 'kill -STOP $0; "
                "while grep -qv \") T\" /proc/$0/task/*/stat; do :; done' $(cat pid)")
        assert len(record(guest, wake, before="ulimit -Sn 64").count("tid")) > 900
        result = guest.run(f"{RECORD} "
                           "-e cs,cs,cs,cs,cs,cs,cs,cs,cs -p $(cat pid) true", check=False)
        assert "CONFIG_MAX_DESCRIPTORS" in result.stderr
    finally:
        guest.run("kill -9 $(cat pid)")


def test_an_unprivileged_user(guest):
    def as_user(args, before=""):
        return guest.run(f"rm -f ring; su user -c '{before} mote record --size 1M -o ring {args}'",
                         check=False)

    level = guest.run("sysctl -n kernel.perf_event_paranoid").stdout.strip()
    try:
        guest.run("sysctl -w kernel.perf_event_paranoid=3")
        assert "perf_event_paranoid is 3" in as_user("true").stderr
        guest.run("test ! -e ring; sysctl -w kernel.perf_event_paranoid=2")
        assert "lower it to 0" in as_user("-a true").stderr
        assert "lower it to 1" in as_user("-e cpu-clock:k true").stderr
        assert "limit of 20 open files" in as_user(f"-e {'cs,' * 9}cs true", "ulimit -n 20;").stderr
        result = as_user("-m 8M -F 200 hot 100", "ulimit -l 0;").checked()
        assert "leaving out the kernel" in result.stderr and "shrunk to 512 KiB" in result.stderr
    finally:
        guest.run(f"sysctl -w kernel.perf_event_paranoid={level}")
