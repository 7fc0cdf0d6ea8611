"""The settings for searching photographs. It imports no NumPy, so `lcgui --help` is quick."""

from dataclasses import dataclass

from lcgui.core.base.param import Param

PARAMS = {
    "threshold": Param(
        "Threshold", "--threshold", "A box counts as found if its score is at least this.",
        float, slider=(-10, 15), least=-1e9, most=1e9, automatic=True,
    ),
    "overlap": Param(
        "Overlap", "--overlap",
        "If two boxes overlap by more than this share of the smaller box, the one with the lower "
        "score is dropped.",
        float, slider=(0, 1), most=1,
    ),
    "smallest": Param(
        "Smallest", "--smallest", "The height in pixels of the smallest object to look for.",
        int, slider=(20, 1000), log=True, least=2, most=100_000, automatic=True,
    ),
    "width": Param(
        "Box width", "--box-width", "The share of a crop's width that the object fills.",
        float, slider=(0.2, 1), least=0.05, most=2, automatic=True,
    ),
    "height": Param(
        "Box height", "--box-height", "The share of a crop's height that the object fills.",
        float, slider=(0.2, 1), least=0.05, most=2, automatic=True,
    ),
}  # fmt: skip


@dataclass(frozen=True)
class Search:
    """The settings of one search, as `PARAMS` describes them. None means automatic."""

    threshold: float | None = None
    overlap: float = 0.6
    smallest: int | None = None
    width: float | None = None
    height: float | None = None
    sought: str | None = None
    """Which kind of true box is the object, where the annotations have several."""

    def __post_init__(self) -> None:
        for name, param in PARAMS.items():
            object.__setattr__(self, name, param.checked(getattr(self, name)))
