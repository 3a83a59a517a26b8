#!/bin/bash
# Joins the shards that array.slurm made into MAP.nc. The shards are left in place.
#
#   sbatch --dependency=afterok:ARRAY_JOB jobs/merge.slurm MAP.nc
#
# The program is $PENDSWEEP, or else pendsweep on PATH.
#SBATCH --job-name=pendsweep-merge
#SBATCH --ntasks=1
#SBATCH --time=1:00:00
#SBATCH --kill-on-invalid-dep=yes
set -u
shopt -s nullglob

if [ $# -ne 1 ]; then
    echo "usage: sbatch merge.slurm MAP.nc" >&2
    exit 2
fi
map=$1

# Shards computed with --no-finish are still work files.
shards=("${map%.nc}".[0-9]*-of-[0-9]*.nc "${map%.nc}".[0-9]*-of-[0-9]*.nc.part)
if [ ${#shards[@]} -eq 0 ]; then
    echo "there are no shards named ${map%.nc}.I-of-N.nc" >&2
    exit 1
fi
exec "${PENDSWEEP:-pendsweep}" merge -o "$map" "${shards[@]}"
