import os
import subprocess
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).resolve().parents[2]
TYPO = "vnets:\n  example:\n    tarnsit-uks: {}\n"
# The SARIF and Azure Pipelines schemas hold patterns that the default dialect refuses.
CHECK_SCHEMA = ("check-jsonschema", "--regex-variant=nonunicode")


def run(*command, cwd, code=0, stdin=None, **variables):
    # The release builds share their dependencies.
    environment = {**os.environ, "CARGO_TARGET_DIR": REPOSITORY / "target/packaging", **variables}
    done = subprocess.run(command, cwd=cwd, env=environment, input=stdin, capture_output=True, text=True)
    assert done.returncode == code, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="session")
def clone(tmp_path_factory):
    """The last commit, so that nothing uncommitted can help."""
    folder = tmp_path_factory.mktemp("clone")
    run("git", "clone", "--quiet", REPOSITORY, folder, cwd=folder)
    return folder


@pytest.fixture(scope="session")
def genpeer(clone, tmp_path_factory):
    """The binary, installed from a git URL."""
    root = tmp_path_factory.mktemp("installed")
    run("cargo", "install", "--locked", "--git", clone.as_uri(), "--root", root, "genpeer", cwd=root)
    return root / "bin/genpeer"


@pytest.fixture
def estate(genpeer, tmp_path):
    folder = tmp_path / "estate"
    folder.mkdir()
    run(genpeer, "init", cwd=folder)
    return folder
