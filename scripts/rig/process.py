"""Running programs on this machine, and the result that commands in a guest share with them."""

import json
import os
import shlex
import signal
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable, NoReturn

ROOT = Path(__file__).resolve().parents[2]

# Seconds. It only ends a hang, so it allows for emulation on a busy machine.
TIMEOUT = int(os.environ.get("MOTE_TIMEOUT", 600))

# Whatever config a test gives it, no mote on this machine touches kernel.core_pattern.
os.environ["MOTE_NO_SYSCTL"] = "1"


class Failure(Exception):
    """A command failed or hung, or a guest died."""


@dataclass(repr=False)
class Result:
    """What a command did. A signal gives the status 128 + its number, as in the shell."""

    command: str
    status: int
    data: bytes
    stderr: str

    @property
    def stdout(self) -> str:
        return self.data.decode(errors="replace")

    @property
    def lines(self) -> list[str]:
        return self.stdout.splitlines()

    def json(self) -> Any:
        return json.loads(self.data)

    def checked(self) -> "Result":
        if self.status:
            raise Failure(repr(self))
        return self

    def __repr__(self) -> str:
        tail = 4000
        return (f"$ {self.command}\nstatus {self.status}\n"
                f"--- stdout\n{self.stdout[-tail:]}\n--- stderr\n{self.stderr[-tail:]}")


def run(*args: object, check: bool = True, input: bytes = b"", timeout: float = TIMEOUT,
        **options: Any) -> Result:
    """Runs a program to its end; with `check`, any status but 0 raises Failure."""
    argv = [str(arg) for arg in args]
    done = subprocess.run(argv, input=input, capture_output=True, timeout=timeout, **options)
    status = done.returncode if done.returncode >= 0 else 128 - done.returncode
    result = Result(shlex.join(argv), status, done.stdout, done.stderr.decode(errors="replace"))
    return result.checked() if check else result


@dataclass
class Program:
    """A program to call like a function, with the options of run(), or to use as a path."""

    path: Path

    def __call__(self, *args: object, **options: Any) -> Result:
        return run(self.path, *args, **options)

    def __fspath__(self) -> str:
        return str(self.path)

    __str__ = __fspath__


def setup(script: str, *args: str) -> Path:
    """Runs one of scripts/setup/, which says what it fetches, and returns the folder it names."""
    done = subprocess.run([ROOT / "scripts/setup" / script, *args], stdout=subprocess.PIPE,
                          text=True)
    if done.returncode:
        raise Failure(f"scripts/setup/{script} {' '.join(args)} failed")
    return Path(done.stdout.strip())


def say(label: str, text: str) -> None:
    """A line of progress, like those of the build."""
    print(f"  {label:<7} {text}", file=sys.stderr, flush=True)


def main(function: Callable[[], int | None]) -> NoReturn:
    """Runs a script; a failure outside it is a message, not a traceback."""
    try:
        sys.exit(function())
    except (Failure, OSError) as failure:
        sys.exit(f"{Path(sys.argv[0]).name}: {failure}")
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
