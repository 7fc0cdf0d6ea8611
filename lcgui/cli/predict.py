"""`lcgui predict`: a saved model's answer for each sample of new data."""

from argparse import Namespace

from lcgui.cli import inputs
from lcgui.cli.output import plain, print_json, say, wait, warn
from lcgui.core import formats
from lcgui.core.formats.export import write_table
from lcgui.core.models import evaluation
from lcgui.core.project import saved_models


def run(args: Namespace) -> None:
    inputs.check_output(args.output, args.path, args.saved)
    saved = saved_models.load(args.saved)
    about = saved.description
    path = inputs.own_test(args.path, about.layout) or args.path
    data = wait(formats.read(path, about.options, about.layout, labelled=False))
    if args.output and (name := args.output.resolve().name) in data.files:
        inputs.check_output(args.output, path / name)  # here even an earlier figure is a sample
    evaluation.check_features(data, about.features)
    codes = wait(evaluation.predict(saved.model, data.X)).tolist()
    labels = [about.classes[code] for code in codes]
    samples = data.files or range(1, len(labels) + 1)
    if args.output:
        write_table(args.output, ["sample", "prediction"], zip(samples, labels, strict=True))
    if args.json:
        print_json({"predictions": labels, "files": data.files, "notes": data.notes})
        return
    warn(*data.notes)
    if args.output:
        say(f"Wrote {len(labels):,} predictions to {args.output}.")
        return
    # Laid out by hand, since rich takes minutes over a million rows.
    names = [plain(label) for label in about.classes]
    firsts = [plain(file) for file in data.files] or [str(sample) for sample in samples]
    width = max(6, *map(len, firsts))
    print(f"{'sample':>{width}}  prediction")
    pairs = zip(firsts, codes, strict=True)
    print("\n".join(f"{first:>{width}}  {names[code]}" for first, code in pairs))
