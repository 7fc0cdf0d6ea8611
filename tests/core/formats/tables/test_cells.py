"""Numbers that could be taken for something else."""

import pytest

from lcgui.core import LcguiError, formats, load_dataset
from lcgui.core.base.tasks import finish


def read_after_decimal_commas(folder, row):
    (folder / "train.csv").write_text("a;b;class\n1,5;2.250;x\n2,5;1.100;y\n0,25;900;x\n")
    (folder / "test.csv").write_text(f"a;b;class\n{row};x\n")
    train = load_dataset(folder / "train.csv")
    assert train.X[0].tolist() == [1.5, 2250]
    return finish(formats.read(folder / "test.csv", like=train.layout)).X[0].tolist()


@pytest.mark.parametrize(
    ("row", "numbers"),
    [("1,125;7", [1.125, 7]), ("1,5;2.250", [1.5, 2250]), ("1.5;2.25", [1.5, 2.25])],
)
def test_a_test_file_may_lean_on_the_training_files_decimal_mark(tmp_path, row, numbers):
    assert read_after_decimal_commas(tmp_path, row) == numbers


def test_a_number_that_either_mark_could_explain_is_named(tmp_path):
    with pytest.raises(LcguiError, match=r"line 2.*2\.250.*could be a decimal"):
        read_after_decimal_commas(tmp_path, "1;2.250")


def test_measurements_are_refused_as_the_label(tmp_path):
    (path := tmp_path / "t.csv").write_text(
        "a,b\n" + "".join(f"{i % 3},{i / 7}\n" for i in range(90))
    )
    with pytest.raises(LcguiError, match="holds measurements, with 90 different"):
        load_dataset(path, label="b")
