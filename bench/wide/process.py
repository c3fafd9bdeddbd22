"""One job in a process of its own, and what it costs."""

import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import NamedTuple

LOG = "log.txt"


class Cost(NamedTuple):
    seconds: float  # infinite if it was stopped
    memory: int


def cost(words: str, folder: Path, patience: float = 300) -> Cost:
    """Of `python -m WORDS`, which is stopped after `patience` seconds."""
    for answer in folder.glob("found.*"):
        answer.unlink()
    # An installed package has its bytecode.
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2]), "PYTHONDONTWRITEBYTECODE": ""}
    with (folder / LOG).open("wb") as log:
        start = time.perf_counter()
        command = [sys.executable, "-m", *words.split()]
        process = subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log, process_group=0)
        (limit := threading.Timer(patience, os.killpg, [process.pid, signal.SIGKILL])).start()
        _, status, usage = os.wait4(process.pid, 0)
        seconds, process.returncode = time.perf_counter() - start, status
        limit.cancel()
    if status and seconds < patience:
        raise SystemExit(f"{words} failed:\n{(folder / LOG).read_text(encoding='utf-8')}")
    return Cost(float("inf") if status else seconds, usage.ru_maxrss)
