"""The network's arithmetic, and what is made with it."""

import json
import os

import numpy as np
import psutil
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import cross_val_score

from lcgui import cli
from lcgui.core import load_dataset, project
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import finish
from lcgui.core.data import synthetic
from lcgui.core.document import Document
from lcgui.core.features.image import feature, resnet
from lcgui.core.features.residual_network import ResidualNetwork
from lcgui.core.features.weights import MissingWeightsError
from tests.networks import random_arrays


def forward(arrays, picture):
    """In float64, with each batch norm as a step of its own."""

    def windows(x, side, stride, fill=0.0):
        padded = np.pad(x, [(side // 2,) * 2] * 2 + [(0, 0)], constant_values=fill)
        return sliding_window_view(padded, (side, side), (0, 1))[::stride, ::stride]

    def layer(x, name, norm, stride):
        kernel = arrays[f"{name}.weight"]
        x = np.einsum("yxcij,ocij->yxo", windows(x, kernel.shape[2], stride), kernel)
        x = (x - arrays[f"{norm}.running_mean"]) / np.sqrt(arrays[f"{norm}.running_var"] + 1e-5)
        return x * arrays[f"{norm}.weight"] + arrays[f"{norm}.bias"]

    x = (picture / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    x, stages = windows(layer(x, "conv1", "bn1", 2).clip(0), 3, 2, -np.inf).max((3, 4)), []
    for at in (f"layer{stage}.{block}" for stage in "1234" for block in "01"):
        halves = f"{at}.downsample.0.weight" in arrays
        y = layer(x, f"{at}.conv1", f"{at}.bn1", 1 + halves).clip(0)
        shortcut = layer(x, f"{at}.downsample.0", f"{at}.downsample.1", 2) if halves else x
        x = (layer(y, f"{at}.conv2", f"{at}.bn2", 1) + shortcut).clip(0)
        stages.append(x.mean((0, 1)))
    return np.r_[stages[5], stages[7]]


def noise(*shape):
    return np.random.default_rng(1).integers(0, 256, shape, np.uint8)


def test_the_graph_equals_a_plain_forward_pass_and_starts_no_thread():
    arrays = random_arrays()
    ResidualNetwork(arrays)  # loads the library
    before = psutil.Process().num_threads()
    network = ResidualNetwork(arrays)
    for size in ((128, 64), (37, 53), (1, 128)):
        expected = forward(arrays, noise(*size, 3))
        assert expected.any()
        np.testing.assert_allclose(network(noise(*size, 3)), expected, rtol=1e-4, atol=1e-5)
    assert psutil.Process().num_threads() <= before
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"


@pytest.mark.parametrize(
    ("given", "seen"),
    [
        ((128, 64, 3), (128, 64, 3)),
        ((32, 32, 3), (128, 128, 3)),
        ((8, 4, 1), (128, 64, 3)),
        ((1, 900, 1), (1, 224, 3)),
    ],
)
def test_pictures_are_brought_to_a_size_that_the_network_can_use(given, seen):
    assert resnet._sized(noise(*given)).shape == seen


@pytest.fixture
def folder(tmp_path):
    for number, picture in enumerate(noise(12, 32, 16, 3)):
        place = tmp_path / "pictures" / ("dark", "light")[number % 2]
        place.mkdir(parents=True, exist_ok=True)
        Image.fromarray(picture // 4 + 190 * (number % 2)).save(place / f"{number}.png")
    return tmp_path / "pictures"


def test_python_says_what_it_fetches_and_gets_the_networks_rows(hub, folder, capsys):
    data = load_dataset(folder, features="resnet")
    assert "timm/resnet18.a1_in1k" in capsys.readouterr().err
    expected = [forward(random_arrays(), picture) for picture in data.images]
    np.testing.assert_allclose(data.X, expected, rtol=1e-4, atol=1e-5)


def test_a_saved_model_names_its_weights_and_a_command_fetches_them(hub, folder, capsys):
    model = folder.parent / "model"
    train = ["train", str(folder), "--features", "resnet", "--k", "1", "--save", str(model)]
    assert cli.run(train) == cli.run(train) == 0
    assert capsys.readouterr().err.count("Downloading the weights") == hub.requests == 1
    assert hub.weights.sha256 in project.saved_models.load(model).description.layout.weights
    hub.weights.kept.unlink()
    assert cli.run(["predict", str(model), str(folder), "--json"]) == 0
    output = capsys.readouterr()
    assert json.loads(output.out)["predictions"] == ["dark"] * 6 + ["light"] * 6
    assert "Downloading the weights" in output.err


def test_a_project_names_its_weights_and_takes_no_others(hub, folder):
    data, path = load_dataset(folder, features="resnet"), folder.parent / "p.lcgui"
    finish(project.save(project.Project(Document.of(data)), path))
    np.testing.assert_array_equal(finish(project.load(path)).project.document.data.X, data.X)
    hub.weights.kept.unlink()
    with pytest.raises(MissingWeightsError):
        finish(project.load(path))
    path.write_text(path.read_text().replace(hub.weights.sha256, "0" * 64))
    with pytest.raises(LcguiError, match=r"made with the weights timm/resnet18\.a1_in1k"):
        finish(project.load(path))
    assert hub.requests == 1


def test_the_real_network_tells_synthetic_people_from_the_rest(real_weights):
    from safetensors.numpy import load

    images, codes = finish(synthetic.pedestrians(80, 0))
    X = finish(feature("resnet").describe(images))
    expected = forward(load(resnet.WEIGHTS.read()), images[0])
    np.testing.assert_allclose(X[0], expected, rtol=1e-3, atol=1e-4)
    assert cross_val_score(RidgeClassifier(), X, codes, scoring="roc_auc").mean() > 0.95
