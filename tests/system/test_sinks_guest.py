"""Rings on real file systems, block devices, flash and reserved RAM; UARTs; power cuts; panics.

POWER_CUTS in the environment sets how often a guest is killed in mid-recording.
"""

import os
import random
import re

import pytest

from recordings import info
from rig.process import run
from rig.qemu import steady_at
from test_sinks import hot_share

RECORD = "mote record -e cpu-clock -F 1000 -g --no-symbols"
RESERVED = 0x10000000


def record_twice(guest, host, ring, options="", dump=None):
    """The first recording wraps by its padding, or by --flush's pages. Returns mote's messages."""
    said = guest.run(f"{RECORD} -o {ring} {options} --flush 10ms -- hot 600 && "
                     f"{RECORD} -o {ring} -- hot 50").stderr
    sent = guest.folder / "sent"
    sent.write_bytes(guest.run(f"mote send {ring}").data)
    for copy in guest.get(dump or ring), sent:
        for number in 1, 2:
            facts = info(host, copy, "--recording", number)
            assert facts["samples"] and not facts["damaged_bytes"]
        assert hot_share(host, copy, "--recording", 1, "--sysroot", guest.sysroot) > 0.5
    return said


@pytest.mark.guests("*")
def test_a_ring_on_ext4_and_a_uart(guest, host):
    record_twice(guest, host, "/data/sink.ring", "--size 128K")
    guest.take_uart()
    before = guest.run(f"stty -g -F {guest.uart}").stdout
    guest.run(f"{RECORD} -o {guest.uart} --baud 115200 -- hot 200")
    facts = info(host, "-", input=guest.take_uart())
    assert facts["samples"] and not facts["damaged_bytes"]
    guest.run(f"mote send /data/sink.ring -o {guest.uart} --baud 115200 --armor")
    guest.run("rm /data/sink.ring")
    assert len(info(host, "-", input=guest.take_uart())["recordings"]) == 2
    assert guest.run(f"stty -g -F {guest.uart}").stdout == before


def refused(guest, options, message):
    result = guest.run(f"{RECORD} {options} -- true", check=False)
    assert result.status and message in result.stderr, result


def test_file_systems_and_block_devices(boot, host, tool):
    guest = boot()
    guest.run("mkdir /small /fat && mount -t tmpfs -o size=512k tmpfs /small")
    record_twice(guest, host, "/small/ring", "--size 128K")
    refused(guest, "-o /small/large", "No space")
    guest.run("mount -o remount,ro /small")
    refused(guest, "-o /small/new", "Read-only")
    assert guest.run("ls /small").lines == ["ring"]

    for module in "vfat", "nls_cp437", "nls_ascii", "nls_utf8", "loop":
        guest.modprobe(module)
    tool("mkfs.fat")("-C", guest.folder / "fat.img", 1024)
    guest.put(guest.folder / "fat.img", "fat.img")
    guest.run("losetup /dev/loop0 fat.img && mount -t vfat /dev/loop0 /fat")
    record_twice(guest, host, "/fat/ring", "--size 128K")
    refused(guest, "-o /dev/loop0 --format-device", "mounted")
    guest.run("umount /fat")
    refused(guest, "-o /dev/loop0", "--format-device")
    assert "formatting" in record_twice(guest, host, "/dev/loop0", "--format-device")

    guest.run("truncate -s 128K blank.img && losetup /dev/loop1 blank.img")
    record_twice(guest, host, "/dev/loop1")
    tiny = guest.run(f"{guest.mote('tiny')} record -o /dev/loop1 -- true", check=False)
    assert "CONFIG_SINK_BLOCK_DEVICE" in tiny.stderr


def test_raw_flash_and_jffs2(boot, host):
    guest = boot()
    guest.modprobe("mtdram", "total_size=512 erase_size=4")
    # Small pages, and 16 erase blocks of 16 KiB: two are bad, one fails to erase and one to write.
    guest.modprobe("nandsim", "parts=16 badblocks=0,5 weakblocks=9:1 weakpages=100:1")
    guest.wait_until("test -e /dev/mtd1")

    record_twice(guest, host, "/dev/mtd0")
    # The weak block fails from its second erase on, and is marked unless that is a run's first.
    bad_blocks = "cat /sys/class/mtd/mtd1/bad_blocks"
    said = guest.run(f"until [ $((++runs)) -gt 3 -a $({bad_blocks}) -gt 2 ]; do "
                     f"{RECORD} -I -F 4000 -o /dev/mtd1 --flush 5ms -- hot 2000 || exit; "
                     "done").stderr
    assert "going on" in said
    assert guest.run(bad_blocks).lines == ["3"]
    facts = info(host, "-", input=guest.run("mote send /dev/mtd1").data)
    assert facts["samples"] and not facts["damaged_bytes"]
    assert info(host, guest.get("/dev/mtd1"))["samples"] >= facts["samples"]

    guest.modprobe("jffs2")
    guest.run("rmmod mtdram && insmod /lib/modules/mtdram.ko total_size=1024 erase_size=64 && "
              "mkdir /flash && mount -t jffs2 mtd0 /flash")
    record_twice(guest, host, "/flash/ring", "--size 128K")
    refused(guest, "-o /dev/mtd0 --format-device", "is mounted")
    guest.run("umount /flash")
    refused(guest, "-o /dev/mtd0", "--format-device")
    record_twice(guest, host, "/dev/mtd0", "--format-device")


def test_power_cuts(boot, host):
    """One recorder has a file on ext4, another a whole disk."""
    guest, rings = boot(), {"/data/ring": "--size 64M", "/dev/vdb": ""}
    chance, kept = random.Random(1), {ring: {} for ring in rings}

    def samples(ring):
        sent = guest.run(f"mote send {ring}", check=False).data
        recordings = info(host, "-", input=sent)["recordings"] if sent else []
        numbers = [each["number"] for each in recordings]
        return {n: info(host, "-", "--recording", n, input=sent)["samples"] for n in numbers}

    for number in range(1, int(os.environ.get("POWER_CUTS", 2)) + 1):
        for ring, size in rings.items():
            guest.run(f"{RECORD} -o {ring} {size} --flush 100ms -- hot 0 >/dev/null 2>&1 &")
        # A block in the page cache was flushed once a later flush has begun.
        flushed = {}
        for ring in rings:
            while not flushed.get(ring):
                flushed[ring] = samples(ring).get(number)
            seen = flushed[ring]
            for _ in range(2):
                while (now := samples(ring)[number]) == seen:
                    pass
                seen = now
        guest.run(f"usleep {chance.randrange(200000)}")
        guest.power_cycle()
        for ring in rings:
            found = samples(ring)
            assert found.pop(number) >= flushed[ring] and found == kept[ring]
            kept[ring] = samples(ring)


def test_reserved_ram_keeps_what_came_just_before_a_panic(boot, host):
    guest = boot(resets=True, append=f"memmap=1M${RESERVED:#x}", **steady_at(3))
    start = f"{RECORD} -o /dev/mem@{RESERVED:#x} --size 1M --format-device --save /data/saved"
    refused(guest, "-o /dev/mem@0x8000000 --size 1M --format-device", "reserved")
    refused(guest, "-o /dev/mem", "name the region")

    guest.run(f"{start} -a -- hot 0 >/dev/null 2>&1 &")
    guest.wait_until(f"[ $(mote send /dev/mem@{RESERVED:#x} --size 1M | wc -c) -gt 10000 ]")
    # The kernel log's clock is not the recording's, but the uptime is.
    guest.send("read up idle </proc/uptime; echo \"<0>last words $up\" >/dev/kmsg; "
               "echo c >/proc/sysrq-trigger")
    guest.wait_for_boot()

    assert "saved 1 earlier recording" in guest.run(f"{start} -- hot 20").stderr
    script = host("script", "--sysroot", guest.sysroot, guest.get("/data/saved")).stdout
    last_sample = max(map(float, re.findall(r" (\d+\.\d{6,}):", script)))
    last_words = float(re.search(r"last words ([\d.]+)", guest.console)[1])
    print(f"the recording ends {1000 * (last_words - last_sample):.0f} ms before the panic")
    # Well within the usual flush interval.
    assert "hot_leaf" in script and last_words - last_sample < 0.5

    guest.run(f"{start} -- true")
    assert len(info(host, guest.get("/data/saved"))["recordings"]) == 2


@pytest.mark.guests("arm")
def test_reserved_ram_that_only_the_device_tree_names(machine, boot, host, tool, tmp_path):
    tree = tmp_path / "tree.dtb"
    run(*machine.board.qemu.split(), "-machine", f"dumpdtb={tree}", "-nodefaults", "-nic", "none",
        "-display", "none", "-smp", machine.board.cpus, "-m", machine.board.memory)
    top, ring, mapped = "/reserved-memory", "60000000", "61000000"
    for node, *words in ((top, "#address-cells", 2), (top, "#size-cells", 2), (top, "ranges"),
                         (f"{top}/ring", "reg", 0, ring, 0, 100000), (f"{top}/ring", "no-map"),
                         (f"{top}/mapped", "reg", 0, mapped, 0, 100000)):
        tool("fdtput")("-p", "-t", "x", tree, node, *words)
    guest = boot(resets=True, qemu=("-dtb", str(tree)))
    assert "eserved" not in guest.run("cat /proc/iomem").stdout

    # Too long; not no-map; and a hole with no RAM.
    for region in f"{ring} --size 2M", f"{mapped} --size 1M", "f0000000 --size 1M":
        refused(guest, f"-o /dev/mem@0x{region} --format-device", "reserved")
    guest.run(f"{RECORD} -o /dev/mem@0x{ring} --size 1M --format-device -- hot 100")
    guest.reset_by("reboot -f")
    sent = guest.run(f"mote send /dev/mem@0x{ring} --size 1M").data
    assert info(host, "-", input=sent)["samples"]


def test_pmsg_on_a_stand_in(boot, host):
    """No guest kernel has CONFIG_PSTORE_PMSG. A file is the device, and tail does the wrapping."""
    guest, parameters = boot(), "/sys/module/ramoops/parameters"
    refused(guest, "-o /dev/pmsg0", "CONFIG_PSTORE_PMSG")
    guest.run("mount -t tmpfs tmpfs /sys/module && mount -t tmpfs tmpfs /sys/fs && "
              f"mkdir -p {parameters} && echo 65536 >{parameters}/pmsg_size && touch /dev/pmsg0 && "
              f"{RECORD} -F 10000 -o /dev/pmsg0 -- sh -c "
              "'until [ $(wc -c </dev/pmsg0) -gt 70000 ]; do hot 300; done' && "
              "mkdir /sys/fs/pstore && tail -c 65536 /dev/pmsg0 >/sys/fs/pstore/pmsg-ramoops-0")
    assert "--save" in guest.run(f"{RECORD} -o /dev/pmsg0 -- true").stderr
    assert "saved 1" in guest.run(f"{RECORD} -o /dev/pmsg0 --save /data/saved -- true").stderr
    assert not guest.run("ls /sys/fs/pstore").lines
    # The same again, after systemd has moved it. A later start leaves it alone.
    archive = "/var/lib/systemd/pstore"
    guest.run(f"mkdir -p {archive} && tail -c 65536 /dev/pmsg0 >{archive}/pmsg-ramoops-0")
    for is_new in True, False:
        said = guest.run(f"{RECORD} -o /dev/pmsg0 --save /data/archived -- true").stderr
        assert (archive in said) == is_new
    assert guest.run(f"ls {archive}").lines == ["pmsg-ramoops-0.saved"]
    assert info(host, guest.get("/data/archived"), "--recording", 1)["samples"]

    saved = guest.get("/data/saved")
    assert not info(host, saved)["damaged_bytes"]
    assert hot_share(host, saved, "--sysroot", guest.sysroot) > 0.3
