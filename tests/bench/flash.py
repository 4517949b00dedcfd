"""What the programs take in flash."""

from rig import build
from rig.board import BOARDS, NATIVE
from rig.footprint import KIB, Footprint, is_mips
from rig.process import setup
from table import at_most, heading, row

# In KiB. The ceilings that the tests enforce are in rig/footprint.py.
GOALS = {"tiny": 60, "vitals": 80, "defconfig": 224}
TINY_BSS_GOAL = 384


def _with_libraries(package, program):
    """Less libc and the loader, which a device has anyway."""
    tree = setup("program", BOARDS[NATIVE].debian, package, program) / "root"
    return sum(path.stat().st_size for path in tree.rglob("*")
               if path.is_file() and not path.name.startswith(("libc.", "ld-")))


def size(folder):
    heading("Size, KiB")
    row(f"{NATIVE} defconfig; peers with their libraries",
        {"mote": [build.mote().stat().st_size / KIB],
         "perf": [_with_libraries("linux-perf", "perf") / KIB],
         "trace-cmd": [_with_libraries("trace-cmd", "trace-cmd") / KIB]})
    for profile in build.PROFILES:
        sizes = {board: Footprint.of(build.mote(board, profile)) for board in BOARDS}
        mips = [sizes.pop(board) for board in BOARDS if is_mips(board)]
        row(f"{profile}, on the board where it is largest, but for MIPS",
            {"mote": [max(each.file for each in sizes.values()) / KIB]},
            *([at_most(GOALS[profile])] if profile in GOALS else []))
        if profile == "tiny":
            row("… its bss", {"mote": [max(each.bss for each in sizes.values()) / KIB]},
                at_most(TINY_BSS_GOAL))
        if mips:
            row("… on MIPS", {"mote": [max(each.file for each in mips) / KIB]})
