"""Free text as word counts, from reading to Why. The messages are synthetic."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import finish
from lcgui.core.data import copies
from lcgui.core.data.dataset import ReadOptions
from lcgui.core.data.problem import Problem
from lcgui.core.explaining.inspection import InspectedSample
from lcgui.core.explaining.reasons import reasons
from lcgui.core.formats import load_dataset, preview, read
from lcgui.core.formats.tables.choosing import free_text
from lcgui.core.learning import registry
from lcgui.core.learning.settings import Settings
from lcgui.core.project import applying, saved_models

WORDS = [a + b + c for a in "bdklmnprst" for b in "aeiou" for c in "gné"]


def messages(count=120, seed=0):
    random = np.random.default_rng(seed)
    texts = [" ".join(random.choice(WORDS[at % 2 * 50 :][:100], 9)) for at in range(count)]
    texts = [f"{text.capitalize()}, ok." for text in texts]
    return pd.DataFrame({"kind": ["ham", "spam"] * (count // 2), "message": texts})


@pytest.fixture
def saved(tmp_path):
    def save(frame, name="t.csv"):
        frame.to_csv(tmp_path / name, index=False)
        return tmp_path / name

    return save


def trained(data, model):
    return finish(registry.train(Problem.whole(data), Settings(model, trees=5), curves=False))


def test_the_counts_are_scikit_learns(saved, monkeypatch):
    monkeypatch.setattr(free_text, "_LETTERS_A_STEP", 1000)
    frame = messages()
    frame.loc[3, "message"], frame.loc[4, "message"] = "", "645"
    frame["part"] = ["train"] * 100 + ["test"] * 20
    data = load_dataset(path := saved(frame))
    theirs = CountVectorizer(min_df=2).fit(frame.message[:100])
    assert data.layout.columns[0].words == tuple(theirs.get_feature_names_out())
    X = np.r_[data.X, finish(read(path, like=data.layout)).X]
    np.testing.assert_array_equal(X, theirs.transform(frame.message).toarray())
    column = finish(preview(path)).columns[1]
    assert (column.type, column.detail) == ("text", f"counts of {data.features} words")


def test_a_long_table_keeps_only_its_commonest_words(saved, monkeypatch):
    monkeypatch.setattr(free_text, "MOST_COUNTS", 120 * 110)
    frame = messages()
    kept = (load_dataset(saved(frame)).X > 0).sum(0)
    every = CountVectorizer(binary=True).fit_transform(frame.message).toarray().sum(0)
    assert sorted(kept) == sorted(every)[-110:]


def test_names_and_codes_are_no_prose_unless_asked(saved):
    frame = messages()
    frame["name"] = [f"{x.title()}, Mrs. Ann (Mary {x.title()}son)" for x in WORDS[:120]]
    frame["ticket"] = [f"A/5 {at} pc {at * 7} x" for at in range(120)]
    frame["seat"] = [f"s{at}" for at in range(120)]
    path = saved(frame)
    assert load_dataset(path).layout.left_out == ("name", "ticket", "seat")
    assert "“mrs” in name" in load_dataset(path, text="name").feature_names
    with pytest.raises(LcguiError, match="no word is in more than one"):
        load_dataset(path, text="seat")
    with pytest.raises(LcguiError, match="no column to use as a feature"):
        finish(read(path, ReadOptions(rules="old")))


@pytest.mark.parametrize("chunk", [1 << 20, 900])
@pytest.mark.parametrize("layout", ["tabs", "spare columns"])
def test_the_usual_layouts_of_messages(layout, chunk, tmp_path, monkeypatch):
    monkeypatch.setattr("lcgui.core.formats.tables.reading.lines.CHUNK_BYTES", chunk)
    frame, path = messages(), tmp_path / "messages"
    for row, form in {0: '"{}', 7: '"ok" {}', 30: '"{}', 33: '{}"', 119: '"{}'}.items():
        frame.loc[row, "message"] = form.format(frame.message[row])
    if layout == "tabs":
        path.write_text("".join(f"{x}\t{y}\n" for x, y in frame.to_numpy()), "utf-8")
    else:
        spare = frame.assign(x=["so on", "so on", "more"] + [""] * 117, y="")
        spare.to_csv(path, index=False, header=["v1", "v2", "", ""], encoding="cp1252")
    data = load_dataset(path)
    assert data.y.tolist() == frame.kind.tolist()
    expected = CountVectorizer(min_df=2).fit_transform(frame.message).toarray()
    np.testing.assert_array_equal(data.X, expected)


def test_only_texts_with_telling_words_are_copies(saved):
    frame = messages(200)
    frame.loc[:39, "message"] = [f"ok rare{at}" for at in range(40)]
    data = load_dataset(saved(frame))
    assert data.groups is None
    frame.loc[150:, "message"] = frame.message[100:150].to_numpy()
    assert load_dataset(saved(frame)).groups.copies == 50
    test = finish(read(saved(frame.iloc[[0, 1, 50, 51]]), like=data.layout))
    assert set(range(200)) - set(finish(copies.training_rows(data, test))) == {50, 51}


def test_a_model_of_format_3_keeps_its_vocabulary(saved):
    model = saved_models.load(Path(__file__).parents[3] / "fixtures/model-v3/words.model")
    frame, new = messages(), messages(20, seed=1)
    new.loc[0, "message"] = "ok " * 500
    data = finish(applying.read(saved(new[["message"]]), model.description))
    found = finish(applying.predict(model, data))
    counter = CountVectorizer(min_df=2)
    theirs = MultinomialNB().fit(counter.fit_transform(frame.message), frame.kind)
    expected = theirs.predict_proba(counter.transform(new.message))
    for each in (model.model, trained(load_dataset(saved(frame)), "naive_bayes").model):
        np.testing.assert_allclose(each.predict_with_support(data.X)[1], expected)
    assert not found.warnings


@pytest.mark.parametrize("kind", ["logistic", "naive_bayes", "forest", "tree"])
def test_why_lists_the_samples_own_words(saved, kind):
    data = load_dataset(saved(messages()))
    model = trained(data, kind).model
    for row in range(6):
        found = finish(reasons(model, InspectedSample.of_row(data, row)))
        if kind == "logistic":
            lines = found.names
            np.testing.assert_allclose(found.parts[:, :-1].sum(1), found.parts[:, -1])
        else:
            lines = [line[0] for line in found.tables[-(kind == "forest")].rows]
        absent = [name for name, x in zip(data.feature_names, data.X[row], strict=True) if not x]
        listed = [any(name in line for name in absent) for line in lines]
        assert "True, True, True" not in str(listed) if kind == "tree" else not any(listed)
