"""Run Oddsmith from a checkout, setting up a private environment in .venv when needed.

python3 launch.py run fire protection=all   any oddsmith command
python3 launch.py test [PYTEST OPTIONS]     the tests
python3 launch.py lint                      ruff, mypy and the order of the layers
python3 launch.py notebooks                 JupyterLab, on the notebooks
python3 launch.py bench NAME [OPTIONS]      a benchmark, such as race
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = str(PROGRAMS / "python")


def install(extra: str) -> None:
    """Install the package with an extra, unless this pyproject.toml has been installed so."""
    digest = hashlib.sha256((ROOT / "pyproject.toml").read_bytes()).hexdigest()[:16]
    stamp = VENV / f"installed-{extra}-{digest}"
    if stamp.exists():
        return
    print("Setting up .venv. This takes a minute, once.", file=sys.stderr)
    if not list(VENV.glob("installed-*")):
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    package = f".[{extra}]" if extra else "."
    command = [PYTHON, "-m", "pip", "install", "--quiet", "--editable", package]
    subprocess.run(command, check=True, cwd=ROOT, stdout=sys.stderr)
    stamp.touch()


def plan(task: str, rest: list[str]) -> tuple[str, list[list[str]]]:
    """The extra that a task needs, and its commands."""
    if task == "test":
        return "dev", [[PYTHON, "-m", "pytest", "-n", "auto", *rest]]
    if task == "lint":
        return "dev", [
            [PYTHON, "-m", "ruff", "check"],
            [PYTHON, "-m", "ruff", "format", "--check"],
            [PYTHON, "-m", "mypy"],
            [str(PROGRAMS / "lint-imports")],
        ]
    if task == "notebooks":
        return "notebooks", [[PYTHON, "-m", "jupyterlab", "notebooks", *rest]]
    if task == "bench":
        name, *options = rest or ["race"]
        return "benchmarks", [[PYTHON, "-m", f"benchmarks.{name}", *options]]
    return "", [[str(PROGRAMS / "oddsmith"), task, *rest]]


def main() -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 (this runs before pip can say so)
        sys.exit("Oddsmith needs Python 3.11 or later.")
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    extra, commands = plan(sys.argv[1], sys.argv[2:])
    os.environ["PATH"] = f"{PROGRAMS}{os.pathsep}{os.environ.get('PATH', '')}"
    try:
        install(extra)
        for command in commands:
            # An oddsmith command reads paths from where the user stands.
            subprocess.run(command, check=True, cwd=ROOT if extra else None)
    except subprocess.CalledProcessError as failure:
        return failure.returncode
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main())
