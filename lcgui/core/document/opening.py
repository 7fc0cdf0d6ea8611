"""From a file, a folder or a bundled set to a document."""

from lcgui.core import formats
from lcgui.core.base.tasks import Task
from lcgui.core.data.dataset import Dataset
from lcgui.core.document import Document, settings_for_new_data
from lcgui.core.models.settings import Settings


def new_document(reading: Task[Dataset], settings: Settings) -> Task[Document]:
    """The data with its split and any test set beside it, under the user's present model."""
    data = yield from reading
    test = formats.find_test(data.path, data.layout) if data.path else None
    return Document.of(data, settings_for_new_data(settings), test=test)
