"""Learned features: what ResNet-18, trained on ImageNet, finds in a picture."""

import threading
from functools import cache

import numpy as np

from lcgui.core.base.tasks import Task
from lcgui.core.features.declaration import ImageFeature
from lcgui.core.features.residual_network import LIBRARIES, ResidualNetwork
from lcgui.core.features.weights import PretrainedWeights

WEIGHTS = PretrainedWeights(
    "ResNet-18",
    "timm/resnet18.a1_in1k",
    "491b427b45c94c7fb0e78b5474cc919aff584bbf",
    "Apache 2.0",
    46_807_446,
    "80c49dee3da4822c009c5a7fe591e9223c5a2cfcf95a4067ca4dfb5a7b89c612",
)
COUNT = 256 + 512
_LEAST_SIDE, _MOST_SIDE = 128, 224
"""The limits of a picture's longer side. The network halves it five times, and trained at 224."""
_VERSION = 2
"""The version of the rows. Raise it when they change, so that the cache drops the old ones."""
_loading = threading.Lock()


@cache
def _network() -> ResidualNetwork:
    from safetensors.numpy import load

    return ResidualNetwork(load(WEIGHTS.read()))


def _sized(picture: np.ndarray) -> np.ndarray:
    """Convert a picture to colour, and resize it as the network's training pictures were."""
    from PIL import Image

    longer = max(picture.shape[:2])
    factor = min(max(longer, _LEAST_SIDE), _MOST_SIDE) / longer
    height, width = (max(round(side * factor), 1) for side in picture.shape[:2])
    colour = Image.fromarray(picture.repeat(3 // picture.shape[2], axis=2))
    return np.asarray(colour.resize((width, height), Image.Resampling.BICUBIC))


def row_of(picture: np.ndarray) -> np.ndarray:
    """Compute one picture's features, without the cache."""
    with _loading:
        network = _network()
    return network(_sized(picture))


def _describe(images: np.ndarray) -> Task[np.ndarray]:
    from lcgui.core.features import row_cache

    FEATURE.check_ready()
    method = f"{WEIGHTS.sha256} {_VERSION}"
    return (
        yield from row_cache.described(images, method, COUNT, row_of, "Computing ResNet features")
    )


FEATURE = ImageFeature(
    "ResNet",
    "Features from a deep network that was trained on a million photographs.",
    lambda shape: COUNT,
    _describe,
    slow=True,
    libraries=LIBRARIES,
    weights=WEIGHTS,
)
