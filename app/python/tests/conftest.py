import os
import subprocess
import sys
import textwrap

import pytest


@pytest.fixture(autouse=True, scope="session")
def _home(tmp_path_factory):
    """Keep the user's ledger and profiles out of it."""
    os.environ["HASHGROVE_HOME"] = str(tmp_path_factory.mktemp("home"))


@pytest.fixture
def run_script(tmp_path):
    """Run a program in a new interpreter, and return what it prints."""

    def run(script):
        command = [sys.executable, "-W", "ignore", "-c", textwrap.dedent(script)]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, check=False, text=True, timeout=120)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run
