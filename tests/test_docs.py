import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize(("page", "count"), [("README.md", 1), ("docs/reference.md", 2), ("docs/lfr.md", 1)])
def test_the_examples_run(page, count):
    examples = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)
    assert len(examples) == count
    for example in examples:
        exec(example, {})
