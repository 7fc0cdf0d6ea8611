"""Copy as Python: a short script that gives the same scores as the window."""

import textwrap
from dataclasses import replace
from typing import Any

import numpy as np

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Task
from lcgui.core.document import Document, locking, opening
from lcgui.core.learning import settings_text
from lcgui.core.learning.registry import learner
from lcgui.core.learning.run import Run
from lcgui.core.learning.settings import PARAMS, Settings

MOST_WRITTEN_VALUES = 300_000
_TEMPLATE = """\
import numpy as np
from sklearn.metrics import accuracy_score, precision_recall_fscore_support

{imports}

{data}
{split}

model = {model}
model.fit(X[~held_out], y[~held_out])

for name, rows in (("training", ~held_out), ("validation", held_out)):
    if rows.any():
        predicted = model.predict(X[rows])
        accuracy = accuracy_score(y[rows], predicted)
        precision, recall, f1, _ = precision_recall_fscore_support(
            y[rows], predicted, {labels}average="macro", zero_division=0
        )
        print(f"{{name}}: {{accuracy=:.3f}} {{precision=:.3f}} {{recall=:.3f}} {{f1=:.3f}}")
"""


def script(document: Document, run: Run, step: int) -> Task[str]:
    """Write the script for the model at a step of a run.

    The user's text appears only as literals.
    """
    kind = learner(run.settings.model)
    if not kind.portable:
        raise LcguiError("lcgui does not have your own model's code, so it cannot write it out.")
    if document.start is not None and kind.warm_starts:
        raise LcguiError(
            "A script cannot start from weights that you set by hand. "
            "Press “Undo my edits”, under Weights."
        )
    if step < 1:
        raise LcguiError("The model has not trained yet. Press Play or Step first.")
    settings, cutoff = replace(run.settings, threshold=None), run.model.cutoff
    if kind.axis and kind.covers_shorter_runs(settings):
        settings = replace(settings, **{kind.axis.setting: step})
    elif kind.axis and step < run.steps[-1]:
        title = PARAMS[kind.axis.setting].title
        raise LcguiError(
            f"A script can repeat only the whole run. Play to the end, or set {title}."
        )
    data, names = yield from _data(document)
    if not cutoff and (steps := kind.library_script(run, settings)):
        imports, model = _library_code(steps, bool(np.isnan(document.data.X).any()))
    else:
        imports, model, own = _own_code(run, settings)
        names = [*own, *names]
    positive, held = run.problem.positive, _wrapped(np.flatnonzero(document.validates).tolist())
    return _TEMPLATE.format(
        imports="\n".join([f"from lcgui.core import {', '.join(names)}"] * bool(names) + imports),
        data=data,
        split=f"held_out = np.isin(np.arange(len(y)), {held})",
        model=model,
        labels="" if positive is None else f"labels=[{positive}], ",
    )


def _library_code(steps: list[Any], fills: bool) -> tuple[list[str], str]:
    """Return the imports and the expression for some steps of a scikit-learn pipeline."""
    from sklearn.impute import SimpleImputer

    steps = [SimpleImputer(keep_empty_features=True)] * fills + steps
    paths = [(type(x).__module__.split(".")[1], type(x).__name__) for x in steps]
    paths += [("pipeline", "make_pipeline")] * (len(steps) > 1)
    model = ", ".join(" ".join(x.__repr__(N_CHAR_MAX=10**6).split()) for x in steps)
    imports = [f"from sklearn.{module} import {name}" for module, name in sorted(paths)]
    return imports, f"make_pipeline({model})" if steps[1:] else model


def _own_code(run: Run, settings: Settings) -> tuple[list[str], str, list[str]]:
    """Return the imports, the expression for our estimator, and the public names that it needs."""
    kind, cutoff = learner(settings.model), run.model.cutoff
    values = settings_text.in_use(settings)
    values["threshold"] = cutoff and cutoff.level
    values = {name: values[name] for name in PARAMS if values.get(name) is not None}
    values = {name: x for name, x in values.items() if not settings_text.unused(name, x)}
    positive = f", pos_label={run.problem.positive}" * bool(cutoff)
    # A model's own estimator does not take the parameters of a solver that was added later.
    accepted = {"solver", "momentum", "threshold", *kind.own, *kind.shared}
    if not kind.estimator or values.keys() - accepted:
        imports = ["from lcgui.core.estimators import DeclaredClassifier"]
        return imports, f"DeclaredClassifier({settings.model!r}, {values!r}{positive})", []
    arguments = ", ".join(_argument(name, value) for name, value in values.items())
    return [], f"{kind.estimator}({arguments}{positive})", [kind.estimator]


def _argument(name: str, value: object) -> str:
    """Write a setting as an argument of an estimator, under scikit-learn's name for it."""
    if name == "balance":
        return "class_weight='balanced'"
    return f"{'random_state' if name == 'seed' else name}={value!r}"


def _data(document: Document) -> Task[tuple[str, list[str]]]:
    """Return code that sets X and y, with numbered classes, and the names that it must import."""
    data, options = document.data, document.data.options.offered
    if (locked := document.locked) and locked.describes(data):
        whole = yield from locking.converted_to_match(locked.all_rows(), data)
        code, names = yield from _data(replace(document, data=whole, locked=None))
        rest = f"rest = np.delete(np.arange(len(y)), {_wrapped(locked.key.rows.tolist())})"
        return f"{code}\n{rest}  # without the test share\nX, y = X[rest], y[rest]", names
    numbered = "X, y = data.X, data.codes"
    if data.bundled is not None:
        call = f"load_bundled({data.bundled!r}, features={options.features!r})"
        return f"data = {call}\n{numbered}", ["load_bundled"]
    if data.path is not None and (yield from opening.is_in_file(data, options)):
        chosen = (f", {name}={value!r}" for name, value in options.chosen.items())
        call = f"load_dataset({str(data.path.resolve())!r}{''.join(chosen)})"
        check = f'assert data.fingerprint[:16] == "{data.fingerprint[:16]}", "The data changed."'
        return f"data = {call}\n{check}\n{numbered}", ["load_dataset"]
    if data.X.size > MOST_WRITTEN_VALUES or data.images is not None:
        raise LcguiError(
            f"{data.name} has changed or moved, and is too large to write out. Open it again."
            if data.path
            else "There are too many points to write out. Save them as a file, and open it."
        )
    X = _wrapped(data.X.ravel().tolist()).replace("nan", "np.nan")
    y = _wrapped(data.codes.tolist())
    return (
        f"X = np.array({X}).reshape(-1, {data.features})\ny = np.array({y})",
        [],
    )


def _wrapped(values: list) -> str:
    words = [repr(value) for value in values]
    count = max(94 // (max(map(len, words), default=1) + 2), 1)
    lines = (", ".join(words[at : at + count]) + "," for at in range(0, len(words), count))
    return "[\n" + textwrap.indent("\n".join(lines), "    ") + "\n]" if words else "[]"
