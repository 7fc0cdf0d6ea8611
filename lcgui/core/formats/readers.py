"""The table of formats. The first that recognises a source reads it."""

from lcgui.core.base.errors import LcguiError
from lcgui.core.formats import unsupported
from lcgui.core.formats.arrays import array_files
from lcgui.core.formats.boxes import detection_set
from lcgui.core.formats.declaration import Format, Pictures
from lcgui.core.formats.images import cifar, idx, image_folder
from lcgui.core.formats.pedestrians import prepared, study_folder
from lcgui.core.formats.source import Source
from lcgui.core.formats.tables.reading import (
    arff,
    arrow,
    delimited,
    json_records,
    libsvm,
    stata,
    workbook,
)
from lcgui.core.formats.tables.table import Table

FORMATS: tuple[Format[Table | Pictures], ...] = (
    # Folders, and files that are known by their names
    study_folder.FORMAT,
    cifar.FORMAT,
    idx.FORMAT,
    detection_set.FORMAT,
    image_folder.FORMAT,
    array_files.FOLDER,
    # Binary files, known by their first bytes
    *unsupported.FORMATS,
    array_files.HDF5,
    array_files.MATLAB,
    array_files.NPY,
    array_files.NPZ,
    arrow.PARQUET,
    arrow.FEATHER,
    stata.FORMAT,
    workbook.FORMAT,
    unsupported.ZIP,
    # Text, of which the last takes any file
    arff.FORMAT,
    json_records.FORMAT,
    libsvm.FORMAT,
    prepared.FORMAT,
    delimited.FORMAT,
)


def find(source: Source) -> Format[Table | Pictures] | None:
    return next((each for each in FORMATS if each.recognises(source)), None)


def recognise(source: Source) -> Format[Table | Pictures]:
    if found := find(source):
        return found
    if not source.path.exists():
        raise LcguiError(f"{source.path} does not exist.")
    if source.is_folder:
        raise LcguiError(
            f"{source.path} is a folder with neither class folders of images nor the pedestrian "
            "study's files. To open a table, give the file itself."
        )
    raise LcguiError(f"{source.path} is a pipe or a device. Save its content as a file first.")
