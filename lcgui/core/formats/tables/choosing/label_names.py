"""Scoring a column's name by how strongly it suggests the label."""

import re

from lcgui.core.formats.tables import cells
from lcgui.core.formats.tables.schema import LABEL_NAMES

CERTAIN, OUTCOME, POSSIBLE, BACKGROUND = 10, 6, 3, -3

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+")
_OUTCOMES = re.compile(
    r"labels?|targets?|class(es|ification)?|outcome|result|response|responded|species|variety"
    r"|cultivar|diagnosis|prognosis|malignant|surviv(ed|al)|died|death|dead|churn(ed)?|exited"
    r"|attrition|left|quit|purchased?|bought|buys?|clicked|converted|subscribed|fraud(ulent)?|spam"
    r"|phishing|defaulted|bankrupt(cy)?|admit(ted)?|approved|accepted|hired|passed|cancell?ed"
    r"|sentiment|decision|verdict|winner"
)
_EVENTS = re.compile(
    r"default|disease|diabetes|cancer|stroke|sick|failure|success|pass|win|won|approval"
    r"|cancell?ation|deposit"
)
_POSSIBLE = re.compile(
    r"type|kind|category|group|cluster|segment|status|quality|grade|risk|severity|condition"
    r"|satisfaction|output|letter|digit|genre|activity|play"
)
_BACKGROUND = re.compile(
    r"sex|gender|male|female|age|race|ethnicity|marital|married|education|occupation|job|work"
    r"|employment|smoking|region|country|city|state|geography|island|embarked|years?|months?|days?"
    r"|weekday|hours?|date|time|num|count|children|dependents|previous|prior|notes?|comments?"
    r"|remarks?|fold|batch"
)
_ANY = re.compile("|".join(x.pattern for x in (_OUTCOMES, _EVENTS, _POSSIBLE)))
_NUMBERED = re.compile(r"(?i:v|x|f|a|c|col(umn)?|var|att(r|ribute)?|feat(ure)?)?[ _.]?\d+")


def name_score(name: str) -> int:
    key = cells.name_key(name)
    if key == "y" or (key.removesuffix("id") in LABEL_NAMES and not key.startswith("class")):
        return CERTAIN
    if key.removesuffix("id") in LABEL_NAMES or _OUTCOMES.fullmatch(key):
        return OUTCOME
    words = [word.lower() for word in _WORD.findall(name)]
    if any(map(_BACKGROUND.fullmatch, words)):
        return BACKGROUND
    # In "passenger class" or "left eye", the word is no more than a hint.
    if any(_OUTCOMES.fullmatch(word) and word not in ("class", "left", "result") for word in words):
        return OUTCOME
    return POSSIBLE if _ANY.fullmatch(key) or any(map(_ANY.fullmatch, words)) else 0


def names_an_event(name: str) -> bool:
    """Whether a name's best word is one such as "failure", which says more than "type" does."""
    words = (word.lower() for word in _WORD.findall(name))
    return name_score(name) == POSSIBLE and any(map(_EVENTS.fullmatch, words))


def may_score(name: str) -> bool:
    """Check quickly whether `name_score` could be above zero. A table may have a million names."""
    return name in ("y", "Y") or _ANY.search(name.lower()) is not None


def is_numbered(name: str) -> bool:
    """Whether a name only numbers its column, as "V7" does."""
    return _NUMBERED.fullmatch(name) is not None
