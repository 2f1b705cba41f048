"""The examples in the docstrings and in the manual."""

import doctest
import re
import shutil
from pathlib import Path

import matplotlib
import numpy as np
import pytest
import quatkern as qk

TESTS = Path(__file__).parent
PAGE = TESTS.parents[1] / "docs" / "python.md"


@pytest.fixture(autouse=True)
def beside_a_recording(tmp_path, monkeypatch):
    shutil.copy(TESTS / "walk.bvh", tmp_path)
    monkeypatch.chdir(tmp_path)


class AnySignOfZero(doctest.OutputChecker):
    """Back ends round differently, and numpy pads a row that has a minus sign."""

    def check_output(self, want, got, optionflags):
        want, got = (re.sub(r"\s|-(?=0\.(?!\d))", "", text) for text in (want, got))
        return want == got


@pytest.mark.parametrize("name", ["", *qk.__all__])
def test_docstring(name):
    text = (getattr(qk, name) if name else qk).__doc__
    example = doctest.DocTestParser().get_doctest(text, {"np": np, "qk": qk}, name, None, None)
    failed, tried = doctest.DocTestRunner(AnySignOfZero(), verbose=False).run(example)
    assert not failed and (tried or name in ("Motion", "Poses", "RotationFit", "TransformFit"))


def test_the_manual_runs_and_draws_its_plot():
    matplotlib.use("agg")
    blocks = re.findall(r"```python\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL)
    exec(compile("\n".join(blocks), PAGE.name, "exec"), {})  # noqa: S102
    assert Path("python.png").stat().st_size > 10_000


def test_the_manual_names_every_function_and_no_other():
    page = PAGE.read_text("utf-8")
    assert [name for name in qk.__all__ if not re.search(rf"`{name}\b", page)] == []
    assert set(re.findall(r"\bqk\.(\w+)", page)) <= set(qk.__all__)


def test_every_function_is_called_by_a_test():
    tests = "".join(path.read_text("utf-8") for path in TESTS.glob("test_*.py") if path.name != "test_errors.py")
    assert [name for name in qk.__all__ if name.islower() and not re.search(rf'qk\.{name}\b|"{name}":', tests)] == []
