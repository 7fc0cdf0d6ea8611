"""Writes the commands that repeat a project's results.

If a command might give other numbers, it is not written.
"""

from dataclasses import dataclass, replace

import numpy as np

from lcgui.core import formats
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.platforms import command_line
from lcgui.core.base.tasks import Task
from lcgui.core.comparing import test_sets
from lcgui.core.comparing.kept import KeptRun
from lcgui.core.data import splits
from lcgui.core.data.dataset import Dataset, ReadOptions
from lcgui.core.document import Document, arguments, opening, reset_for_new_features
from lcgui.core.document.locked import Locked
from lcgui.core.learning import registry, settings_text
from lcgui.core.learning.settings import PARAMS, Settings
from lcgui.core.project.contents import Project, is_linked
from lcgui.core.results.declaration import Command, Result, test_digest


@dataclass(frozen=True)
class ProjectFile:
    name: str
    document: Document
    """The document that a command gets when it reads the file."""


class Commands:
    """Writes commands. Each reads the data's file if that is enough, and otherwise the project."""

    def __init__(self, project: Project, file: ProjectFile | None = None) -> None:
        self._project, self._file = project, file
        self._in_file: dict[tuple[Dataset, ReadOptions], bool] = {}
        self._tests: dict[object, Dataset] = {}

    def of_result(self, result: Result) -> Task[str | None]:
        request = result.request
        features = "" if request.tries_all_features else result.data.features
        for document in dict.fromkeys((self._project.document, *self._project.documents)):
            if document.data.identity.samples != result.data.samples:
                continue
            if request.scores_test_set and not (yield from self.has_test_of(result, document)):
                continue
            command = request.command(document, result.value)
            if line := command and (yield from self._command_line(command, features)):
                return line
        return None

    def of_kept(self, run: KeptRun) -> Task[str | None]:
        if run.outdated or run.result.status == "running":
            return None
        return (yield from self.of_run(run.document, run.result.settings))

    def of_run(self, document: Document, settings: Settings) -> Task[str | None]:
        if document.start is not None:
            return None
        share = arguments.option("validation", document.share)
        command = Command("train", document, settings, share, uses_split=True)
        return (yield from self._command_line(command, document.data.identity.features))

    def has_test_of(self, result: Result, document: Document) -> Task[bool]:
        """Whether the document's test set is, at this moment, the one that a result scored."""
        if not test_sets.has_test(document):
            return not result.test
        key = document.data, document.test, document.locked
        try:
            if key not in self._tests:
                self._tests[key] = yield from test_sets.load(document)
            test, features = self._tests[key], result.data.features
            return (yield from test_digest(test, document.data, features)) == result.test
        except LcguiError:
            return False

    def _command_line(self, command: Command, features: str) -> Task[str | None]:
        """Write a whole command, if one can be written. `features` is the image feature to name."""
        document, settings = command.document, command.settings
        if not registry.learner(settings.model).portable:
            return None
        if (yield from self._can_use_data_file(command)):
            words, start = arguments.reading(document.data), None
            if document.locked:
                words += arguments.option("test-share", document.locked.key.share)
        elif self._file and (yield from self._can_use_project(command, self._file.document)):
            words, start = [arguments.file_word(self._file.name)], self._file.document
            if features not in ("", start.data.layout.kind):
                start = replace(start, settings=reset_for_new_features(start.settings))
        else:
            return None
        if (options := _setting_words(command, start)) is None:
            return None
        words += ["--features", features] * bool(features)
        if document.positive_class is not None:
            positive = document.data.class_names[document.positive_class]
            words += arguments.option("positive", positive)
        return command_line(["lcgui", command.name, *words, *options, *command.words])

    def _can_use_data_file(self, command: Command) -> Task[bool]:
        """Whether the command, given the data's file, gets the document's rows and split."""
        document, seed = command.document, command.settings.seed
        data, locked = document.data, document.locked
        if data.path is None or data.added:
            return False
        if locked is not None:
            drawn = Locked.drawn(locked.all_rows(), locked.key.share, seed, command.shuffle)
            if document.test or not np.array_equal(drawn.key.rows, locked.key.rows):
                return False
        if command.uses_split and not np.array_equal(splits.ranks_of(data, seed), document.ranks):
            return False
        has_none = command.uses_test_set and not test_sets.has_test(document)
        if has_none and formats.find_test(data.path, data.layout):  # the command would use it
            return False
        whole = document.whole_data
        return (yield from self._is_in_file(whole, whole.options.offered))

    def _can_use_project(self, command: Command, saved: Document) -> Task[bool]:
        """Whether the command, given the project's file, gets the document's rows and split.

        `saved` is the open document in that file.
        """
        document = command.document
        if command.defaults or document.data.identity.samples != saved.data.identity.samples:
            return False
        if command.uses_split and (document.ranks is not saved.ranks or saved.start is not None):
            return False
        other_test = saved.test or saved.locked is not document.locked
        if command.uses_test_set and document.test is None and other_test:
            return False
        linked = saved.whole_data.added.base if saved.whole_data.added else saved.whole_data
        return not is_linked(linked) or (yield from self._is_in_file(linked, linked.options))

    def _is_in_file(self, data: Dataset, options: ReadOptions) -> Task[bool]:
        if (data, options) not in self._in_file:
            self._in_file[data, options] = yield from opening.is_in_file(data, options)
        return self._in_file[data, options]


def _setting_words(command: Command, start: Document | None) -> list[str] | None:
    """Spell a command's settings as options, or return None if no options give them.

    For a data file, those that differ from the defaults are enough. For the project `start`, all
    that have an effect are named, since the user may change its settings and save it again.
    """
    wanted = command.settings
    read = PARAMS if "model" in command.without else registry.learner(wanted.model).params
    names = [name for name in ("model", *read, "seed") if name not in command.without]
    # Naming another model resets some of a project's settings.
    defaults = start.tuned(model=wanted.model).settings if start else command.defaults or Settings()
    always = {"model"}
    if start:
        in_use = settings_text.in_use(wanted).items()
        always |= {name for name, x in in_use if not (x is None or settings_text.unused(name, x))}
        always.add("seed")
    passed = {
        name: getattr(wanted, name)
        for name in names
        if name in always or getattr(wanted, name) != getattr(defaults, name)
    }
    reached = start.tuned(**passed).settings if start else wanted
    words = []
    for name, value in passed.items():
        if value is None and PARAMS[name].type is bool:
            return None  # no option says "automatic"
        option = [PARAMS[name].option, arguments.value_word(name, value)]
        words += settings_text.options({name: value}) or option
    return words if all(getattr(reached, x) == getattr(wanted, x) for x in names) else None
