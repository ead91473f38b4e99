"""Every notebook runs, and what is committed with it is what a run gives."""

import runpy
import tempfile

import nbformat
import pytest

from checks import ROOT

NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))
executed = runpy.run_path(str(ROOT / "notebooks/refresh.py"))["executed"]


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def answer(notebook):
    heading = next(n for n, cell in enumerate(notebook.cells) if "## The answer" in cell.source)
    [output] = notebook.cells[heading + 1].outputs
    return output.text


def assert_tidy(notebook):
    for cell in code_cells(notebook):
        assert cell.execution_count, cell.source
        pictures = sum("image/png" in output.get("data", ()) for output in cell.outputs)
        assert pictures == cell.source.count(".plot(") + cell.source.count("explore("), cell.source
        for output in cell.outputs:
            assert output.output_type != "error" and output.get("name") != "stderr", output
            words = str([output.get("text"), output.get("data", {}).get("text/plain")])
            assert str(ROOT) not in words and tempfile.gettempdir() not in words


def test_the_notebooks_are_found():
    assert len(NOTEBOOKS) >= 9


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_runs_to_its_committed_answer_and_shows_each_chart_once(path, monkeypatch):
    monkeypatch.delenv("MPLBACKEND", raising=False)
    committed, fresh = nbformat.read(path, as_version=4), executed(path)
    assert_tidy(fresh)
    assert_tidy(committed)
    assert answer(fresh) == answer(committed), "python notebooks/refresh.py"
