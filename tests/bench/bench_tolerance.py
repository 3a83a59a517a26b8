"""Whether a tolerance is met, and what it costs beside the best step that hindsight can pick."""

import math

from measuring import workload_cost
from peer_programs import our_errors
from tables import Table
from workloads import W1, W2

CANDIDATES = {"fastest": ("split6", "split8", "dop853"), "rk4": ("rk4",)}
FEWEST_STEPS, MOST_STEPS = 16, 2**19


def longest_uniform_step(workload, method, allowed, options):
    """The solver with the fewest steps, the same for every point, that keeps the whole grid within bounds."""

    def is_enough(steps):
        return our_errors(workload, workload.solver_with_steps(method, steps)).max() <= allowed

    enough = FEWEST_STEPS
    while not is_enough(enough):
        enough *= 4
        assert enough <= MOST_STEPS, f"{method} does not reach {allowed} on {workload.name}"
    too_few = enough / 4
    while enough / too_few > (1.2 if options.quick else 1.03) and enough - too_few > 1:
        middle = round(math.sqrt(too_few * enough))
        too_few, enough = (too_few, middle) if is_enough(middle) else (middle, enough)
    return workload.solver_with_steps(method, enough)


def best_by_hand(workload, methods, allowed, options):
    solvers = [longest_uniform_step(workload, method, allowed, options) for method in methods]
    costs = [workload_cost(workload, solver, options).computing for solver in solvers]
    return min(zip(costs, solvers, strict=True), key=lambda pair: pair[0])


def tolerance(options):
    table = Table(
        "Tolerances",
        [
            "workload",
            "method",
            "tolerance",
            "µs a point",
            "best by hand",
            "its µs",
            "cost",
            "error / tolerance",
        ],
        "The error is that of the worst final state on a 32 x 32 grid. The best by hand is the cheapest single "
        "step, for the whole grid, that meets the tolerance there.",
    )
    for workload in (W1, W2):
        for method, candidates in CANDIDATES.items():
            for allowed in (1e-6,) if options.quick or method == "rk4" else (1e-6, 1e-9):
                solver = {"method": method, "tolerance": allowed}
                share = our_errors(workload, solver).max() / allowed
                ours = workload_cost(workload, solver, options).computing
                best, picked = best_by_hand(workload, candidates, allowed, options)
                by_hand = f"`{picked['method']}`, step {picked['step']:.3g}"
                cells = workload.name, f"`{method}`", f"{allowed:.0e}", ours, by_hand, best
                table.add(*cells, f"{ours / best:.2f}x", share, accurate=share <= 1)
    yield table
