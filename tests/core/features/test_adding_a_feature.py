"""A new image feature is one file, dropped into a copy of the program."""

import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

import lcgui
from lcgui.core import load_bundled, load_dataset
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import finish
from lcgui.core.data.dataset import Layout, ReadOptions
from lcgui.core.data.problem import Problem
from lcgui.core.explaining import templates
from lcgui.core.features import pictures
from lcgui.core.features.image import pixels
from lcgui.core.learning import registry
from lcgui.core.learning.settings import Settings
from lcgui.core.project import saved_models

HERE, PACKAGE = Path(__file__).parent, Path(lcgui.__file__).parent


def test_one_dropped_file_appears_everywhere(tmp_path):
    shutil.copytree(PACKAGE, tmp_path / "lcgui")
    for folder in ("resources", "docs"):
        shutil.copytree(HERE.parents[2] / folder, tmp_path / folder)
    shutil.copy(HERE / "toy_feature.py", tmp_path / "lcgui/core/features/image/stripes.py")
    # Compiled code is kept by its source's path, so the copy borrows the original's kernels.
    script = (
        "import sys, pytest; from lcgui.core import kernels; "
        "kernels.__path__[:] = [sys.argv[1]]; sys.exit(pytest.main(sys.argv[2:]))"
    )
    checks = [HERE / "toy_feature_checks.py", "-q", "-p", "no:cacheprovider"]
    done = subprocess.run(
        [sys.executable, "-c", script, PACKAGE / "core/kernels", *checks],
        cwd=tmp_path,
        env={**os.environ, "PYTHONPATH": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0 and "2 passed" in done.stdout, done.stdout + done.stderr


def test_an_unknown_feature_is_an_error(tmp_path):
    digits = load_bundled("digits")
    like = Layout("sift", image_shape=(8, 8, 1))
    run = finish(registry.train(Problem.whole(replace(digits, layout=like)), Settings("knn")))
    saved_models.save(tmp_path / "model", run)
    for attempt in (
        lambda: load_dataset(tmp_path, features="sift"),
        lambda: finish(pictures.with_features(digits, "sift")),
        lambda: finish(
            pictures.dataset_from_images(digits.images, digits.codes, [], ReadOptions(), like)
        ),
        lambda: saved_models.load(tmp_path / "model"),
    ):
        with pytest.raises(LcguiError, match="no image features 'sift'"):
            attempt()


def test_a_feature_need_not_have_a_template(monkeypatch):
    monkeypatch.setattr(pixels, "FEATURE", replace(pixels.FEATURE, template=None))
    digits = load_bundled("digits")
    model = finish(registry.train(Problem.whole(digits), Settings("softmax", iterations=1))).model
    found = templates.template_pictures(model, digits, model)
    assert not found.pictures and "cannot be drawn" in found.caption
