"""`lcgui prepare`: the pedestrian study's four files, from its raw folders."""

from argparse import Namespace

from lcgui.cli.output import print_json, say, wait
from lcgui.core.base.errors import LcguiError
from lcgui.core.formats.pedestrians import file_names, preparing
from lcgui.core.project.own_files import refuse_input


def run(args: Namespace) -> None:
    folder = file_names.root(args.path)
    sets = filter(None, (file_names.child(folder, name) for name in ("train", "test")))
    samples = [
        found for each in sets for name in ("pos", "neg") if (found := file_names.child(each, name))
    ]
    for name in file_names.FILES:
        refuse_input(folder / name, samples)
    try:
        written = wait(preparing.prepare(args.path, args.overwrite))
    except preparing.FilesExistError as error:
        raise LcguiError(f"{error} Add --overwrite to replace them.") from error
    if args.json:
        print_json({"files": [str(path) for path in written]})
    else:
        say(*(f"Wrote {path}" for path in written))
