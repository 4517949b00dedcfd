"""What a build of the device program takes in flash and RAM, and what it may take."""

from dataclasses import dataclass
from pathlib import Path

from rig.process import run

KIB = 1024

# In bytes, on every board. 'make test' enforces the budgets, which hold the largest board where it
# is. 'make bench' reports against the goals: lower a budget whenever the program nears its goal.
FILE_BUDGET = {"tiny": 70 * KIB, "defconfig": 208 * KIB, "full": 512 * KIB}
FILE_GOAL = {"tiny": 48 * KIB, "defconfig": 144 * KIB, "full": 512 * KIB}
BSS_BUDGET = {"tiny": 384 * KIB}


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

    def excess(self, profile: str) -> list[str]:
        """A sentence for each budget that is exceeded."""
        limits = (("file", self.file, FILE_BUDGET[profile]),
                  ("bss", self.bss, BSS_BUDGET.get(profile, self.bss)))
        return [f"{what} is {size - budget} bytes over {budget // KIB} KiB"
                for what, size, budget in limits if size > budget]
