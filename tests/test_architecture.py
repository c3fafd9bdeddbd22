import ast
import subprocess
import sys
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "gpucd"

# A module imports only from the rows above its own, and from its own package.
ROWS = [
    {"errors", "jit", "budget"},
    {"rng", "workers", "display"},
    {"adjacency"},
    {"io"},
    {"graph"},
    {"objective", "labelling"},
    {"reference", "structure", "generator", "analysis"},
    {"backend"},
    {"cpu", "cuda"},
    {"methods", "devices"},
    {"plan"},
    {"search"},
    {"resolution", "arguments", "progress"},
    {"partitions"},
    {"comparison", "job", "ensemble"},
    {"runs", "summary"},
    {"cluster", "plot"},
    {"result"},
    {"sweeps"},
    {"api"},
    {"study", "integrations"},
    {"cli"},
    {"__init__", "__main__"},
]
ROW_OF = {name: row for row, names in enumerate(ROWS) for name in names}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


def test_imports_go_up_the_rows():
    for path in PACKAGE.rglob("*.py"):
        own = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        used = {name[1] for name in imports(path) if name[0] == "gpucd" and name[1:]} - {own, "__version__"}
        assert not {name for name in used if ROW_OF[name] >= ROW_OF[own]}, path


def test_methods_see_no_backend():
    for path in (PACKAGE / "methods").glob("*.py"):
        assert not {part for name in imports(path) for part in name} & {"numba", "cupy", "cpu", "cuda", "jit"}, path


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("import gpucd.cli", "numpy scipy numba networkx pandas"),
        ("import gpucd.integrations.networkx", "numpy scipy numba networkx pandas"),
        (
            "import gpucd.cli, gpucd.plot.figure, scipy.sparse as s;"
            "r = gpucd.detect(s.eye_array(2), runs=2, device='cpu').consensus(); r.columns(); str(r)",
            "networkx pandas matplotlib",
        ),
        (
            "import gpucd, scipy.sparse as s; open(PATH, 'w').write('node,community\\n0,1\\n1,0');"
            "gpucd.modularity(s.eye_array(2), PATH)",
            "pandas",
        ),
        (
            "import gpucd, scipy.sparse as s; gpucd.detect(s.eye_array(2), device='cpu')",
            "networkx pandas cupy tqdm matplotlib",
        ),
    ],
)
def test_libraries_are_imported_only_when_needed(code, unwanted, tmp_path):
    command = [
        sys.executable,
        "-c",
        f"PATH = {str(tmp_path / 'labels.csv')!r}; {code}; import sys; print(*sys.modules)",
    ]
    loaded = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert not set(loaded) & set(unwanted.split())
