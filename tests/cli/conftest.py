import json

import pytest
from sklearn.datasets import make_moons

from lcgui import cli


@pytest.fixture
def lcgui(capsys, tmp_path, monkeypatch):
    """Run a command in a scratch folder. `.json` gives its result, and `.error` its one message."""
    monkeypatch.chdir(tmp_path)

    def run(*words, status=0):
        found = cli.run(list(map(str, words)))
        printed = capsys.readouterr()
        assert found == status, printed.err
        return printed

    def refuse(constant):
        raise AssertionError(f"{constant} is not JSON")

    def error(*words):
        printed = run(*words, status=2)
        assert printed.out == ""
        (message,) = printed.err.splitlines()
        return message

    run.json = lambda *words: json.loads(run(*words, "--json").out, parse_constant=refuse)
    run.error = error
    return run


def write_moons(path, seed):
    X, y = make_moons(120, noise=0.25, random_state=seed)
    rows = (f"{a},{b},{('down', 'up')[c]}\n" for (a, b), c in zip(X, y, strict=True))
    path.write_text("a,b,class\n" + "".join(rows))
    return path


@pytest.fixture
def moons(tmp_path):
    return write_moons(tmp_path / "moons.csv", 0)


@pytest.fixture
def new_moons(tmp_path):
    return write_moons(tmp_path / "new_moons.csv", 1)


@pytest.fixture
def raw_study(tmp_path):
    """The study's raw layout, with an odd number of samples in each class."""
    for seed, part in enumerate(("train", "test")):
        X, y = make_moons((31, 45), noise=0.25, random_state=seed)
        for number, ((a, b), label) in enumerate(zip(X, y, strict=True)):
            folder = tmp_path / "PR_dataset" / part / ("neg", "pos")[label]
            folder.mkdir(parents=True, exist_ok=True)
            (folder / f"{number}.txt").write_text(f"{a}\n{b}\n{a * b}\n")
    return tmp_path / "PR_dataset"
