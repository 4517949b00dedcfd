"""mote ftrace on real kernels, with trace-cmd as the independent reader.

Most runs name their functions with -T: patching all of an emulated kernel takes seconds.
"""

import re
from collections import Counter, namedtuple

import pytest

pytestmark = pytest.mark.guests("x86_64", "x86_64:5.10")

WITH_GRAPHS = ("x86_64:*", "arm64:*", "arm:*", "riscv64", "mipsel")
T = "/sys/kernel/tracing"
READS = "-T vfs_read,rw_verify_area"
SLEEPS = "-T do_nanosleep"
FAST_RUN = 32  # among a block's flags
DD = "dd if=/dev/zero of=/dev/null bs=1 status=none count="

SETTINGS = ("current_tracer tracing_on trace_clock buffer_size_kb buffer_percent tracing_cpumask "
            "set_ftrace_filter set_ftrace_notrace set_graph_function set_graph_notrace set_event "
            "set_ftrace_pid set_ftrace_notrace_pid max_graph_depth tracing_thresh options/*")

Line = namedtuple("Line", "time cpu comm tid us depth text")
GRAPH_LINE = re.compile(
    r" *([\d.]+) +(\d+)\) +(.*)-(\d+) +\| (?:. +([\d.]+) us| {16}) \|  ( *)(.*)")


def graph(text):
    found = [GRAPH_LINE.fullmatch(line) for line in text.splitlines()]
    return [Line(float(m[1]), int(m[2]), m[3], int(m[4]), m[5] and float(m[5]), len(m[6]) // 2,
                 m[7])
            for m in found if m]


def returns(text):
    """The function and duration of each call that returned."""
    return [(re.search(r"[\w.]+", line.text)[0], line.us) for line in graph(text)
            if line.us is not None]


def calls(text):
    return Counter(name for name, _ in returns(text))


def state(guest):
    """All of tracefs that mote could have changed, and any journal that is left."""
    text = guest.run(f"cd {T}; grep '' {SETTINGS}; ls instances /run | grep mote",
                     check=False).stdout
    # A buffer that has never been used is not yet rounded up to whole pages.
    return re.sub(r"kb:(7 \(expanded: 1408\)|1408|141[01])", "kb:usual", text).splitlines()


@pytest.fixture
def untouched(guest):
    """Checks that the test leaves tracefs as it found it."""
    before = state(guest)
    yield before
    assert state(guest) == before


def ftrace(guest, arguments, **options):
    return guest.run(f"mote ftrace {arguments}", **options)


def record(guest, arguments):
    guest.run(f"rm -f /tmp/ring; mote ftrace -o /tmp/ring {arguments}")
    return guest.get("/tmp/ring")


def trace_cmd_report(guest, host, ring, options=""):
    guest.need("trace-cmd")
    host("export", "--format", "trace.dat", "-o", ring.parent / "trace.dat", ring)
    guest.put(ring.parent / "trace.dat", "t.dat")
    result = guest.run(f"trace-cmd report {options} t.dat")
    assert not result.stderr
    return result.stdout


@pytest.mark.guests(*WITH_GRAPHS)
def test_graph_is_recorded_exported_and_undone(guest, host, untouched):
    ring = record(guest, f"{READS} {SLEEPS} --inherit --graph-opts nosleep-time "
                         f"sh -c '{DD}500; usleep 1000; true'")
    script = host("script", ring).stdout
    assert host("info", "--json", ring).json()["lost"] == 0

    of_dd = [line.text for line in graph(script) if line.comm == "dd"]
    assert of_dd.count("vfs_read() {") == of_dd.count("} /* vfs_read */") >= 500
    assert of_dd[of_dd.index("vfs_read() {") + 1] == "rw_verify_area();"
    assert calls(script)["do_nanosleep"] == 1

    raw = trace_cmd_report(guest, host, ring, "-R")
    theirs = [(int(m[2], 16) - int(m[1], 16)) / 1000
              for m in re.finditer(r"funcgraph_exit:.* calltime=(\w+) rettime=(\w+)", raw)]
    assert sorted(theirs) == sorted(us for _, us in returns(script))


def test_trace_cmd_prints_the_same_graph_as_the_kernel_would(guest, host):
    ring = record(guest, f"{READS} taskset 1 {DD}20")
    theirs = re.findall(r"funcgraph_e\w+: .*\|  ( *\S.*)", trace_cmd_report(guest, host, ring))
    ours = ["  " * line.depth + re.sub(r" /\*.*", "", line.text)
            for line in graph(host("script", ring).stdout)]
    assert len(ours) > 60 and [re.sub(r" \(ret=.*| /\*.*", "", line) for line in theirs] == ours


def test_report_adds_up(guest, host):
    ring = record(guest, f"{READS} {DD}100")
    reads = [us for name, us in returns(host("script", ring).stdout) if name == "vfs_read"]
    rows = {row.split()[-1]: [float(cell) for cell in row.split()[:-1]]
            for row in host("report", ring).lines if not row.startswith("#")}
    count, total, own, mean, longest = rows["vfs_read"]
    assert (count, longest) == (len(reads), max(reads))
    assert total == pytest.approx(sum(reads)) and mean == pytest.approx(total / count, abs=0.001)
    inner = sum(line.us for line in graph(host("script", ring).stdout) if line.depth == 1)
    assert own == pytest.approx(total - inner)

    buckets = re.findall(r"(\d+) +(\d+) +(\d+)  \|",
                         host("report", "--latency", "vfs_read", ring).stdout)
    assert sum(int(number) for _, _, number in buckets) == len(reads)
    for low, high, number in buckets:
        assert int(number) == sum(int(low) <= us < int(high) for us in reads)
    assert "no call of 'nope'" in host("report", "--latency", "nope", ring, check=False).stderr


@pytest.mark.guests(*WITH_GRAPHS)
def test_sleep_time_counts_unless_told_not_to(steady):
    with_sleep, without = (dict(returns(ftrace(steady, f"{SLEEPS} {option} usleep 200000").stdout))
                           for option in ("", "--graph-opts nosleep-time"))
    assert with_sleep["do_nanosleep"] >= 199_000 and without["do_nanosleep"] < 1000


def test_graph_threshold(steady):
    before = state(steady)
    slow = ftrace(steady, f"{READS} {SLEEPS} --graph-opts thresh=190000,noirqs --inherit "
                          f"sh -c '{DD}5; usleep 200000'").stdout
    [(name, us)] = returns(slow)
    assert name == "do_nanosleep" and us >= 190_000 and "} /* do_nanosleep */" in slow
    assert state(steady) == before


def test_graph_filters_and_depth(guest, untouched):
    funcs = "-T ksys_read,vfs_read,rw_verify_area,vfs_write,read_zero,read_iter_zero"
    lines = graph(ftrace(guest, f"{funcs} -G vfs_read -g rw_verify_area {DD}5").stdout)
    assert {line.text for line in lines if not line.depth} <= {
        "vfs_read() {", "} /* vfs_read */", "vfs_read();"}
    assert lines and not any("rw_verify_area" in line.text for line in lines)

    shallow = ftrace(guest, f"{funcs} -N vfs_write --graph-depth 1 {DD}5").stdout
    assert calls(shallow)["ksys_read"] >= 5 and "vfs_" not in shallow


@pytest.mark.guests("x86_64", "x86_64:5.10", "arm")
def test_function_tracer_with_stacks(guest, host, untouched):
    options = f"-t function -T vfs_read --func-opts call-graph,irq-info {DD}3"
    for text in ftrace(guest, options).stdout, host("script", record(guest, options)).stdout:
        assert len(re.findall(r"dd-\d+ +\| [.d][.n]\.[.\d] \| vfs_read <-ksys_read", text)) >= 3
        assert text.count(" => ksys_read") >= 3 and " => 0x7fffffff" not in text


def test_targets(guest):
    pid = int(guest.run(f"taskset 2 {DD}999999999 >/dev/null 2>&1 & echo $!").stdout)
    try:
        guest.wait_until(f"grep -q dd /proc/{pid}/comm")
        mine = graph(ftrace(guest, f"{READS} -m 64K -p {pid} --max-events 200").stdout)
        assert mine and {(line.comm, line.tid) for line in mine} == {("dd", pid)}
        on_cpu = graph(ftrace(guest, f"{READS} -m 64K -C 0 taskset 1 {DD}5").stdout)
        assert on_cpu and {line.cpu for line in on_cpu} == {0}
    finally:
        guest.run(f"kill {pid}")

    for option, tasks in ("", {"sh"}), ("--inherit", {"sh", "dd"}):
        lines = graph(ftrace(guest, f"{READS} {option} sh -c '{DD}5; read x </etc/group'").stdout)
        assert {line.comm for line in lines} - {"mote"} == tasks


def test_mote_does_not_feed_its_own_trace(guest, host):
    ring = record(guest, f"-a -T vfs_read,vfs_write,do_sys_poll "
                         f"sh -c '{DD}5; ls /proc/$PPID/task >own'")
    lines, own = graph(host("script", ring).stdout), set(map(int, guest.read("own").split()))
    assert lines and len(own) > 1 and not own & {line.tid for line in lines}


def test_other_events_share_the_clock_and_the_gate(guest, host):
    enter, leave = (f"syscalls:sys_{way}_clock_nanosleep" for way in ("enter", "exit"))
    options = (f"{READS} {SLEEPS} -T hrtimer_nanosleep -e {enter},{leave} --switch-on {enter} "
               f"--switch-off {leave} --show-on-off --inherit "
               # On one CPU, since a call that ends on another takes two lines.
               f"taskset 1 sh -c '{DD}5; usleep 10000; {DD}5'")
    for text in ftrace(guest, options).stdout, host("script", record(guest, options)).stdout:
        words = re.findall(r"sys_e\w+?_|(?:hrtimer|do)_nanosleep(?=\(| \*)|vfs_read", text)
        assert words == ["sys_enter_", "hrtimer_nanosleep", "do_nanosleep", "hrtimer_nanosleep",
                         "sys_exit_"]


def test_every_entry_is_kept_or_counted(guest, host):
    script = f"kill -STOP \\$PPID; {DD}3000; kill -CONT \\$PPID"
    options = f'-t function -T vfs_write --inherit sh -c "{script}"'
    info = host("info", "--json", record(guest, f"-m 8K {options}")).json()
    assert info["lost"] > 0 and info["samples"] + info["lost"] == 3000


def record_storm(guest, host, options=""):
    """Two tasks fill most of a buffer each while mote is stopped, so it wakes up to a storm."""
    script = (f"kill -STOP \\$PPID; taskset 1 {DD}6000 & taskset 2 {DD}6000; wait; "
              "usleep 1; kill -CONT \\$PPID")
    ring = record(guest, f'-m 640K -T vfs_write {SLEEPS} --inherit {options} sh -c "{script}"')
    info = host("info", "--json", ring).json()
    flags = re.findall(rb"\xb5mot.{5}(.)", ring.read_bytes(), re.DOTALL)
    assert info["lost"] == 0 and sum(1 for each in flags if each[0] & FAST_RUN) > 10
    return ring, info["samples"]


def test_a_storm_keeps_each_call_with_its_task_and_name(guest, host):
    ring, samples = record_storm(guest, host)
    lines = graph(host("script", ring).stdout)
    writes = Counter((line.comm, line.cpu, line.tid) for line in lines
                     if "vfs_write" in line.text and line.us is not None)
    assert sorted((comm, cpu, count) for (comm, cpu, _), count in writes.items()) == [
        ("dd", 0, 6000), ("dd", 1, 6000)]
    assert "do_nanosleep" in lines[-1].text and samples == 2 * 12001


def test_a_storm_still_passes_the_gate(guest, host):
    assert record_storm(guest, host, "--max-events 23456")[1] == 23456


@pytest.mark.parametrize("tracer, lines_a_call", [("function", 1), ("function_graph", 2)])
def test_live_text_says_what_was_lost(guest, tracer, lines_a_call):
    script = f"kill -STOP \\$PPID; {DD}3000; kill -CONT \\$PPID"
    text = ftrace(guest, f'-m 8K -t {tracer} -T vfs_write --inherit sh -c "{script}"').stdout
    lost = sum(map(int, re.findall(r"LOST (\d+)", text)))
    assert lost > 0 and lost / lines_a_call + text.count("vfs_write") == pytest.approx(3000, abs=1)


def test_a_trace_of_nothing_says_so(guest):
    assert "nothing was traced" in ftrace(guest, "-T ext4_sync_file true").stderr
    assert "nothing was traced" not in ftrace(guest, f"{READS} cat /proc/uptime").stderr


@pytest.fixture
def leftovers(guest):
    """An idle tracefs in which nothing has its default."""
    values = dict(tracing_on=(0, 1), trace_clock=("boot", "local"), tracing_cpumask=(2, 3),
                  set_ftrace_filter=("vfs_write ext4_sync_file", ""), set_ftrace_pid=(1, ""),
                  set_ftrace_notrace=("vfs_read", ""), set_graph_function=("vfs_open", ""),
                  max_graph_depth=(1, 0), tracing_thresh=(900000, 0))
    values.update({"options/sleep-time": (0, 1), "options/overwrite": (0, 1)})

    def write(which):
        guest.run(f"cd {T}; " + " && ".join(f"echo {pair[which]} >{name}"
                                            for name, pair in values.items()))
    write(0)
    yield state(guest)
    write(1)


@pytest.mark.guests("x86_64", "x86_64:6.1", "x86_64:newest")
def test_options_that_somebody_left_on_change_nothing(guest):
    names = "func-no-repeats|func-args|funcgraph-args|funcgraph-retaddr|stacktrace|userstacktrace"
    were_off = guest.run(f"grep -l 0 {T}/options/* | grep -E '/({names})$'").lines
    guest.run("".join(f"echo 1 >{path};" for path in were_off))
    try:
        assert ftrace(guest, f"-t function -T vfs_write {DD}50").stdout.count("vfs_write <-") == 50
        lines = graph(ftrace(guest, f"{READS} {DD}50").stdout)
        assert [line.text for line in lines].count("vfs_read() {") >= 50
        assert set(guest.run(f"cat {' '.join(were_off)}").lines) == {"1"}
    finally:
        guest.run("".join(f"echo 0 >{path};" for path in were_off))


@pytest.mark.guests("x86_64:6.1")
def test_lists_that_select_nothing_are_cleared(guest, host):
    """In the top-level buffer, which markers always use and this kernel's function_graph too."""
    guest.run(f"cd {T}; echo 1 >options/function-fork; sh -c 'echo $$ >set_ftrace_pid'; "
              "while grep -q . set_ftrace_pid; do sleep 0.05; done; "
              "echo 0 >options/function-fork; echo :mod:absent >set_ftrace_filter; "
              "echo 2 >tracing_cpumask")
    try:
        filters = guest.read(f"{T}/set_ftrace_filter")
        assert calls(ftrace(guest, f"-a {READS} {DD}5").stdout)["vfs_read"] >= 5
        assert b"absent" in filters and guest.read(f"{T}/set_ftrace_filter") == filters

        guest.run("rm -f ring; mote record -e cpu-clock --markers -o ring "
                  f"taskset 1 sh -c 'echo on the first CPU >{T}/trace_marker'")
        assert "on the first CPU" in host("script", guest.get("/tmp/ring")).stdout
    finally:
        guest.run(f"cd {T}; echo >set_ftrace_pid; echo >set_ftrace_filter; echo 3 >tracing_cpumask")


def start(guest, arguments):
    """Starts a run in the background, and returns its pid once its command runs."""
    pid = guest.run(f"rm -f /tmp/up; setsid mote ftrace {arguments} sh -c 'echo $$ >/tmp/up; "
                    "exec sleep 600' >/dev/null 2>&1 & echo $!").stdout.strip()
    guest.wait_until("test -s /tmp/up")
    return pid


def end(guest, pid, signal):
    guest.run(f"kill -{signal} {pid}")
    guest.wait_until(f"! grep -qs '^State:.[^Z]' /proc/{pid}/status")
    guest.run("kill $(cat /tmp/up)", check=False)


def test_every_way_of_ending_restores_tracefs(guest, leftovers):
    options = f"{READS} -G vfs_read --graph-opts depth=5,noirqs -m 100K --inherit"
    assert calls(ftrace(guest, f"{options} {DD}5").stdout)["rw_verify_area"] >= 5
    assert state(guest) == leftovers

    for signal in "TERM", "HUP":
        pid = start(guest, options)
        assert state(guest) != leftovers
        end(guest, pid, signal)
        assert state(guest) == leftovers, signal

    for failing in "-g no_such_function true", "-o /no/such/ring true", "/no/such/command":
        assert ftrace(guest, f"{options} {failing}", check=False).status
        assert state(guest) == leftovers, failing

    guest.run(f"mote ftrace {options} {DD}999999999 | head -1")
    assert state(guest) == leftovers

    for after in "--reset", f"-t function {SLEEPS} true":
        pid = start(guest, options)
        assert "another mote" in ftrace(guest, f"{options} true", check=False).stderr
        end(guest, pid, "KILL")
        assert state(guest) != leftovers
        assert "restored" in ftrace(guest, after).stderr
        assert state(guest) == leftovers, after


@pytest.mark.guests("x86_64:6.1")
def test_a_restore_that_fails_can_be_tried_again(guest, untouched):
    before = state(guest)
    end(guest, start(guest, READS), "KILL")
    busy = guest.run(f"mote ftrace --reset 3<{T}/trace_pipe", check=False)
    assert busy.status == 1 and "--reset" in busy.stderr and state(guest) != before
    assert "restored" in ftrace(guest, "--reset").stderr and state(guest) == before


def test_a_tracer_in_use_is_only_taken_by_force(guest, untouched):
    guest.run(f"cd {T}; echo vfs_open >set_ftrace_filter; echo function >current_tracer")
    try:
        theirs = state(guest)
        refused = ftrace(guest, f"{READS} true", check=False)
        assert refused.status == 1 and "--force" in refused.stderr and state(guest) == theirs
        assert calls(ftrace(guest, f"--force {READS} {DD}5").stdout)["vfs_read"] >= 5
        assert state(guest) == theirs
    finally:
        guest.run(f"cd {T}; echo nop >current_tracer; echo >set_ftrace_filter")


def test_a_filter_never_ends_in_tracing_everything(guest, untouched):
    for wrong in ("-T no_such", "-T vfs_read,no_such*", "-T '!vfs_read'", "-T '*:mod:absent'",
                  "-T vfs_read:traceoff", "-T ' '", f"{READS} -G no_such"):
        result = ftrace(guest, f"{wrong} true", check=False)
        assert result.status and "match" in result.stderr and not result.stdout, wrong
    cancelled = ftrace(guest, f"-T vfs_read -N vfs_read {DD}5", check=False)
    assert cancelled.status <= 2 and not graph(cancelled.stdout)


@pytest.mark.guests("x86_64")
def test_functions_are_listed(guest):
    listed = ftrace(guest, "-F vfs_read 'ext4_sync_fil?'").lines
    assert listed == ["vfs_read", "ext4_sync_file [ext4]"]


@pytest.mark.guests("x86_64")
def test_a_kernel_without_the_tracer_is_named(guest):
    guest.run(f"echo nop >/tmp/tracers; mount --bind /tmp/tracers {T}/available_tracers")
    try:
        assert "CONFIG_FUNCTION_GRAPH_TRACER" in ftrace(guest, "true", check=False).stderr
        assert "CONFIG_FUNCTION_TRACER" in ftrace(guest, "-t function true", check=False).stderr
    finally:
        guest.run(f"umount {T}/available_tracers")


@pytest.mark.guests("x86_64")
def test_misuse_is_explained(guest):
    for wrong, hint in (("--graph-opts sleepy", "nosleep-time, noirqs, depth=N, thresh=US"),
                        ("--graph-opts depth=x", "depth=N"),
                        ("--func-opts noirqs", "call-graph, irq-info"),
                        ("-t irqsoff", "function and function_graph"),
                        ("-t function -G vfs_read", "function_graph"),
                        ("-t function -a --func-opts call-graph", "--force"),
                        ("-m 1", "8K")):
        result = ftrace(guest, f"{wrong} true", check=False)
        assert result.status == 2 and hint in result.stderr, wrong
