"""Words and tables for people, in a terminal and in Jupyter."""

from collections.abc import Sequence
from html import escape

from gpucd.errors import counted

Table = Sequence[Sequence[str]]  # the first row names the columns


def communities(number: int) -> str:
    return counted(number, "community", "communities")


def describe_partition(modularity: float, n_communities: int) -> str:
    return f"modularity {modularity:.6f}, with {communities(n_communities)}"


def quality_name(objective: str) -> str:
    return objective if objective == "modularity" else objective.upper()


def shortened(name: object, width: int) -> str:
    """A user's text on one line of at most that many characters."""
    text = "".join(letter if letter.isprintable() else " " for letter in str(name))
    return text if len(text) <= width else text[: width - 1] + "…"


def as_text(*parts: str | Table) -> str:
    return "\n".join(part if isinstance(part, str) else _aligned(part) for part in parts)


def as_html(*parts: str | Table) -> str:
    blocks = (f"<p>{_escaped(part)}</p>" if isinstance(part, str) else _html_table(part) for part in parts)
    # The classes keep MathJax, in its versions 2 and 3, from reading names between dollar signs.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(blocks)}</div>'


def _aligned(table: Table) -> str:
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return "\n".join("  ".join(map(str.rjust, row, widths)) for row in table)


def _html_table(table: Table) -> str:
    def row(cells: Sequence[str], tag: str) -> str:
        return f"<tr>{''.join(f'<{tag}>{_escaped(cell)}</{tag}>' for cell in cells)}</tr>"

    return (
        f"<table><thead>{row(table[0], 'th')}</thead><tbody>{''.join(row(r, 'td') for r in table[1:])}</tbody></table>"
    )


def _escaped(text: str) -> str:
    return escape(text).replace("\n", "<br>")
