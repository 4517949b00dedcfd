"""What else looks like flash: mtdblock, MLC, UBI, RAM, and partitions that cannot be written."""

import pytest

from recordings import info
from test_sinks_guest import RECORD, record_twice, refused

# Pages of 2 KiB in erase blocks of 128 KiB. The third byte gives the bits in a cell.
SLC = "id_bytes=0xec,0xf1,0x00,0x95"
MLC = "id_bytes=0xec,0xf1,0x04,0x95"


@pytest.fixture
def nand(guest):
    """Loads nandsim, whose first partition is /dev/mtd0. Afterwards no flash is left."""
    def load(parameters):
        guest.modprobe("nandsim", parameters)
        guest.wait_until("test -e /dev/mtd0")

    yield load
    guest.run("for name in jffs2 mtdblock ubi nandsim mtdram; do rmmod $name; done; "
              "! test -e /dev/mtd0")


def test_mtdblock_stands_for_the_raw_device(guest, host, nand):
    nand(f"{SLC} parts=8,8 badblocks=0")
    guest.modprobe("mtdblock")
    # The block device could not pass the bad block.
    record_twice(guest, host, "/dev/mtdblock0", dump="/dev/mtd0")

    # A ring that a block device has written, with blocks that cross the erase blocks.
    guest.run(f"rm -f old; {RECORD} -F 10000 -I -o old --size 1M -- sh -c 'until [ $(mote send old "
              "| wc -c) -gt 300000 ]; do hot 500; done' && cat old >/dev/mtdblock1")
    before = info(host, guest.get("/tmp/old"))
    guest.run(f"{RECORD} -o /dev/mtdblock1 -- hot 20")
    sent = guest.run("mote send /dev/mtdblock1").data
    after = info(host, "-", "--recording", 1, input=sent)
    assert after["samples"] == before["samples"] and len(after["recordings"]) == 2

    guest.run("mv /dev/mtd1 /dev/elsewhere")
    refused(guest, "-o /dev/mtdblock1", "mknod /dev/mtd1 c 90 2")
    guest.run("mv /dev/elsewhere /dev/mtd1")


def test_mlc_is_only_read(guest, nand):
    nand(f"{MLC} parts=8")
    assert guest.read("/sys/class/mtd/mtd0/type") == b"mlc-nand\n"
    refused(guest, "-o /dev/mtd0 --format-device", "is MLC NAND")
    assert "MLC" not in guest.run("mote send /dev/mtd0", check=False).stderr


def test_ubi_volumes(guest, host, nand):
    """With small pages a logical erase block has 15.5 KiB, so the ring takes them in pairs."""
    guest.need("ubimkvol", "ubiupdatevol")
    nand("parts=64 badblocks=3")
    # By default, UBI would keep the whole partition in reserve for the chip's bad blocks.
    guest.modprobe("ubi", "mtd=0,0,1")
    guest.run("ubimkvol /dev/ubi0 -N ring -s 200000 && ubimkvol /dev/ubi0 -N other -s 200000 && "
              "ubimkvol /dev/ubi0 -N fixed -s 200000 -t static")
    refused(guest, "-o /dev/mtd0 --format-device", "attached to UBI")
    refused(guest, "-o /dev/ubi0_2 --format-device", "static UBI volume")
    guest.run("echo theirs >theirs && ubiupdatevol /dev/ubi0_1 theirs")
    refused(guest, "-o /dev/ubi0_1", "--format-device")

    record_twice(guest, host, "/dev/ubi0_0")
    guest.run(f"for lap in 1 2 3; do {RECORD} -I -F 4000 -o /dev/ubi0_0 --flush 5ms -- hot 700 "
              "|| exit; done; rmmod ubi; insmod /lib/modules/ubi.ko mtd=0,0,1 block=0,1")
    facts = info(host, "-", input=guest.run("mote send /dev/ubi0_0").data)
    assert facts["samples"] and not facts["damaged_bytes"]
    assert facts["recordings"][0]["number"] > 1
    refused(guest, "-o /dev/ubi0_1 --format-device", "ubiblock")


def test_ram_with_one_erase_block_and_a_read_only_node(guest, host, nand):
    """That is how SPI FRAM and MRAM appear."""
    guest.modprobe("mtdram", "total_size=128 erase_size=128")
    record_twice(guest, host, "/dev/mtd0")
    refused(guest, "-o /dev/mtd0ro", "it is read-only")
    assert guest.run("mote send /dev/mtd0ro").data
