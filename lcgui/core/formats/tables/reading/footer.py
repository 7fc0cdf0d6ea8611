"""Removing totals and remarks from below a table."""

import re

from lcgui.core.formats.tables import cells
from lcgui.core.formats.tables.table import Table

_MOST_ROWS = 25
_TOTAL = re.compile(r"(grand |sub)?(totals?|sum|mean|average|median):?", re.IGNORECASE)


def drop_footer(table: Table) -> None:
    """Remove totals and remarks from the end of a table, so that they are not read as samples."""
    for _ in range(_MOST_ROWS):
        if table.rows < 4 or table.width < 3 or table.schema.all_features or not table.text_columns:
            return
        texts = enumerate(table.texts(table.rows - 1))
        filled = [(at, text) for at, text in texts if text not in ("", "NA")]
        if not filled or not cells.is_word(word := filled[0][1]):
            return
        columns = [part.words[filled[0][0]] for part in table.parts if filled[0][0] in part.words]
        if not (_TOTAL.fullmatch(word) or (len(filled) == 1 and " " in word)):
            return
        if sum(each.counts[each.values.index(word)] for each in columns if word in each.values) > 1:
            return
        where = f"{table.unit} {table.line(table.rows - 1)}"
        table.schema.notes.append(f"Skipped {where}, {cells.quoted(word)}, below the table.")
        table.drop_last_row()
