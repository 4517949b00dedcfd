"""Checksums and comparisons give the same with a processor's own instructions as without."""

import pytest

from rig import build
from rig.board import BOARDS
from rig.process import ROOT

# For each board: QEMU's name, its folder in arch/, and processors with what mote finds in them.
PROCESSORS = {
    "x86_64": ("x86_64", "x86", {"qemu64": "", "Nehalem": "crc", "max": "crc vectors",
                                 "max,-xsave": "crc"}),
    "i386": ("i386", "x86", {"pentium2": "", "max": "crc vectors"}),
    "arm64": ("aarch64", "arm64", {"cortex-a53": "crc vectors"}),
    "arm": ("arm", None, {"cortex-a7": ""}),
    "riscv64": ("riscv64", None, {"rv64": ""}),
    "mips": ("mips", None, {"24Kc": ""}),
    "mipsel": ("mipsel", None, {"24Kc": ""}),
}


@pytest.mark.parametrize("board", BOARDS)
def test_they_agree_with_the_plain_code(tool, board):
    emulator, folder, processors = PROCESSORS[board]
    prefix = f"arch/{folder}/" if folder else "arch/no_"
    sources = ["core/block/crc32c.c", "core/codec/same_lines.c", f"{prefix}crc32c.c",
               f"{prefix}vectors.c"]
    program = build.program("instructions", board, sources=tuple(ROOT / each for each in sources))
    for processor, found in processors.items():
        assert tool(f"qemu-{emulator}")("-cpu", processor, program).stdout.strip() == found
