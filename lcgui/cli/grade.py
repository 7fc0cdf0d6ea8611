"""`lcgui grade`: mark a folder of hand-ins."""

from argparse import Namespace

from lcgui.cli import inputs
from lcgui.cli.output import print_json, print_table, say, wait, warn
from lcgui.core.formats.export import write_table
from lcgui.core.project import grading


def run(args: Namespace) -> None:
    inputs.check_output(args.output, args.lesson)
    if args.output and args.output.suffix.lower() != ".csv":
        inputs.check_output(args.output, *grading.hand_ins(args.folder, args.lesson))
    marks = wait(grading.grade(args.lesson, args.folder))
    header, rows = marks.table()
    if args.output:
        write_table(args.output, header, rows)
    if args.json:
        print_json({"marks": [dict(zip(header, row, strict=True)) for row in rows]})
        return
    shown = 3 + len(marks.places)
    print_table(header[:shown], (["" if x is None else x for x in row[:shown]] for row in rows))
    warn(*(f"{each.name}: {each.fault}" for each in marks.hand_ins if each.fault))
    if args.output:
        say(f"Wrote {args.output}.")
