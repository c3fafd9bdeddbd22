"""Community detection by swarms of bees and packs of wolves, many seeds at once, on the CPU or a GPU."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gpucd import integrations as integrations
    from gpucd import reference as reference
    from gpucd.api import decode as decode
    from gpucd.api import detect as detect
    from gpucd.api import lfr as lfr
    from gpucd.api import modularity as modularity
    from gpucd.api import sweep as sweep
    from gpucd.comparison import Comparison as Comparison
    from gpucd.comparison import compare as compare
    from gpucd.errors import DeviceError as DeviceError
    from gpucd.errors import DeviceWarning as DeviceWarning
    from gpucd.errors import GpucdError as GpucdError
    from gpucd.errors import InputError as InputError
    from gpucd.errors import Interrupted as Interrupted
    from gpucd.errors import LabelsWarning as LabelsWarning
    from gpucd.errors import MemoryLimitError as MemoryLimitError
    from gpucd.errors import OutputError as OutputError
    from gpucd.errors import SettingsError as SettingsError
    from gpucd.graph import Graph as Graph
    from gpucd.graph import read_graph as read_graph
    from gpucd.methods import Bees as Bees
    from gpucd.methods import Bsodcs as Bsodcs
    from gpucd.methods import GwoLp as GwoLp
    from gpucd.methods import Leiden as Leiden
    from gpucd.methods import Wolves as Wolves
    from gpucd.result import Result as Result
    from gpucd.search import Progress as Progress
    from gpucd.study import Study as Study
    from gpucd.study import run_study as run_study
    from gpucd.sweeps import Plateau as Plateau
    from gpucd.sweeps import Sweep as Sweep

__version__ = "0.1.0"

# Each name is imported on first use, so that `gpucd --help` does not wait for NumPy and Numba.
_NAMES = {
    "api": ("decode", "detect", "lfr", "modularity", "sweep"),
    "comparison": ("Comparison", "compare"),
    "errors": (
        "DeviceError",
        "DeviceWarning",
        "GpucdError",
        "InputError",
        "Interrupted",
        "LabelsWarning",
        "MemoryLimitError",
        "OutputError",
        "SettingsError",
    ),
    "graph": ("Graph", "read_graph"),
    "methods": ("Bees", "Bsodcs", "GwoLp", "Leiden", "Wolves"),
    "result": ("Result",),
    "search": ("Progress",),
    "study": ("Study", "run_study"),
    "sweeps": ("Plateau", "Sweep"),
}
_MODULE_OF = {name: module for module, names in _NAMES.items() for name in names}
_SUBMODULES = "integrations", "reference"
__all__ = [*_MODULE_OF, *_SUBMODULES]


def __getattr__(name: str) -> object:
    if name in _SUBMODULES:
        return import_module(f"gpucd.{name}")
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'gpucd' has no attribute {name!r}")
    return getattr(import_module(f"gpucd.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
