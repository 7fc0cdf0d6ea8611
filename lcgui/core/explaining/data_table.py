"""What the Data table page shows. None of it comes from a test row."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from lcgui.core import formats
from lcgui.core.base.tasks import Task
from lcgui.core.base.words import counted
from lcgui.core.data import columns
from lcgui.core.document import Document, opening
from lcgui.core.explaining.distributions import Distribution, distributions
from lcgui.core.formats.tables.choosing.previews import AT_EACH_END, TypeName


@dataclass(frozen=True, eq=False)
class Overview:
    distributions: dict[str, Distribution]
    columns: formats.Preview
    """The columns in use, for data whose file has not been read again, or cannot be."""
    summary: str
    near_copies: str

    @property
    def most_telling(self) -> str | None:
        found = self.distributions
        return max(found, key=lambda name: np.nan_to_num(found[name].auc), default=None)


def overview(document: Document) -> Task[Overview]:
    data, found = document.data, (yield from distributions(document, AT_EACH_END))
    roles = tuple(
        formats.ColumnRole(name, "feature", "", _type(x), x.values, int(x.missing.sum()))
        for name, x in found.items()
    )
    used = columns.count(data)
    summary = (
        f"{data.name}: {counted(data.samples, 'sample')}, and {counted(used, 'column')} in use."
    )
    summary += f" The first and last {AT_EACH_END} are listed." * (len(found) < used)
    summary += " No test row is shown or counted." * bool(document.locked or document.test)
    copies = columns.near_copies_sentence((yield from columns.correlated(data, columns.NEAR_COPY)))
    return Overview(found, formats.Preview(data.name, roles, (), data.samples), summary, copies)


def preview(document: Document, source: Path | str) -> Task[formats.Preview]:
    """Read the document's table again, for the columns that are left out and the first rows."""
    yield from opening.check_unchanged(document)
    locked = document.locked.key.rows if document.locked else None
    return (yield from formats.preview(source, document.data.options, locked))


def _type(found: Distribution) -> TypeName:
    column = found.column
    if column.words is not None:
        return "text"
    return "categories" if column.categories is not None else "date" if column.dates else "number"
