"""Run pendsweep studies, and plot, export and explore their maps."""

from pendsweep.errors import PendsweepError
from pendsweep.export import export_csv
from pendsweep.figure import plot
from pendsweep.runner import run, trace
from pendsweep.slices import load

__all__ = ["PendsweepError", "export_csv", "load", "plot", "run", "trace"]
