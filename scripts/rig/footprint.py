"""What a build of the device program takes in flash and RAM, and what it may take."""

from dataclasses import dataclass
from pathlib import Path

from rig.process import run

KIB = 1024

# In bytes: what the largest board takes, and 2 or 3 KiB of room. 'make test' enforces them.
# Lower a budget whenever the program shrinks.
FILE_BUDGET = {"tiny": 81 * KIB, "vitals": 167 * KIB, "defconfig": 374 * KIB, "full": 662 * KIB}
BSS_BUDGET = {"tiny": 413 * KIB}
# The same program takes this much more of MIPS instructions.
MIPS_FACTOR = 4 / 3


def is_mips(board: str) -> bool:
    return board.startswith("mips")


@dataclass(frozen=True)
class Footprint:
    file: int
    code: int   # with constants
    data: int
    bss: int

    @classmethod
    def of(cls, program: Path) -> "Footprint":
        code, data, bss = map(int, run("size", program).lines[1].split()[:3])
        return cls(program.stat().st_size, code, data, bss)

    def excess(self, board: str, profile: str) -> list[str]:
        """A sentence for each budget that is exceeded."""
        factor = MIPS_FACTOR if is_mips(board) else 1
        limits = (("file", self.file, int(factor * FILE_BUDGET[profile])),
                  ("bss", self.bss, int(factor * BSS_BUDGET.get(profile, self.bss))))
        return [f"{what} is {size - budget} bytes over {budget // KIB} KiB"
                for what, size, budget in limits if size > budget]
