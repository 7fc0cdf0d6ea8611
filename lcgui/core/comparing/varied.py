"""A parameter that the user varies: which may be chosen, and the values as they are typed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from lcgui.core.base.errors import LcguiError
from lcgui.core.comparing import sweep
from lcgui.core.document import Document
from lcgui.core.learning import registry, settings_text


@dataclass(frozen=True)
class Varied:
    optional: bool = False
    """Whether the user may choose no parameter."""
    name: str | None = None
    typed: str = ""
    choices: tuple[str, ...] = ()
    suggested: str | None = None
    """The values last suggested for `name`. While `typed` equals them, it changes with the data."""
    model: str = ""

    def following(self, document: Document, allowed: Callable[[str], bool]) -> "Varied":
        """Offer the model's parameters. Values that the user typed stay while they apply."""
        model, updated = document.settings.model, self
        choices = tuple(filter(allowed, registry.learner(model).params))
        choices = tuple(name for name in choices if name != "terms" or document.planar)
        if self.name not in choices or (model != self.model and not self.optional):
            usual = registry.learner(model).main_param
            usual = usual if usual in choices else next(iter(choices), None)
            updated = self.named(None if self.optional else usual)
        values = sweep.suggestions(updated.name, document.data, model) if updated.name else ()
        suggested = updated._text(values)
        typed = suggested if updated.suggested in (None, updated.typed) else updated.typed
        return replace(updated, typed=typed, choices=choices, suggested=suggested, model=model)

    def named(self, name: str | None) -> "Varied":
        return self if name == self.name else replace(self, name=name, suggested=None)

    def restored_from(self, name: str | None, values: Sequence[Any]) -> "Varied":
        """Restore an earlier result's parameter and values, if the model has that parameter."""
        if name not in self.choices:
            return self.named(None) if self.optional else self
        named = replace(self, name=name, suggested="")
        return replace(named, typed=named._text(values))

    @property
    def axis(self) -> dict[str, tuple[Any, ...]]:
        if self.model and not (self.choices or self.optional):
            raise LcguiError("This model has no setting to vary. Choose another.")
        return {self.name: sweep.parse_values(self.name, self.typed)} if self.name else {}

    def _text(self, values: Sequence[Any]) -> str:
        return ", ".join(settings_text.value_text(self.name or "", value) for value in values)
