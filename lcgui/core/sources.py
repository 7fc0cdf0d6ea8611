"""From a file, a folder or a bundled set to a document, and on to its test set."""

from pathlib import Path
from weakref import WeakKeyDictionary

from lcgui.core import bundled, evaluation, formats
from lcgui.core.dataset import Dataset
from lcgui.core.document import Document, settings_for_new_data
from lcgui.core.errors import LcguiError
from lcgui.core.params import Settings
from lcgui.core.tasks import Task

_tests: WeakKeyDictionary[Dataset, tuple[Path | None, Dataset]] = WeakKeyDictionary()


def new_document(reading: Task[Dataset], settings: Settings) -> Task[Document]:
    """The data with its split and any test set beside it, under the user's present model."""
    data = yield from reading
    test = formats.find_test(data.path) if data.path else None
    return Document.of(data, settings_for_new_data(settings), test=test)


def has_test(document: Document) -> bool:
    return document.test is not None or bundled.has_test(document.data.bundled)


def load_test(document: Document) -> Task[Dataset]:
    """The test set, read like the training data. It is kept for as long as that lives."""
    data, path = document.data, document.test
    if data in _tests and _tests[data][0] == path:
        return _tests[data][1]
    if path is not None:
        test = yield from formats.read(path, data.options, like=data.layout)
    elif data.bundled is not None:
        test = yield from bundled.load_test(data.bundled, data.layout)
    else:
        raise LcguiError("There is no test set. Choose one with Data > Choose test set.")
    _tests[data] = path, test
    return test


def final_test(document: Document) -> Task[evaluation.FinalTest]:
    """Refit the document's settings on all of its data, and score its test set."""
    test = yield from load_test(document)
    return (
        yield from evaluation.final_test(document.data, test, document.settings, document.positive)
    )
