"""The command's start-up, whole process included."""

import os
import subprocess
import sys
import tempfile

from bench.common import print_table, timed


def command(arguments: str, cache: str, expected: str) -> None:
    environment = {**os.environ, "NUMBA_CACHE_DIR": cache, "PYTHONDONTWRITEBYTECODE": ""}
    words = [sys.executable, "-m", "gpucd", *arguments.split()]
    done = subprocess.run(words, env=environment, capture_output=True, text=True, check=True)
    if expected not in done.stdout + done.stderr:
        raise SystemExit(f"gpucd {arguments} did not print {expected!r}")


def main() -> None:
    example = "detect --example karate"
    with tempfile.TemporaryDirectory() as cache:
        seconds = {
            "`gpucd --help`": timed(lambda: command("--help", cache, "detect")),
            f"`gpucd {example}`, cold compile cache": timed(lambda: command(example, cache, "compiling"), 1),
            f"`gpucd {example}`": timed(lambda: command(example, cache, "0.419790")),
        }
    print_table(["command", "time"], ((name, f"{time:.2f} s") for name, (time, _) in seconds.items()))
