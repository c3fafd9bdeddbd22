"""What a caller may say about a file or an object."""

from dataclasses import dataclass, fields

from gpucd.errors import InputError, SettingsError

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "space": " "}


@dataclass(frozen=True)
class Options:
    """See `gpucd.read_graph`."""

    format: str | None = None
    weight: str | None = "weight"
    directed: bool | None = None
    header: bool | None = None
    source: str | None = None
    target: str | None = None
    separator: str | None = None  # one of the values of SEPARATORS, once it is checked
    sheet: str | None = None
    names: str | None = None

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            is_flag = name in ("directed", "header")
            if not isinstance(value, bool | None if is_flag else str | None):
                raise SettingsError(f"{name} must be {'True, False' if is_flag else 'a name'} or None, not {value!r}")
        if (self.source is None) != (self.target is None):
            raise SettingsError("give both source and target, or neither")
        if self.separator not in (None, *SEPARATORS, *SEPARATORS.values()):
            raise SettingsError(f"separator must be one of {', '.join(SEPARATORS)}, not {self.separator!r}")
        object.__setattr__(self, "separator", SEPARATORS.get(self.separator or "", self.separator))

    @property
    def weighted(self) -> bool:
        return self.weight is not None

    @property
    def names_weight(self) -> bool:
        """Whether the caller has asked for a column or an attribute, which must then exist."""
        return self.weight not in (None, "weight")

    def refuse_all_but(self, kind: str, *used: str) -> None:
        """An option that would have no effect shows that the caller expects something else."""
        for field in fields(self):
            value = getattr(self, field.name)
            if field.name not in ("format", "directed", *used) and value not in (None, field.default):
                raise InputError(f"{field.name}={value!r} does not apply to {kind}")
