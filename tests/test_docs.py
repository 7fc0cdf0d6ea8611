"""The manual's examples run, and its links lead somewhere."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from lcgui.core import project
from lcgui.core.base.tasks import finish
from tests.wine import NO_DASK

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE
    )


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python")], ids=lambda p: p.name
)
def test_the_python_examples_run(page, tmp_path):
    (tmp_path / "passengers.csv").write_text(
        "Survived,Sex,Age,Fare\n0,male,22,7.25\n1,female,38,71.28\n1,female,,7.92\n0,male,35,8.05\n"
    )
    examples = [each for each in blocks(page, "python") if not (NO_DASK and "dask" in each)]
    (tmp_path / "examples.py").write_text("\n".join(examples), "utf-8")
    result = subprocess.run(
        [sys.executable, "examples.py"], cwd=tmp_path, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr


def test_the_example_lesson_opens(tmp_path):
    (text,) = blocks(ROOT / "docs" / "projects.md", "json")
    (tmp_path / "lesson.lcgui").write_text(text)
    assert finish(project.load(tmp_path / "lesson.lcgui")).project.view.controls == ("degree",)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, heading in re.findall(
        r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")
    ):
        file = page.parent / target if target else page
        assert file.exists(), target
        if heading:
            titles = re.findall(r"^#+ (.*)", file.read_text("utf-8"), re.MULTILINE)
            assert heading in [
                re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles
            ]
