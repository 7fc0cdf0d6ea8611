from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from lcgui.core import formats
from lcgui.core.base.tasks import finish
from lcgui.core.canvas import stacks
from lcgui.core.canvas.projection import project
from lcgui.core.data.dataset import Dataset, ReadOptions
from lcgui.core.document import Document, locking
from lcgui.core.explaining import data_table
from lcgui.core.formats.column_text import sample_cells
from lcgui.core.learning import registry
from lcgui.core.learning.settings import Settings


@pytest.fixture
def frame():
    random = np.random.default_rng(0)
    age, fare = random.normal(40, 12, 2000).round(), random.lognormal(size=2000).round(3)
    sex, port = random.choice(["f", "m"], 2000), random.choice(["C", "Q", "S", None], 2000)
    lived = age / 12 + (sex == "f") + random.normal(size=2000) > 4
    age[random.random(2000) < 0.2] = np.nan
    deck = random.integers(1, 4, 2000)
    cells = {"age": age, "fare": fare, "sex": sex, "port": port, "deck": deck, "label": lived * 1}
    return pd.DataFrame(cells).rename_axis("id")


def opened(frame, tmp_path, **options):
    frame.to_csv(tmp_path / "t.csv")
    return Document.of(finish(formats.read(tmp_path / "t.csv", ReadOptions(**options))))


def test_counts_rates_and_auc_are_those_of_pandas_and_scikit_learn(frame, tmp_path):
    found = finish(data_table.overview(opened(frame, tmp_path))).distributions
    for name in ("sex", "port", "deck"):
        groups = frame.label.groupby(frame[name].fillna("missing")).agg(["mean", "size"])
        expected = {f"{x.Index} ({x.size:,})": x.mean for x in groups.itertuples()}
        names, rates = found[name].rates()
        assert dict(zip(names, rates[:, 1], strict=True)) == pytest.approx(expected)
    for name in ("age", "fare"):
        each = found[name]
        for code, values in frame[name].groupby(frame.label):
            clipped = values.dropna().clip(*each.edges[[0, -1]])
            assert (each.counts[:, code] == np.histogram(clipped, each.edges)[0]).all()
            assert each.missing[code] == values.isna().sum()
    by_sex, by_age = (
        roc_auc_score(frame.label, x) for x in (frame.sex == "f", frame.age.fillna(40))
    )
    assert found["sex"].auc == pytest.approx(by_sex, abs=0.002)
    assert found["age"].auc == pytest.approx(by_age, abs=0.02)
    assert found["fare"].remark and not found["age"].remark


def test_a_column_that_only_memorises_the_labels_scores_chance(frame, tmp_path):
    frame["code"] = np.random.default_rng(1).integers(700, size=len(frame))
    document = opened(frame, tmp_path, categories=("code",), group="none")
    assert finish(data_table.overview(document)).distributions["code"].auc < 0.55


def test_text_shows_the_words_that_tell_the_classes_apart(frame, tmp_path):
    frame["note"] = [
        f"we say {('no', 'yes')[x]} to day{at % 9}" for at, x in enumerate(frame.label)
    ]
    found = finish(data_table.overview(opened(frame, tmp_path, text=("note",)))).distributions[
        "note"
    ]
    assert set(found.names[:2]) == {"no", "yes"} and found.auc == 1
    locked = finish(locking.with_test_share(opened(frame, tmp_path, text=("note",)), 0.3)).data
    assert [sample_cells(locked, row, 9)["note"] for row in range(9)] == list(
        frame.note[locked.places[:9]]
    )
    assert found.counts[found.names.index("yes")].tolist() == [0, frame.label.sum()]


@pytest.mark.parametrize("by_column", [False, True])
def test_no_test_row_is_shown_or_counted(frame, tmp_path, by_column):
    frame["label"] = frame.label.where(frame.index % 10 > 0)
    if by_column:
        frame["split"] = np.where(frame.index % 4 == 1, "test", "train")
    document = opened(frame, tmp_path)
    if not by_column:
        document = finish(locking.with_test_share(document, 0.3))
    used = {int(each) for each in document.data.ids.values}
    shown = frame[frame.index.isin(used) | frame.label.isna()]
    assert len(shown) < 0.8 * len(frame)
    preview = finish(data_table.preview(document, tmp_path / "t.csv"))
    assert [int(row[0]) for row in preview.rows] == list(shown.index[:50])
    roles = {role.name: role for role in preview.columns}
    assert roles["age"].gaps == shown.age.isna().sum()
    assert f"f ({(shown.sex == 'f').sum():,})" in roles["sex"].values
    assert finish(data_table.overview(document)).distributions["sex"].counts.sum() == len(used)


@given(
    st.lists(
        st.sampled_from([np.nan, 0, 1e-9, 1e9, 1e9 + 1, -3]) | st.floats(-99, 99),
        min_size=1,
        max_size=60,
    )
)
def test_every_sample_is_counted_once_whatever_its_values(values):
    codes = (np.arange(len(values)) % 3).astype(np.int32)
    document = Document.of(Dataset(np.array(values, float)[:, None], codes, [*"abc"]))
    (found,) = finish(data_table.overview(document)).distributions.values()
    assert (found.counts.sum(0) + found.missing == document.data.counts).all()
    assert not (found.auc < 0 or found.auc > 1)


def test_a_sample_s_cells_are_those_of_the_file(frame, tmp_path):
    data = opened(frame, tmp_path).data
    for row in range(20):
        cells = frame.iloc[row].drop("label").fillna("missing")
        expected = {name: x if isinstance(x, str) else f"{x:g}" for name, x in cells.items()}
        assert sample_cells(data, row, 9) == expected


@given(st.lists(st.tuples(*[st.sampled_from([0.0, -0.0, 1, 2, 1e-9])] * 2, st.integers(0, 2))))
def test_stacks_count_the_classes_at_each_shared_place(samples):
    table = np.array(samples, float).reshape(-1, 3)
    points, codes = table[:, :2], table[:, 2].astype(np.int32)
    found, sizes, pairs = (
        stacks.stacks(points, codes),
        Counter(x[:2] for x in samples),
        Counter(samples),
    )
    assert found.single.tolist() == [sizes[x[:2]] == 1 for x in samples]
    assert found.counts.sum(1).tolist() == sorted(
        (x for x in sizes.values() if x > 1), reverse=True
    )
    for row, counts in zip(found.rows, found.counts, strict=True):
        assert counts.tolist() == [pairs[(*points[row], code)] for code in range(len(counts))]


def test_a_stack_beyond_the_limit_shows_its_commonest_class(monkeypatch):
    monkeypatch.setattr(stacks, "MOST", 1)
    codes = np.array([0, 0, 0, 0, 1, 1, 0])
    found = stacks.stacks(np.repeat([[0.0, 0], [1, 1]], [4, 3], 0), codes)
    assert codes[found.single].tolist() == [1]


def test_an_axis_of_categories_shows_its_whole_column(frame, tmp_path):
    document = opened(frame, tmp_path)
    data, names = document.data, document.data.feature_names
    model = finish(registry.train(document.problem(), Settings("logistic"))).model
    plane = finish(project(data, (names.index("sex = m"), names.index("port = Q"))))
    assert (plane.titles, plane.categories) == (("sex", "port"), (("f", "m"), (*"CQS", "missing")))
    assert len(plane.stacked(data.codes).rows) == 8 and plane.restrict(model) is None
    plane = finish(project(data, (names.index("sex = m"), 0)))
    man = np.nanmean(data.X, 0)
    man[[0, 1, names.index("sex = f"), names.index("sex = m")]] = 30, 0, 0, 1
    assert plane.restrict(model).scores(np.array([[1.0, 30]])) == pytest.approx(
        model.scores(man[None])
    )
