import re
from pathlib import Path

import pytest


@pytest.mark.filterwarnings("ignore::epsnet.EpsnetWarning")
def test_the_manuals_examples_run():
    page = (Path(__file__).parents[2] / "docs" / "python.md").read_text("utf-8")
    blocks = re.findall(r"^```python\n(.*?)^```$", page, re.MULTILINE | re.DOTALL)
    assert blocks
    exec(compile("".join(blocks), "python.md", "exec"), {})
