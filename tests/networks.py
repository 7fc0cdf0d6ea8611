"""A small ResNet with random weights, a mock of the hub that serves it, and the real weights."""

import hashlib
import os
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from lcgui.core.base.tasks import finish
from lcgui.core.features.image import resnet
from lcgui.core.features.weights import FILE, VARIABLE

WIDTHS = (4, 4, 5, 6, 7)
"""Channels of the first convolution, and of each stage."""

_OWN_FOLDER = os.environ.get(VARIABLE)
# No test downloads the weights, or changes with whether the developer has them, unless it asks.
os.environ[VARIABLE] = str(Path(__file__).parent)


def random_arrays():
    random, arrays = np.random.default_rng(0), {}

    def add(name, norm, inputs, outputs, side):
        kernel = random.normal(size=(outputs, inputs, side, side))
        arrays[f"{name}.weight"] = kernel / np.sqrt(kernel[0].size)
        for part in ("weight", "running_var"):
            arrays[f"{norm}.{part}"] = random.uniform(0.5, 1.5, outputs)
        for part in ("bias", "running_mean"):
            arrays[f"{norm}.{part}"] = random.normal(0, 0.2, outputs)

    add("conv1", "bn1", 3, WIDTHS[0], 7)
    for stage in range(1, 5):
        before, width = WIDTHS[stage - 1 : stage + 1]
        for block in (0, 1):
            at = f"layer{stage}.{block}"
            add(f"{at}.conv1", f"{at}.bn1", width if block else before, width, 3)
            add(f"{at}.conv2", f"{at}.bn2", width, width, 3)
        if stage > 1:
            add(f"layer{stage}.0.downsample.0", f"layer{stage}.0.downsample.1", before, width, 1)
    return {name: array.astype(np.float32) for name, array in arrays.items()}


@pytest.fixture
def hub(home, monkeypatch):
    """Makes ResNet the small network, not yet downloaded. `requests` counts calls of the client."""
    import huggingface_hub
    from safetensors.numpy import save

    content = save(random_arrays())
    sha256 = hashlib.sha256(content).hexdigest()
    weights = replace(resnet.WEIGHTS, size=len(content), sha256=sha256)
    made = SimpleNamespace(content=content, weights=weights, requests=0, before=lambda bar: None)

    def download(repository, name, local_dir, tqdm_class, **options):
        assert (repository, name, options["token"]) == ("timm/resnet18.a1_in1k", FILE, False)
        made.requests += 1
        with tqdm_class(total=len(content)) as bar:
            made.before(bar)
        Path(local_dir, name).write_bytes(made.content)
        return str(Path(local_dir, name))

    monkeypatch.delenv(VARIABLE)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    monkeypatch.setattr(huggingface_hub, "get_hf_file_metadata", lambda address, token: None)
    monkeypatch.setattr(resnet, "WEIGHTS", weights)
    monkeypatch.setattr(resnet, "FEATURE", replace(resnet.FEATURE, weights=weights))
    monkeypatch.setattr(resnet, "COUNT", sum(WIDTHS[3:]))
    monkeypatch.setattr(resnet, "_LEAST_SIDE", 32)
    resnet._network.cache_clear()
    yield made
    resnet._network.cache_clear()


@pytest.fixture
def real_weights(request, monkeypatch):
    """From where the developer has them; they are downloaded only if LCGUI_TEST_DOWNLOAD is set."""
    folder = _OWN_FOLDER or str(resnet.WEIGHTS.kept.parent)
    request.getfixturevalue("home")
    monkeypatch.setenv(VARIABLE, folder)
    if not resnet.FEATURE.ready:
        if not os.environ.get("LCGUI_TEST_DOWNLOAD"):
            pytest.skip("ResNet's weights are not here, and LCGUI_TEST_DOWNLOAD is not set")
        monkeypatch.delenv(VARIABLE)
        try:
            finish(resnet.WEIGHTS.download())
        except ValueError as error:
            if not str(error).startswith("Cannot download"):
                raise
            pytest.skip(str(error))
    yield
    resnet._network.cache_clear()
