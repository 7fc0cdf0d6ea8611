"""Every parameter that a model or a solver declares, gathered into one value.

Sliders, command-line options, checks, sweeps and saved files all come from here. The module
imports no NumPy, so that `lcgui --help` is quick.
"""

from dataclasses import make_dataclass
from typing import TYPE_CHECKING, Any

from lcgui.core.base.glossary import define
from lcgui.core.learning import external_model
from lcgui.core.learning.base_settings import BaseSettings
from lcgui.core.learning.params import SHARED, Setting
from lcgui.core.learning.registry import learners
from lcgui.core.learning.solvers import AUTO, solvers


class _ModelSetting(Setting):
    """The choice of model. It also accepts the name of a user's model that is no longer there."""

    def checked(self, value: Any) -> Any:
        external = isinstance(value, str) and external_model.NAME.fullmatch(value)
        return value if external else super().checked(value)


def _gather() -> dict[str, Setting]:
    model = _ModelSetting(
        "model", "--model", define("model"), str, default="logistic",
        choices={name: kind.title for name, kind in learners().items()},
    )  # fmt: skip
    solver = Setting(
        "solver", "--solver",
        f"{define('solver')} Auto uses L-BFGS, but Adam for a network. It uses BGD if you set a "
        "step size, and for an SVM on few samples.",
        str, default=AUTO,
        choices={AUTO: "Auto", **{name: kind.title for name, kind in solvers().items()}},
    )  # fmt: skip
    gathered: dict[str, Setting] = {"model": model}
    for group in (
        *(kind.own for kind in learners().values()),
        {"solver": solver, **SHARED},
        *(kind.own for kind in solvers().values()),
    ):
        for name, setting in group.items():
            if gathered.setdefault(name, setting) is not setting:
                raise TypeError(f"Two different parameters are named {name!r}.")
    return gathered


PARAMS = _gather()


def _check(settings: BaseSettings) -> None:
    for name, param in PARAMS.items():
        object.__setattr__(settings, name, param.checked(getattr(settings, name)))


if TYPE_CHECKING:  # a type checker cannot see fields that are gathered at run time
    Settings = BaseSettings
else:
    Settings = make_dataclass(
        "Settings",
        [(name, p.annotation, p.default) for name, p in PARAMS.items()],
        bases=(BaseSettings,),
        namespace={"__post_init__": _check},
        frozen=True,
    )
    Settings.__module__ = __name__
