"""`lcgui train`: fit one model, score it, and perhaps save it."""

from argparse import Namespace
from dataclasses import replace
from typing import Any

from lcgui.cli import inputs
from lcgui.cli.output import print_json, print_table, say, wait, warn, warned
from lcgui.cli.results import final_json, final_lines, print_scores, scores_json
from lcgui.core.comparing import importance, test_sets
from lcgui.core.data import scores
from lcgui.core.document.choices import Choices
from lcgui.core.explaining import advice
from lcgui.core.learning import evaluation, registry, settings_text, thresholds
from lcgui.core.learning.run import TRAIN, Run
from lcgui.core.project import Project
from lcgui.core.results.final_test import FinalTestRequest
from lcgui.core.results.importance import ImportanceRequest


def _project(args: Namespace) -> Project:
    project = inputs.read_project(args, args.save)
    search = inputs.search_from(args, project.document.search)
    return replace(project, document=replace(project.document, search=search))


def _with_photographs(args: Namespace) -> tuple[Project, list[str]]:
    from lcgui.core.detection import mining, pyramid
    from lcgui.core.formats.boxes import albums

    album = wait(albums.read(args.photos))
    inputs.check_output(args.save, *album.inputs)
    if "features" not in args and not inputs.is_project(args.path):
        args.features = pyramid.sliding_features()
    project = _project(args)
    document = project.document
    every_row = args.validation is None and test_sets.has_test(document)
    training = replace(document, share=0) if every_row else document
    learnt = wait(mining.learn(training, album, mining.training_photographs(album)))
    return replace(project, document=learnt.into(document)), [*album.notes, learnt.summary]


def _importance_json(found: importance.Importance) -> dict[str, Any]:
    return {
        "importance": [{"column": x.name, "mean": x.mean, "std": x.std} for x in found.columns],
        "importance_together": [
            {"columns": x.names, "mean": x.mean, "std": x.std} for x in found.together
        ],
    }


def run(args: Namespace) -> None:
    project, photograph_notes = _with_photographs(args) if args.photos else (_project(args), [])
    document = project.document
    data, settings = document.data, document.settings
    thresholds.require_two_classes(document.problem(), settings)
    test = inputs.read_test(document) if args.validation is None else None
    notes = inputs.notes_on(data, test) + photograph_notes
    if args.importance:
        importance.check(document.problem())
    final, score = None, scores.main_score(data.counts)
    if test is not None:
        runs: list[Run] = []
        request = FinalTestRequest.of(document, Choices(project.unseen))
        final = wait(request.run(document, test, runs.append))
        final = wait(test_sets.TestCounter().add_look(document, dict(project.looks), final))
        (run,) = runs
        notes += final.notes
        scored, where = final.evaluation, "test"
    else:
        problem = document.problem()
        run = wait(registry.train(problem, settings, curves=False))
        where = "validation" if len(problem.validation) else "training"
        rows = problem.validation if len(problem.validation) else problem.train
        scored = wait(evaluation.evaluate(run.model, data, rows, problem.positive))
    if args.save:
        from lcgui.core.project import saved_models

        saved_models.save(args.save, run, document)
    ranked = None
    if args.importance:
        ranked = wait(ImportanceRequest.of(document).run(document, None, None if final else run))

    detection: dict[str, Any] = {}
    detection_lines: list[str] = []
    if data.photographs:
        from lcgui.cli.detect import detector_score

        detection, detection_lines = detector_score(run, document, test is not None)
    loss = float(run.curves["loss"][-1, TRAIN]) if "loss" in run.curves else None
    samples = len(run.problem.train)
    remarks = inputs.leak_warning(data)
    if scored.neglected:
        remarks.append(advice.for_neglect(run, scored.neglected))
    if final:
        remarks += final.cautions
    warn(*scored.notes)
    if run.status in ("unstable", "diverged"):
        warn(run.message)
    if args.json:
        print_json(
            {
                "model": run.settings.model,
                "settings": settings_text.in_use(run.settings),
                "threshold": run.model.cutoff and run.model.cutoff.level,
                "loss": loss,
                "status": run.status,
                "converged": run.status == "converged",
                "message": run.message,
                "samples": samples,
                "seconds": run.seconds,
                where: final_json(final, score) if final else scores_json(scored, score),
                **detection,
                **(_importance_json(ranked) if ranked else {}),
                "notes": notes + scored.notes + remarks,
                "warnings": warned + remarks,
            }
        )
        return
    say(*notes, *[""] * bool(notes), settings_text.title(run.settings))
    ending = "" if loss is None else f" The final loss is {loss:.6g}."
    say(f"Trained on {samples:,} samples in {run.seconds:.2f} s.{ending}", run.message)
    if run.model.cutoff:
        say(thresholds.rule(run.model, data.class_names))
    print_scores(scored, where, score, [*(final_lines(final, score) if final else ()), *remarks])
    say(*detection_lines)
    if ranked:
        say("", ranked.sentence)
        print_table(["column", ranked.heading], ((x.name, x.text) for x in ranked.ranked))
    if args.save:
        say(f"Saved the model as {args.save}.")
