"""The dialogs for saving, opening and applying a model. The menu and Predictions share them."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from lcgui.core.base.words import counted
from lcgui.core.comparing.predictions import Predictions
from lcgui.core.comparing.submission import SampleSubmission
from lcgui.core.learning import external_model
from lcgui.core.learning.registry import learner
from lcgui.core.project.saved_models import SUFFIX
from lcgui.core.results.declaration import Result
from lcgui.gui.controllers.predicting import EVERY_ROW, ON_SCREEN, REFITTED, Predicting
from lcgui.gui.controllers.state import State
from lcgui.gui.widgets.basic import ask
from lcgui.gui.widgets.files import choose_file, choose_folder, choose_target


def save_model(parent: QWidget, state: State, predicting: Predicting) -> None:
    document = state.document
    if not learner(document.settings.model).portable:
        state.status_message.emit(external_model.UNSAVED)
        return

    def choose(choice: str) -> None:
        name = f"{Path(document.data.name).stem} {document.settings.model}"
        kinds = {SUFFIX[1:]: "lcgui model"}
        choose_target(parent, "Save the model", name, kinds, partial(predicting.save, choice))

    if state.view.workspace == "detect":  # no other model would give the boxes that are shown
        choose(ON_SCREEN)
        return
    refitted = f"Refitted: trained anew on all {counted(document.data.samples, 'row')}"
    on_screen = f"As on screen: trained on {counted(int((~document.validates).sum()), 'row')}"
    refitted += ", but for copies of test samples" * (document.test is not None)
    refitted += ". This is the model that Final test scores."
    on_screen += ", at the step that is shown."
    options = [("Refitted…", REFITTED, refitted), ("As on screen…", ON_SCREEN, on_screen)]
    if predicting.default_choice == ON_SCREEN:
        options = [
            ("As on screen…", ON_SCREEN, "As on screen: with the weights that you set by hand."),
            ("Refitted…", REFITTED, f"{refitted} It starts from zero, without your weights."),
        ]
    if EVERY_ROW in predicting.choices:
        every = f"On every row: trained anew on all {document.whole_data.samples:,} rows"
        options.append(("On every row…", EVERY_ROW, f"{every}. The test share stays locked."))
    text = "\n\n".join(["Which model is to be saved?", *(words for _, _, words in options)])
    answers = {caption: partial(choose, choice) for caption, choice, _ in options}
    ask(parent.window(), text, {**answers, "Cancel": None})


def save_submission(parent: QWidget, predicting: Predicting, result: Result) -> None:
    """Ask whether a submission gives labels or probabilities, and where it goes."""
    found: Predictions = result.value

    def choose(sample: SampleSubmission | None, probabilities: bool) -> None:
        write = partial(predicting.submit, found, sample, probabilities)
        choose_target(parent, "Save the submission", "submission", {"csv": "CSV table"}, write)

    def offer(sample: SampleSubmission | None) -> None:
        text, wanted = "No sample_submission.csv lies beside the data.", False
        if sample is not None:
            wanted = sample.wants_probabilities(found)
            held = "probabilities" if wanted else "labels"
            text = f"The file will follow {sample.path.name}, which seems to hold {held}."
        text += "\n\nGive labels for a competition that scores accuracy or F1, and probabilities "
        text += "for one that scores AUC or log loss."
        source = f"These predictions are by: {found.model}."
        if not found.model.startswith(predicting.choices[predicting.choice]):
            source += " To use the model that is chosen now, apply it to the file first."
        answers = {
            "Probabilities…" if each else "Labels…": partial(choose, sample, each)
            for each in (wanted, not wanted)
        }
        ask(parent.window(), f"{source}\n\n{text}", {**answers, "Cancel": None})

    predicting.read_sample(result, offer)


def open_model(parent: QWidget, predicting: Predicting) -> None:
    choose_file(parent, "Open a saved model", predicting.open)


def apply_to_file(parent: QWidget, predicting: Predicting) -> None:
    choose_file(parent, f"Apply {predicting.choices[predicting.choice]}", predicting.apply)


def apply_to_folder(parent: QWidget, predicting: Predicting) -> None:
    choose_folder(parent, f"Apply {predicting.choices[predicting.choice]}", predicting.apply)
