"""What the tests of installation share."""

import os
import subprocess
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("PENDSWEEP_BUILD", REPOSITORY / "build")).resolve()


def output_of(*command, folder=None, **variables):
    """Runs a command that must succeed, with nothing in its environment that leads back to the checkout."""
    environment = {name: value for name, value in os.environ.items() if name not in ("PENDSWEEP", "PYTHONPATH")}
    environment |= {name: str(value) for name, value in variables.items()}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
    return done.stdout + done.stderr
