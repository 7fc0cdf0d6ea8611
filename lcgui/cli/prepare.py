"""`lcgui prepare`: the pedestrian study's four files, from its raw folders."""

from argparse import Namespace

from lcgui.cli.output import print_json, say, wait
from lcgui.core.errors import LcguiError
from lcgui.core.formats import study


def run(args: Namespace) -> None:
    try:
        written = wait(study.prepare(args.path, args.overwrite))
    except study.FilesExistError as error:
        raise LcguiError(f"{error} Add --overwrite to replace them.") from error
    if args.json:
        print_json({"files": [str(path) for path in written]})
    else:
        say(*(f"Wrote {path}" for path in written))
