"""What a saved model holds so that it can detect."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from lcgui.core.base.errors import LcguiError
from lcgui.core.data.dataset import Layout
from lcgui.core.data.search import Search
from lcgui.core.detection import detector, pyramid
from lcgui.core.detection.detector import Detector
from lcgui.core.features import image
from lcgui.core.features.declaration import Shape
from lcgui.core.features.preprocess import saved_array
from lcgui.core.learning.fitted import Model

_PROPOSER, _PLACING = "detection.proposer", "detection.placing"


@dataclass(frozen=True)
class DetectorRecord:
    """The part of a detector that is saved in the model's description."""

    search: Search = Search()  # noqa: RUF009 (it is frozen)
    usual_threshold: float = 0.0
    photographs: tuple[str, ...] = ()


def parts(saved: Detector, search: Search) -> tuple[DetectorRecord, dict[str, np.ndarray]]:
    """Split a detector into the record and the arrays to save."""
    arrays = {_PROPOSER: saved.template} if saved.rescorer else {}
    if saved.placing is not None:
        arrays[_PLACING] = saved.placing
    return DetectorRecord(search, saved.usual_threshold, tuple(sorted(saved.photographs))), arrays


def _feature_count(shape: Shape) -> int:
    return image.feature(pyramid.sliding_features()).count(shape)


def checked_placing(placing: np.ndarray | None, shape: Shape) -> np.ndarray | None:
    """Return a placing that was read from a file, or refuse it if it is damaged."""
    if placing is not None and not (
        placing.shape == (4, _feature_count(shape) + 2)
        and (abs(placing) < 100).all()
        and (placing[2:, -1] - placing[:2, -1] > 0.01).all()
    ):
        raise LcguiError("The file is damaged: the object's place does not fit the crops.")
    return placing


def restore(
    model: Model,
    layout: Layout,
    positive: int,
    record: DetectorRecord,
    arrays: Mapping[str, np.ndarray],
) -> Detector:
    if reason := detector.why_cannot_detect(layout, len(model.classes)):
        raise LcguiError(reason)
    shape = layout.image_shape
    assert shape is not None
    template, rescorer = detector.template_of(model, layout.kind, positive), None
    if template is None:
        if _PROPOSER not in arrays:
            raise LcguiError(
                "This model needs a linear model to propose boxes, and was saved without one. "
                "Train and save it again."
            )
        template = saved_array(arrays, _PROPOSER, (_feature_count(shape) + 1,))
        rescorer = model, layout.kind
    if len(template) != _feature_count(shape) + 1:
        raise LcguiError("The saved model is damaged: its weights do not fit its pictures.")
    placing, trained = checked_placing(arrays.get(_PLACING), shape), frozenset(record.photographs)
    threshold, zoom = record.usual_threshold, layout.zoom or 1
    return Detector(shape, positive, template, threshold, placing, trained, rescorer, zoom)
