"""`lcgui predict`: a saved model's answer for each sample of new data."""

from argparse import Namespace

from lcgui.cli import inputs
from lcgui.cli.output import plain, print_json, say, wait, warn
from lcgui.core import evaluation, formats, saved_models
from lcgui.core.formats.export import write_table


def run(args: Namespace) -> None:
    inputs.check_output(args.output, args.path, args.saved)
    saved = saved_models.load(args.saved)
    about = saved.description
    path = inputs.own_test(args.path) or args.path
    data = wait(formats.read(path, about.options, about.layout, labelled=False))
    evaluation.check_features(data, about.features)
    codes = wait(evaluation.predict(saved.model, data.X)).tolist()
    labels = [about.classes[code] for code in codes]
    if args.output:
        write_table(args.output, ["sample", "prediction"], enumerate(labels, 1))
    if args.json:
        print_json({"predictions": labels, "notes": data.notes})
        return
    warn(*data.notes)
    if args.output:
        say(f"Wrote {len(labels):,} predictions to {args.output}.")
        return
    # Laid out by hand, since rich takes minutes over a million rows.
    names, width = [plain(label) for label in about.classes], max(len(str(len(codes))), 6)
    print(f"{'sample':>{width}}  prediction")
    print("\n".join(f"{row:>{width}}  {names[code]}" for row, code in enumerate(codes, 1)))
