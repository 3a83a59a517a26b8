"""Finding the `pendsweep` program, from which every number comes."""

import os
import shutil
import sys
from pathlib import Path

from pendsweep.errors import PendsweepError


def find_program() -> Path:
    """The program named by $PENDSWEEP, else the one on PATH, else the one beside this Python."""
    if named := os.environ.get("PENDSWEEP"):
        if found := shutil.which(named):
            return Path(found).absolute()
        raise PendsweepError(f"PENDSWEEP is set to {named}, which is not a program that can be run")
    beside_python = str(Path(sys.executable).parent)
    if found := shutil.which("pendsweep") or shutil.which("pendsweep", path=beside_python):
        return Path(found).absolute()
    raise PendsweepError("the pendsweep program was not found; put it on PATH or set PENDSWEEP to its path")
