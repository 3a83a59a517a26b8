"""Run pendsweep studies, and plot, export and explore their maps."""

from pendsweep.errors import PendsweepError
from pendsweep.export import export_csv
from pendsweep.figure import plot
from pendsweep.loading import load
from pendsweep.runner import plan, run, status, trace

__all__ = ["PendsweepError", "export_csv", "load", "plan", "plot", "run", "status", "trace"]
