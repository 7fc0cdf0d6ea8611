from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pytest
from sklearn.datasets import make_moons

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import finish
from lcgui.core.comparing import sweep, test_sets
from lcgui.core.comparing.folds import cross_validation
from lcgui.core.comparing.pedestrian_study import experiments, findings
from lcgui.core.comparing.pedestrian_study.study import study
from lcgui.core.data.dataset import Dataset
from lcgui.core.data.problem import Problem
from lcgui.core.document import Document
from lcgui.core.learning import registry
from lcgui.core.project import Project
from lcgui.core.reports import project_page, study_page
from lcgui.core.results.declaration import Result
from lcgui.core.results.study import StudyRequest

NAMES = ["<script>alert(1)</script>", 'x" onload="{{ 7 * 7 }}']


def moons(count, seed):
    X, y = make_moons(count, noise=0.2, random_state=seed)
    return Dataset(X, y.astype(np.int32), NAMES, "<b>moons")


def halves():
    return finish(cross_validation(Problem.whole(moons(200, 0)), 2))


@pytest.fixture(scope="module")
def done():
    reports = []
    return finish(
        study(moons(200, 0), moons(100, 1), experiments.DEFAULTS), reports.append
    ), reports


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.attributes, self.text = [], set(), ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes |= {name for name, _ in attributes}

    def handle_data(self, data):
        self.text += data


def test_the_experiments_are_the_published_ones():
    plan = experiments.experiments(experiments.DEFAULTS)
    assert [len(experiment.trials) for experiment in plan] == [18, 3, 12, 8, 3]
    assert {trial.settings.lam for trial in plan[0].trials} == {0}
    assert [(t.settings.step_size, t.settings.iterations) for t in plan[1].trials] == [
        (0.01, 200), (0.05, 200), (0.1, 200),
    ]  # fmt: skip
    assert plan[4].trials[-1].settings == replace(experiments.DEFAULTS, model="boosted", rounds=20)


def test_every_cell_equals_a_sweep_of_its_own(done):
    result, _ = done
    for trial, cell in result.cells.items():
        if not trial.updates:
            alone = finish(sweep.sweep(halves(), trial.settings, {"lam": [trial.settings.lam]}))
            assert cell.folds == alone.cells[0].folds


def test_single_updates_that_make_whole_passes_equal_those_passes(done):
    result, _ = done
    trial = result.experiments[0].series["SGD, single updates"][0]
    passes = trial.updates // result.folds.sizes[0][0]
    (alone,) = finish(sweep.sweep(halves(), trial.settings, {"iterations": [passes]})).cells
    assert result.cells[trial].folds == alone.folds


def test_the_best_cells_are_tested_on_a_model_of_all_the_data(done):
    result, _ = done
    for model, chosen in result.chosen.items():
        candidates = {t: c.mean("f1") for t, c in result.cells.items() if t.settings.model == model}
        tied = [trial for trial, f1 in candidates.items() if f1 == max(candidates.values())]
        assert chosen.trial == min(tied, key=lambda trial: trial.passes(100))
    boosted = result.chosen["boosted"]
    run = finish(registry.refit(moons(200, 0), boosted.trial.settings))
    alone = finish(test_sets.score(run, moons(100, 1)))
    assert list(boosted.counts.values()) == alone.evaluation.confusion.ravel().tolist()


def test_the_test_set_affects_no_choice(done):
    result, _ = done
    flipped = replace(moons(100, 1), codes=1 - moons(100, 1).codes)
    other = finish(study(moons(200, 0), flipped, experiments.DEFAULTS))
    assert [c.trial for c in other.chosen.values()] == [c.trial for c in result.chosen.values()]


def test_without_a_test_set_a_fifth_is_kept_out_of_every_fold():
    result = finish(study(moons(100, 0), None, experiments.DEFAULTS))
    assert (result.trained, result.tested, result.folds.sizes) == (80, 20, ((40, 40),) * 2)
    assert "used a fifth of it" in study_page.page(result)


def test_progress_runs_to_the_end(done):
    fractions = [progress.fraction for progress in done[1]]
    assert fractions[0] == 0
    assert fractions[-1] == 1


def test_the_page_is_self_contained_and_keeps_names_as_text(done):
    result, _ = done
    page = Page(study_page.page(result))
    assert not {"script", "link", "img"} & set(page.tags)
    assert not {"src", "href", "onload"} & page.attributes
    assert all(name in page.text for name in (*NAMES, "<b>moons"))
    assert page.tags.count("polyline") == 3 * 9
    assert all(f"{cell.mean('f1'):.3f}" in page.text for cell in result.cells.values())


def test_a_projects_page_holds_its_study(done):
    document = Document.of(moons(200, 0))
    request = StudyRequest(done[0].settings, 1, True)
    project = Project(document, results=(Result(request, done[0], document.data.identity, ""),))
    page = Page(finish(project_page.page(project)))
    assert "script" not in page.tags
    assert all(f"{cell.mean('f1'):.3f}" in page.text for cell in done[0].cells.values())


def test_the_sentences_follow_the_numbers(done):
    result, _ = done
    rounds = result.experiments[4]

    def sentences(*folds):
        cells = {
            trial: replace(result.cells[trial], folds=tuple({"f1": f1} for f1 in pair))
            for trial, pair in zip(rounds.trials, folds, strict=True)
        }
        return " ".join(
            findings.of_experiment(
                replace(result, scored=tuple((result.cells | cells).items())), rounds
            )
        )

    assert sentences((0.5, 0.5), (0.6, 0.6), (0.8, 0.8)) == (
        "AdaBoost: F1 is highest at 20 rounds (0.800), and lowest at 10 rounds (0.500). "
        "That is a gap of 0.300. This is true in both folds."
    )
    assert "could be chance" in sentences((0.9, 0.5), (0.6, 0.6), (0.6, 0.7))
    assert sentences(*[(0.7, 0.7)] * 3) == "AdaBoost: F1 is 0.700 at every value."


def test_runs_that_diverge_are_reported_and_the_rest_goes_on():
    result = finish(study(moons(60, 0), None, replace(experiments.DEFAULTS, lam=1e6)))
    text = Page(study_page.page(result)).text
    assert list(result.chosen) == ["logistic"]
    assert "marked diverged" in text
    assert "AdaBoost has no result" in text
    assert "nan" not in text.split()


def test_only_two_classes_will_do():
    data = Dataset(np.zeros((9, 2)), np.arange(9, dtype=np.int32) % 3, [0, 1, 2], "three")
    with pytest.raises(LcguiError, match="two classes, and three has 3"):
        finish(study(data, None, experiments.DEFAULTS))
