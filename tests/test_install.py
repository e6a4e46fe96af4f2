"""Installs the package as users do, outside the checkout, and runs its demo there."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
DEMO_FILES = {"metagenes.csv", "activities.csv", "model.nc", "report.html"}
# Root writes anywhere, unless it gives up the capability that lets it ignore permissions.
BOUND_BY_PERMISSIONS = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if os.geteuid() == 0 else []
COUNTING_COMPILATIONS = """
import atexit
from numba.core import event
from ojsnmf_nb.cli import main

event.register("numba:compile", recorder := event.RecordingListener())
atexit.register(lambda: print("compilations:", len(recorder.buffer)))
main()
"""

pytestmark = [
    pytest.mark.install,
    pytest.mark.skipif("config.option.markexpr != 'install'", reason="slow; run `make test-install`"),
]
ENVIRONMENT = dict(os.environ)  # read before conftest hides the proxies, which pip may need


def run(*command, cwd, **variables):
    variables = {name: str(value) for name, value in variables.items()}
    done = subprocess.run(command, cwd=cwd, env=ENVIRONMENT | variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def assert_demo_wrote(folder):
    assert {path.name for path in folder.iterdir() if path.stat().st_size} >= DEMO_FILES


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    "The bin folder of a new environment that holds the wheel and its run-time dependencies, and no more."
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "build", "--outdir", folder, ROOT, cwd=folder)
    run(sys.executable, "-m", "venv", "venv", cwd=folder)
    run(folder / "venv/bin/pip", "install", "--no-compile", *folder.glob("*.whl"), cwd=folder)
    return folder / "venv/bin"


@pytest.fixture(scope="module")
def first_demo(programs, tmp_path_factory):
    folder = tmp_path_factory.mktemp("first")
    run(programs / "ojsnmf", "demo", "--out", "results", cwd=folder)
    return folder / "results"


def test_demo_runs_from_the_wheel(first_demo):
    assert_demo_wrote(first_demo)


def test_second_run_compiles_nothing(programs, first_demo, tmp_path):
    done = run(programs / "python", "-c", COUNTING_COMPILATIONS, "demo", "--out", "results", cwd=tmp_path)
    assert done.stdout.splitlines()[-1] == "compilations: 0"
    assert (tmp_path / "results/metagenes.csv").read_bytes() == (first_demo / "metagenes.csv").read_bytes()


def test_help_imports_nothing_heavy(programs, tmp_path):
    done = run(programs / "ojsnmf", "--help", cwd=tmp_path, PYTHONPROFILEIMPORTTIME=1)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "demo" in done.stdout and "typer" in imported
    assert not imported & {"numba", "numpy", "pandas", "scipy", "sklearn", "xarray", "matplotlib"}


def test_demo_runs_from_a_git_url_with_install_and_home_read_only(programs, tmp_path):
    locked = tmp_path / "locked"
    url = f"git+{ROOT.as_uri()}"
    run(programs / "pip", "install", "--no-deps", "--target", locked, url, cwd=tmp_path)
    places = {"PYTHONPATH": locked, "HOME": locked, "XDG_CACHE_HOME": locked, "XDG_CONFIG_HOME": locked}
    run("chmod", "-R", "a-w", locked, cwd=tmp_path)
    before = set(locked.rglob("*"))
    try:
        assert subprocess.run([*BOUND_BY_PERMISSIONS, "touch", locked / "x"], capture_output=True).returncode
        where = "import ojsnmf_nb; print(ojsnmf_nb.__file__)"
        assert run(programs / "python", "-c", where, cwd=tmp_path, **places).stdout.startswith(str(locked))
        run(*BOUND_BY_PERMISSIONS, locked / "bin/ojsnmf", "demo", "--out", "results", cwd=tmp_path, **places)
    finally:
        run("chmod", "-R", "u+w", locked, cwd=tmp_path)
    assert_demo_wrote(tmp_path / "results")
    assert set(locked.rglob("*")) == before
