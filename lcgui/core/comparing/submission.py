"""A competition's submission file: each sample's id with its label or probability, and no more."""

from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import numpy as np

from lcgui.core import formats
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Task
from lcgui.core.base.words import counted
from lcgui.core.comparing.predictions import Predictions
from lcgui.core.formats import export
from lcgui.core.formats.folders import visible
from lcgui.core.formats.tables import cells


@dataclass(frozen=True, eq=False)
class SampleSubmission:
    """A sample submission, whose columns and ids are to be followed."""

    path: Path
    header: list[str]
    ids: list[str]
    answers: set[str]
    """The values in its second column."""

    def wants_probabilities(self, found: Predictions) -> bool:
        """Whether it has a column for each class, or numbers that are no class."""
        others = (x for x in self.answers if _key(x) not in map(_key, found.class_names))
        return len(self.header) > 2 or any(isinstance(cells.parse(x, "."), float) for x in others)


def find_sample(data: Path | None) -> Path | None:
    """Find a file such as sample_submission.csv beside some data."""
    folder = data.parent if data and data.parent.is_dir() else None
    names = ("samplesubmission", "gendersubmission", "submissionformat", "submissionsample")
    found = (
        path
        for path in sorted(folder.iterdir() if folder else ())
        if visible(path.name) and cells.name_key(path.name.partition(".")[0]).endswith(names)
    )
    return next(filter(Path.is_file, found), None)


def read_sample(path: Path | None) -> Task[SampleSubmission | None]:
    if path is None:
        return None
    header, columns = yield from formats.read_cells(path, 2)
    if header is None or len(header) < 2:
        raise LcguiError(f"{path.name} must have a header, a column of ids and one of answers.")
    return SampleSubmission(path, header, columns[0], set(columns[1]))


def write(
    path: Path,
    found: Predictions,
    sample: SampleSubmission | None,
    probabilities: bool | None = None,
) -> str:
    """Write the file, and return a sentence on what it holds.

    With `probabilities` None, the sample decides between them and labels.
    """
    if probabilities is None:
        probabilities = sample is not None and sample.wants_probabilities(found)
    names, ids = found.class_names, found.ids()
    rows, order = _rows(found, ids, sample) if sample else (np.arange(found.samples), "")
    columns: list[list]
    if probabilities:
        codes = _probability_codes(found, sample)
        columns = found.support[rows][:, list(map(found.known.index, codes))].T.tolist()
        what = f"probability of {f'“{names[codes[0]]}”' if len(codes) == 1 else 'each class'}"
        titles = [names[code] for code in codes] if len(codes) > 1 else [found.label]
    elif sample and len(sample.header) > 2:
        raise LcguiError(
            f"{sample.path.name} has a column for each class, so it needs probabilities."
        )
    else:
        spelt = {_key(answer): answer for answer in sorted(sample.answers)} if sample else {}
        labels = np.array([spelt.get(_key(name), name) for name in names], object)
        columns, what, titles = [labels[found.predicted[rows]].tolist()], "label", [found.label]
    header = sample.header if sample else [found.id_name or "id", *titles]
    if sample:
        ids = [ids[row] for row in rows.tolist()] if found.id_name else sample.ids
    export.write_submission(path, header, [ids, *columns])
    followed = f" It follows {sample.path.name}.{order}" if sample else ""
    return f"Wrote the id and the {what} of {counted(len(rows), 'sample')} to {path}.{followed}"


def _key(text: str) -> str:
    """Return a key that is equal for 1 and 1.0, and for true and TRUE."""
    return cells.to_text(cells.parse(text, ".")).casefold() if text.strip() else ""


def _rows(found: Predictions, ids: list[str], sample: SampleSubmission) -> tuple[np.ndarray, str]:
    """Return the row of each of the sample's ids, and a sentence if they are matched by order."""
    name = sample.path.name
    if not found.packed_ids or ids == sample.ids:
        if len(sample.ids) != found.samples:
            raise LcguiError(
                f"{name} has {counted(len(sample.ids), 'row')}, but {found.samples:,} samples "
                "were predicted. Is this the competition's test set?"
            )
        by_order = " The data has no ids, so the rows are matched in order."
        return np.arange(found.samples), by_order * (not found.packed_ids)
    index = {each: row for row, each in enumerate(ids)}
    if len(index) < len(ids):
        raise LcguiError(
            f"Some ids occur twice in the data, so they cannot be matched with {name}."
        )
    if found.of_files:
        files = list(enumerate(map(PurePosixPath, ids)))
        index = {x.stem: row for row, x in files} | {x.name: row for row, x in files} | index
    elif not index.keys() >= set(sample.ids):  # 007 may have been read as a number
        index = {_key(each): row for each, row in index.items()} | index
    if absent := [each for each in sample.ids if each not in index]:
        raise LcguiError(
            f"{name} has {counted(len(absent), 'id')} with no prediction, such as "
            f"{cells.quoted(absent[0])}. Is this the competition's test set?"
        )
    return np.array([index[each] for each in sample.ids]), ""


def _probability_codes(found: Predictions, sample: SampleSubmission | None) -> list[int]:
    """Return the class whose probability goes in each column."""
    if found.measure == "score":
        raise LcguiError(
            "This model gives scores, not probabilities. Write labels, or use another."
        )
    if not found.complete:
        raise LcguiError("There are too many samples and classes to keep every probability.")
    if sample is None or len(sample.header) == 2:
        if len(found.known) == 2:
            return [found.known[1] if found.positive is None else found.positive]
        if sample is None:
            return found.known
        raise LcguiError(
            f"{sample.path.name} has one column of numbers, which fits two classes. "
            f"The model has {len(found.known):,}."
        )
    by_name = {_key(found.class_names[code]): code for code in found.known}
    codes = []
    for title in sample.header[1:]:
        # A title is a class's name, perhaps after a word, as in "Status_C".
        keys = (_key(title), *map(_key, title.split("_", 1)[1:]), _key(title.rpartition("_")[2]))
        if (code := next((by_name[key] for key in keys if key in by_name), None)) is None:
            raise LcguiError(
                f"{sample.path.name} has the column {cells.quoted(title)}, which is no class."
            )
        codes.append(code)
    return codes
