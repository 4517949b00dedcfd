"""What the programs take in flash."""

from rig import build
from rig.board import BOARDS, NATIVE
from rig.footprint import BSS_BUDGET, FILE_GOAL, KIB, Footprint
from rig.process import setup
from table import at_most, heading, row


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
        sizes = [Footprint.of(build.mote(board, profile)) for board in BOARDS]
        row(f"{profile}, on the board where it is largest",
            {"mote": [max(each.file for each in sizes) / KIB]}, at_most(FILE_GOAL[profile] / KIB))
        if profile in BSS_BUDGET:
            row("… its bss", {"mote": [max(each.bss for each in sizes) / KIB]},
                at_most(BSS_BUDGET[profile] / KIB))
