"""The search methods, by name."""

from gpucd.errors import SettingsError
from gpucd.methods.bsodcs import Bsodcs
from gpucd.methods.gwo_lp import GwoLp
from gpucd.methods.protocol import Method

__all__ = ["METHODS", "Bsodcs", "GwoLp", "resolve"]

METHODS: dict[str, type[Method]] = {Bsodcs.name: Bsodcs, GwoLp.name: GwoLp}


def resolve(method: str | Method) -> Method:
    """The settings object for a name, or the object itself."""
    if isinstance(method, str) and method in METHODS:
        return METHODS[method]()
    if not isinstance(method, str) and isinstance(method, tuple(METHODS.values())):
        return method
    names = " or ".join(map(repr, METHODS))
    raise SettingsError(f"method must be {names}, or settings such as Bsodcs(bees=40), not {method!r}")
