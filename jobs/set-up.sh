# shellcheck shell=bash
# The set-up that jobs/quick-start.sh, tests/run.sh and .ci/run share. Source it from the project's root.
#
# What is already usable, from the system, a module or conda, is left alone. The rest comes from the packages of
# Debian or Ubuntu, as root or through sudo, and Python's packages go into .venv.

# nproc would otherwise report OMP_NUM_THREADS.
cores=$(env -u OMP_NUM_THREADS -u OMP_THREAD_LIMIT nproc)
missing_packages=()

say() { printf '\n== %s\n' "$*" >&2; }
have() { command -v "$1" >/dev/null; }

# want_command COMMAND PACKAGE...
want_command() { have "$1" || missing_packages+=("${@:2}"); }

# CMake itself is asked, because it is what has to find the libraries. The argument is an option for it.
can_configure() {
    local scratch status=0
    scratch=$(mktemp -d)
    cmake -S . -B "$scratch" "$1" >/dev/null 2>&1 || status=$?
    rm -rf "$scratch"
    return "$status"
}

is_recent_python() { "$1" -c 'import sys; sys.exit(sys.version_info < (3, 10))' 2>/dev/null; }

# Clusters often have an old python3, and newer ones beside it.
find_python() {
    local python
    for python in python3 python3.{15..10}; do
        is_recent_python "$python" && "$python" -c 'import ensurepip, venv' 2>/dev/null && echo "$python" && return
    done
    return 1
}

want_build_tools() {
    if ! can_configure -DPENDSWEEP_TESTS=OFF; then
        missing_packages+=(cmake make gcc libc6-dev libopenmpi-dev libnetcdf-dev libhdf5-dev libyaml-dev
            zlib1g-dev)
    fi
    want_command mpirun openmpi-bin
    find_python >/dev/null || missing_packages+=(python3 python3-venv)
}

# The build does without ISA-L, so a machine on which it cannot be installed goes on.
install_fast_deflate() {
    can_configure -DPENDSWEEP_ISAL=ON || missing_packages+=(libisal-dev)
    install_missing_packages || say "Going on; maps will be compressed by zlib, which is slower"
}

# It also does without SLEEF, whose vector exp, log and pow speed up typed models.
install_vector_maths() {
    printf '#include <sleef.h>\n' | "${CC:-cc}" -E - >/dev/null 2>&1 || missing_packages+=(libsleef-dev)
    install_missing_packages || say "Going on; exp, log and pow in typed models will be slower"
}

# And without libcsv, which reads the CSV files that an axis may name.
install_csv_reader() {
    can_configure -DPENDSWEEP_CSV=ON || missing_packages+=(libcsv-dev)
    install_missing_packages || say "Going on; axes cannot be read from CSV files"
}

# Fails, naming the packages, where they cannot be installed.
install_missing_packages() {
    ((${#missing_packages[@]})) || return 0
    local packages=("${missing_packages[@]}") as_root=()
    missing_packages=()
    ((EUID == 0)) || as_root=(sudo)
    say "Missing: ${packages[*]}"
    if ! have apt-get || { ((EUID != 0)) && ! { have sudo && sudo true; }; }; then
        say "Installing these takes Debian or Ubuntu, and root or sudo. Elsewhere, load them as modules or" \
            "from conda, and name their folders in CMAKE_PREFIX_PATH."
        return 1
    fi
    say "Installing them with apt-get"
    # One broken source in the machine's list fails the update, though the others are usable.
    "${as_root[@]}" apt-get update -qq || say "Going on with the package lists that could be read"
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq -y --no-install-recommends "${packages[@]}" </dev/null >/dev/null
}

# The arguments are those of `pip install`.
install_python_packages() {
    say "Installing into .venv: $*"
    local python
    if ! [[ -x .venv/bin/pip ]] || ! is_recent_python .venv/bin/python; then
        if ! python=$(find_python); then
            say "Python 3.10 or later is needed, with venv; load its module, or activate a conda environment"
            return 1
        fi
        "$python" -m venv --clear .venv
    fi
    .venv/bin/pip install --quiet --disable-pip-version-check "$@"
}

# build_in FOLDER [CMAKE OPTION]...
build_in() {
    say "Building in $1/"
    cmake -S . -B "$1" --log-level=WARNING -DCMAKE_RULE_MESSAGES=OFF "${@:2}"
    cmake --build "$1" --parallel "$cores"
}
