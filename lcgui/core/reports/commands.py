"""The commands that give a project's results again. One that might give other numbers is None."""

from collections.abc import Container, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.platforms import command_line
from lcgui.core.base.tasks import Task
from lcgui.core.base.words import legible
from lcgui.core.comparing import folds, test_sets
from lcgui.core.comparing.kept import KeptRun
from lcgui.core.comparing.leaderboard.board import BASELINE, Leaderboard
from lcgui.core.comparing.outcomes import Outcome
from lcgui.core.comparing.sweep import Sweep
from lcgui.core.comparing.test_sets import FinalScore
from lcgui.core.data import splits
from lcgui.core.document import Document, arguments
from lcgui.core.document.locked import Locked
from lcgui.core.features import image, pictures
from lcgui.core.learning import params, registry, settings_text
from lcgui.core.learning.settings import PARAMS, Settings
from lcgui.core.project.contents import Project


@dataclass(frozen=True)
class ProjectFile:
    name: str
    document: Document
    """What a command finds in it."""


@dataclass(frozen=True)
class Commands:
    """They read the data's own file where that is enough, and otherwise the project."""

    project: Project
    file: ProjectFile | None

    def documents(self, outcome: Outcome) -> list[Document]:
        """Those that have the data which a result is of, the open one first."""
        every = (self.project.document, *self.project.documents)
        request, any_features = outcome.request, isinstance(outcome.value, Leaderboard)
        return [
            each
            for each in every
            if request.is_of(each.data)
            or (
                any_features
                and each.data.images is not None
                and each.data.name == request.data_name
            )
        ]

    def of_outcome(self, outcome: Outcome) -> Task[str | None]:
        for document in (yield from self._with_own_features(outcome)) or self.documents(outcome):
            match value := outcome.value:
                case Sweep():
                    command = yield from self._sweep(document, value)
                case Leaderboard():
                    command = yield from self._leaderboard(document, value)
                case FinalScore():
                    command = self._final_test(document, value)
                case _:
                    return None
            if command:
                return command
        return None

    def _with_own_features(self, outcome: Outcome) -> Task[list[Document]]:
        """The open pictures, if a final test was of them as other features."""
        document, final = self.project.document, outcome.value
        if not isinstance(final, FinalScore) or document.data.images is None:
            return []
        for name in image.names():
            if (feature := image.feature(name)).title == final.features and feature.ready:
                data = yield from pictures.with_features(document.data, name)
                if (yield from test_sets.subject(data)) == final.subject:
                    return [document if data is document.data else replace(document, data=data)]
        return []

    def of_kept(self, run: KeptRun) -> str | None:
        if run.outdated or run.result.status == "running":
            return None
        return self.of_run(run.document, run.result.settings)

    def of_run(self, document: Document, settings: Settings) -> str | None:
        if document.start is not None:
            return None
        share = arguments.option("validation", document.share)
        return self._command("train", document, settings, share, split=True)

    def _final_test(self, document: Document, final: FinalScore) -> str | None:
        tested, locked = len(final.evaluation.actual), document.locked
        if document.test:
            same = final.test == legible(document.test.resolve().name)
        else:
            same = len(locked.key.rows) == tested if locked else test_sets.has_test(document)
        if not same:
            return None
        document = replace(document, positive=final.evaluation.positive)
        return self._command(
            "train", document, final.asked or final.settings, _test_words(document)
        )

    def _sweep(self, document: Document, sweep: Sweep) -> Task[str | None]:
        settings = sweep.cells[0].settings
        found = yield from _folded_so(document, sweep.folds, settings.seed)
        if found is None:
            return None
        words = []
        for name, values in sweep.axes.items():
            listed = ",".join(_spelt(name, value) for value in values)
            words += ["--vary", f"{PARAMS[name].option[2:]}={listed}"]
        words += [*_fold_words(found, sweep.folds), "--score", sweep.score]
        split = len(sweep.folds.sizes) == 1
        return self._command("sweep", found, settings, words, split, sweep.axes)

    def _leaderboard(self, document: Document, board: Leaderboard) -> Task[str | None]:
        if board.best is None or board.best.settings is None:
            return None
        settings = Settings(seed=board.best.settings.seed)
        if (found := (yield from _folded_so(document, board.folds, settings.seed))) is None:
            return None
        words = [*_test_words(found), *_fold_words(found, board.folds), "--score", board.score]
        if not any(entry.is_reference and entry.model != BASELINE for entry in board.entries):
            words.append("--no-yardsticks")
        return self._command("compare", found, settings, words, without=PARAMS.keys() - {"seed"})

    def _command(
        self,
        name: str,
        document: Document,
        settings: Settings,
        more: Iterable[str],
        split: bool = False,
        without: Container[str] = (),
    ) -> str | None:
        """With `split`, the numbers depend on which rows validate. `without` are not passed."""
        data, file, more = document.data, self.file, list(more)
        if not registry.learner(settings.model).portable:
            return None
        shuffle = {"--shuffle": True, "--no-shuffle": False}
        order = next((shuffle[word] for word in more if word in shuffle), None)
        if _file_gives(document, settings.seed, order, split):
            words, given = arguments.reading(data), Settings()
            if name == "compare" and "--features" in words:  # it would try only those
                del words[words.index("--features") : words.index("--features") + 2]
            if document.locked:
                words += arguments.option("test-share", document.locked.key.share)
        elif (
            file
            and data is file.document.data
            and (not split or document.ranks is file.document.ranks)
        ):
            words = [f"./{file.name}" if file.name[0] in "-~" else file.name]
            given = file.document.settings
        else:
            return None
        if document.positive_class is not None:
            words += arguments.option("positive", data.class_names[document.positive_class])
        own = PARAMS if "model" in without else registry.learner(settings.model).params
        for each in dict.fromkeys(("model", *own, "seed")):
            value = getattr(settings, each)
            if each in without or (each != "model" and value == getattr(given, each)):
                continue
            if value is None and PARAMS[each].type is bool:
                return None  # no option says "automatic"
            spelt = [PARAMS[each].option, _spelt(each, value)]
            words += settings_text.options({each: value}) or spelt
        return command_line(["lcgui", name, *words, *more])


def _spelt(name: str, value: object) -> str:
    return PARAMS[name].unset if value is None else params.spelt(value).lower()


def _test_words(document: Document) -> list[str]:
    return arguments.testing(document.data, document.test) if document.test else []


def _fold_words(document: Document, protocol: folds.Protocol) -> list[str]:
    if len(protocol.sizes) == 1:
        return arguments.option("validation", document.share)
    order = ["--shuffle" if protocol.shuffled else "--no-shuffle"]
    usual = protocol.shuffled != document.data.ordered
    return ["--folds", str(len(protocol.sizes)), *([] if usual else order)]


def _file_gives(document: Document, seed: int, shuffle: bool | None, split: bool) -> bool:
    """Whether a command with this seed and order gets the document's rows from the data's file."""
    data, locked = document.data, document.locked
    if data.path is None or document.labels is not None or document.angle or any(document.shift):
        return False
    if locked is not None:
        drawn = Locked.drawn(locked.unsealed(), locked.key.share, seed, shuffle)
        if document.test or not np.array_equal(drawn.key.rows, locked.key.rows):
            return False
    if not split:
        return True
    return np.array_equal(splits.holdout_ranks(data.codes, seed, not data.ordered), document.ranks)


def _folded_so(document: Document, protocol: folds.Protocol, seed: int) -> Task[Document | None]:
    """With the share and the positive class that a result had, which its baseline tells."""

    def marks(each: folds.Protocol) -> object:
        return each.sizes, each.baseline and each.baseline.scores["recall"]

    count, (train, held) = len(protocol.sizes), protocol.sizes[0]
    shares = [document.share] + [round(held / (train + held), 2)] * (count == 1)
    present = np.flatnonzero(document.data.counts).tolist()
    for share, positive in product(shares, [document.positive, *present * (len(present) == 2)]):
        tried = replace(document, share=share, positive=positive)
        with suppress(LcguiError):
            if count == 1:
                again = folds.validation_split(tried.problem())
            else:
                problem = tried.problem()
                again = yield from folds.cross_validation(problem, count, protocol.shuffled, seed)
            if marks(again.protocol) == marks(protocol):
                return tried
    return None
