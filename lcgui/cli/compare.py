"""`lcgui compare`: tune every model on the same folds, and test the winner."""

from argparse import Namespace
from dataclasses import replace
from typing import Any

from lcgui.cli import inputs
from lcgui.cli.arguments import DEFAULT_FOLDS
from lcgui.cli.output import print_json, print_table, say, wait, warn, warned
from lcgui.cli.results import final_json, final_lines, print_scores
from lcgui.core.base.errors import LcguiError
from lcgui.core.comparing import test_sets
from lcgui.core.comparing.leaderboard import tuning
from lcgui.core.comparing.leaderboard.board import METHOD, SELECTION_BIAS_NOTE, Entry, Leaderboard
from lcgui.core.data import scores
from lcgui.core.document.choices import Choices
from lcgui.core.formats.export import write_table
from lcgui.core.learning import evaluation, settings_text
from lcgui.core.results.declaration import compute
from lcgui.core.results.final_test import FinalTestRequest
from lcgui.core.results.leaderboard import LeaderboardRequest


def run(args: Namespace) -> None:
    if args.output and args.output.suffix.lower() not in (".csv", ".html", ".htm"):
        raise LcguiError(f"Cannot write {args.output}: name an .html report or a .csv table.")
    project, file = inputs.read_with_file(args, args.output)
    document = project.document
    data, test = document.data, inputs.read_test(document)
    if test is not None:
        evaluation.matched(test, data)  # one that does not fit is refused before the work
    notes = inputs.notes_on(data, test)
    request = LeaderboardRequest(
        args.score or scores.main_score(data.counts),
        document.positive_class,
        document.settings.seed,
        inputs.shuffles(args, data),
        DEFAULT_FOLDS if args.folds is None else args.folds,
        tuple(dict.fromkeys(args.models)),
        data.identity.features if "features" in args else "",
    )
    choices, results = Choices(project.unseen), [wait(compute(request, document))]
    choices.add(document)
    board: Leaderboard = results[0].value
    if (best := board.best) is None:
        raise LcguiError(f"Every model failed. {board.verdict}")
    winner = tuning.with_entry_model(document, best, wait(tuning.data_for(best, data)))
    final_score, looks = None, dict(project.looks)
    if test:
        tested = wait(compute(FinalTestRequest.of(winner, choices), winner))
        final_score = wait(test_sets.TestCounter().add_look(winner, looks, tested.value))
        results.append(replace(tested, value=final_score))
    if args.output and args.output.suffix.lower() == ".csv":
        write_table(args.output, *board.table())
    elif args.output:
        from lcgui.core.reports import project_page

        project = replace(
            project, document=winner, results=(*project.results, *results), looks=looks
        )
        wait(project_page.write(args.output, project, file))
    warn(*board.folds.notes, *board.notes)
    remarks = inputs.leak_warning(data)
    if final_score:
        warn(*final_score.evaluation.notes)
        remarks += final_score.cautions

    if args.json:
        print_json(
            {
                "score": board.score,
                "results": [_entry(board, entry) for entry in board.ranked],
                "best": _entry(board, best),
                "beats_baseline": board.beats_baseline,
                "test": final_score and final_json(final_score, board.score),
                "split": board.folds.description,
                "notes": [
                    *notes,
                    *board.folds.notes,
                    *board.notes,
                    *remarks,
                    METHOD,
                    SELECTION_BIAS_NOTE,
                ],
                "warnings": warned + [board.verdict] * (not board.winner) + remarks,
            }
        )
        return
    say(*notes, *[""] * bool(notes), board.heading)
    print_table(*board.readable(), left=2)
    say(board.verdict, METHOD, SELECTION_BIAS_NOTE, *remarks)
    if final_score:
        if not board.winner:
            say(f"The model with the highest score is still tested: {final_score.title}.")
        lines = final_lines(final_score, board.score)
        print_scores(final_score.evaluation, "test", board.score, lines)
    else:
        say("There is no test set. Give one with --test, or lock rows away with --test-share 0.2.")


def _entry(board: Leaderboard, entry: Entry) -> dict[str, Any]:
    return {
        "model": entry.model,
        "features": entry.features or None,
        "params": entry.params,
        "settings": entry.settings and settings_text.in_use(entry.settings),
        "mean": entry.mean(board.score),
        "std": entry.std(board.score),
        "folds": entry.values(board.score).tolist(),
        "scores": {name: entry.mean(name) for name in scores.ALL},
        "within_noise": board.within_noise(entry),
        "seconds": entry.seconds,
        "status": entry.status if entry.folds else board.standing(entry),
        "message": entry.message,
    }
