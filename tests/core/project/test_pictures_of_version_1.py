"""Projects and models that 0.1.0 saved, of synthetic pictures that are now read otherwise."""

import json
from pathlib import Path

import pytest

from lcgui import cli
from lcgui.core import load_dataset, project
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import finish

FIXTURES = Path(__file__).parents[2] / "fixtures" / "pictures-v1"
EXPECTED = json.loads((FIXTURES / "expected.json").read_text())


@pytest.mark.parametrize("name", EXPECTED)
def test_a_project_has_the_samples_that_it_was_saved_with(name, tmp_path):
    opened = finish(project.load(FIXTURES / f"{name}.lcgui")).project
    again = finish(project.load(finish(project.save(opened, tmp_path / "p.lcgui")).path)).project
    for data in (opened.document.data, again.document.data):
        assert data.fingerprint == EXPECTED[name]["fingerprint"]
        assert data.classes == EXPECTED[name]["classes"]
    if name == "splits":
        with pytest.raises(LcguiError, match="--folders classes"):
            load_dataset(data.path)
    else:
        assert load_dataset(data.path).fingerprint != data.fingerprint


@pytest.mark.parametrize("name", ["emnist", "deep", "splits"])
def test_a_model_predicts_as_it_did(name, capsys):
    assert (
        cli.run(["predict", str(FIXTURES / f"{name}.model"), str(FIXTURES / name), "--json"]) == 0
    )
    assert json.loads(capsys.readouterr().out)["predictions"] == EXPECTED[name]["predictions"]
