"""`lcgui report`: write one web page on a project, or on the pedestrian study of some data."""

from argparse import Namespace
from dataclasses import replace
from typing import Any

from lcgui.cli import inputs
from lcgui.cli.output import print_json, print_table, say, wait, warn
from lcgui.cli.results import scores_json
from lcgui.core import formats
from lcgui.core.comparing.pedestrian_study import experiments, findings
from lcgui.core.comparing.pedestrian_study.experiments import Trial
from lcgui.core.comparing.pedestrian_study.study import MODELS, Study
from lcgui.core.comparing.test_sets import TestCounter
from lcgui.core.data import scores
from lcgui.core.detection import mining, pyramid
from lcgui.core.formats.boxes import albums
from lcgui.core.learning import settings_text
from lcgui.core.project import Project
from lcgui.core.reports import project_page, study_page
from lcgui.core.reports.commands import ProjectFile
from lcgui.core.results.declaration import compute
from lcgui.core.results.study import StudyRequest


def run(args: Namespace) -> None:
    if inputs.is_project(args.path) or args.photos:
        _report_project(args)
    else:
        _report_study(args)


def _report_project(args: Namespace) -> None:
    read = _with_photographs(args) if args.photos else inputs.read_with_file(args, args.output)
    wait(project_page.write(args.output, *read))
    if args.json:
        print_json({"report": str(args.output)})
    else:
        say(f"Wrote {args.output}.")


def _with_photographs(args: Namespace) -> tuple[Project, ProjectFile | None]:
    """Learn from photographs as the window proposes, and leave the others for the score."""
    album = wait(albums.read(args.photos))
    inputs.check_output(args.output, *album.inputs)
    if "features" not in args and not inputs.is_project(args.path):
        args.features = pyramid.sliding_features()
    project, file = inputs.read_with_file(args, args.output)
    document, teaching = project.document, mining.training_photographs(album)
    if album.annotated and not document.data.photographs:
        teaching = list(mining.first_two_thirds(teaching))
    learnt = wait(mining.learn(document, album, teaching))
    if not args.json:
        say(*album.notes, learnt.summary)
    view, path = replace(project.view, scenes=False), args.photos.expanduser().absolute()
    return replace(project, document=learnt.into(document), view=view, album=path), file


def _report_study(args: Namespace) -> None:
    if not (args.test or args.test_share):
        args.test = formats.find_test(args.path)
    project = inputs.read_project(args, args.output, ["model"])
    document = project.document
    given = {"seed": document.settings.seed} | inputs.given_settings(args)
    settings, shuffle = replace(experiments.DEFAULTS, **given), inputs.shuffles(args, document.data)
    computed = wait(compute(StudyRequest.of(document, settings, shuffle), document))
    result: Study = wait(TestCounter().add_look(document, dict(project.looks), computed.value))
    wait(study_page.write(args.output, replace(computed, value=result), project))
    warn(*result.notes)
    if args.json:
        print_json({**_json(result), "report": str(args.output)})
        return
    print_table(
        ["chosen model", *(f"test {scores.TITLES[name]}" for name in scores.SCORES)],
        (
            [chosen.trial.title, *map(scores.shown, chosen.evaluation.scores.values())]
            for chosen in result.chosen.values()
        ),
    )
    say(*findings.of_final_test(result), f"Wrote {args.output}.")


def _json(result: Study) -> dict[str, Any]:
    def entry(trial: Trial) -> dict[str, Any]:
        cell, used = result.cells[trial], settings_text.in_use(trial.settings)
        if trial.updates:
            used |= {"iterations": None, "updates": trial.updates}
        return {
            "settings": {"model": trial.settings.model, **used},
            **{name: cell.mean(name) for name in scores.SCORES},
            "status": cell.remark or cell.status,
        }

    chosen = result.chosen
    return {
        "test": dict.fromkeys(MODELS)
        | {name: scores_json(chosen[name].evaluation) for name in chosen},
        "chosen": {name: entry(chosen[name].trial) for name in chosen},
        "experiments": [
            {
                "title": experiment.title,
                "series": {name: list(map(entry, row)) for name, row in experiment.series.items()},
            }
            for experiment in result.experiments
        ],
        "split": result.folds.description,
        "seconds": result.seconds,
        "notes": [*result.data.notes, *result.notes],
    }
