import re
from pathlib import Path

import networkx as nx
import pytest

from tests.support import command

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize(
    ("page", "count"), [("README.md", 1), ("docs/reference.md", 2), ("docs/lfr.md", 1), ("docs/many-runs.md", 3)]
)
def test_the_examples_run(page, count):
    run_examples(page, count)


def test_the_integrations_examples_run():
    pytest.importorskip("scanpy")
    if "gpucd" not in nx.utils.backends.backends:
        pytest.skip("gpucd's entry points are not installed")
    run_examples("docs/integrations.md", 2)


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)


def run_examples(page, count):
    examples = blocks(page, "python")
    assert len(examples) == count
    for example in examples:
        exec(example, {})


@pytest.mark.parametrize("page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        text = (page.parent / file if file else page).read_text(encoding="utf-8")
        headings = re.findall(r"^#+ (.*)", text.lower(), re.MULTILINE)
        assert anchor in {"", *(re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings)}


def test_the_readme_s_commands_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    nx.write_edgelist(nx.karate_club_graph(), "edges.csv", delimiter=",", data=False)
    nx.write_gml(nx.karate_club_graph(), "network.gml")
    lines = re.findall(r"^gpucd ([^#\n]*)", "".join(blocks("README.md", "sh")), re.MULTILINE)
    assert len(lines) == 8
    for line in lines:  # with less time and fewer nodes
        assert command(line.replace("limit 15", "limit 0.1").replace("100000", "1000")).exit_code == 0, line
