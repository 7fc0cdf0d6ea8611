"""A model's settings in words, and as the command-line options that repeat them."""

from collections.abc import Container
from typing import Any

from lcgui.core.learning import external_model, registry
from lcgui.core.learning.params import BY_F1, as_typed
from lcgui.core.learning.settings import PARAMS, Settings


def value_text(name: str, value: Any) -> str:
    """Format a parameter's value for people to read."""
    if value is None:
        return PARAMS[name].unset
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, float):
        return f"{value:.6g}"
    if name == "model" and external_model.NAME.fullmatch(value):
        return registry.learner(value).title
    return PARAMS[name].choices.get(value, as_typed(value))


def values_text(values: dict[str, Any]) -> str:
    """Format some parameters, such as "k = 3, metric = L1"."""
    return ", ".join(
        f"{PARAMS[name].title} = {value_text(name, value)}" for name, value in values.items()
    )


def unused(name: str, value: Any) -> bool:
    """Return whether a parameter is an extra at its default, and so need not be mentioned."""
    return PARAMS[name].extra and value == PARAMS[name].default


def in_use(settings: Settings) -> dict[str, Any]:
    """Return the parameters that have an effect on the model."""
    kind = registry.learner(settings.model)
    idle = kind.unused_params(settings)
    return {name: getattr(settings, name) for name in kind.params if name not in idle}


def summary(settings: Settings, without: Container[str] = ()) -> str:
    """List the parameters briefly, such as "BGD, step size 0.01, lambda 0.001"."""
    parts = []
    for name, value in in_use(settings).items():
        if name in without or unused(name, value):
            continue
        if name == "standardize":
            usual = registry.learner(settings.model).standardized
            if value is not None and value != usual:
                parts.append("standardised" if value else "not standardised")
        elif (name, value) == ("threshold", BY_F1):
            parts.append("threshold by F1")
        elif value not in (None, "auto") and (name, value) not in (("degree", 1), ("seed", 0)):
            text = f"{value:.3g}" if isinstance(value, float) else value_text(name, value)
            param = PARAMS[name]
            form = param.brief or ("{}" if param.choices else param.title + " {}")
            parts.append(form.format(text).removesuffix("s" * (text == "1" and "{} " in form)))
    return ", ".join(parts)


def title(settings: Settings, without: Container[str] = ()) -> str:
    """Name the model with its parameters, such as "kNN (k = 3, L1)"."""
    model, details = value_text("model", settings.model), summary(settings, without)
    if "model" in without:
        return "Models"
    return f"{model} ({details})" if details else model


def options(values: dict[str, Any]) -> list[str]:
    """Return the command-line words that give these parameters."""
    words = []
    for name, value in values.items():
        option = PARAMS[name].option
        if unused(name, value):
            continue
        if isinstance(value, bool):
            words.append(option if value else option.replace("--", "--no-"))
        elif value is not None and (name, value) != ("degree", 1):
            words += [option, as_typed(value)]
    return words
