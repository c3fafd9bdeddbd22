"""The search methods, by name."""

from gpucd.errors import SettingsError
from gpucd.methods.bees import Bees
from gpucd.methods.bsodcs import Bsodcs
from gpucd.methods.gwo_lp import GwoLp
from gpucd.methods.leiden import Leiden
from gpucd.methods.protocol import Method
from gpucd.methods.wolves import Wolves

__all__ = ["DEFAULT", "METHODS", "Bees", "Bsodcs", "GwoLp", "Leiden", "Wolves", "resolve"]

_KINDS: tuple[type[Method], ...] = Wolves, Bees, Leiden, Bsodcs, GwoLp
METHODS = {kind.name: kind for kind in _KINDS}
DEFAULT = Wolves.name


def resolve(method: str | Method) -> Method:
    """The settings object for a name, or the object itself."""
    if isinstance(method, str) and method in METHODS:
        return METHODS[method]()
    if not isinstance(method, str) and isinstance(method, _KINDS):
        return method
    names = ", ".join(map(repr, METHODS))
    raise SettingsError(f"method must be one of {names}, or settings such as Bsodcs(bees=40), not {method!r}")
