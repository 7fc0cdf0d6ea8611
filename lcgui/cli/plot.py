"""`lcgui plot`: the canvas as a picture, with no display needed."""

from argparse import Namespace
from dataclasses import replace

from lcgui import system
from lcgui.cli import inputs
from lcgui.cli.output import print_json, progress_bar, say, wait
from lcgui.core import project
from lcgui.core.base.errors import LcguiError
from lcgui.core.document import Document


def run(args: Namespace) -> None:
    if args.output.suffix.lower() not in (".png", ".svg"):
        raise LcguiError(f"Cannot write {args.output}: the name must end in .png or .svg.")
    if problem := system.library_problem(window=False):
        raise LcguiError(" ".join(problem.split()))
    inputs.check_output(args.output, args.path)
    view = None
    if args.path.suffix.lower() == project.SUFFIX:
        opened = wait(project.load(args.path)).project
        document, view = opened.document.tuned(**inputs.given_settings(args)), opened.view
        for each in opened.documents:
            inputs.check_output(args.output, each.origin.path, each.test)
    else:
        settings = inputs.settings_from(args)
        data = inputs.read_data(args)
        document = Document.of(data, inputs.settings_for(data, args, settings))
    if args.positive is not None:
        document = replace(document, positive=inputs.positive_code(document.data, args.positive))

    from lcgui.gui.workspaces.canvas.figures import write_figure

    with progress_bar() as show:
        write_figure(document, args.output, args.size, view, show)
    if args.json:
        print_json({"figure": str(args.output)})
    else:
        say(f"Wrote {args.output}.")
