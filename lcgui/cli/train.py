"""`lcgui train`: fit one model, score it, and perhaps save it."""

from argparse import Namespace
from dataclasses import replace

from lcgui.cli import inputs
from lcgui.cli.output import print_json, say, wait, warn
from lcgui.cli.results import print_scores, scores_json
from lcgui.core import models
from lcgui.core.models import evaluation, settings_text
from lcgui.core.models.run import TRAIN


def run(args: Namespace) -> None:
    settings = inputs.settings_from(args)
    inputs.check_output(args.save, args.path, args.test)
    data = inputs.read_data(args)
    settings, notes = inputs.settings_for(data, args, settings), list(data.notes)
    if path := args.test or (args.validation is None and inputs.own_test(args.path, data.layout)):
        test = inputs.read_test(path, data)
        notes += [f"Test set: {note}" for note in test.notes if note not in data.notes]
        positive = inputs.positive_code(data, args.positive)
        final = wait(evaluation.final_test(data, test, settings, positive))
        run, scored, where = final.run, final.evaluation, "test"
    else:
        problem = inputs.split(data, args, settings.seed)
        run = wait(models.train(problem, settings, curves=False))
        where = "validation" if len(problem.validation) else "training"
        rows = problem.validation if len(problem.validation) else problem.train
        scored = wait(evaluation.evaluate(run.model, data, rows, problem.positive))
        scored = replace(scored, majority=problem.majority)
    if args.save:
        from lcgui.core.project import saved_models

        saved_models.save(args.save, run)

    loss = float(run.curves["loss"][-1, TRAIN]) if "loss" in run.curves else None
    samples = len(run.problem.train)
    remarks = inputs.leak_warning(data)
    if scored.neglected:
        remarks.append(scored.neglected)
    warn(*scored.notes)
    if run.status in ("unstable", "diverged"):
        warn(run.message)
    if args.json:
        print_json(
            {
                "model": run.settings.model,
                "settings": settings_text.in_use(run.settings),
                "loss": loss,
                "status": run.status,
                "converged": run.status == "converged",
                "message": run.message,
                "samples": samples,
                "seconds": run.seconds,
                where: scores_json(scored),
                "notes": notes + scored.notes + remarks,
            }
        )
        return
    say(*notes, *[""] * bool(notes), settings_text.title(run.settings))
    ending = "" if loss is None else f", to a loss of {loss:.6g}"
    say(f"Trained on {samples:,} samples in {run.seconds:.2f} s{ending}.", run.message)
    print_scores(scored, where, remarks)
    if args.save:
        say(f"Saved the model as {args.save}.")
