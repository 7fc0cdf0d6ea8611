"""`lcgui plot`: the canvas as a picture or as a web page, with no display needed."""

from argparse import Namespace

from lcgui import system
from lcgui.cli import inputs
from lcgui.cli.output import print_json, progress_bar, say, wait
from lcgui.cli.sweep import varied
from lcgui.core.base.errors import LcguiError

DEFAULT_SIZE = 1600, 1200


def run(args: Namespace) -> None:
    suffix = args.output.suffix.lower()
    if suffix not in (".html", ".png", ".svg"):
        raise LcguiError(
            f"Cannot write {args.output}: the name must end in .png or .svg, or in .html."
        )
    if problem := system.library_problem(window=False):
        raise LcguiError(" ".join(problem.split()))
    (_write_page if suffix == ".html" else _write_picture)(args)
    if args.json:
        print_json({"figure": str(args.output)})
    else:
        say(f"Wrote {args.output}.")


def _write_picture(args: Namespace) -> None:
    if args.vary:
        raise LcguiError("--vary is for a web page. Give the output a name that ends in .html.")
    opened = inputs.read_project(args, args.output)
    document, view = opened.document, opened.view if inputs.is_project(args.path) else None

    from lcgui.gui.workspaces.canvas.figures import write_figure

    with progress_bar() as show:
        write_figure(document, args.output, args.size or DEFAULT_SIZE, view, show)


def _write_page(args: Namespace) -> None:
    from lcgui.core.reports.web_page import Page, check_axes
    from lcgui.gui.application.page_writing import write_page

    if args.size:
        raise LcguiError("--size is for a picture. A web page fits itself to the screen.")
    axes, _ = varied(args.vary)
    check_axes(axes)  # before the data is read
    opened, file = inputs.read_with_file(args, args.output, axes)
    if axes or opened.lesson is None:
        page = Page.of_figure(opened.document, opened.view, axes)
    elif file and opened.document.same_as(file.document):
        page = Page.of_lesson(opened.lesson)
    else:
        raise LcguiError(
            "A lesson's steps have their own data and settings. Leave those options out, or add "
            "--vary to show only the open step."
        )
    wait(write_page(page, args.output))
