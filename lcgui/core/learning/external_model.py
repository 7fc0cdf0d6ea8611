"""The declaration of a model of the user's own, which is given to `lcgui.explore`.

The model stays in their Python (`external_server.py`), and the window asks it over a pipe
(`external_client.py`). Its name is random, so that a file names no code, and no result is credited
to another model.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar

from lcgui.core.base.errors import LcguiError
from lcgui.core.learning.declaration import Learner

if TYPE_CHECKING:
    import numpy as np

    from lcgui.core.data.problem import Problem
    from lcgui.core.learning.base_settings import BaseSettings
    from lcgui.core.learning.fitted import Model

NAME = re.compile(r"yours-[0-9a-f]{8}")
UNSAVED = "lcgui cannot save your own model, because it saves no code. Save it in Python."


class ExternalModelError(LcguiError):
    """The user's model failed, or is no longer there."""


class MissingExternalLearner(Learner):
    """The placeholder for a user's model that was there when a project was saved."""

    title = "Your earlier model"
    about = "It was given to lcgui.explore, and projects hold no code. Choose another model."
    portable = False
    starting_settings: ClassVar[Mapping[str, Any]] = {"threshold": None}

    @property
    def params(self) -> tuple[str, ...]:
        """No settings, since the model's own `predict` decides."""
        return ()

    def fit(self, problem: Problem, settings: BaseSettings) -> Model:
        raise ExternalModelError(f"Your earlier model is not here. {self.about}")

    def restore(self, arrays: Mapping[str, np.ndarray], settings: BaseSettings) -> Model:
        raise LcguiError(UNSAVED)
