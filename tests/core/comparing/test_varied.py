from dataclasses import replace

from lcgui.core.comparing.varied import Varied
from lcgui.core.data.examples import Recipe
from lcgui.core.document import Document


def following(varied, count, **settings):
    return varied.following(Document.example(Recipe(count=count)).tuned(**settings), bool)


def test_suggestions_follow_the_data_until_the_user_types():
    varied = following(Varied(), 150)
    assert following(varied, 15).axis == {"k": (1, 3, 5)}
    typed = replace(varied, typed="2 4")
    assert following(typed, 15).axis == {"k": (2, 4)}
    assert following(typed.named("metric"), 15).axis == {"metric": ("l1", "l2")}
    assert list(following(typed, 15, model="softmax").axis) == ["lam"]


def test_a_second_parameter_goes_with_its_model():
    varied = following(Varied(optional=True), 150).restored_from("k", (2, 9))
    assert following(varied, 150).axis == {"k": (2, 9)}
    assert following(varied, 150, model="svm").axis == {}
