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

QEMU_PACKAGES = {"amd64": "x86", "i386": "x86", "arm64": "arm", "armhf": "arm",
                 "mips": "mips", "mipsel": "mips"}

# What a module asks the kernel to load at run time; guests have no modprobe to answer.
IMPLIED_MODULES = {
    "ext4": ["crc32c_generic"],
    "vfat": ["nls_cp437", "nls_ascii", "nls_utf8"],
}


@dataclass(frozen=True)
class Board:
    name: str
    debian: str
    qemu: str
    console: str
    uart: str
    uart_device: str = ""
    flavour: str = ""
    kernels: str = ""
    own_kernels: str = ""
    named_kernels: str = ""
    compat: str = ""
    frame_flags: str = ""
    accel: str = "tcg"
    cpus: str = "2"
    memory: str = "768"
    storage: str = "disk"
    qemu_16k: str = ""

    @property
    def all_kernels(self) -> list[str]:
        return f"{self.kernels} {self.own_kernels} {self.named_kernels}".split()

    @property
    def is_pc(self) -> bool:
        return self.debian in ("amd64", "i386")

    @property
    def has_flash(self) -> bool:
        """Its root is a squashfs, and /data is JFFS2 on NOR flash."""
        return self.storage == "flash"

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
        kernels = found.all_kernels
        if kernel and kernel not in kernels:
            raise Failure(f"{board} has no kernel {kernel}; there are: {' '.join(kernels)}")
        return cls(found, kernel or kernels[0])

    def __str__(self) -> str:
        return f"{self.board.name}-{self.kernel}"

    @property
    def has_own_kernel(self) -> bool:
        """It is built here, from board/qemu-NAME/linux-KERNEL.config, and has no modules."""
        return self.kernel in self.board.own_kernels.split()

    @property
    def qemu(self) -> list[str]:
        """The emulator with its machine options."""
        more = self.board.qemu_16k if self.kernel.endswith("-16k") else ""
        return f"{self.board.qemu} {more}".split()

    @cached_property
    def folder(self) -> Path:
        """Holds vmlinuz and config, and for Debian's kernels lib/modules."""
        if self.has_own_kernel:
            config = ROOT / f"board/qemu-{self.board.name}/linux-{self.kernel}.config"
            return setup("own-kernel", self.board.debian, str(config))
        return setup("kernel", self.board.debian, self.board.flavour, self.kernel)

    @property
    def wanted(self) -> bool:
        """BOARDS= and KERNELS= in the environment narrow a run."""
        return _allowed("BOARDS", self.board.name) and _allowed("KERNELS", self.kernel)

    def modules(self, *names: str) -> dict[str, Path]:
        """The files to load for these modules, in order, by module name. Built-ins have none."""
        if self.has_own_kernel:
            return {}
        wanted = [each for name in names for each in (*IMPLIED_MODULES.get(name, ()), name)]
        if self.kernel == "newest":  # its ext4 calls the CRC directly
            wanted = [name for name in wanted if name != "crc32c_generic"]
        release = next((self.folder / "lib/modules").iterdir()).name
        steps = run("modprobe", "--dirname", self.folder, "--set-version", release,
                    "--config", os.devnull, "--show-depends", "--all", *wanted)
        files = [Path(line.split()[1]) for line in steps.lines if line.startswith("insmod")]
        # A driver for one processor's CRC instructions refuses to load on another.
        return {file.name.split(".")[0].replace("-", "_"): file
                for file in files if "/kernel/arch/" not in str(file)}


MACHINES = [Machine(board, kernel) for board in BOARDS.values() for kernel in board.all_kernels]
