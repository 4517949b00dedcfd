"""mote record --vitals on real kernels: the readings, their totals, hangs and triggers."""

import csv
import io
import re
from collections import Counter
from shlex import quote

import pytest

from recordings import wait_until
from decoder.vitals import TABLES

MIB = 1 << 20
RING = "/data/vitals.ring"
EVERY_KERNEL = "*", "x86_64:*", "arm64:bare"
# QEMU has neither sensors nor frequency scaling, so these two folders are made up.
SENSORS = """mount -t tmpfs none /sys/class; mount -t tmpfs none /sys/devices/system/cpu/cpu0
mkdir -p /sys/class/thermal/thermal_zone0 /sys/devices/system/cpu/cpu0/cpufreq
echo soc >/sys/class/thermal/thermal_zone0/type; echo 47530 >/sys/class/thermal/thermal_zone0/temp
echo 816000 >/sys/devices/system/cpu/cpu0/cpufreq/scaling_cur_freq
exec "$@"
"""


class Scene:
    """A daemon and other programs in the background of a guest."""

    def __init__(self, guest, host):
        self.guest, self.host, self.pids = guest, host, []

    def spawn(self, command):
        self.pids.append(int(self.guest.run(f"{command} & echo $!").stdout))
        return self.pids[-1]

    def holder(self, name="holder", mib=8):
        """Returns its pid, and the function that has it do a round; see programs/holder.c."""
        rounds = f"rounds{len(self.pids)}"
        self.guest.run(f"rm -f {rounds}")
        pid = self.spawn(f"holder {name} {mib} /data/held >{rounds}")
        self.guest.wait_until(f"test -s {rounds}")
        return pid, lambda: self.guest.run(
            f"n=$(wc -l <{rounds}); kill -USR1 {pid};"
            f"until grep -qx $n {rounds}; do kill -0 {pid} && sleep 0.05 || exit; done")

    def record(self, *settings, interval="100ms", size="1M", through=""):
        self.guest.put("\n".join(("no-samples", f"vitals = {interval}", "flush = 100ms",
                                  f"size = {size}", f"output = {RING}", *settings)), "vitals.conf")
        self.guest.run(f"{through} mote start -c /tmp/vitals.conf")

    def status(self, key):
        return int(re.search(f"{key}: (\\d+)", self.guest.run("mote status").stdout)[1])

    def next_reading(self):
        """Waits for one that began after this call."""
        wanted = self.status("readings") + 2
        wait_until(lambda: self.status("readings") >= wanted)

    def vitals(self):
        self.ring = self.guest.get(RING)
        return self.host("vitals", "--json", self.ring).json()

    def is_thinning(self):
        taken = self.status("readings")
        result = self.host("vitals", "--json", self.guest.get(RING), check=False)
        return not result.status and taken > len(result.json()["readings"]) + 50

    def end(self, pid):
        self.guest.run(f"kill -KILL {pid}")
        self.guest.wait_until(f"! test -e /proc/{pid}")
        self.pids.remove(pid)

    def stop(self):
        said = self.guest.run("mote stop 2>&1").stdout
        self.taken = int(re.search(r"\b0 samples, (\d+) readings.* 0 lost", said)[1])
        return self.vitals()

    def triggers(self):
        result = self.host("script", self.guest.get(RING), check=False)
        return [line for line in result.lines if "trigger" in line]


@pytest.fixture
def scene(request, host):
    guest = request.getfixturevalue("steady" if "steady" in request.fixturenames else "guest")
    guest.program("holder")
    scene = Scene(guest, host)
    yield scene
    for pid in scene.pids:
        guest.run(f"kill -KILL {pid}", check=False)
    guest.run(f"mote stop; rm -f {RING} /data/held; ip link set lo down")


def values(vitals, reading, pid=None):
    return [run[2] for each in vitals["series"] for run in each["runs"]
            if each["reading"] == reading and pid in (None, each["id"])]


def total(vitals, table, column, name=None):
    return sum(each["total"] for each in vitals["series"] if name in (None, each["name"]) and
               (each["table"], each["column"]) == (table, column))


def meminfo(guest):
    return {key: int(kib) << 10 for key, kib in
            re.findall(r"(\w+): +(\d+) kB", guest.read("/proc/meminfo").decode())}


@pytest.mark.guests(*EVERY_KERNEL)
def test_every_reading_shows_up(guest, scene):
    guest.run("ip link set lo up; ping -c 1 127.0.0.1; echo 'level: -61.5 dBm' >rssi")
    guest.put(SENSORS, "sensors")
    scene.record("watch = rssi=/tmp/rssi", through="unshare -m sh -e sensors")
    scene.next_reading()
    pid, one_round = scene.holder()
    for _ in range(2):
        scene.next_reading()
        one_round()
    scene.next_reading()
    stat, status = (guest.read(f"/proc/{pid}/{name}").decode() for name in ("stat", "status"))
    memory, space = meminfo(guest), guest.run("stat -f -c '%S %b %c' /data").stdout.split()
    scene.end(pid)
    vitals = scene.stop()

    missing = {(table, column[0]) for table in TABLES for column in TABLES[table]} - {
        (each["table"], each["column"]) for each in vitals["series"]}
    if guest.run("cat /proc/pressure/cpu", check=False).status:
        missing -= {("pressure", column[0]) for column in TABLES["pressure"]}
    assert missing == set() and not any(vitals["left_out"].values()) and not vitals["unreadable"]

    def held(column):
        """A last reading may have seen it in its exit, so the end is not the place to look."""
        return values(vitals, f"process[holder].{column}", pid)

    ticks = [10 * int(field) for field in stat.split()[13:17]]
    rss, anon = (int(kib) << 10 for kib in re.findall(r"(?:VmRSS|RssAnon):\s+(\d+)", status))
    assert 180 <= sum(ticks[:2]) in held("cpu") and 180 <= sum(ticks[2:]) in held("children")
    assert 15 * MIB < anon in held("anon") and anon < rss in held("rss")
    # A first reading may have seen the shell that was about to become it.
    assert 3 in held("fds") and max(held("fds")) == 23
    assert max(held("threads")) == 3 and held("parent")[-1] == 1
    assert all(2 * MIB <= held(column)[-1] < 3 * MIB for column in ("read", "written"))

    assert values(vitals, "mem.total") == [memory["MemTotal"]]
    assert max(values(vitals, "mem.anon")) - min(values(vitals, "mem.anon")) > 14 * MIB
    assert values(vitals, "fs[/data].size") == [int(space[0]) * int(space[1])]
    assert values(vitals, "fs[/data].inodes") == [int(space[2])]
    assert values(vitals, "thermal[soc]") == [47.5]
    assert values(vitals, "watch[rssi].value") == [-61.5]
    assert values(vitals, "cpu[0].frequency") == [816000]


def proc_totals(guest):
    stat, disks, net = guest.run(
        "cat /proc/stat; echo @; cat /proc/diskstats; echo @; cat /proc/net/dev").stdout.split("@")
    ticks = [10 * sum(map(int, column)) for column in
             zip(*(line.split() for line in re.findall(r"^cpu\d+ (.*)", stat, re.MULTILINE)))]
    disk = [int(n) for n in re.search(r" vdb (.*)", disks)[1].split()]
    lo = [int(n) for n in re.search(r"lo:(.*)", net)[1].split()]
    return Counter({
        ("cpu", "user"): ticks[0] + ticks[1], ("cpu", "system"): ticks[2],
        ("cpu", "interrupt"): ticks[5] + ticks[6],
        ("system", "forks"): int(re.search(r"processes (\d+)", stat)[1]),
        ("disk", "reads", "vdb"): disk[0], ("disk", "read", "vdb"): 512 * disk[2],
        ("disk", "writes", "vdb"): disk[4], ("disk", "written", "vdb"): 512 * disk[6],
        ("disk", "busy", "vdb"): disk[9],
        ("net", "received", "lo"): lo[0], ("net", "sent", "lo"): lo[8]})


def sar_totals(guest):
    """sadf -r prints each counter as "name; before; after;"."""
    text = guest.run("rm -f sa; sadc=$(find /usr -name sadc -type f); $sadc -S DISK 1 1 sa;"
                     "sleep 0.02; $sadc 1 1 sa; sadf -r sa -- -u ALL -P ALL -w -d -n DEV").stdout

    def counter(row, *names):
        lines = "".join(re.findall(f"; {row};.*\n", text))
        return sum(int(n) for name in names for n in re.findall(f"{name}; \\d+; (\\d+);", lines))

    return Counter({
        ("cpu", "user"): 10 * counter(r"CPU; \d+", "%usr", "%nice"),
        ("cpu", "system"): 10 * counter(r"CPU; \d+", "%sys"),
        ("system", "forks"): counter("proc/s", "proc/s"),
        ("disk", "read", "vdb"): 512 * counter("DEV; vdb", "rkB/s"),
        ("disk", "written", "vdb"): 512 * counter("DEV; vdb", "wkB/s"),
        ("net", "received", "lo"): counter("IFACE; lo", "rxkB/s"),
        ("net", "sent", "lo"): counter("IFACE; lo", "txkB/s")})


@pytest.mark.guests("*", "arm64:bare")
@pytest.mark.parametrize("keep", ["", "keep = 60s"], ids=["whole", "thinned"])
def test_totals_agree_with_proc_and_sar(steady, scene, keep):
    """Each peer looks just before and after the first and the last reading.

    On a steady clock, readings come faster than the logbook can pay for, whatever the load.
    """
    def look():
        looks.append([peer(guest) for peer in peers])

    guest, peers = steady, [proc_totals]
    # sadf refuses dates in 1970.
    if guest.kernel != "bare":
        guest.need("sadc", "sadf")
        peers.append(sar_totals)
    guest.run("ip link set lo up")
    (pid, one_round), looks = scene.holder(mib=2), []
    refusal = guest.run(f"mote record --no-samples --vitals 1 --keep 60s --size 64K -o {RING} true",
                        check=False).stderr
    look()
    noise = (f"watch = noise{i}=/proc/sys/kernel/random/uuid" for i in range(16))
    scene.record(keep, *noise, interval="10ms",
                 size=re.search(r"give --size (\w+)", refusal)[1] if keep else "4M")
    scene.next_reading()
    if keep:
        wait_until(scene.is_thinning, every=0.5)
    look()
    one_round()
    for _ in range(3):
        guest.run("ping -c 2 -A -s 1000 127.0.0.1;"
                  "dd if=/dev/vdb of=/dev/vdb bs=64k count=8 iflag=direct oflag=direct")
    look()
    vitals = scene.stop()
    look()

    for before, first, last, after in zip(*looks):
        for key in before:
            assert last[key] - first[key] <= total(vitals, *key) <= after[key] - before[key], key
            assert last[key] > first[key] or key[1] in ("interrupt", "busy"), key
    assert total(vitals, "disk", "written", "vdb") == 3 * 8 * 65536
    ticks = [10 * int(field) for field in guest.read(f"/proc/{pid}/stat").split()[13:17]]
    assert values(vitals, "process[holder].cpu", pid)[-1] == sum(ticks[:2])
    assert total(vitals, "process", "children", "holder") == sum(ticks[2:])
    assert (len(vitals["readings"]) == scene.taken) == (not keep)


@pytest.mark.guests("*")
def test_mounts_that_hang_cost_only_their_own_rows(guest, scene):
    if guest.run("grep -w fuse /proc/filesystems", check=False).status:
        guest.modprobe("fuse")
    guest.program("dead_mount")
    folders = [f"/tmp/dead{i}" for i in range(5)]
    guest.run(f"mkdir -p {' '.join(folders)}; echo 1 >level")
    server = scene.spawn(f"dead_mount {' '.join(folders)}")
    try:
        guest.wait_until(f"grep -q {folders[-1]} /proc/mounts")
        asker = scene.spawn(f"stat -f {folders[0]}")
        scene.record(f"watch = dead={folders[0]}/file", "watch = level=/tmp/level")
        scene.next_reading()
        list_threads = f"ls /proc/{scene.status('pid')}/task"
        threads = guest.run(list_threads).lines
        guest.run("echo 2 >next; mv next level; dd if=/dev/zero of=/data/held bs=1M count=4; sync")
        for _ in range(3):
            scene.next_reading()
        assert guest.run(list_threads).lines == threads
        vitals = scene.stop()
        guest.run(f"kill -0 {asker}")
    finally:
        scene.end(server)
        guest.run(f"umount -l {' '.join(folders)}")
    free = values(vitals, "fs[/data].free")
    assert values(vitals, "watch[level].value") == [1, 2] and free[0] - free[-1] >= 4 * MIB
    assert not [each for each in vitals["series"] if "dead" in each["name"] and
                each["table"] != "process"]


@pytest.mark.guests("*", "arm64:bare")
def test_a_reading_and_a_line_of_the_log_are_triggers(guest, scene):
    pid, one_round = scene.holder()
    scene.record(f"trigger = vitals:process[{pid}].anon>12M", "trigger = log:sensor * timed out",
                 "trigger = vitals:mem.available<1%", "before = 60s", "after = 10ms")
    one_round()
    scene.next_reading()
    guest.run("echo 'sensor 3 is fine' >/dev/kmsg; echo 'i2c: sensor 4 timed out!' >/dev/kmsg")
    wait_until(scene.triggers)
    one_round()
    wait_until(lambda: len(scene.triggers()) > 1)
    one_round()
    vitals = scene.stop()
    line, reading = scene.triggers()
    assert "log:sensor * timed out matched: i2c: sensor 4 timed out!" in line
    assert f"vitals:process[{pid}].anon>12M: holder (pid {pid}) is at 1" in reading
    assert max(values(vitals, "process[holder].anon")) > 12 * MIB


@pytest.mark.guests("*", "arm64:bare")
def test_odd_names_stay_text(guest, host, scene):
    names = {r"a) R 1 (b": "a) R 1 (b", r"\033[2J\n\377": r"\x1b[2J\x0a\xff", '=1,"é': '=1,"é'}
    pids = {scene.holder(f'"$(printf {quote(name)})"')[0]: shown for name, shown in names.items()}
    scene.record("trigger = vitals:process[*2J*].threads>0", "after = 1h")
    scene.next_reading()
    vitals = scene.stop()
    assert {each["id"]: each["name"] for each in vitals["series"]
            if each["table"] == "process" and each["id"] in pids} == pids
    rows = csv.DictReader(io.StringIO(host("vitals", "--csv", scene.ring).stdout))
    assert {f"process[{name}].rss" for name in pids.values()} <= {row["reading"] for row in rows}
    shown = host("vitals", "--show", "process.rss", scene.ring)
    top = guest.run("mote top --no-samples -n 1 -d 100ms -E 500")
    for result in shown, top:
        assert all(name in result.data.decode() for name in pids.values())
        assert b"\x1b" not in result.data
    assert r"\x1b[2J\x0a\xff (pid" in scene.triggers()[0]


@pytest.mark.guests("*")
def test_no_huge_page_makes_unused_tables_resident(guest, scene):
    setting = "/sys/kernel/mm/transparent_hugepage/enabled"
    if "[always]" not in guest.run(f"cat {setting}", check=False).stdout:
        pytest.skip("this kernel gives no huge pages unasked")
    scene.record()
    scene.next_reading()
    sizes = re.findall(rb"AnonHugePages: +(\d+)", guest.read(f"/proc/{scene.status('pid')}/smaps"))
    assert set(sizes) == {b"0"}


def test_with_a_command_only_its_processes_are_read(mote, host, hot, tmp_path):
    ring = tmp_path / "ring"
    mote("record", "--vitals", "10ms", "-e", "cpu-clock:u", "-o", ring, hot, "-c", 1, 300)
    vitals = host("vitals", "--json", ring).json()
    names = {each["name"] for each in vitals["series"] if each["table"] == "process"}
    assert {"hot", "hot-child"} <= names <= {"hot", "hot-child", "mote"}
    assert "hot_leaf" in host("report", ring).stdout


def test_the_last_reading_has_all_of_a_command_that_ended_before_it(mote, host, hot, tmp_path):
    mote("record", "--vitals", "1h", "--no-samples", "-o", tmp_path / "ring", hot, "-c", 1, 300)
    vitals = host("vitals", "--json", tmp_path / "ring").json()
    assert len(vitals["readings"]) == 2
    # The first reading may meet the child before it has taken its own name.
    parents = {each["id"]: each["runs"][0][2] for each in vitals["series"]
               if each["reading"] == "process[hot].parent"}
    command, = (pid for pid, parent in parents.items() if parent not in parents)
    for column in "cpu", "children":
        assert values(vitals, f"process[hot].{column}", command)[-1] > 250


@pytest.mark.parametrize("options, said", [
    ("--no-samples", "add --vitals TIME"),
    ("--vitals 1ms", "at least 10ms"),
    ("--vitals 1s --no-samples -e cpu-clock", "'cpu-clock' is one"),
    ("--watch a=/dev/null", "add --vitals TIME"),
    ("--vitals 1s --watch /dev/null", "NAME=/PATH"),
    ("--trigger vitals:load>8", "add --vitals TIME"),
    ("--vitals 1s --trigger vitals:mem.avail<5%", "available"),
    ("--trigger log:", "bad pattern"),
])
def test_a_mistake_is_refused_before_anything_runs(mote, tmp_path, options, said):
    result = mote("record", *options.split(), "-o", "ring", "touch", "ran", cwd=tmp_path,
                  check=False)
    assert result.status == 2 and said in result.stderr and not list(tmp_path.iterdir())
