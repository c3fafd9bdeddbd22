"""The check on a real GPU: the test suite, compute-sanitizer and the benchmarks, written to gpu-report.md."""

import datetime
import shutil
import subprocess
import sys
from pathlib import Path

from gpucd import DeviceError
from gpucd.cuda.gpu import open_first

REPORT = Path("gpu-report.md")
PYTEST = [sys.executable, "-m", "pytest", "-q", "--gpu"]
BENCH = [sys.executable, "-m", "bench"]
CONTRACT = [*PYTEST, "tests/test_backend.py", "tests/test_multilevel_backend.py", "-k", "cuda and not lengthy"]
STEPS = {
    "Tests": PYTEST,
    "Speed of the multilevel methods": [*BENCH, "gpu_multilevel"],
    "Quality of the multilevel methods": [*BENCH, "parallel"],
    "Speed of the published methods": [*BENCH, "gpu"],
    **{
        f"compute-sanitizer, {tool}": ["compute-sanitizer", "--tool", tool, "--error-exitcode", "1", *CONTRACT]
        for tool in ("memcheck", "racecheck", "synccheck", "initcheck")
    },
}


def run(title: str, command: list[str]) -> tuple[bool, str]:
    """Whether a step passed, and its section of the report."""
    if not shutil.which(command[0]):
        return False, f"## {title}: not run\n\n{command[0]} is not on the PATH.\n"
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    tail = "\n".join(done.stdout.splitlines()[-60:])
    return done.returncode == 0, f"## {title}: {'FAILED' if done.returncode else 'passed'}\n\n```\n{tail}\n```\n"


def main() -> None:
    try:
        gpu = open_first()
    except DeviceError as error:
        raise SystemExit(str(error)) from None
    sections = [f"# gpucd on {gpu.description}\n\nCuPy {gpu.cupy.__version__}, {datetime.date.today()}\n"]
    all_passed = True
    for title, command in STEPS.items():
        passed, section = run(title, command)
        all_passed &= passed
        sections.append(section)
        print(section, flush=True)
        REPORT.write_text("\n".join(sections), encoding="utf-8")  # after each step, in case time runs out
    sys.exit(not all_passed)
