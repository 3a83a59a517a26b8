"""Measures pendsweep and prints Markdown tables. The program is $PENDSWEEP, or else build/pendsweep.

The exit code is 1 if a result was not accurate. Speed is only reported, as a ratio to a peer in the same run.
The peers are built in build-bench/. They need GSL; `auto` needs gfortran and AUTO-07p, and `master`,
`large`, `long_axes` and `reuse` GNU time. heyoka is optional:

    micromamba create -p DIR -c conda-forge heyoka=7.9 libboost-headers=1.88 gxx_linux-64=14 tbb-devel
"""

import argparse
import os
import platform
import re
import sys
from pathlib import Path

# The benchmarks start jobs and break them with the same code as the cluster tests.
sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "cluster"))

import bench_auto
import bench_constants
import bench_faults
import bench_kernels
import bench_master
import bench_misses
import bench_peers
import bench_rigs
import bench_scale
import bench_tolerance
from cluster_jobs import expect, program

BENCHMARKS = {
    "peers": bench_peers.peers,
    "typed": bench_peers.typed,
    "sizes": bench_kernels.sizes,
    "measures": bench_kernels.measures,
    "tolerance": bench_tolerance.tolerance,
    "output": bench_kernels.output,
    "peak": bench_kernels.peak,
    "unequal": bench_rigs.unequal,
    "walks": bench_rigs.walks,
    "long_axes": bench_rigs.long_axes,
    "reuse": bench_rigs.reuse,
    "scaling": bench_scale.scaling,
    "master": bench_master.master,
    "plan": bench_scale.plan,
    "auto": bench_auto.auto,
    "large": bench_scale.large,
    "misses": bench_misses.misses,
    "constants": bench_constants.constants,
    "faults": bench_faults.faults,
}
ONLY_BY_NAME = ("large", "misses", "constants", "faults")


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    choices = f"any of {', '.join(BENCHMARKS)}; by default all but {', '.join(ONLY_BY_NAME)}"
    parser.add_argument("names", nargs="*", metavar="NAME", help=choices)
    parser.add_argument("--quick", action="store_true", help="small grids: checks that it works, times poorly")
    parser.add_argument("--seed", type=int, default=0, help="the first of the studies that `misses` draws")
    parser.add_argument("--heyoka", metavar="DIR", type=Path, help="a conda environment that holds heyoka")
    options = parser.parse_args()
    if unknown := [name for name in options.names if name not in BENCHMARKS]:
        parser.error(f"there is no benchmark {unknown[0]}; give {choices}")
    try:
        program()
    except FileNotFoundError as error:
        parser.error(str(error))
    return options


def machine():
    cpu = Path("/proc/cpuinfo").read_text()
    name = re.search(r"model name\s*: (.*)", cpu)
    vectors = next((flag for flag in ("avx512f", "avx2") if flag in cpu.split()), "no AVX2")
    return f"{name[1] if name else platform.machine()}, {vectors}, {len(os.sched_getaffinity(0))} cores"


def main():
    options = parse_arguments()
    version = expect(0, [program(), "--version"]).splitlines()[0]
    print(f"{version} on {machine()}{'; quick run, rough times' if options.quick else ''}\n")
    accurate = True
    for name in options.names or [name for name in BENCHMARKS if name not in ONLY_BY_NAME]:
        for table in BENCHMARKS[name](options):
            print(table.markdown(), flush=True)
            accurate &= table.accurate
    return 0 if accurate else 1


if __name__ == "__main__":
    sys.exit(main())
