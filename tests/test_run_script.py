"""`./run` in a checkout of its own, with stand-ins for Python so that nothing is installed."""

import shutil
import subprocess

import pytest
from helpers import ROOT

# Makes a "venv" that holds itself, and whose pip "installs" a whenwhy that prints the version that it runs on.
PYTHON = """#!/bin/sh
case "$1 $2" in
"--version ") echo "Python {version}" ;;
"-c "*) exit {is_old} ;;
"-m venv")
    for venv; do :; done
    rm -rf "$venv" && mkdir -p "$venv/bin" && cp "$0" "$venv/bin/python" && cp "$0" "$venv/bin/pip" ;;
"-m pip")
    [ {is_old} = 0 ] || exit 1
    printf '#!/bin/sh\\necho "$@ on {version}"' >"${{0%/*}}/whenwhy" && chmod +x "${{0%/*}}/whenwhy" ;;
esac
"""


@pytest.fixture
def checkout(tmp_path):
    for name in ("run", "pyproject.toml"):
        shutil.copy(ROOT / name, tmp_path)
    (tmp_path / "bin").mkdir()
    for tool in ("chmod", "cmp", "cp", "dirname", "mkdir", "rm"):
        (tmp_path / "bin" / tool).symlink_to(shutil.which(tool))
    return tmp_path


def install(checkout, name, version):
    path = checkout / "bin" / name
    path.write_text(PYTHON.format(version=version, is_old=int(version == "3.9.2")))
    path.chmod(0o755)


def run(checkout, *command):
    command = command or (checkout / "run", "info")
    return subprocess.run(command, env={"PATH": str(checkout / "bin")}, capture_output=True, text=True)


def test_an_old_python_is_named_and_a_newer_one_is_used_once_it_is_there(checkout):
    install(checkout, "python3", "3.9.2")
    refused = run(checkout)
    assert refused.returncode == 2
    assert "needs Python 3.11 or later, and python3 is Python 3.9.2" in refused.stderr
    assert not (checkout / ".venv").exists()
    install(checkout, "python3.12", "3.12.1")
    assert run(checkout).stdout == "info on 3.12.1\n"
    assert run(checkout).stderr == ""


def test_a_venv_left_by_an_old_python_is_made_again(checkout):
    install(checkout, "python3", "3.9.2")
    run(checkout, checkout / "bin/python3", "-m", "venv", checkout / ".venv")
    assert (checkout / ".venv/bin/pip").exists()
    install(checkout, "python3", "3.11.0")
    assert run(checkout).stdout == "info on 3.11.0\n"


def test_no_python_at_all(checkout):
    assert "python3 is missing" in run(checkout).stderr
