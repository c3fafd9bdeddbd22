import re
from pathlib import Path

import networkx as nx
import pytest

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


def run_examples(page, count):
    examples = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)
    assert len(examples) == count
    for example in examples:
        exec(example, {})
