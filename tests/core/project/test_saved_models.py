import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lcgui.core.base import limits
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import finish
from lcgui.core.data.dataset import Dataset
from lcgui.core.data.problem import Problem
from lcgui.core.learning import registry
from lcgui.core.learning.settings import PARAMS, Settings
from lcgui.core.project import saved_models

MODELS = list(PARAMS["model"].choices)
FIXTURES = Path(__file__).parents[2] / "fixtures" / "model-v1"
CODES = np.arange(60, dtype=np.int32) % 3
X = np.random.default_rng(0).normal(size=(60, 3)) * [1, 10, 100] + CODES[:, None]
X[::7, 1] = np.nan


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("models")


@pytest.fixture(scope="module")
def runs(folder):
    made = {}
    for model in MODELS:
        chosen = Settings(model, k=3, rounds=3, degree=2, iterations=20)
        problem = Problem.whole(Dataset(X, CODES, ["a", "b", "é"]))
        made[model] = finish(registry.train(problem, chosen, curves=False))
        saved_models.save(folder / model, made[model])
    return made


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rewritten(path, parts):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return path


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def use(path):
    """Use a model's file. It must either work or raise our own error."""
    try:
        saved = saved_models.load(path)
        assert saved.model.predict(X).max() < len(saved.description.classes)
    except LcguiError:
        pass


@pytest.mark.parametrize("model", MODELS)
def test_a_loaded_model_predicts_the_same(runs, folder, model):
    saved = saved_models.load(folder / model)
    for ours, theirs in zip(
        saved.model.predict_with_support(X + 0.3),
        runs[model].model.predict_with_support(X + 0.3),
        strict=True,
    ):
        assert np.array_equal(ours, theirs)
    assert saved.description.classes == ["a", "b", "é"]
    assert saved.description.settings == runs[model].settings


@pytest.mark.parametrize("model", ["knn", "logistic", "boosted"])
def test_files_of_version_1_still_load(model):
    saved = saved_models.load(FIXTURES / f"{model}.model")
    codes = saved.model.predict(np.array([[1, 1, 0], [9, 0, 1], [np.nan, 1, 0]]))
    assert [saved.description.classes[code] for code in codes[:2]] == ["small", "tall"]
    assert saved.description.layout.columns[1].categories == ("blue", "red")


def test_a_newer_version_is_refused(tmp_path):
    description = json.dumps({"format": "lcgui model", "version": 4, "settings": "other"})
    with pytest.raises(LcguiError, match=r"version 4.*Update"):
        saved_models.load(rewritten(tmp_path / "new", {"model.json": description}))


def test_a_pickled_array_is_not_loaded(runs, folder, tmp_path):
    parts = members(folder / "logistic") | {"weights.npy": npy(np.array([{}], object))}
    with pytest.raises(LcguiError, match="damaged"):
        saved_models.load(rewritten(tmp_path / "pickled", parts))


def test_oversized_archives_and_arrays_are_refused(runs, folder, tmp_path, monkeypatch):
    header = io.BytesIO()
    claim = {"descr": "<f8", "fortran_order": False, "shape": (10**12,)}
    np.lib.format.write_array_header_1_0(header, claim)
    parts = members(folder / "knn")
    with pytest.raises(LcguiError, match="wrong size"):
        saved_models.load(rewritten(tmp_path / "a", parts | {"points.npy": header.getvalue()}))
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 10**5)
    with pytest.raises(LcguiError, match="at most"):
        saved_models.load(rewritten(tmp_path / "b", parts | {"more.npy": npy(np.zeros(10**5))}))


@settings(max_examples=150)
@given(st.sampled_from(MODELS), st.floats(0, 0.999), st.binary(max_size=4), st.booleans())
def test_damaged_bytes_give_only_our_error(runs, folder, model, where, noise, cut):
    content = (folder / model).read_bytes()
    at = int(where * len(content))
    rest = b"" if cut else content[at + len(noise) :]
    (folder / "fuzzed").write_bytes(content[:at] + noise + rest)
    use(folder / "fuzzed")


@pytest.mark.parametrize("model", MODELS)
def test_damaged_arrays_give_only_our_error(runs, folder, model):
    parts = members(folder / model)
    for name in set(parts) - {"model.json"}:
        array = np.load(io.BytesIO(parts[name]))
        flat = np.atleast_1d(array) * 1
        for other in (
            flat[:0], flat[1:], flat[..., 1:], flat[None], flat.ravel()[0], flat * 0, flat - 10**6,
            flat + 10**6, flat * np.nan, flat.astype(str), flat.astype(complex), flat > 0,
        ):  # fmt: skip
            use(rewritten(folder / "fuzzed", parts | {name: npy(other)}))
        use(rewritten(folder / "fuzzed", {key: parts[key] for key in parts if key != name}))


@pytest.mark.parametrize("model", MODELS)
def test_a_damaged_description_gives_only_our_error(runs, folder, model):
    parts = members(folder / model)
    whole = json.loads(parts["model.json"])
    for value in (None, -1, 0, 29, 10**30, "x", "svm", [], [0, 0, 0], {}):
        changed = [whole | {key: value} for key in whole]
        for part in ("settings", "layout"):
            changed += [whole | {part: whole[part] | {key: value}} for key in whole[part]]
        for description in changed:
            use(rewritten(folder / "fuzzed", parts | {"model.json": json.dumps(description)}))
