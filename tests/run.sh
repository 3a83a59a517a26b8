#!/bin/bash
# Installs what is missing, builds into build/ and runs every test. Arguments go to pytest, for example
# `tests/run.sh tests/program -k transfer`.
set -euo pipefail
cd "$(dirname "$0")/.."
source jobs/set-up.sh

want_build_tools
can_configure -DPENDSWEEP_TESTS=ON || missing_packages+=(libcmocka-dev)
install_missing_packages
install_fast_deflate
install_vector_maths
install_csv_reader

want_command ncdump netcdf-bin
want_command cdo cdo
want_command ncks nco
want_command git git
want_command pkg-config pkg-config
want_command dpkg-shlibdeps dpkg-dev
want_command file file
want_command groff groff-base
# Ubuntu's Chromium is a snap, which no container can run; there Playwright fetches its own.
grep -qsx 'ID=debian' /etc/os-release && want_command chromium chromium
# Only root can run the rigs. Where Slurm is in use, its installation is not ours to add to.
if ((EUID == 0)); then
    want_command ip iproute2
    want_command sbatch slurmctld slurmd slurm-client munge
fi
install_missing_packages || say "Going on; the tests that need these will fail"

install_python_packages --editable ./analysis --requirement tests/requirements.txt
if ! have chromium; then
    say "Installing Playwright's Chromium, and the libraries that it needs"
    .venv/bin/playwright install --with-deps chromium || say "Going on; the tests of the explorer's page will fail"
fi
build_in build -DPENDSWEEP_TESTS=ON

export PATH=$PWD/.venv/bin:$PATH PENDSWEEP=$PWD/build/pendsweep PENDSWEEP_BUILD=$PWD/build
status=0
say "C tests"
(cd build && ctest --output-on-failure --parallel "$cores") || status=$?
say "Python tests"
# A file's tests stay on one worker, so that the maps which they share are computed once.
pytest --numprocesses "$((cores < 4 ? cores : 4))" --dist loadfile "$@" || status=$?
exit "$status"
