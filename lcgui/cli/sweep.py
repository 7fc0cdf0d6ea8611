"""`lcgui sweep`: score every value of one or two parameters."""

from argparse import Namespace
from typing import Any

from lcgui.cli import inputs
from lcgui.cli.arguments import DEFAULT_FOLDS
from lcgui.cli.output import print_json, print_table, say, wait, warn
from lcgui.cli.results import baseline_json
from lcgui.core.base.errors import LcguiError
from lcgui.core.comparing import sweep
from lcgui.core.comparing.cross_validation import Cell
from lcgui.core.data import scores
from lcgui.core.formats.export import write_table
from lcgui.core.learning import settings_text
from lcgui.core.learning.settings import PARAMS
from lcgui.core.results.sweep import SweepRequest

_NAMES = {name: name for name in PARAMS} | {
    spelling.lstrip("-").replace("-", "_").replace(" ", "_"): name
    for name, param in PARAMS.items()
    for spelling in (param.option, param.title)
}


def varied(arguments: list[str]) -> tuple[sweep.Axes, list[str]]:
    """Parse --vary into each parameter's values, and the names as the user typed them."""
    axes, typed_names = {}, []
    for argument in arguments:
        typed, equals, values = (part.strip() for part in argument.partition("="))
        name = _NAMES.get(typed.lower().replace("-", "_"))
        if name is None or not equals:
            known = ", ".join(param.option[2:] for param in PARAMS.values())
            raise LcguiError(
                f"--vary takes NAME=V1,V2,... and not {argument!r}. The names are {known}."
            )
        if name in axes:
            raise LcguiError(f"--vary names {typed} twice. Give all of its values at once.")
        axes[name] = sweep.parse_values(name, values)
        typed_names.append(typed)
    return axes, typed_names


def run(args: Namespace) -> None:
    axes, typed_names = varied(args.vary)
    if not inputs.is_project(args.path):  # refuse a senseless sweep before the data is read
        sweep.candidates(inputs.settings_from(args, axes), axes)
    document = inputs.read_document(args, args.output, axes)
    data, settings = document.data, document.settings
    remarks = inputs.leak_warning(data)
    count = DEFAULT_FOLDS if args.folds is None else args.folds
    request = SweepRequest.of(
        document,
        axes,
        args.score or scores.main_score(data.counts),
        count if args.validation is None else None,
        inputs.shuffles(args, data),
    )
    result = wait(request.run(document, None))
    if all(cell.failed for cell in result.cells):
        raise LcguiError(f"Every run of the sweep failed. {result.cells[0].message}")
    if args.output:
        write_table(args.output, *result.table())
    warn(*result.folds.notes)

    ranking = scores.RANKING if result.score in scores.RANKING else ()

    def entry(cell: Cell) -> dict[str, Any]:
        return {
            "params": dict(zip(typed_names, result.params(cell).values(), strict=True)),
            "mean": cell.mean(result.score),
            "std": cell.std(result.score),
            "folds": cell.values(result.score).tolist(),
            "scores": {name: cell.mean(name) for name in (*scores.SCORES, *ranking)},
            "status": cell.remark or cell.status,
            "message": cell.message,
        }

    if args.json:
        baseline = result.folds.baseline
        print_json(
            {
                "results": [entry(cell) for cell in result.cells],
                "best": result.best and entry(result.best),
                "model": settings.model,
                "score": result.score,
                "split": result.folds.description,
                "notes": [*data.notes, *result.folds.notes, *remarks],
                "baseline": baseline and baseline_json(baseline, result.score),
                "beats_baseline": result.beats_baseline,
            }
        )
    else:
        say(*data.notes, *[""] * bool(data.notes))
        _print(result)
        say(result.baseline, *remarks)


def _print(result: sweep.Sweep) -> None:
    say(result.heading)
    titles = [PARAMS[name].title for name in result.axes]
    print_table(
        [*titles, scores.TITLES[result.score], "standard deviation", ""],
        (
            [
                *(settings_text.value_text(*item) for item in result.params(cell).items()),
                "" if cell.failed else scores.shown(cell.mean(result.score)),
                scores.shown(cell.std(result.score)) if len(cell.values(result.score)) > 1 else "",
                " ".join(filter(None, ["best" * (cell is result.winner), cell.remark])),
            ]
            for cell in result.cells
        ),
        left=len(titles),
    )
    for cell in result.cells:
        if cell.remark:
            say(f"{settings_text.values_text(result.params(cell))}: {cell.message}")
    say(result.verdict)
