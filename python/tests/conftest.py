"""The tests run the package from its source, with the command that $EPSNET names."""

import pytest

import epsnet


@pytest.fixture(scope="session")
def net():
    return epsnet.compile("sin(x)*y", {"x": (-3, 3), "y": (0, 2)}, eps=1e-4)


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
