#!/bin/bash
# From a fresh clone to a picture: installs what is missing, builds into build/, computes jobs/small-angle.yaml
# under mpirun and draws small-angle.png.
set -euo pipefail
cd "$(dirname "$0")/.."
source jobs/set-up.sh

want_build_tools
install_missing_packages
install_fast_deflate
install_vector_maths
install_csv_reader
install_python_packages --editable ./analysis
build_in build

# Open MPI refuses root, and more ranks than physical cores, unless told (the last line is for its version 5).
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_rmaps_base_oversubscribe=1
export PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe

ranks=$((cores > 1 ? 2 : 1))
run=(mpirun --bind-to none -np "$ranks" build/pendsweep run jobs/small-angle.yaml --overwrite)
say "${run[*]}"
"${run[@]}"

plot=(.venv/bin/pendsweep-plot small-angle.nc -o small-angle.png)
say "${plot[*]}"
"${plot[@]}"

say "The map is $PWD/small-angle.nc, and its picture $PWD/small-angle.png"
echo "To have the commands at hand: export PATH=\"$PWD/build:$PWD/.venv/bin:\$PATH\""
