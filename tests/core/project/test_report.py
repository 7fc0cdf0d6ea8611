"""The user's own parts of the report, and the sections that it has by default."""

import html
import json
import re
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest

from lcgui.core import formats, project
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import finish
from lcgui.core.comparing import kept
from lcgui.core.data.dataset import ReadOptions
from lcgui.core.data.examples import Recipe
from lcgui.core.document import Document
from lcgui.core.learning.settings import Settings
from lcgui.core.project import Project
from lcgui.core.project.report_draft import Addition, ReportDraft, Section, text_table
from lcgui.core.reports import charts, outline, project_page, report_tables
from lcgui.core.results.declaration import compute
from lcgui.core.results.sweep import SweepRequest
from tests.detection_sets import PARTS, write_set

HOSTILE = '"><script>x</script><img src=x onerror=x>{{ 7 * 7 }}'
PNG = b"\x89PNG\r\n\x1a\n<svg onload=x>"


class Page(HTMLParser):
    def __init__(self, work):
        super().__init__()
        self.source, self.tags, self.attributes, self.text = (
            finish(project_page.page(work)),
            [],
            [],
            "",
        )
        self.feed(self.source)
        self.headings = [html.unescape(x) for x in re.findall("<h2>(.*?)</h2>", self.source)]

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.text += data


def swept(document):
    return finish(compute(SweepRequest.of(document, {"k": [1, 3]}, "f1", 2, True), document))


def edited(work, edit, *arguments, **changes):
    return replace(work, report=edit(work, *arguments, **changes))


def reopened(work, folder):
    finish(project.save(work, folder / "p.lcgui"))
    return finish(project.load(folder / "p.lcgui")).project


@pytest.fixture
def table(tmp_path):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({HOSTILE: random.normal(size=200), "noise": random.normal(size=200)})
    frame["colour"] = random.choice(["red", "green", None], 200)
    frame["class"] = np.where(frame[HOSTILE] > 0, "<b>yes", "no")
    frame.loc[:59, "noise"] = np.nan
    frame.to_csv(tmp_path / "t.csv", index=False)
    return frame, Document.of(finish(formats.read(tmp_path / "t.csv")), Settings("logistic"))


def test_by_default_it_has_curves_importance_and_gaps(table):
    frame, document = table
    page = Page(Project(document))
    assert page.headings == [
        "Data", "Method", "Training curves", "The current model", "Which columns matter",
        "To repeat it",
    ]  # fmt: skip
    gaps = frame.isna().sum()
    assert f"“was missing” feature{gaps['noise']}30.0%" in page.text
    assert f"colourmade a category of its own{gaps['colour']}" in page.text
    ranked = page.text.split("fall in validation")[1]
    assert ranked.index(HOSTILE) < ranked.index("noise")
    assert page.tags.count("polyline") == 4 + 2  # two charts, and their legend


@pytest.mark.filterwarnings("ignore::DeprecationWarning:ziamath")
def test_all_of_the_users_text_stays_text_and_is_saved(table, tmp_path):
    work = Project(table[1], report=ReportDraft(HOSTILE, HOSTILE))
    text = f"{HOSTILE} **bold** $x^2$\n\n" + "long " * 400 + "end"
    work = edited(work, outline.changed, "data", heading=HOSTILE, text=text)
    for addition in (
        Addition(HOSTILE, PNG, 300),
        Addition(HOSTILE, tables=(text_table([HOSTILE], [[HOSTILE]]),)),
    ):
        work = edited(work, outline.added, Section(addition, text=HOSTILE))
    page = Page(reopened(work, tmp_path))
    assert page.source == Page(work).source
    assert "script" not in page.tags
    assert not [name for name, _ in page.attributes if name.startswith("on") or name == "href"]
    sources = [value.split(";")[0] for name, value in page.attributes if name == "src"]
    assert sources == ["data:image/svg+xml", "data:image/png"]
    assert "<strong>bold</strong>" in page.source
    assert all(x in page.text for x in ("long end", f"Figure 1. {HOSTILE}", f"Table 1. {HOSTILE}"))


def test_results_of_any_data_are_picked_and_ordered_and_words_outlast_them(tmp_path):
    document, other = (Document.example(Recipe(name)) for name in ("moons", "circles"))
    own, foreign = swept(document), swept(other)
    run = replace(finish(kept.train_and_keep(other)), name="my best")
    work = Project(document, kept=(run,), results=(own, foreign))
    assert "2 runs or results of other data" in Page(work).text
    work = edited(work, outline.changed, foreign, shown=True, heading="Theirs")
    work = edited(work, outline.changed, own, text="Mine stays.", heading="Mine")
    work = edited(work, outline.changed, "other_runs", shown=True)
    work = edited(work, outline.changed, "method", shown=False, text="Hidden.")
    work = reopened(edited(work, outline.moved, foreign, -20), tmp_path)
    page = Page(work)
    assert page.headings[:4] == ["Theirs", "Data", "Mine", "Kept runs of other data"]
    assert f"This is the result for {other.data.name}." in page.text
    assert "1. my best" in page.text
    assert "Hidden." not in page.text
    without = replace(work, results=work.results[1:])
    for each in (without, reopened(without, tmp_path)):
        assert "Mine stays." in Page(each).text
        assert Page(each).headings == page.headings


@pytest.mark.parametrize(
    "subjects", [[3], ["data", "data"], [{"png": "PHN2Zz4=", "width": 9}], [{"tables": [[]]}]]
)
def test_a_damaged_report_is_refused(tmp_path, subjects):
    reopened(Project(Document.example(Recipe())), tmp_path)
    file = json.loads((path := tmp_path / "p.lcgui").read_text())
    path.write_text(json.dumps(file | {"report": {"sections": [{"subject": x} for x in subjects]}}))
    with pytest.raises(LcguiError, match="damaged"):
        finish(project.load(path))


def test_a_detectors_report_never_scores_or_shows_a_test_photograph(tmp_path):
    write_set(tmp_path / "set", "voc")
    data = finish(formats.read(tmp_path / "set", ReadOptions(label="ring", features="hog")))
    page = Page(Project(Document.of(data, Settings("logistic"))))
    shown = {int(x) for x in re.findall(r"(\d+)\.png: \d of 2 found", page.text)}
    assert shown
    assert not shown & set(PARTS["test"])
    assert f"Left out: {len(PARTS['test'])} test photographs" in page.text
    assert "The detector has an average precision of" in page.text


def test_a_large_table_says_that_it_is_cut_and_loses_nothing_to_its_strips():
    header, *rows = text_table([f"column {n}" for n in range(50)], np.ones((130, 50)).tolist())
    assert (header[-1], rows[-1][0]) == ("and 10 more columns", "and 30 more rows")
    strips = report_tables.in_strips(header, rows)
    assert 3 < len(strips) < 8
    assert [name for names, _ in strips for name in names[1:]] == list(header[1:])


def test_a_charts_points_lie_where_its_axes_say():
    x, y = np.array([0, 1, 10, 100, 1000]), np.array([9, 0.2, np.nan, 0.4, 0.8])
    chart = charts.lines("x", "y", {"a": (x, y), "none": (x, y * np.nan)}, log_x=True)
    across = {text: at for at, text in chart.columns.items()}
    expected = [("1", "0.2"), ("100", "0.4"), ("1,000", "0.8")]
    assert list(chart.lines) == ["a"]
    assert [(p.x, p.y) for p in chart.lines["a"]] == [
        (across[a], chart.ticks[b]) for a, b in expected
    ]
