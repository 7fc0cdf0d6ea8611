"""`lcgui grade`: mark a folder or a ZIP of hand-ins."""

from argparse import Namespace

from lcgui.cli import inputs
from lcgui.cli.output import print_json, print_table, say, wait, warn
from lcgui.core import project
from lcgui.core.base.errors import LcguiError
from lcgui.core.project import grading


def run(args: Namespace) -> None:
    if args.site and not args.output:
        raise LcguiError("--site gives the form of a file. Name that file with -o.")
    inputs.check_output(args.output, args.lesson)
    if args.output and (args.output.suffix.lower() != ".csv" or not args.folder.is_dir()):
        inputs.check_output(args.output, args.folder, *args.folder.rglob("*"))
    draft = wait(project.load(args.lesson))
    marks = wait(grading.grade(grading.check_draft(draft.project.lesson), args.folder, draft))
    warn(*marks.warnings)
    if args.output:
        marks.write(args.output, args.site and args.site.title())
    if args.json:
        header, rows = marks.table()
        print_json({"marks": [dict(zip(header, row, strict=True)) for row in rows]})
        return
    header, rows = marks.overview()
    print_table(header[:-1], (row[:-1] for row in rows), left=2 + bool(marks.site))
    warn(*(f"{each.file}: {each.remarks}" for each in marks.hand_ins if each.remarks))
    say(marks.summary, *[f"Wrote {args.output}."] * bool(args.output))
