"""The manual's commands run, its links lead somewhere, and its reference page is that of the program."""

import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)
FILE_NAME = re.compile(r"`([\w-]+\.yaml)`")
# Set-up and packaging run in tests/install and in CI itself, the batch scripts in tests/cluster, and the
# gallery's studies in tests/analysis. `module` and `qsub` exist only on a cluster.
RUN_ELSEWHERE = re.compile(
    r"(jobs/quick-start|tests/run|cmake|cpack|pip|export|module|sbatch|array=|qsub|micromamba"
    r"|python docs/gallery|python tests/bench)"
)
FEW_VALUES = 6


def reduced(text):
    study = yaml.safe_load(text)
    for axis in study.get("axes", {}).values():
        if isinstance(axis, dict) and "count" in axis:
            axis["count"] = min(axis["count"], FEW_VALUES)
    return yaml.safe_dump(study, sort_keys=False)


def run(command, folder):
    program_folder = Path(os.environ["PENDSWEEP"]).resolve().parent
    path = os.pathsep.join([str(program_folder), str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(command, cwd=folder, env=os.environ | {"PATH": path}, capture_output=True, text=True)
    assert done.returncode == 0, f"{command}\n{done.stderr}"


def runnable_blocks(page):
    text = page.read_text(encoding="utf-8")
    for block in BLOCK.finditer(text):
        language, body = block.groups()
        if language == "yaml":
            yield language, (FILE_NAME.findall(text[: block.start()])[-1], body)
        elif language == "python":
            yield language, body
        elif language == "sh":
            yield from (("sh", line) for line in body.splitlines() if line and not RUN_ELSEWHERE.match(line))


@pytest.mark.parametrize(
    "page", [page for page in PAGES if any(runnable_blocks(page))], ids=lambda page: page.name
)
def test_commands_run(page, tmp_path):
    shutil.copytree(ROOT / "jobs", tmp_path / "jobs")
    any_study = reduced((ROOT / "jobs/small-angle.yaml").read_text(encoding="utf-8"))
    (tmp_path / "study.yaml").write_text(any_study)
    if page.name == "clusters.md":  # its first example asks after a map that a batch job made
        run(["pendsweep", "run", "study.yaml", "-o", "map.nc"], tmp_path)
    for language, content in runnable_blocks(page):
        if language == "yaml":
            (tmp_path / content[0]).write_text(reduced(content[1]))
        else:
            run([sys.executable if language == "python" else "bash", "-c", content], tmp_path)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([^)#:]+)(?:#[^)]*)?\)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_reference_is_that_of_the_program():
    writer = runpy.run_path(str(ROOT / "docs/write_reference.py"))
    assert writer["PAGE"].read_text(encoding="utf-8") == writer["reference_page"]()


@pytest.mark.parametrize("command", ["run", "plan", "status", "merge", "trace", "describe"])
def test_every_option_is_in_the_manual(command):
    usage = subprocess.run([os.environ["PENDSWEEP"], command, "--help"], capture_output=True, text=True).stdout
    manual = (ROOT / "docs/commands.md").read_text(encoding="utf-8")
    options = set(re.findall(r"--[a-z-]+", usage))
    assert options
    assert [option for option in options if option not in manual] == []
