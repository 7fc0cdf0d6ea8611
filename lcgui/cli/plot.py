"""`lcgui plot`: the canvas as a picture, with no display needed."""

from argparse import Namespace

from lcgui import system
from lcgui.cli import inputs
from lcgui.cli.output import print_json, progress_bar, say
from lcgui.core.base.errors import LcguiError


def run(args: Namespace) -> None:
    if args.output.suffix.lower() not in (".png", ".svg"):
        raise LcguiError(f"Cannot write {args.output}: the name must end in .png or .svg.")
    if problem := system.library_problem(window=False):
        raise LcguiError(" ".join(problem.split()))
    opened = inputs.read_project(args, args.output)
    document, view = opened.document, opened.view if inputs.is_project(args.path) else None

    from lcgui.gui.workspaces.canvas.figures import write_figure

    with progress_bar() as show:
        write_figure(document, args.output, args.size, view, show)
    if args.json:
        print_json({"figure": str(args.output)})
    else:
        say(f"Wrote {args.output}.")
