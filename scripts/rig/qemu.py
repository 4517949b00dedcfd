"""One QEMU process, and the line to the agent inside it (agent.c)."""

import socket
import struct
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Sequence

from rig.board import Machine
from rig.process import TIMEOUT, Failure, Result, run, setup

DISK_SIZE = 512 << 20
SPARE_DISK_SIZE = 64 << 20
FLASH_SIZE = 4 << 20
# The last skips a test of the PC's timer, which fails when QEMU has to wait for a processor.
KERNEL_ARGUMENTS = "quiet panic=-1 oops=panic cryptomgr.notests no_timer_check"
PSTORE_MIB = 2

READY = b"RDY\n"
REQUEST = struct.Struct("<III")
REPLY = struct.Struct("<iII")
TIMED_OUT = -1
# Seconds that the agent gets, past a command's own time, to report that it killed it.
GRACE = 120


def steady_at(shift: int) -> dict[str, Any]:
    """Hardware whose clock counts 2**shift ns for each instruction.

    The clock so stops while QEMU waits for a processor. Only idling takes real time, and may take
    longer. QEMU is fair to just one such CPU. The RTC follows, as a MIPS kernel measures its
    clock's rate against it.
    """
    return {"cpus": 1, "qemu": ("-icount", f"shift={shift}", "-rtc", "clock=vm")}


@dataclass(frozen=True)
class Hardware:
    cpus: int
    memory: int                 # MiB
    append: str = ""            # more kernel arguments
    qemu: Sequence[str] = ()    # more QEMU arguments
    resets: bool = False        # a panic or 'reboot' restarts the guest and keeps its RAM
    pstore: bool = False        # ramoops, in RAM that the kernel leaves alone; implies resets
    watchdog: bool = False      # an i6300esb, whose driver tells of its resets; implies resets


class Qemu:
    """`folder` holds the initramfs, the disks and the logs, which outlive the process."""

    def __init__(self, machine: Machine, folder: Path, hardware: Hardware):
        self.machine, self.folder, self.hardware = machine, folder, hardware
        self.initramfs = folder / ("root.squashfs" if machine.board.has_flash else "initramfs.cpio")
        self.disk = folder / "disk.img"
        self.spare_disk = folder / "spare.img"
        self.uart_log = folder / "uart.log"
        self._console_log = folder / "console.log"
        self._process: subprocess.Popen[bytes] | None = None

        setup("packages", "guest", machine.board.qemu_package)
        for image, size in ((self.disk, DISK_SIZE), (self.spare_disk, SPARE_DISK_SIZE)):
            with image.open("wb") as file:
                file.truncate(size)
        if machine.board.has_flash:
            self.disk.write_bytes(b"\xff" * FLASH_SIZE)
        else:
            # Initialized now, or a kernel thread would do it in the middle of a test.
            run("mke2fs", "-q", "-t", "ext4", "-E", "lazy_itable_init=0,lazy_journal_init=0",
                self.disk)

    @property
    def pstore_address(self) -> int:
        """Where neither firmware nor QEMU writes at a reset."""
        if self.machine.board.is_pc:
            return 0x10000000
        return 0x40000000 + (self.hardware.memory - PSTORE_MIB << 20)

    def _reservation(self) -> str:
        if not self.hardware.pstore:
            return ""
        if self.machine.board.is_pc:
            return f"memmap={PSTORE_MIB}M${self.pstore_address:#x}"
        return f"mem={self.hardware.memory - PSTORE_MIB}M"

    def _arguments(self, agent_fd: int) -> list[str]:
        board, hardware = self.machine.board, self.hardware
        resets = hardware.resets or hardware.pstore or hardware.watchdog
        # The host's page cache survives the death of QEMU, so flushes need not reach its disk.
        drive = "format=raw,if=none,cache=unsafe"
        root, first_disk, storage = "", self.disk, ["-initrd", str(self.initramfs)]
        if board.has_flash:
            root, first_disk = "root=/dev/vda init=/sbin/overlay-root", self.initramfs
            storage = ["-drive", f"file={self.disk},format=raw,if=pflash,cache=unsafe"]
        return [
            # QEMU dies with us, however we end.
            "setpriv", "--pdeathsig", "KILL", *self.machine.qemu,
            *([] if resets else ["-no-reboot"]),
            "-accel", board.accel, "-nodefaults", "-nic", "none", "-display", "none",
            "-smp", str(hardware.cpus), "-m", str(hardware.memory),
            "-kernel", str(self.machine.folder / "vmlinuz"), *storage,
            "-append", f"console={board.console} {KERNEL_ARGUMENTS} {root} "
                       f"{self._reservation()} {hardware.append}",
            "-chardev", f"file,id=console,path={self._console_log},append=on",
            "-serial", "chardev:console",
            "-chardev", f"file,id=uart,path={self.uart_log},append=on",
            *(["-device", f"{board.uart_device},chardev=uart"] if board.uart_device else
              ["-serial", "chardev:uart"]),
            "-chardev", f"socket,id=agent,fd={agent_fd}",
            "-device", "virtio-serial-pci,max_ports=2,ioeventfd=off",
            "-device", "virtserialport,chardev=agent",
            "-drive", f"file={first_disk},id=disk,{drive}",
            "-device", "virtio-blk-pci,drive=disk",
            "-drive", f"file={self.spare_disk},id=spare,{drive}",
            "-device", "virtio-blk-pci,drive=spare",
            *(["-device", "i6300esb"] if hardware.watchdog else []),
            *hardware.qemu,
        ]

    @property
    def alive(self) -> bool:
        return self._process is not None and self._process.poll() is None

    @property
    def console(self) -> str:
        """All that the kernel, init and QEMU have printed."""
        return self._console_log.read_text(errors="replace")

    def start(self, wait: bool = True) -> None:
        """Powers the guest on; after kill(), with the disks as they were left."""
        self._line, far_end = socket.socketpair()
        with far_end, self._console_log.open("ab") as log:
            self._process = subprocess.Popen(
                self._arguments(far_end.fileno()), pass_fds=[far_end.fileno()],
                stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        if wait:
            self.wait_for_boot()

    def kill(self) -> None:
        """Cuts the power."""
        if self._process:
            self._process.kill()
            self._process.wait()
            self._line.close()
            self._process = None

    def wait_for_boot(self) -> None:
        """Also after a reset, when it skips the reply to a command that was under way."""
        self._line.settimeout(TIMEOUT)
        seen = b""
        while not seen.endswith(READY):
            seen += self._receive(1)

    def send(self, command: str, input: bytes = b"", timeout: int = TIMEOUT) -> None:
        """Starts a command and does not wait: for one that ends in a panic, a reset or kill()."""
        self._line.settimeout(timeout + GRACE)
        script = command.encode()
        self._line.sendall(REQUEST.pack(timeout, len(script), len(input)) + script + input)

    def run(self, command: str, check: bool = True, input: bytes = b"",
            timeout: int = TIMEOUT) -> Result:
        """Runs a shell command as root in /tmp. Jobs that it puts in the background live on."""
        self.send(command, input, timeout)
        status, output_len, error_len = REPLY.unpack(self._receive(REPLY.size))
        result = Result(command, status, self._receive(output_len),
                        self._receive(error_len).decode(errors="replace"))
        if status == TIMED_OUT:
            raise Failure(f"killed after {timeout} s:\n{result!r}")
        return result.checked() if check else result

    def _receive(self, size: int) -> bytes:
        data = bytearray()
        try:
            while len(data) < size:
                part = self._line.recv(min(size - len(data), 1 << 20))
                if not part:
                    raise EOFError("QEMU ended")
                data += part
        except (OSError, EOFError) as error:
            self.kill()
            raise Failure(f"lost the {self.machine} guest ({error}); its console:\n"
                          f"{self.console[-6000:]}") from None
        return bytes(data)
