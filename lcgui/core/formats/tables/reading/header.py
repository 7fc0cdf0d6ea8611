"""Finding where a table's data starts: the titles to skip, and the header if there is one."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from lcgui.core.base.words import counted
from lcgui.core.data.dataset import Layout
from lcgui.core.formats.declaration import ReadRequest
from lcgui.core.formats.tables import cells
from lcgui.core.formats.tables.reading import orange
from lcgui.core.formats.tables.schema import LABEL_NAMES, TableSchema

SAMPLE_ROWS = 200
_AT_EACH_END = 25
"""How many columns at each end of a wide table are examined."""
_SPREADSHEET_ERROR = re.compile(r"#(N/A|NAME\?|(DIV/0|VALUE|REF|NUM|NULL)!)")

TextRow = Sequence[str]


@dataclass(frozen=True)
class TableStart:
    schema: TableSchema
    start: int
    """The index of the first row of data."""
    width: int
    blank_below: int = 0
    """The number of blank rows that end the header itself."""

    def first_line(self, spans: Sequence[tuple[int, int]]) -> int:
        """Return the line at which the data begins, even if that line is empty.

        `spans` has the first and last line of each row that is not empty.
        """
        if self.start == len(spans):
            return spans[-1][1] + 1
        if self.schema.names is not None:
            return min(spans[self.start - 1][1] + 1 + self.blank_below, spans[self.start][0])
        return spans[self.start][0] if self.start else 1


def end_cells(row: TextRow) -> TextRow:
    return row if len(row) <= 2 * _AT_EACH_END else [*row[:_AT_EACH_END], *row[-_AT_EACH_END:]]


def usual_width(rows: Sequence[TextRow]) -> int:
    """Return the length of most rows. Long rows count for more, since a title has few cells."""
    lengths = Counter(map(len, rows))
    return max(lengths, key=lambda length: lengths[length] * min(length, 4))


def _filled(row: TextRow) -> list[str]:
    return list(filter(str.strip, row))


def find_table_start(rows: Sequence[TextRow], request: ReadRequest) -> TableStart:
    """Find the header and the first row of data, from a table's first rows that are not blank."""
    width, like = usual_width(rows), request.like
    if request.options.rules != "old":  # such a cell is part of a sample, and starts no comment
        rows = [["?", *row[1:]] if _SPREADSHEET_ERROR.fullmatch(row[0]) else row for row in rows]
    sample = [end_cells(row) for row in rows if len(row) == width]
    typical = sorted(len(_filled(row)) for row in sample)[len(sample) // 2]

    def header_at(at: int) -> list[str] | None:
        names = _names(rows[at], width)
        body = [end_cells(row) for row in rows[at + 1 : at + 101] if len(row) == width]
        if any(cells.is_number(cell) for row in body[:3] for cell in row):
            # Files that were joined repeat their header, which must not make it look like data.
            body = [row for row in body if row != end_cells(rows[at])] or body
        if (
            names and names[0] == "#" and not _starts_with_serial_numbers(body)
        ):  # a comment, not an id's name
            return None
        if (
            names
            and len(names) < width
            and not (_has_trailing_separator(body) or _has_row_names(body))
        ):
            return None
        return names if names and _is_header(end_cells(names), body, like) else None

    start = 0
    comments = sum(row[0].startswith("#") for row in rows[-3:]) < 3
    while start < len(rows) - 1 and (
        (comments and _is_comment(rows[start])) or _is_title(rows[start], width, typical)
    ):
        start += 1
    for at in (0, start, start + 1):
        if (declared := orange.read_header_rows(rows[at:], request)) is not None:
            schema, height, blank = declared
            schema.notes += _skipped_note(at)
            return TableStart(schema, at + height, len(rows[at]), blank_below=blank)
    # A comment that names every column is how NumPy writes a header.
    if start and _is_comment(rows[start - 1]) and not header_at(start):
        start -= len(header_at(start - 1) or ()) == width
    names = header_at(start)
    if names is None:
        # With no header below it, a row that holds data is damaged, and is not a title.
        start = next((at for at in range(start) if _holds_data(rows[at], rows[start:])), start)
    notes = _skipped_note(start)
    if names is None:
        return TableStart(TableSchema(notes=notes), start, width)
    start += 1
    if (
        start < len(rows) - 1
        and (second := header_at(start))
        and _is_second_header(second, rows[-1])
    ):
        # Group names above the columns' names, or units below them: names differ the most.
        names = max(names, second, key=lambda row: len(set(_filled(row))))
        notes.append("The header has two rows; the one that names the columns is used.")
        start += 1
    if len(names) < width:  # for a separator at the end of each row, or else for R's row names
        names.insert(len(names) if _has_trailing_separator(rows[start:]) else 0, "")
    schema = orange.read_prefixed_names(names, request) or TableSchema(names)
    schema.notes += notes
    return TableStart(schema, start, width)


def _skipped_note(lines: int) -> list[str]:
    return [f"Skipped {counted(lines, 'line')} above the table."] if lines else []


def _has_trailing_separator(body: Sequence[TextRow]) -> bool:
    return not any(row[-1].strip() for row in body)


def _has_row_names(body: Sequence[TextRow]) -> bool:
    first = {cells.clean(row[0]) for row in body}
    return len(first) == len(body) and all(x.isdigit() or cells.is_word(x) for x in first)


def _starts_with_serial_numbers(body: Sequence[TextRow]) -> bool:
    return len({row[0] for row in body if cells.clean(row[0]).isdigit()}) * 2 > len(body)


def _is_comment(row: TextRow) -> bool:
    return row[0].startswith("#")


def _is_title(row: TextRow, width: int, typical: int) -> bool:
    filled = _filled(end_cells(row))
    if not filled or not cells.is_word(filled[0]):
        return False
    if len(row) != width:
        return _names(row, width) is None or len(filled) == 1 or not all(map(cells.is_word, filled))
    return len(filled) <= 2 and len(filled) * 2 <= typical and len(filled) < typical


def _holds_data(row: TextRow, below: Sequence[TextRow]) -> bool:
    if _is_comment(row):
        return False
    if len(row) > 1 and any(cells.name_key(cell) in LABEL_NAMES for cell in end_cells(row)):
        return True  # a header of the wrong length
    return any(map(cells.is_number, end_cells(row))) or any(
        row[0] == other[0] != "" for other in below
    )


def _names(row: TextRow, width: int) -> list[str] | None:
    """Return the row as column names, or None if it does not have about the right length."""
    names = [" ".join(cells.clean(cell).split()) for cell in row]
    if names[0] == "#" and len(names) > width:
        del names[0]
    elif names[0].startswith("#") and names[0] != "#":
        names[0] = names[0].lstrip("# ")
    while len(names) > width and not names[-1]:
        names.pop()
    return names if width - 1 <= len(names) <= width else None


def _is_second_header(names: TextRow, data: TextRow) -> bool:
    """Whether a row has no numbers itself, and has a word above a number in the data."""
    over_numbers = any(
        cells.is_word(name) and not cells.means_missing(name) and cells.is_number(cell)
        for name, cell in zip(end_cells(names), end_cells(data), strict=False)
    )
    return over_numbers and not any(map(cells.is_number, end_cells(names)))


def _is_header(names: TextRow, body: Sequence[TextRow], like: Layout | None) -> bool:
    if like is not None:
        known = {cells.name_key(name) for name in end_cells(like.header)}
        known |= set(like.header).intersection(names)  # a wide table may be in another order
        if sum(name in known or cells.name_key(name) in known for name in names) * 2 > len(names):
            return True
    words = [cells.is_word(name) and not cells.means_missing(name) for name in names]
    numbers = [name for name in names if cells.is_number(name)]
    if not body:
        return like is None and any(words) and not numbers
    if len(names) < len(body[0]):
        return not numbers and all(words) and not any(row[0] == names[0] for row in body)
    if _are_default_names(names, body):
        return True
    over_numbers = recurring = 0
    for name, word, column in zip(names, words, zip(*body, strict=True), strict=False):
        if not word:
            continue
        if name in map(cells.clean, set(column)):
            recurring += 1
        elif sum(map(cells.is_number, column[:9])) > sum(map(cells.is_word, column[:9])):
            over_numbers += 1
        elif cells.name_key(name) in LABEL_NAMES:
            return True
    if numbers:
        if (
            _counts_up(numbers)
            and not recurring
            and (any(words) or _is_unlike_the_data(numbers, body))
        ):
            return bool(over_numbers) or len(numbers) > 3 or not _has_no_decimals(body)
        if any(words) and not recurring and _are_numeric_names(names, body):
            return True
        named = any(cells.name_key(name) in LABEL_NAMES for name in names)
        return over_numbers > len(numbers) or (named and over_numbers > 0)
    if over_numbers:
        return True
    if like is not None:
        categories = {value for column in like.columns for value in column.categories or ()}
        recurring = max(recurring, sum(name in categories for name in names))
    return sum(words) > 1 and len(set(names)) * 2 > len(names) and recurring * 3 < sum(words)


def _counts_up(numbers: TextRow) -> bool:
    """Whether these are pandas' default names: 0, 1, 2 and so on."""
    run = numbers[: _AT_EACH_END - 1]
    return len(run) > 1 and any(
        list(run) == [str(first + step) for step in range(len(run))] for first in (0, 1)
    )


def _are_default_names(names: TextRow, body: Sequence[TextRow]) -> bool:
    """Whether a row of 0, 1, 2... is a header.

    It is if it stands above an index, or above a column that does not have such values.
    """
    indexed = not names[0]
    run = names[indexed:]
    if not (_counts_up(run) and run[0] == "0"):
        return False
    if indexed and len(body) > 1 and _has_row_names(body):
        return True
    for name, column in zip(names, zip(*body, strict=True), strict=True):
        below = set(map(cells.parse, column))
        categorical = len(below) * 3 <= len(column) or all(map(cells.is_word, column))
        if name and categorical and cells.parse(name) not in below:
            return True
    return False


def _are_numeric_names(names: TextRow, body: Sequence[TextRow]) -> bool:
    """Whether the numbers in a row are names, such as years or wavelengths.

    They must rise, and be far larger than the numbers below them.
    """
    numbers = []
    for name, column in zip(names, zip(*body, strict=True), strict=True):
        if cells.is_number(name):
            number = float(cells.parse(name))
            below = [abs(float(cells.parse(cell))) for cell in column if cells.is_number(cell)]
            if len(below) < 3 or number <= 10 * max(below):
                return False
            numbers.append(number)
    return len(numbers) > 1 and numbers == sorted(set(numbers))


def _has_no_decimals(body: Sequence[TextRow]) -> bool:
    return not any(re.search(r"\d[.,]\d", cell) for row in body[:20] for cell in row)


def _is_unlike_the_data(numbers: TextRow, body: Sequence[TextRow]) -> bool:
    """Whether a row that counts up, with no word in it, is unlike the rows below."""
    last = {cells.clean(row[-1]) for row in body}
    return (numbers[0] == "0" and len(numbers) > 5) or (
        not _has_no_decimals(body) and numbers[-1] not in last
    )
