"""The settings as a model or a solver reads them.

`settings.Settings` is made from all the declarations, so the code that those build on cannot
import it. That code names this base class instead.
"""

from typing import TYPE_CHECKING, Any, ClassVar, Literal


class BaseSettings:
    """The fields that exist whatever is declared. Each model and solver adds its own."""

    model: str
    solver: str
    step_size: float | None
    iterations: int
    lam: float
    batch_size: int
    degree: int
    terms: str
    penalty: str
    init: str
    standardize: bool | None
    seed: int
    balance: bool
    threshold: float | Literal["auto"] | None

    if TYPE_CHECKING:
        __dataclass_fields__: ClassVar[dict[str, Any]]

        def __init__(self, model: str = ..., **params: Any) -> None: ...
        def __getattr__(self, name: str) -> Any: ...
