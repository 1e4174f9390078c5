import runpy
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"
PRINTS = {
    "hr_system.py": ["passes its checks: True", "add_skill"],
    "qa_site.py": ["The answers that decided it", "https://qa.example/q/"],
    "graphsage.py": ["add_collaboration"],
}
WITH_MODELS = {"neural_search.py", "postgres_search.py"}  # These run in tests/models.


@pytest.mark.parametrize("name", sorted({p.name for p in EXAMPLES.glob("*.py")} - WITH_MODELS))
def test_an_example_runs(name, capsys, monkeypatch):
    monkeypatch.setattr(sys, "argv", [name])
    runpy.run_path(str(EXAMPLES / name), run_name="__main__")
    printed = capsys.readouterr().out
    assert all(expected in printed for expected in PRINTS[name]), printed
