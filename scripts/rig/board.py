"""The emulated boards, as board/qemu-*/qemu.ini describes them, and the kernels they boot."""

import os
import platform
from configparser import ConfigParser
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from rig.process import ROOT, Failure, run, setup

# modprobe and mke2fs are not on an ordinary user's path.
os.environ["PATH"] += ":/usr/sbin:/sbin"

QEMU_PACKAGES = {"amd64": "x86", "i386": "x86", "arm64": "arm", "armhf": "arm"}

# What a module asks the kernel to load at run time; guests have no modprobe to answer.
IMPLIED_MODULES = {
    "ext4": ["crc32c_generic"],
    "vfat": ["nls_cp437", "nls_ascii", "nls_utf8"],
}


@dataclass(frozen=True)
class Board:
    name: str
    debian: str
    flavour: str
    kernels: str
    qemu: str
    console: str
    uart_device: str
    uart: str
    compat: str = ""
    frame_flags: str = ""
    accel: str = "tcg"

    @property
    def qemu_package(self) -> str:
        return "qemu-system-" + QEMU_PACKAGES.get(self.debian, "misc")


def _read(path: Path) -> Board:
    parser = ConfigParser()
    parser.read(path)
    return Board(path.parent.name.removeprefix("qemu-"), **parser["board"])


BOARDS = {board.name: board for board in map(_read, sorted(ROOT.glob("board/qemu-*/qemu.ini")))}

# The board whose programs run on this machine.
NATIVE = platform.machine().replace("aarch64", "arm64")


def find_board(name: str) -> Board:
    """Takes 'arm64' or 'qemu-arm64'."""
    try:
        return BOARDS[name.removeprefix("qemu-")]
    except KeyError:
        known = ", ".join("qemu-" + known for known in BOARDS)
        raise Failure(f"no board '{name}'; there are: {known}") from None


def _allowed(variable: str, value: str) -> bool:
    names = os.environ.get(variable, "").replace(",", " ").replace("qemu-", "").split()
    return not names or value in names


@dataclass(frozen=True)
class Machine:
    """A board with one of its kernels."""

    board: Board
    kernel: str

    @classmethod
    def named(cls, board: str, kernel: str = "") -> "Machine":
        """Without `kernel`, the board's newest."""
        found = find_board(board)
        kernels = found.kernels.split()
        if kernel and kernel not in kernels:
            raise Failure(f"{board} has no kernel {kernel}; there are: {found.kernels}")
        return cls(found, kernel or kernels[0])

    def __str__(self) -> str:
        return f"{self.board.name}-{self.kernel}"

    @cached_property
    def folder(self) -> Path:
        """Holds vmlinuz, config and lib/modules."""
        return setup("kernel", self.board.debian, self.board.flavour, self.kernel)

    @property
    def wanted(self) -> bool:
        """BOARDS= and KERNELS= in the environment narrow a run."""
        return _allowed("BOARDS", self.board.name) and _allowed("KERNELS", self.kernel)

    def modules(self, *names: str) -> dict[str, Path]:
        """The files to load for these modules, in order, by module name. Built-ins have none."""
        wanted = [each for name in names for each in (*IMPLIED_MODULES.get(name, ()), name)]
        release = next((self.folder / "lib/modules").iterdir()).name
        steps = run("modprobe", "--dirname", self.folder, "--set-version", release,
                    "--config", os.devnull, "--show-depends", "--all", *wanted)
        files = [Path(line.split()[1]) for line in steps.lines if line.startswith("insmod")]
        # A driver for one processor's CRC instructions refuses to load on another.
        return {file.name.split(".")[0].replace("-", "_"): file
                for file in files if "/kernel/arch/" not in str(file)}


MACHINES = [Machine(board, kernel) for board in BOARDS.values() for kernel in board.kernels.split()]
