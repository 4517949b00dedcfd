"""A running system to try mote on: files in and out, programs, modules and peers on demand."""

import io
import shutil
import tarfile
from pathlib import Path, PurePosixPath
from shlex import quote
from typing import Any, Mapping

from rig import build, initramfs
from rig.board import Machine
from rig.initramfs import Content
from rig.process import TIMEOUT, setup
from rig.qemu import PSTORE_MIB, Hardware, Qemu

# Debian's package, for programs that are not named like it.
PACKAGES = {"perf": "linux-perf", "xz": "xz-utils", "sar": "sysstat", "sadc": "sysstat",
            "sadf": "sysstat", "ubimkvol": "mtd-utils", "ubiupdatevol": "mtd-utils"}
# The programs that a program runs.
HELPERS = {"sar": ["sadc"]}


class Guest(Qemu):
    """BusyBox with /usr/bin/mote, an ext4 disk on /data, a blank /dev/vdb and a second UART.

    `files` are in the root file system when it boots, and may replace its own. `profile` picks the
    mote to install, if any. Other options are those of Hardware. Use it in a `with` statement, or
    call start() and kill().
    """

    def __init__(self, machine: Machine, folder: Path, files: Mapping[str, Content] | None = None,
                 profile: str | None = "defconfig", **hardware: Any):
        board = machine.board
        hardware = {"cpus": int(board.cpus), "memory": int(board.memory), **hardware}
        super().__init__(machine, folder, Hardware(**hardware))
        self.board, self.kernel, self.uart = board.name, machine.kernel, board.uart
        # A copy of every file given to the guest, for mote-host --sysroot.
        self.sysroot = folder / "root"
        self._uart_taken = 0

        initramfs.populate(self.sysroot, machine, self._drivers())
        if profile:
            initramfs.place(self.sysroot, "/usr/bin/mote", build.mote(self.board, profile))
        for path, content in (files or {}).items():
            (self.sysroot / path.lstrip("/")).unlink(missing_ok=True)
            initramfs.place(self.sysroot, path, content)
        initramfs.pack(self.sysroot, self.initramfs)

    def _drivers(self) -> dict[str, str]:
        drivers = {}
        if self.hardware.pstore:
            # A max_reason of 3 also keeps the log of an emergency restart, such as softdog's.
            drivers["ramoops"] = (f"mem_address={self.pstore_address:#x} record_size=16384 "
                                  f"mem_size={PSTORE_MIB << 20} max_reason=3")
        if self.hardware.watchdog:
            drivers["i6300esb"] = ""
        return drivers

    def __enter__(self) -> "Guest":
        self.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.kill()

    def power_cycle(self) -> None:
        """Cuts the power and boots again. Only the disks and `files` are still there."""
        self.kill()
        self.start()

    def reset_by(self, command: str) -> None:
        """Runs a command that ends in a warm reset, such as `reboot`, and waits for the boot."""
        self.send(command)
        self.wait_for_boot()

    def panic(self) -> None:
        """The task that panics is `sh`. This needs `resets`, or `pstore` to leave a trace."""
        self.reset_by("echo c >/proc/sysrq-trigger")

    def starve_watchdog(self, seconds: int = 2) -> None:
        """Arms the `watchdog`, never feeds it, and waits for the next boot."""
        self.reset_by(f"watchdog -F -T {seconds} -t 100000 /dev/watchdog")

    def wait_until(self, condition: str, timeout: int = TIMEOUT) -> None:
        """Waits for a shell command to succeed."""
        self.run(f"until {condition}; do sleep 0.05; done", timeout=timeout)

    def put(self, content: Content, path: str) -> str:
        """Writes an executable file from a Path, bytes or text, and returns its absolute path."""
        target = PurePosixPath("/tmp", path)
        name = quote(str(target))
        self.run(f"mkdir -p {quote(str(target.parent))} && rm -f {name} && cat >{name} && "
                 f"chmod 755 {name}", input=initramfs.content_of(content))
        initramfs.place(self.sysroot, str(target), content)
        return str(target)

    def read(self, path: str) -> bytes:
        return self.run(f"cat {quote(path)}").data

    def get(self, path: str, to: Path | None = None) -> Path:
        """Copies a file out; by default into a fresh folder, under its own name."""
        if to is None:
            to = self.folder / f"got{len(list(self.folder.glob('got*')))}" / Path(path).name
            to.parent.mkdir()
        to.write_bytes(self.read(path))
        return to

    def take_uart(self) -> bytes:
        """What has left the second UART since the last call."""
        data = self.uart_log.read_bytes()[self._uart_taken:]
        self._uart_taken += len(data)
        return data

    def program(self, source: str, name: str = "", compat: bool = False, **options: Any) -> str:
        """Installs tests/system/programs/SOURCE.c as /usr/bin/NAME; see build.program().

        With `compat` it is a 32-bit program for this 64-bit guest, by default named SOURCE32.
        """
        board = self.machine.board.compat if compat else self.board
        name = name or source + ("32" if compat else "")
        return self.put(build.program(source, board, **options), f"/usr/bin/{name}")

    def mote(self, profile: str) -> str:
        """Installs another build as /usr/bin/mote-PROFILE."""
        return self.put(build.mote(self.board, profile), f"/usr/bin/mote-{profile}")

    def need(self, *programs: str) -> None:
        """Installs programs of Debian 13, such as perf, trace-cmd, atop and sar, where it does."""
        for program in (each for name in programs for each in (name, *HELPERS.get(name, ()))):
            mark = f"/run/have-{program}"
            if self.run(f"test -e {mark}", check=False).status == 0:
                continue
            tree = setup("program", self.machine.board.debian, PACKAGES.get(program, program),
                         program) / "root"
            archive = io.BytesIO()
            with tarfile.open(fileobj=archive, mode="w", format=tarfile.GNU_FORMAT) as tar:
                for entry in tree.iterdir():
                    tar.add(entry, entry.name)
            self.run(f"tar -xo -C / && touch {mark}", input=archive.getvalue())
            shutil.copytree(tree, self.sysroot, dirs_exist_ok=True)

    def modprobe(self, module: str, parameters: str = "") -> None:
        """Loads a module and those it needs, unless loaded already."""
        loaded = self.run("cut -d' ' -f1 /proc/modules").lines
        for name, file in self.machine.modules(module).items():
            if name not in loaded:
                path = self.put(initramfs.module_image(file), f"/lib/modules/{name}.ko")
                self.run(f"insmod {path} {parameters if name == module.replace('-', '_') else ''}")
