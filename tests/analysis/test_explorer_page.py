"""The explorer as its user meets it: the real command, and its page in headless Chromium."""

import json
import shutil
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import pytest
import xarray as xr
from playwright.sync_api import expect, sync_playwright

import pendsweep
from pendsweep.program import find_program

MARKUP = '<a href="page.html">link</a><img src="x">'
STUDY = {
    "title": MARKUP,
    "model": "chain",
    "axes": {
        "k": {"from": 0.5, "to": 8, "count": 5, "scale": "log"},
        "amplitude": {"from": 5, "to": 50, "count": 10, "units": "deg"},
        "fade": {"values": [0, 0.5], "units": MARKUP},
    },
    "parameters": {"damping": "fade"},
    "start": {"theta": [0, 0, "amplitude"]},
    "duration": 4.1,
    "measure": ["linear_error", "transfer", "final_state"],
}
expect.set_options(timeout=20_000)


@contextmanager
def running_explorer(*arguments):
    start = "import sys; from pendsweep.explorer.cli import main; sys.exit(main())"
    command = [sys.executable, "-c", start, "--port", "0", *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.terminate()


@contextmanager
def tunnel_to(port: int):
    """Forwards another local port byte for byte, as `ssh -L` does."""

    def copy(source, sink):
        with suppress(OSError), sink:
            while data := source.recv(65536):
                sink.sendall(data)

    def accept(entrance):
        with suppress(OSError):
            while True:
                ends = entrance.accept()[0], socket.create_connection(("127.0.0.1", port))
                for way in (ends, ends[::-1]):
                    threading.Thread(target=copy, args=way, daemon=True).start()

    with socket.create_server(("127.0.0.1", 0)) as entrance:
        threading.Thread(target=accept, args=[entrance], daemon=True).start()
        yield entrance.getsockname()[1]


@pytest.fixture(scope="module")
def map_file(tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    (folder / "study.yaml").write_text(json.dumps(STUDY))
    subprocess.run([find_program(), "run", "study.yaml", "--quiet", "--threads", "1"], cwd=folder, check=True)
    return folder / "study.nc"


@pytest.fixture(scope="module")
def map_address(map_file):
    with running_explorer(map_file) as address:
        yield address


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        yield chromium
        chromium.close()


@pytest.fixture
def page(browser):
    """A page that fails its test on a script error, or on reaching for anything beyond loopback."""
    page = browser.new_page(viewport={"width": 1400, "height": 1000}, reduced_motion="reduce")
    faults, hosts = [], set()
    page.on("pageerror", lambda error: faults.append(error.message))
    page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
    page.on("request", lambda request: hosts.add(urlsplit(request.url).hostname))
    yield page
    page.close()
    assert not faults
    assert hosts <= {"127.0.0.1", "localhost", None}


def expect_motion(page, caption: str):
    expect(page.locator("#caption")).to_contain_text(caption)
    expect(page.locator("#motion")).to_have_attribute("data-state", "ready")


def place_on_map(page, across: float, up: float) -> tuple[float, float]:
    box = page.locator("#map .nsewdrag").bounding_box()
    return box["x"] + across * box["width"], box["y"] + (1 - up) * box["height"]


def downloaded_table(page) -> np.ndarray:
    with page.expect_download() as download:
        page.click("#download")
    return np.genfromtxt(Path(download.value.path()), delimiter=",", names=True)


def test_a_click_on_a_pixel_shows_its_motion(page, map_address, map_file):
    page.goto(map_address)
    expect_motion(page, "amplitude = 30 deg")
    page.mouse.click(*place_on_map(page, 0.7, 0.85), delay=50)
    expect_motion(page, "k = 4 N/m, amplitude = 45 deg, fade = 0.5")
    page.locator("#sliders input[name=fade]").fill("0")
    expect_motion(page, f"fade = 0 {MARKUP}")

    stored = xr.load_dataset(map_file).isel(k=3, amplitude=8, fade=0)
    expect(page.locator("#point-values")).to_contain_text(f"{stored['err_max'].item():.6g}")
    assert downloaded_table(page)["theta3"][-1] == pytest.approx(stored["theta"].sel(body=3).item(), abs=1e-8)
    for title in ("Angle", "Difference from the linear model", "Energy of each body"):
        expect(page.locator("#charts")).to_contain_text(title)

    page.select_option("#point-compare", "real")
    expect(page.locator("#charts")).to_contain_text("Difference from the real springs")


def test_a_typed_model_is_shown_as_curves_and_phase_planes(page, tmp_path):
    model = {"name": MARKUP, "coordinates": ["x", "u"], "equations": ["x'' = -x", "u' = x"]}
    study = {"model": model, "axes": {"x0": [1, 2, 3]}, "start": {"x": "x0"}, "duration": 5}
    pendsweep.run(study | {"measure": ["final_state"]}, tmp_path / "map.nc", threads=1)
    with running_explorer(tmp_path / "map.nc") as address:
        page.goto(address)
        expect_motion(page, "x0 = 2")
        for title in ("Coordinates", "Their rates", "Difference from the linear model"):
            expect(page.locator("#charts")).to_contain_text(title)
        assert downloaded_table(page)["u"][-1] == pytest.approx(2 * np.sin(5), abs=1e-6)


def test_variables_slices_and_zoom_can_be_chosen(page, map_address):
    page.goto(map_address)
    expect_motion(page, "amplitude = 30 deg")
    page.select_option("#variable", "transfer_status")
    expect(page.locator("#map .colorbar")).to_contain_text("unconfirmed")
    page.select_option("#variable", "theta")
    expect(page.locator("#sliders")).to_contain_text("body = 1")

    page.mouse.move(*place_on_map(page, 0.1, 0.1))
    page.mouse.down()
    page.mouse.move(*place_on_map(page, 0.5, 0.4), steps=3)
    with page.expect_response("**/api/slice") as zoomed:
        page.mouse.up()
    assert zoomed.value.json()["up"]["values"] == [5, 10, 15, 20, 25]

    page.select_option("#up", "")
    expect(page.locator("#map .ytitle")).to_have_text("theta (rad)")
    page.click("#reload")
    expect(page.locator("#map .point")).to_have_count(5)
    expect(page.locator("#map-panel")).to_have_attribute("aria-busy", "false")
    page.locator("#map .point").last.click(force=True, delay=50)
    expect_motion(page, "k = 8 ")


def test_text_from_the_file_stays_text_and_a_tunnel_may_use_another_port(page, map_address):
    address = urlsplit(map_address)
    with tunnel_to(address.port) as port:
        page.goto(f"http://localhost:{port}/#{address.fragment}")
        expect_motion(page, MARKUP)
        page.select_option("#across", "fade")
        expect(page.locator("#map .xtitle")).to_have_text(f"fade ({MARKUP})")
        expect(page.locator("#title")).to_have_text(MARKUP)
        assert page.locator("img, svg a").count() == 0


def test_without_the_token_the_page_says_what_to_do(page, map_address):
    page.goto(map_address.partition("#")[0])
    expect(page.locator("#page-error")).to_contain_text("open the whole address")
    expect(page.locator("main")).to_be_hidden()


def test_the_simulator_runs_each_model_and_survives_a_bad_field(page):
    def picture() -> str:
        return page.locator("#stage").evaluate("canvas => canvas.toDataURL()")

    with running_explorer() as address:
        page.goto(address)
        for model, caption in [("pair", "Running orbit"), ("elastic", "resonance"), ("chain", "18°")]:
            page.select_option("#model", model)
            expect_motion(page, caption)
            at_start = picture()
            page.locator("#scrubber").fill("0.5")
            assert picture() != at_start
        expect(page.locator("#clock")).to_have_text("t = 10.00 s")
        page.click("#play")
        expect(page.locator("#clock")).not_to_have_text("t = 10.00 s")

        mass = page.locator("[name='parameters.m']")
        mass.fill("-1")
        page.click("#simulate")
        expect(mass).to_have_attribute("aria-invalid", "true")
        expect(page.locator("#motion-error")).to_be_visible()

        mass.fill("2")
        page.fill("[name='start.theta']", "30, 0, 5 + 5")
        page.fill("[name=duration]", "3")
        page.click("#simulate")
        expect_motion(page, "Your own values")
        expect(page.locator("#motion-error")).to_be_hidden()
        table = downloaded_table(page)
        assert np.degrees([table["theta1"][0], table["theta3"][0]]) == pytest.approx([30, 10])
        assert table["time"][-1] == pytest.approx(3)

        page.fill("[name='start.theta']", "170, 0, -100")
        page.fill("[name=duration]", "200")
        page.click("#simulate")
        expect(page.locator("#warnings")).to_contain_text("not accurate")

    page.click("#simulate")
    expect(page.locator("#motion-error")).to_contain_text("does not answer")


def test_the_attractor_of_a_case_and_a_difference(page, tmp_path):
    study = {
        "model": "pair",
        "axes": {"rig": {"table": {"I": [0.2, 0.8, 1.3], "k": [0.1, 0.2, 0.3]}}},
        "start": {"omega": 4},
        "measure": ["attractor", "coexistence"],
    }
    period = pendsweep.run(study, tmp_path / "a.nc").period[1].item()
    other = pendsweep.run(study, tmp_path / "b.nc", settings={"parameters.damping": 0.4}).period[1].item()
    with running_explorer(tmp_path / "a.nc", "--minus", tmp_path / "b.nc") as address:
        page.goto(address)
        expect_motion(page, "rig = 1")
        expect(page.locator("#point-values")).to_contain_text(f"{period - other:.6g}")
        expect(page.locator("#point-values dt").first).to_have_text("I")
        page.select_option("#event", "attractor")
        expect_motion(page, "settles to")
        with page.expect_response("**/api/trace") as answer:
            page.select_option("#point-map", "second")
        assert float(answer.value.json()["csv"].splitlines()[-1].split(",")[0]) == other


def test_a_reduced_map_is_traced_at_a_chosen_case(page, tmp_path):
    axes = {"k": [1, 2], "rig": {"table": {"angle": [0.1, 0.7]}}}
    study = {
        "model": "chain",
        "axes": axes,
        "start": {"theta": "angle"},
        "reduce": "rig",
        "measure": ["final_state"],
    }
    pendsweep.run(study, tmp_path / "map.nc")
    with running_explorer(tmp_path / "map.nc") as address:
        page.goto(address)
        expect_motion(page, "rig = 0")
        page.fill("#point-reduced", "1")
        with page.expect_response("**/api/trace") as answer:
            page.press("#point-reduced", "Enter")
        assert answer.value.json()["csv"].splitlines()[1].startswith("0,0.7,")
