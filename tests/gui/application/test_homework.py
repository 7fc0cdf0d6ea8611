"""Homework in the window: setting it, answering it, handing it in and marking it."""

import csv
import shutil

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog

from lcgui.core.data.examples import Recipe
from lcgui.core.document import Document
from lcgui.core.document.view import View
from lcgui.core.project import Lesson, Project, Step
from lcgui.core.project.goals import Goal
from lcgui.core.project.questions import Question
from lcgui.core.project.work import Work
from lcgui.gui.application.hand_in import HandInDialog
from lcgui.gui.application.marking import MarksDialog
from lcgui.gui.application.question_editor import QuestionEditor
from tests.gui_support import answer, click, dialogs, drag, pick_file, press, type_into

CIRCLES = Document.example(Recipe("circles", noise=0.3)).tuned(model="logistic", degree=2)


def question_editor(window, kind):
    click(window.lesson_editor.question)
    (dialog,) = dialogs(window, QuestionEditor)
    click(dialog.kind.buttons[kind])
    return dialog


def accept(window, dialog):
    click(dialog.done_button)
    window.wait_until_idle()


def open_file(window, path):
    window.opening.open(path)
    window.wait_until_idle()


def begin(window, question, view=None):
    steps = (Step(CIRCLES, view or View(), question=question), Step(CIRCLES, View()))
    window.state.begin(Work.given(Project.handout(Lesson("Sheet", steps), practice=True)))
    window.wait_until_idle()


def test_a_homework_goes_from_draft_to_marks(window, tmp_path):
    editor, answers = window.lesson_editor, window.lesson_bar.answer_row
    window.lessons.edit()
    window.lessons.retitle("Week 1")
    editor.say_field.setPlainText("What is $32 \\times 96$?")
    dialog = question_editor(window, "number")
    type_into(dialog.answer.field, "3,072")
    assert "could be 3072 or 3.072" in dialog.error.text()
    click(dialog.answer.meanings[0])
    dialog.points.show_text("2")
    accept(window, dialog)
    assert "<img" in editor.say_preview.text()
    click(editor.capture)
    dialog = question_editor(window, "choice")
    for each, text in zip(dialog.choices.rows, ("L1", "L2"), strict=True):
        each.field.setText(text)
    dialog.choices.rows[1].right.setChecked(True)
    accept(window, dialog)
    window.projects.save(tmp_path / "draft.lcgui")
    window.saving.save_handout()
    window.wait_until_idle()
    answer(window, "For marks")
    pick_file(window, tmp_path / "handout.lcgui")

    (folder := tmp_path / "in").mkdir()
    for name, number, choice in (("Ann", "3,072", 1), ("Bo", "", 0)):
        open_file(window, tmp_path / "handout.lcgui")
        assert not answers.check.isVisible()
        if number:
            type_into(answers.number.field, number)
            click(answers.number.meanings[0])
        press(window, "PgDown")
        answers.choices.buttons[choice].click()
        click(window.lesson_bar.hand_in)
        window.wait_until_idle()
        (dialog,) = dialogs(window, HandInDialog)
        assert ("Step 1: There is no answer" in dialog.left_to_do.text()) == (not number)
        assert not dialog.save.isEnabled()
        dialog.name.setText(name)
        dialog.id.setText(f"0{len(name)}")
        click(dialog.save)
        (chooser,) = dialogs(window, QFileDialog)
        proposed = chooser.focusWidget().text()
        assert proposed == f"Week 1 - {name} - 0{len(name)}.lcgui"
        pick_file(window, folder / proposed)
        assert proposed in answer(window, "OK")
    window.menus.commands["Mark hand-ins"].trigger()
    assert "no answers" in answer(window, "OK")

    open_file(window, tmp_path / "draft.lcgui")
    window.lessons.edit()
    dialog = question_editor(window, "choice")
    dialog.choices.rows[1].field.setText("Euclidean")
    added = dialog.choices.add(text="Cosine")
    for _ in range(2):
        click(added.up)
    accept(window, dialog)
    assert window.lessons.question.choices == ("Cosine", "L1", "Euclidean")
    window.menus.commands["Mark hand-ins"].trigger()
    answer(window, "Choose a ZIP…")
    pick_file(window, shutil.make_archive(tmp_path / "hand-ins", "zip", folder))
    (dialog,) = dialogs(window, MarksDialog)
    assert [row[:3] for row in dialog.table.rows] == [["Ann", "03", "3"], ["Bo", "02", "0"]]
    (saved,) = tmp_path.glob("hand-ins marks *.csv")
    rows = csv.DictReader(saved.read_text("utf-8").splitlines())
    assert [(row["mark"], row["step 2 given"]) for row in rows] == [("3", "L2"), ("0", "L1")]
    click(dialog.save)
    pick_file(window, tmp_path / "canvas.csv")
    assert '"Ann","","03","","",3' in (tmp_path / "canvas.csv").read_text("utf-8")


def test_a_practice_sheet_is_checked_and_its_answers_are_saved(window, tmp_path):
    answers = window.lesson_bar.answer_row
    begin(window, Question("number", 1.5))
    for typed, read, verdict in (
        ("1,4", "read as 1.4", "Not yet."),
        ("1,500", "Which do you mean?", ""),
        ("3/2", "read as 1.5", "Right."),
    ):
        type_into(answers.number.field, typed)
        window.wait_until_idle()
        assert (answers.number.reading.text(), answers.verdict.text()) == (read, verdict)
    window.projects.save(tmp_path / "mine.lcgui")
    open_file(window, tmp_path / "mine.lcgui")
    assert (answers.number.field.text(), window.state.work.unsaved) == ("3/2", [])


def test_moving_the_scrubber_changes_the_answer_to_a_goal(window):
    answers = window.lesson_bar.answer_row
    begin(window, Question("goal", goal=Goal()), View(step=0))
    for step, verdict in ((0, "Not yet"), (300, "Right")):
        window.playback.seek(step)
        window.wait_until_idle()
        assert answers.verdict.text() == ""
        click(answers.check)
        window.wait_until_idle()
        run = window.training.run
        shown = run.curves["accuracy"][run.at(step), 1]
        assert answers.verdict.text() == f"{verdict}: accuracy {shown:.3f}"
    for key in ("PgDown", "PgUp"):
        press(window, key)
    assert (window.state.view.step, window.state.work.recovery[1]) == (300, ["your answers"])


@pytest.mark.parametrize("tool", ["point", "validation", "brush", "move", "erase"])
def test_no_click_changes_the_points_that_a_goal_holds_fixed(window, tool):
    begin(window, Question("goal", goal=Goal()), View(tool=tool))
    canvas, before = window.explore.canvas, window.state.document
    scene = window.explore.renderer.scene
    on_point = scene.viewport.to_pixels(before.data.X[0])
    click(canvas, on_point, Qt.MouseButton.RightButton)
    click(canvas, (60, 60))
    assert "fixed" in window.status.text.text()
    drag(canvas, on_point, on_point + 30)
    QTest.keyClick(canvas, Qt.Key.Key_Return)
    assert window.state.document is before


def test_a_goal_locks_what_it_holds_fixed_except_while_it_is_edited(window):
    begin(window, Question("goal", goal=Goal(most={"step_size": 1})))
    state, controls, before = window.state, window.explore.controls, window.state.document
    controls.more.setChecked(True)
    for changes in ({"model": "knn"}, {"solver": "lbfgs"}, {"degree": 3}, {"terms": "r"}):
        state.set_settings(**changes)
    window.menus.commands["Erase all points"].trigger()
    assert "close the lesson" in answer(window, "OK")
    assert state.document is before
    solver, sidebar = controls.controls["solver"], window.explore.sidebar
    locked = (controls.model, controls.controls["degree"], sidebar.share, sidebar.positive)
    assert (solver.findText("L-BFGS"), any(each.isVisible() for each in locked)) == (-1, False)
    state.set_settings(solver="adam", step_size=5)  # a limit may be passed on the way
    assert state.document.settings.step_size == 5
    window.lessons.edit()
    assert (solver.findText("L-BFGS") > 0, all(each.isVisible() for each in locked)) == (True, True)
    state.set_settings(model="knn")
    assert state.document.settings.model == "knn"


def test_handing_out_warns_of_a_goal_that_is_met_already(window):
    begin(window, Question("goal", goal=Goal()))
    window.saving.save_handout()
    window.wait_until_idle()
    assert "The goal of step 1 is met with no work" in answer(window, "Cancel")


def test_a_goal_can_limit_a_networks_units(window):
    window.state.set_settings(model="network")
    window.lessons.edit()
    dialog = question_editor(window, "goal")
    dialog.limited.show_value("hidden")
    dialog.most.show_text("4")
    accept(window, dialog)
    assert window.lessons.question.goal.most == {"hidden": 4}


def test_the_tick_boxes_stay_open_and_offer_the_settings_that_apply(window):
    window.lessons.edit()
    menu = window.lesson_editor.controls_menu
    menu.popup(window.pos())
    assert (menu.boxes["k"].isVisible(), menu.boxes["lam"].isVisible()) == (True, False)
    for name in ("k", "model"):
        click(menu.boxes[name], (5, menu.boxes[name].height() / 2))
    assert (window.lessons.step.view.controls, menu.isVisible()) == (("model", "k"), True)
    assert menu.boxes["lam"].isVisible()
    click(menu.all, (5, menu.all.height() / 2))
    assert window.lessons.step.view.controls is None
    menu.close()


def test_a_lecturer_cannot_lose_a_questions_key_its_data_or_the_draft_by_one_slip(window, tmp_path):
    window.lessons.edit()
    window.lessons.set_question(first := Question("number", 3))
    for kind in ("", "number"):
        accept(window, question_editor(window, kind))
    assert window.lessons.question == first
    window.projects.save(draft := tmp_path / "draft.lcgui")
    window.wait_until_idle()
    before = draft.read_bytes()
    window.saving.save_handout()
    window.wait_until_idle()
    answer(window, "For marks")
    dialogs(window, QFileDialog)[0].setOption(QFileDialog.Option.DontConfirmOverwrite)
    pick_file(window, draft)
    assert ("is your draft" in answer(window, "OK"), draft.read_bytes()) == (True, before)
    window.lessons.set_question(Question("goal", goal=Goal()))
    click(window.explore.canvas, (60, 60))
    click(window.lesson_editor.recapture)
    assert "would get 0" in answer(window, "Cancel")
