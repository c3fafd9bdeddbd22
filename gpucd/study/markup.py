"""A table as CSV, Markdown and LaTeX, in each of which users' names stay text."""

import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import pandas as pd

from gpucd.io.write import cell

_MARKDOWN = re.compile(r"[\\`*_\[\]<>|&~$#!@]|:(?=\S)|(?<=www)\.")  # the last two would make links and emoji
_LATEX = str.maketrans(
    {
        **{sign: "\\" + sign for sign in "&%$#_{}"},
        **{sign: "{" + sign + "}" for sign in "[]*"},  # or the \\ or the rule before a row would take them
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        '"': r"\texttt{\char34}",
    }
)
_LIGATURE = re.compile(r"([-',])(?=\1)")


class Column(NamedTuple):
    title: str
    values: Sequence[Any]
    style: str | Callable[[float], str] | None = None  # of its numbers; None for text


def markdown_text(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", text)


def latex_text(text: str) -> str:
    return _LIGATURE.sub(r"\1{}", text.translate(_LATEX))


def as_csv(frame: pd.DataFrame) -> str:
    """Numbers keep every digit, and what does not apply is empty."""
    columns = ([name, *(_field(value) for value in frame[name].tolist())] for name in frame.columns)
    return "".join(",".join(row) + "\n" for row in zip(*columns, strict=True))


def as_markdown(columns: Sequence[Column]) -> str:
    titles, *rows = _rows(columns, markdown_text, str)
    rule = ["---" if column.style is None else "---:" for column in columns]
    return "".join(f"| {' | '.join(row)} |\n" for row in (titles, rule, *rows))


def as_latex(columns: Sequence[Column]) -> str:
    """A tabular, for the package booktabs."""
    rows = _rows(columns, latex_text, lambda number: latex_text(number).replace("-", "$-$"))
    titles, *lines = (" & ".join(row) + r" \\" for row in rows)
    opening = r"\begin{tabular}{" + "".join("l" if column.style is None else "r" for column in columns) + "}"
    return "\n".join([opening, r"\toprule", titles, r"\midrule", *lines, r"\bottomrule", r"\end{tabular}", ""])


def _field(value: Any) -> str:
    return cell(value) if isinstance(value, str) else "" if pd.isna(value) else str(value)


def _rows(columns: Sequence[Column], text: Callable[[str], str], number: Callable[[str], str]) -> list[Sequence[str]]:
    def shown(value: Any, style: str | Callable[[float], str] | None) -> str:
        if pd.isna(value):
            return ""
        return text(value) if style is None else number(style(value) if callable(style) else format(value, style))

    fields = ([text(title), *(shown(value, style) for value in values)] for title, values, style in columns)
    return list(zip(*fields, strict=True))
