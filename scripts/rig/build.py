"""Builds what a run needs, incrementally, in folders under $O."""

import fcntl
import hashlib
import os
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Iterator

from rig.board import NATIVE, find_board
from rig.process import ROOT, Result, run, setup

OUT = Path(os.environ.get("O", ROOT / "build")).resolve()
PROFILES = ("tiny", "vitals", "defconfig", "full")
BUILD_TIMEOUT = 3600

PROGRAM_FLAGS = ("-std=gnu11 -D_GNU_SOURCE -O2 -g -Wall -pthread -static -fno-pie -no-pie "
                 "-fasynchronous-unwind-tables -Wl,--build-id,--eh-frame-hdr")


@contextmanager
def _locked(name: str) -> Iterator[None]:
    """Test workers share $O."""
    OUT.mkdir(parents=True, exist_ok=True)
    with open(OUT / f".{name}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def make(*args: object, check: bool = True, cwd: Path = ROOT) -> Result:
    """Runs make with the build's own toolchains, whatever the environment names."""
    hidden = ("O", "CC", "CROSS_COMPILE", "CFLAGS", "CPPFLAGS", "LDFLAGS", "MAKEFLAGS", "MAKELEVEL")
    env = {key: value for key, value in os.environ.items() if key not in hidden}
    return run("make", f"-j{os.cpu_count()}", *os.environ.get("MOTE_MAKEFLAGS", "").split(), *args,
               cwd=cwd, env=env, check=check, timeout=BUILD_TIMEOUT)


@cache
def mote(board: str = NATIVE, profile: str = "defconfig") -> Path:
    """The device program; its unstripped twin is mote.elf in the same folder."""
    target = find_board(board)
    folder = OUT / f"{target.name}-{profile}"
    fragment = [] if profile == "defconfig" else [f"{profile}.config"]
    # Done here as well as by make, so that the user sees what is being fetched.
    setup("packages", "configure")
    setup("toolchain", target.debian, "libbpf" if profile == "full" else "")
    with _locked(folder.name):
        make(f"O={folder}", f"qemu-{target.name}_defconfig", *fragment, "all")
    return folder / "mote"


@cache
def host() -> Path:
    setup("packages", "host")
    with _locked("host"):
        make(f"O={OUT}", "host")
    return OUT / "mote-host"


@cache
def bpf_examples() -> Path:
    """The folder of the examples' objects, NAME.bpf.o."""
    with _locked("bpf"):
        make(f"O={OUT}", "bpf-examples")
    return OUT / "bpf"


@cache
def checkers(kind: str) -> Path:
    """The folder of the unit tests ('unit') or of the fuzzers ('fuzz')."""
    with _locked(kind):
        make(f"O={OUT}", kind, "RUN=0")
    return OUT / "obj" / kind / "tests" / kind


def thread_checkers() -> Path:
    """The folder of the unit tests that are also built with ThreadSanitizer."""
    checkers("unit")
    return OUT / "obj/threads/tests/unit"


@cache
def compiler(board: str = NATIVE) -> Path:
    return setup("toolchain", find_board(board).debian) / "cc"


@cache
def program(source: str | Path, board: str = NATIVE, flags: str = "",
            frame_pointers: bool = True, sources: tuple[Path, ...] = ()) -> Path:
    """Compiles a C file, or tests/system/programs/SOURCE.c, as a static program with symbols.

    `sources` are files of the project to link with it.
    """
    if isinstance(source, str):
        source = ROOT / "tests/system/programs" / f"{source}.c"
    frames = "-fomit-frame-pointer"
    if frame_pointers:
        frames = f"-fno-omit-frame-pointer {find_board(board).frame_flags}"
    options = f"{PROGRAM_FLAGS} {frames} {flags}"
    headers = sorted(path for folder in {each.parent for each in sources}
                     for path in folder.glob("*.h"))
    inputs = b"".join(path.read_bytes() for path in (source, *sorted(source.parent.glob("*.h")),
                                                     *ROOT.glob("include/*.h"), *sources, *headers))
    digest = hashlib.sha1(options.encode() + inputs).hexdigest()[:8]
    output = OUT / "programs" / f"{board}-{digest}" / source.stem

    with _locked("programs"):
        if not output.exists():
            output.parent.mkdir(parents=True, exist_ok=True)
            run(compiler(board), f"-I{ROOT}", f"-I{ROOT}/include", source, *sources,
                *options.split(), "-o", output)
    return output
