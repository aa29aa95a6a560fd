import nbformat
import pytest
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError

from tests.helpers import ROOT

NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))


def conclusions(notebook):
    outputs = [each for cell in notebook.cells for each in cell.get("outputs", ())]
    return "".join(each.text for each in outputs if each.output_type == "stream")


def rerun(path, folder, **parameters):
    notebook = nbformat.read(path, 4)
    first = next(cell for cell in notebook.cells if cell.cell_type == "code")
    assert first.metadata.tags == ["parameters"]
    first.source += "".join(f"\n{name} = {value!r}" for name, value in parameters.items())
    return NotebookClient(notebook, resources={"metadata": {"path": folder}}).execute()


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_reruns_to_the_numbers_that_it_was_saved_with(path, tmp_path):
    saved, fresh = nbformat.read(path, 4), rerun(path, tmp_path)
    assert conclusions(fresh) == conclusions(saved) != "", "run make notebooks"
    for cell in (*saved.cells, *fresh.cells):
        if ".plot" in cell.source:
            assert any("image/png" in each.get("data", ()) for each in cell.outputs), cell.source


def test_conclusions_follow_the_rules_file(tmp_path, rules_file):
    rules = rules_file('[astral]\noverstress_tn = "4"')
    tour = rerun(NOTEBOOKS[0], tmp_path, RULES=str(rules), TRIALS=1000)
    assert "stress 6.05 kills 1.6%" in conclusions(tour)


def test_a_slip_in_the_rules_file_is_one_line(tmp_path, rules_file):
    with pytest.raises(CellExecutionError) as raised:
        rerun(NOTEBOOKS[0], tmp_path, RULES=str(rules_file("[astral]\noverstres_tn = 4")))
    assert "Did you mean" in raised.value.traceback
    assert "calls.py" not in raised.value.traceback


def test_no_price_is_told_where_no_form_is_safe(tmp_path, rules_file):
    rules = rules_file("[astral]\nbuy_down_limit = 0")
    told = conclusions(rerun(NOTEBOOKS[2], tmp_path, RULES=str(rules), TRIALS=1000))
    assert "do not make Fluidity 4 safe" in told
    assert "nan" not in told
