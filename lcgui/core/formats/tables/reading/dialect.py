"""How delimited text is split into cells, worked out from its first lines."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from lcgui.core.base.errors import LcguiError
from lcgui.core.formats.tables import cells
from lcgui.core.formats.tables.cells import DecimalMark
from lcgui.core.formats.tables.reading.header import end_cells, usual_width

SPACES = " "
"""The separator that stands for any run of spaces and tabs."""
_SEPARATORS = ("\t", ";", "|", ",", SPACES)
_ANY_SEPARATOR = re.compile(r"[\t;|,]")


@dataclass(frozen=True)
class Dialect:
    separator: str
    decimal: DecimalMark
    width: int
    text_columns: dict[int, int]
    """The columns that hold words in the first rows, with their longest cell's length in bytes."""
    verbatim_columns: tuple[int, ...] = ()
    """The columns whose cells are not parsed, so that the id 007 stays "007"."""
    multiline: bool = False

    def with_text(self, columns: Iterable[int]) -> "Dialect":
        return replace(self, text_columns=dict.fromkeys(columns, 16) | self.text_columns)


def split(
    source: str,
    lines: Sequence[str],
    separator: str,
    first: int = 1,
    empty: list[int] | None = None,
    multiline: bool = True,
    width: int | None = None,
) -> Iterator[tuple[int, list[str]]]:
    """Split lines into cells, and yield (line number, cells) for each row that is not empty.

    The lines have no line ends. The numbers of empty lines are added to `empty`. A quoted cell that
    holds lines that look like rows is an error, unless `multiline` is true. `width` is the number
    of columns, if that is known.
    """
    if not any('"' in line for line in lines):
        for number, line in enumerate(lines, first):
            if line.strip(separator + " \t\x1a"):
                yield number, line.split(None if separator == SPACES else separator) or [line]
            elif empty is not None:
                empty.append(number)
        return
    if separator == SPACES:
        lines = [line.replace("\t", " ").strip() for line in lines]
    if separator == "\t" and (width is None or not multiline) and _are_whole_rows(lines, width):
        lines = list(map(_with_open_quote_as_text, lines))
    lines = [line + "\n" for line in lines]
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    done = 0
    try:
        for row in reader:
            if reader.line_num > done + 1 or (row and row[-1].endswith("\n")):
                # An unmatched quote would silently join the rows after it into one cell.
                record = lines[done : reader.line_num]
                next(csv.reader(record, delimiter=separator, skipinitialspace=True, strict=True))
                if not multiline and _quote_spans_rows(record, row, separator):
                    raise LcguiError(
                        f"{source}, line {first + done}: a quotation mark opens a cell that runs "
                        f"to line {first + reader.line_num - 1}, over what look like rows. Remove "
                        "it, or give --multiline if they are one cell."
                    )
            if any(map(str.strip, row)):
                yield first + done, row
            elif empty is not None:
                empty.append(first + done)
            done = reader.line_num
    except csv.Error as error:
        raise LcguiError(
            f"{source}, line {first + done}: a quotation mark opens a cell and is not closed."
        ) from error


def _are_whole_rows(lines: Sequence[str], width: int | None) -> bool:
    """Whether each line has all the tabs of a row, so that no cell goes on to the next line."""
    widths = {line.count("\t") + 1 for line in lines if line.strip()}
    return len(widths) == 1 and widths != {1} and width in (None, *widths)


def _with_open_quote_as_text(line: str) -> str:
    """Escape a line's quotation marks if one is not closed, since it is then part of the text."""
    if '"' in line:
        with suppress(csv.Error):
            (row,) = csv.reader([line + "\n"], delimiter="\t", skipinitialspace=True)
            if row[-1].endswith("\n"):
                return "\t".join('"' + cell.replace('"', '""') + '"' for cell in line.split("\t"))
    return line


def _quote_spans_rows(record: Sequence[str], row: list[str], separator: str) -> bool:
    """Whether most of the lines of one multi-line row look like rows themselves."""
    lines = [line for line in record if line.strip()]
    quoted = next((cell for cell in row if "\n" in cell), "")
    numeric = [at for at, cell in enumerate(row) if cell is not quoted and cells.is_number(cell)]
    prose = f"{separator} "  # a comma in a sentence has a space after it
    if not numeric and prose in quoted and quoted.count(prose) == "".join(lines).count(prose):
        return False
    split_lines = (line.split(None if separator == SPACES else separator) for line in lines)
    alike = sum(
        len(own) == len(row) and not any(cells.is_word(own[at]) for at in numeric)
        for own in split_lines
    )
    return alike > 1 and alike * 2 > len(lines)


def first_rows(lines: Sequence[str], separator: str) -> list[tuple[int, list[str]]]:
    """Split a sample of lines into rows. The sample may end inside a quoted cell."""
    rows: list[tuple[int, list[str]]] = []
    with suppress(LcguiError):
        rows.extend(split("", lines, separator))
    return rows


def find_separator(lines: Sequence[str]) -> str:
    """Choose the separator that gives rows of equal length, and the most numbers."""
    lines = [line for line in lines[:60] if not line.startswith("#")] or lines[:60]
    if len(lines[-1]) > 10_000:
        lines = lines[:8]
    scores = {
        separator: _score(lines, separator)
        for separator in _SEPARATORS
        if any(separator in line or (separator == SPACES and "\t" in line) for line in lines)
    }
    return max(scores, key=scores.__getitem__, default=",")


def _score(lines: Sequence[str], separator: str) -> float:
    rows = [row for _, row in first_rows(lines, separator)]
    if not rows or (width := usual_width(rows)) < 2:
        return -2.0
    full_rows = [row for row in rows if len(row) == width]
    sample = [cell for row in full_rows[-8:] for cell in end_cells(row)]
    words = [cell for cell in sample if not cell.replace(".", "", 1).isdecimal()]
    words = list(filter(cells.is_word, words))
    unsplit = sum(bool(_ANY_SEPARATOR.search(word)) for word in words)
    # Spaces fall inside cells more often than any other separator does.
    penalty = 0.5 if separator == SPACES and unsplit else 0.0
    word_share = (len(words) + unsplit) / len(sample)
    if separator == SPACES and (tabs := lines[-1].strip().count("\t")):
        # Cutting "Type 2" or "40 920" in two makes more cells, but no fewer words.
        word_share = (len(words) + unsplit) / (len(sample) * min(tabs + 1, width) // width or 1)
    return 2 * len(full_rows) / len(rows) - word_share - penalty
