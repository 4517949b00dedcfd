"""A guest's root file system: BusyBox, the agent, and the modules that reach its disk and port."""

import lzma
import os
import shutil
import stat
from pathlib import Path
from typing import Mapping

from rig import build
from rig.board import Machine
from rig.process import run, setup

HERE = Path(__file__).parent
BOOT_MODULES = ("virtio_pci", "virtio_console", "virtio_blk", "ext4")
FOLDERS = "bin sbin usr/bin usr/sbin usr/lib usr/lib64 dev proc sys tmp run var/run data mnt root"
LINKS = {"init": "bin/busybox", "sbin/init": "../bin/busybox", "bin/sh": "busybox",
         "lib": "usr/lib", "lib64": "usr/lib64"}

# A file to copy, or its content.
Content = os.PathLike[str] | bytes | str


def content_of(content: Content) -> bytes:
    if isinstance(content, os.PathLike):
        return Path(content).read_bytes()
    return content.encode() if isinstance(content, str) else content


def module_image(path: Path) -> bytes:
    """Unpacked here, where it is quicker than under emulation."""
    return lzma.decompress(path.read_bytes()) if path.suffix == ".xz" else path.read_bytes()


def place(root: Path, path: str, content: Content) -> None:
    """Writes an executable file into a tree."""
    target = root / path.lstrip("/")
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_bytes(content_of(content))
    target.chmod(0o755)


def populate(root: Path, machine: Machine, drivers: Mapping[str, str]) -> None:
    """`drivers` are more modules to load before the services start, with their parameters."""
    shutil.copytree(HERE / "root", root)
    for folder in FOLDERS.split():
        (root / folder).mkdir(parents=True, exist_ok=True)
    (root / "tmp").chmod(0o1777)

    place(root, "/bin/busybox", setup("busybox", machine.board.debian))
    data = "mtd1 /data jffs2" if machine.board.has_flash else "/dev/vda /data ext4"
    place(root, "/etc/fstab", f"{data} defaults 0 0\n")
    for link, target in LINKS.items():
        (root / link).symlink_to(target)
    place(root, "/sbin/rig-agent", build.program(HERE / "agent.c", machine.board.name))

    modules = machine.modules(*BOOT_MODULES, *drivers)
    for name, file in modules.items():
        place(root, f"/lib/modules/{name}.ko", module_image(file))
    place(root, "/etc/modules",
          "".join(f"/lib/modules/{name}.ko {drivers.get(name, '')}\n" for name in modules))


def _entry(inode: int, name: str, mode: int, data: bytes) -> bytes:
    """One member of a 'newc' cpio archive, owned by root."""
    fields = (inode, mode, 0, 0, 1, 0, len(data), 0, 0, 0, 0, len(name.encode()) + 1, 0)
    head = ("070701" + "".join(f"{field:08x}" for field in fields) + name + "\0").encode()
    return head + bytes(-len(head) % 4) + data + bytes(-len(data) % 4)


def pack(root: Path, archive: Path) -> None:
    """As a cpio archive, or as a squashfs if that is its suffix."""
    if archive.suffix == ".squashfs":
        run("mksquashfs", root, archive, "-noappend", "-all-root", "-no-xattrs", "-b", "64K",
            "-Xcompression-level", "1", "-action", "chmod(a+rx)@true")
        return
    with archive.open("wb") as out:
        for inode, path in enumerate(sorted(root.rglob("*")), 1):
            mode = path.lstat().st_mode
            if stat.S_ISLNK(mode):
                data = os.fsencode(path.readlink())
            else:
                data = path.read_bytes() if stat.S_ISREG(mode) else b""
            # Open to the guest's ordinary users, whatever the umask here.
            out.write(_entry(inode, str(path.relative_to(root)), mode | 0o555, data))
        out.write(_entry(0, "TRAILER!!!", 0, b""))
