"""A fitted model in a file: a zip of one JSON description and the model's arrays. No pickle."""

import math
import zipfile
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
import numpy as np

from lcgui.core.base import files, limits
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Task, finish
from lcgui.core.data import ranges
from lcgui.core.data.dataset import Dataset, Layout, ReadOptions
from lcgui.core.data.positive import positive_class
from lcgui.core.data.problem import Problem
from lcgui.core.data.ranges import Ranges
from lcgui.core.data.search import Search
from lcgui.core.detection import saving
from lcgui.core.detection.detector import Detector, why_data_cannot_detect
from lcgui.core.document import Document
from lcgui.core.features import image
from lcgui.core.formats.unpack import check_zip
from lcgui.core.learning.fitted import Cutoff, Model
from lcgui.core.learning.registry import learner
from lcgui.core.learning.run import Run
from lcgui.core.learning.settings import Settings
from lcgui.core.learning.thresholds import check_level
from lcgui.core.project.migration import READING_1, READING_2

FORMAT = "lcgui model"
SUFFIX = ".model"
VERSION = 3
_DESCRIPTION = "model.json"
_DESCRIPTION_BYTES = 100_000_000


class _Header(msgspec.Struct):
    format: str
    version: int


class Description(_Header):
    """What a model needs besides its arrays, to read new data and to name its predictions."""

    settings: Settings
    classes: list[bool | int | float | str]
    features: int
    layout: Layout
    options: ReadOptions
    positive: int | None = None
    majority: int | None = None
    """The code of the training data's largest class. None where neither code was recorded."""
    labels: tuple[int | float | str, ...] | None = None
    angle: float = 0.0
    shift: tuple[float, float] = (0.0, 0.0)
    """These three come from the `Document`: how the training data was renamed and rotated."""
    cutoff: Cutoff | None = None
    detecting: saving.DetectorRecord | None = None
    ranges: Ranges = []
    """Set when it is written: see `SavedModel.training_ranges`. Earlier versions wrote none."""


@dataclass(frozen=True, eq=False)
class SavedModel:
    description: Description
    model: Model
    problem: Problem | None = None
    """What it was trained on. None if it was loaded from a file."""
    arrays: Mapping[str, np.ndarray] = field(default_factory=dict)
    """All the arrays that its file held."""

    @property
    def search(self) -> Search:
        return self.description.detecting.search if self.description.detecting else Search()

    def training_ranges(self) -> Task[Ranges]:
        if self.problem is None:
            return self.description.ranges
        return (yield from ranges.of_features(self.problem.data, self.problem.train))

    def name_of(self, detector: Detector) -> str:
        return str(self.description.classes[detector.positive])

    def detector(self) -> Detector:
        """Build the detector of a model that was loaded from a file."""
        description, classes = self.description, self.model.classes
        positive = description.positive
        if positive is None or positive not in classes:  # it was not recorded, so go by the names
            named = Dataset(np.empty((len(classes), 0)), classes, list(description.classes))
            positive = positive_class(named) or 0
        detecting = description.detecting or saving.DetectorRecord()
        return saving.restore(self.model, description.layout, positive, detecting, self.arrays)


def of_run(run: Run, document: Document | None = None, model: Model | None = None) -> SavedModel:
    """Prepare a run's model for saving.

    `document` is the one that was trained. Give `model` to save an earlier step of the run.
    """
    data = run.problem.data
    description = Description(
        FORMAT, VERSION, run.settings, data.classes, data.features, data.layout, data.options
    )
    model = model or run.model
    description.cutoff = model.cutoff
    description.positive, description.majority = run.problem.positive, run.problem.majority
    if document is not None:
        description.labels = document.labels
        if document.origin.path or document.test:  # a drawing has no original coordinates
            description.angle, description.shift = document.angle, document.shift
    if not why_data_cannot_detect(data):
        description.detecting = saving.DetectorRecord(document.search if document else Search())
    return SavedModel(description, model, run.problem)


def save(path: str | Path, run: Run, document: Document | None = None) -> None:
    write(path, of_run(run, document))


def write(path: str | Path, saved: SavedModel) -> None:
    description = msgspec.structs.replace(saved.description, ranges=finish(saved.training_ranges()))
    arrays = saved.model.arrays()
    if description.detecting and saved.problem:
        with suppress(LcguiError):  # save the model even if there are too many pictures to detect
            detector = finish(Detector.of(saved.model, saved.problem))
            detecting, more = saving.parts(detector, description.detecting.search)
            description = msgspec.structs.replace(description, detecting=detecting)
            arrays = arrays | more
    limits.check_bytes("The model", sum(np.asarray(array).nbytes for array in arrays.values()))
    with files.replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr(zipfile.ZipInfo(_DESCRIPTION), msgspec.json.encode(description))
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w") as member:
                np.save(member, array, allow_pickle=False)


def is_model(path: Path) -> bool:
    return zipfile.is_zipfile(path) and zipfile.Path(path, _DESCRIPTION).exists()


def begins_as_model(path: Path) -> bool:
    """Guess from a file's name or first bytes whether it is a model.

    Quick enough for the window.
    """
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return path.suffix.lower() == SUFFIX or file.read(40)[30:] == _DESCRIPTION.encode()
    return False


def load(path: str | Path) -> SavedModel:
    path = Path(path)
    try:
        file = path.open("rb")
    except OSError as error:
        raise LcguiError(f"Cannot read {path}: {error.strerror or error}.") from error
    try:
        with file, zipfile.ZipFile(file) as archive:
            check_zip(path.name, archive)
            description = _description(path, archive)
            arrays = {
                member.filename.removesuffix(".npy"): _array(archive, member)
                for member in archive.infolist()
                if member.filename.endswith(".npy")
            }
        settings = description.settings
        model = learner(settings.model).restore(arrays, settings)
        saved = SavedModel(description, model.with_cutoff(description.cutoff), arrays=arrays)
        _check(saved)
    except LcguiError:
        raise
    except Exception as error:  # zipfile, its decompressors and NumPy each have errors of their own
        raise LcguiError(
            f"{path.name} is not a model saved by lcgui, or is damaged: {error}."
        ) from error
    return saved


def _description(path: Path, archive: zipfile.ZipFile) -> Description:
    with archive.open(_DESCRIPTION) as member:
        text = member.read(_DESCRIPTION_BYTES)
    header = msgspec.json.decode(text, type=_Header)
    if header.format != FORMAT or header.version < 1:
        raise ValueError("its format is unknown")
    if header.version > VERSION:
        raise LcguiError(
            f"{path.name} has format version {header.version}, and this lcgui reads up to "
            f"{VERSION}. Update lcgui to use it."
        )
    fields = msgspec.json.decode(text)
    # Fill in the options that were added after the model was saved.
    fields["options"] = READING_1 | READING_2 | fields["options"]
    description = msgspec.convert(fields, Description)
    limits.check_size(path.name, features=description.features, classes=len(description.classes))
    return description


def _array(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> np.ndarray:
    """Read an array, after checking its header against its size.

    NumPy would allocate whatever the header claims.
    """
    with archive.open(member) as file:
        np.lib.format.read_magic(file)
        shape, _, dtype = np.lib.format.read_array_header_1_0(file)
        if math.prod(shape) * dtype.itemsize != member.file_size - file.tell():
            raise ValueError(f"{member.filename} has the wrong size")
        file.seek(0)
        return np.lib.format.read_array(file, allow_pickle=False)


def _check(saved: SavedModel) -> None:
    """Check that the parts of a model fit together, so that it does not fail later on user data."""
    description, codes = saved.description, saved.model.classes
    if not 0 <= codes.min() <= codes.max() < len(description.classes):
        raise ValueError("it predicts a class that it does not name")
    named = (description.positive or 0, description.majority or 0)
    if not 0 <= min(named) <= max(named) < len(description.classes):
        raise ValueError("its positive or its largest class is unknown")
    if len(description.ranges) not in (0, description.features):
        raise ValueError("its ranges do not match its features")
    if description.cutoff and not (len(codes) == 2 and description.cutoff.place in (0, 1)):
        raise ValueError("its threshold is not between two classes")
    check_level(description.cutoff, saved.model.measure)
    shape = description.layout.image_shape
    if shape or description.layout.kind not in ("drawn", "table", "study"):
        image.feature(description.layout.kind)
    if shape and not (min(shape) > 0 and shape[2] in (1, 3)):
        raise ValueError("its picture size is impossible")
    pixels = description.layout.pixel_columns
    if pixels and math.prod(description.layout.pixel_shape) != len(pixels):
        raise ValueError("its columns do not fill its pictures")
    if shape and shape[0] * shape[1] > limits.IMAGE_PIXELS:
        raise ValueError("its pictures are too large")
