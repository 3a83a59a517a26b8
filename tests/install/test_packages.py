"""Away from the checkout, the .deb computes the validity map, and the Python package draws it."""

import shutil
import sys
import sysconfig
from pathlib import Path

import numpy as np
import pytest
import xarray as xr
from matplotlib.image import imread

from installing import BUILD, REPOSITORY, output_of

pytestmark = pytest.mark.skipif(not shutil.which("dpkg-shlibdeps"), reason="a .deb needs Debian's tools")

PIP = [sys.executable, "-m", "pip", "--disable-pip-version-check"]
# The packages that these tests run with are used again, so nothing is downloaded.
OFFLINE = ["--no-index", "--no-deps", "--no-build-isolation"]


@pytest.fixture(scope="module")
def deb(tmp_path_factory):
    folder = tmp_path_factory.mktemp("deb")
    output_of("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", folder)
    (package,) = folder.glob("pendsweep_*.deb")
    return package


@pytest.fixture(scope="module")
def validity_map(deb, tmp_path_factory):
    root = tmp_path_factory.mktemp("unpacked")
    output_of("dpkg-deb", "--extract", deb, root)
    study = root / "usr/share/pendsweep/jobs/small-angle.yaml"
    reduced = ["--set", "axes.k={from: 0.5, to: 6, step: 0.25}", "--set", "axes.amplitude.count=60"]
    output_of(root / "usr/bin/pendsweep", "run", study, *reduced, folder=root)
    return root / "small-angle.nc"


@pytest.fixture
def clone(tmp_path):
    """A repository of the package's sources as they are now, committed or not."""
    folder = tmp_path / "clone"
    leftovers = shutil.ignore_patterns("build", "*.egg-info", "__pycache__", ".*")
    shutil.copytree(REPOSITORY / "analysis", folder / "analysis", ignore=leftovers)
    shutil.copy(REPOSITORY / ".gitignore", folder)
    git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for command in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "--message", "Copy the sources"]):
        output_of(*git, *command)
    return folder


def built_wheel(clone):
    output_of(*PIP, "wheel", *OFFLINE, "--wheel-dir", clone.parent, clone / "analysis")
    (wheel,) = clone.parent.glob("pendsweep-*.whl")
    return wheel


def git_url(clone):
    return f"git+{clone.as_uri()}#subdirectory=analysis"


def install_in_new_environment(requirement, folder):
    """Returns the environment's Python. It sees the packages of this one, but not its editable install."""
    output_of(sys.executable, "-m", "venv", "--without-pip", folder)
    (packages,) = folder.glob("lib/python*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    python = folder / "bin/python"
    output_of(python, "-m", "pip", "install", *OFFLINE, "--ignore-installed", requirement)
    return python


def files_in(folder):
    return {path.relative_to(folder) for path in folder.rglob("*.*") if path.suffix != ".pyc"}


def test_the_deb_depends_on_the_libraries_that_it_needs(deb):
    depends = output_of("dpkg-deb", "--field", deb, "Depends")
    assert [name for name in ("mpi", "libnetcdf", "libhdf5", "libyaml", "libcsv") if name not in depends] == []
    assert "libisal" in depends or "zlib" in depends


def test_the_program_from_the_deb_gives_the_published_errors(validity_map):
    with xr.open_dataset(validity_map) as errors:
        published = errors.err_max.sel(k=3.25, amplitude=[18, 45], method="nearest")
        np.testing.assert_allclose(published, [0.02773, 0.43002], rtol=0, atol=5e-6)


@pytest.mark.parametrize("source", [built_wheel, git_url])
def test_the_python_package_installs_whole_and_draws_the_map(source, clone, validity_map, tmp_path):
    python = install_in_new_environment(source(clone), tmp_path / "environment")
    package = Path(
        output_of(python, "-c", "import pendsweep; print(pendsweep.__path__[0])", folder=tmp_path).strip()
    )
    assert package.is_relative_to(tmp_path / "environment")
    assert files_in(package) == files_in(clone / "analysis/src/pendsweep")

    output_of(python.with_name("pendsweep-plot"), validity_map, "-o", "map.png", folder=tmp_path)
    coloured = np.ptp(imread(tmp_path / "map.png")[..., :3], axis=-1) > 0.1
    assert coloured.mean() > 0.1
    # A typed model is compiled by the packaged program, from the source text that it carries.
    root = validity_map.parent
    study = root / "usr/share/pendsweep/jobs/kapitza.yaml"
    script = f"import pendsweep; pendsweep.plot(pendsweep.run('{study}'), 'typed.png')"
    output_of(
        "env",
        f"PENDSWEEP={root}/usr/bin/pendsweep",
        f"PENDSWEEP_CACHE={tmp_path}/cache",
        python,
        "-c",
        script,
        folder=tmp_path,
    )
    assert (np.ptp(imread(tmp_path / "typed.png")[..., :3], axis=-1) > 0.1).mean() > 0.1
    assert "usage" in output_of(python.with_name("pendsweep-explore"), "--help").lower()
