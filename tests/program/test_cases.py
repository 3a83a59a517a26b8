"""Axes that are lists of cases: tables, CSV files and seeded samples."""

import numpy as np
import pytest
import scipy.stats

from program_runs import Map, assert_close, assert_same_values, pendsweep, save, succeed, sweep, trace

CLEAN = "m3,k\n1.02,3.1\n0.97,3.4\n1.3,-2.25\n"
SAVED_AS = {
    "semicolons and decimal commas": "m3;k\n1,02;3,1\n0,97;3,4\n1,3;-2,25\n",
    "semicolons and points": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "tabs and decimal commas": CLEAN.replace(",", "\t").replace(".", ","),
    "quotes": '"m3","k"\n"1.02","3.1"\n"0.97","3.4"\n"1.3","-2.25"\n',
    "quoted decimal commas": 'm3,k\n"1,02","3,1"\n"0,97","3,4"\n"1,3","-2,25"\n',
    "a byte order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "bare returns": CLEAN.replace("\n", "\r"),
    "no last break": CLEAN.rstrip(),
    "empty rows": "\n,\nm3,k\n\n1.02,3.1\n,\n0.97,3.4\n \n1.3,-2.25\n,,\n\n",
    "a title": "Rigs, as built in March\nmeasured,2026\n\n" + CLEAN,
    "a title of one word": "rigs;\n" + CLEAN.replace(",", ";"),
    "a separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "an index": ",m3,k\n0,1.02,3.1\n1,0.97,3.4\n2,1.3,-2.25\n",
    "an index saved twice": ",Unnamed: 0,m3,k\n0,0,1.02,3.1\n1,1,0.97,3.4\n2,2,1.3,-2.25\n",
    "blanks and empty columns": "m3 , k,,\n 1.02 , 3.1,,\n0.97,\u00a03.4,,\n1.3,\u22122.25,,\n",
    "exponents": "m3,k\n1.02E+00,31e-1\n.97,+3.4\n1.30,-2.25\n",
    "units and capitals": CLEAN.replace("m3,k", "M3,K [N/m]"),
    "NumPy": "# m3 k\n1.02  3.1\n0.97  3.4\n1.3 -2.25\n",
}


def chain_with(axis):
    return {
        "model": "chain",
        "axes": {"rig": axis},
        "parameters": {"m": [1, 1, "m3"]},
        "start": {"theta": {"3": 0.3}},
        "duration": 2,
        "measure": ["final_state"],
    }


def still_with(axes, x="u", y="v", **more):
    """Its final state is its start."""
    model = {"coordinates": ["x", "y"], "equations": ["x' = 0", "y' = 0"]}
    return {
        "model": model,
        "axes": axes,
        "start": {"x": x, "y": y},
        "duration": 1,
        "solver": {"step": 1},
        "measure": ["final_state"],
    } | more


def run_with_file(text, folder, **axis):
    (folder / "rigs.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return pendsweep("run", save(chain_with({"file": "rigs.csv"} | axis), folder), "-q", folder=folder)


@pytest.fixture(scope="module")
def clean_map():
    return sweep(chain_with({"table": {"m3": [1.02, 0.97, 1.3], "k": [3.1, 3.4, -2.25]}}))


def test_a_case_is_the_point_of_its_values(clean_map):
    alone = chain_with(None) | {"axes": {}, "parameters": {"m": [1, 1, 0.97], "k": 3.4}}
    assert (clean_map["theta"][:, 1] == sweep(alone)["theta"]).all()
    assert clean_map["status"].tolist() == ["ok", "ok", "invalid"]
    assert (clean_map.dimensions["k"], clean_map["rig"].tolist()) == (("rig",), [0, 1, 2])


@pytest.mark.parametrize("form", ["clean", *SAVED_AS])
def test_a_file_as_it_is_saved_gives_the_tables_map(form, clean_map, tmp_path):
    done = run_with_file(SAVED_AS.get(form, CLEAN), tmp_path)
    assert done.returncode == 0, done.stderr
    assert_same_values(Map(tmp_path / "study.nc"), clean_map)


@pytest.mark.parametrize("text", ["m3\n1,02\n0,97\n", ",m3\n0,1.02\n1,0.97\n", "m3\n1.02\n0.97"])
def test_a_single_column(text, tmp_path):
    assert run_with_file(text, tmp_path).returncode == 0
    assert Map(tmp_path / "study.nc")["m3"].tolist() == [1.02, 0.97]


@pytest.mark.parametrize(
    "text",
    [
        "k [N m-1] m3 [kg] a (m)\n3.1 2 1.5\n3.4 3 1.4\n",
        "m3 (kg),rod length (m)\n2,2\n3,5\n",
        "m3,note\n2,\n3,bent\n",
    ],
)
def test_a_chosen_column_is_that_of_its_heading(text, tmp_path):
    assert run_with_file(text, tmp_path, columns=["m3"]).returncode == 0
    assert Map(tmp_path / "study.nc")["m3"].tolist() == [2, 3]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("k,m3,a\n3.1,1.02,1.5\n0.97,1.4\n", "rigs.csv:3: the row is too short"),
        ("name,m3\nA,1\nB,2\n\nname,m3,k\nC,3,1\n", "rigs.csv:2: these numbers stand above the names"),
    ],
)
def test_choosing_columns_hides_no_fault(text, message, tmp_path):
    done = run_with_file(text, tmp_path, columns=["m3"])
    assert done.returncode == 2
    assert message in done.stderr


def test_columns_leaves_others_out(clean_map, tmp_path):
    text = 'serial no.,m3,note,k\nA7,1.02,"two\nlines",3.1\nB2,0.97,,3.4\nC,1.3,x,-2.25\n'
    assert run_with_file(text, tmp_path, columns=["m3", "k"]).returncode == 0
    assert_same_values(Map(tmp_path / "study.nc"), clean_map)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("m3,k\n1,2\n\n3\n", "rigs.csv:4: the row has no value for k, as it is too short"),
        ("m3,k\r\n1,2\r\n\r\n,4\r\n", "rigs.csv:4: the row has no value for m3"),
        ("title\nm3;k\n1;2\n1;n/a\n", "rigs.csv:4: k is 'n/a', which is no number"),
        ("m3,k\n1,heavy\n", "rigs.csv:2: k is 'heavy'"),
        ("m3,k\nlight,heavy\n1,2\n", "rigs.csv:2:"),
        ("m3,k\n1,2\n1,nan\n", "rigs.csv:3: k is 'nan'"),
        ("m3,k\n1,2\n1,1e999\n", "rigs.csv:3: k is '1e999'"),
        ("m3,k\n1,2\n#DIV/0!,2\n", "rigs.csv:3: m3 is '#DIV/0!'"),
        ("m3,k\n1,02,3,1\n", "rigs.csv:2: the row has 4 cells, and the header 2 (is there a decimal comma?)"),
        ("m3;k\n1,5;1.250\n", "rigs.csv:2: '1,5' has a comma, and '1.250' in line 2 a point"),
        ('m3,k\n1,"1,250"\n', "rigs.csv:2: the comma in '1,250' may mark decimals or thousands"),
        ("m3,,k\n1,5,2\n", "rigs.csv:2: '5' stands in column 2, which has no name"),
        ("m3,k,k\n1,2,3\n", "rigs.csv:1: two columns are called 'k'"),
        ("m3,spring const\n1,2\n", "rigs.csv:1: 'spring const' cannot name a column"),
        ("m3,serial\n1,2\n", "rigs.csv:1: nothing uses the column 'serial'"),
        ("m3,k [lb]\n1,2\n", "rigs.csv:1: axis 'k' has units 'lb'"),
        ('m3,k\n1,2\n1,"2\n', "rigs.csv:3: a quote is left open"),
        ("1,2\n3,4\n", "no row of names stands above a row of numbers"),
        ("1,2\nm3,k\n3,4\n", "rigs.csv:1: these numbers stand above the names"),
        ("m3,k\n", "no row of names stands above a row of numbers"),
        ("", "it is empty"),
        (CLEAN.encode("utf-16"), "save it as CSV in UTF-8"),
    ],
)
def test_a_faulty_file_is_named_with_its_line(text, words, tmp_path):
    done = run_with_file(text, tmp_path)
    assert (done.returncode, words in done.stderr) == (2, True), done.stderr
    assert not list(tmp_path.glob("study.nc*"))


@pytest.mark.parametrize(
    ("axis", "words"),
    [
        ({"file": "none.csv"}, "study.yaml:5: cannot read"),
        ({"table": {"m3": [1, 2], "k": [1]}}, "k has 1 value, and m3 has 2"),
        ({"table": {"m3": [1], "n": [2]}}, "'n' cannot be an axis"),
        ({"table": {"m3": [1], "rig": [2]}}, "nothing uses the column 'rig'"),
        ({"table": {"m3": [1]}, "count": 3}, "unknown key 'count'"),
        ({"table": {"m3": [1]}, "units": {"m4": "kg"}}, "no name of these cases"),
        ({"draw": {"m3": {"normal": [1, 1]}}}, "lacks 'count'"),
        ({"count": 4, "draw": {"m3": {"normal": [1, -1]}}}, "must be 0 or more"),
        ({"count": 4, "draw": {"m3": {"uniform": [2, 1]}}}, "put the lower end first"),
        ({"count": 4, "draw": {"m3": {"gauss": [2, 1]}}}, "unknown key 'gauss'"),
        ({"count": 4, "seed": 0.5, "draw": {"m3": {"normal": [2, 1]}}}, "seed is 0.5"),
        ({"count": 2e7, "draw": {"m3": {"normal": [2, 1]}}}, "the limit is 10^7"),
    ],
)
def test_refusals(axis, words, tmp_path):
    done = pendsweep("run", save(chain_with(axis), tmp_path), folder=tmp_path)
    assert (done.returncode, words in done.stderr) == (2, True), done.stderr


def test_a_column_in_degrees():
    result = sweep(
        still_with({"case": {"table": {"u": [90, 180], "v": ["90 deg", 0]}, "units": {"u": "Degrees"}}})
    )
    assert result["u"].tolist() == [90, 180]
    assert_close([result["x"], result["y"]], [[np.pi / 2, np.pi], [np.pi / 2, 0]], 1e-15)


def drawn(count, seed, names="uv"):
    draw = {"u": {"normal": [3, 0.5]}} | {name: {"uniform": [-1, 3]} for name in names[1:]}
    return sweep(still_with({"part": {"count": count, "seed": seed, "draw": draw}}, y=" + ".join(names[1:])))


@pytest.mark.parametrize("seed", range(4))
def test_draws_are_far_more_even_than_chance(seed):
    """Random points would lie about 0.9 / sqrt(4096) = 0.014 from their law."""
    result = drawn(4096, seed)
    assert scipy.stats.kstest(result["u"], "norm", (3, 0.5)).statistic <= 1 / 4096
    assert scipy.stats.kstest(result["v"], "uniform", (-1, 4)).statistic < 0.0015
    assert abs(np.corrcoef(result["u"], result["v"])[0, 1]) < 0.003
    assert (result["x"] == result["u"]).all()


def test_many_names_are_uncorrelated():
    names = ["u", *(f"v{i}" for i in range(60))]
    result = drawn(256, 0, names)
    correlations = np.corrcoef([result[name] for name in names]) - np.eye(len(names))
    assert np.abs(correlations).max() < 4.5 / np.sqrt(256)


def test_a_longer_sample_begins_with_the_shorter_and_a_seed_changes_it():
    assert (drawn(100, 5)["u"][:30] == drawn(30, 5)["u"]).all()
    assert not np.isin(drawn(30, 5)["u"], drawn(30, 6)["u"]).any()


def test_a_draw_out_of_range_is_invalid_and_counted(tmp_path):
    study = chain_with({"count": 64, "draw": {"m3": {"uniform": [-1, 3]}}})
    assert "16 invalid" in succeed("run", save(study, tmp_path), folder=tmp_path).stderr
    result = sweep(study | {"reduce": "rig"})
    assert (result["status"], result["energy_count"]) == ("invalid", 48)


@pytest.mark.parametrize("rows", [5, 12_000])
@pytest.mark.parametrize("more", [{}, {"reduce": "rig"}])
def test_the_map_needs_its_file_no_longer(rows, more, tmp_path):
    masses = np.linspace(1, 2, rows)
    (tmp_path / "rigs.csv").write_text("m3\n" + "\n".join(map(repr, masses.tolist())))
    save(chain_with({"file": "rigs.csv"}) | more, tmp_path)
    for shard in ("0/2", "1/2"):
        succeed("run", "study.yaml", "--shard", shard, "--tile-points", 2, folder=tmp_path)
    succeed("run", "study.yaml", folder=tmp_path)
    (tmp_path / "rigs.csv").unlink()

    succeed("merge", "-o", "merged.nc", "study.0-of-2.nc", "study.1-of-2.nc", folder=tmp_path)
    succeed("run", "merged.nc", "-o", "again.nc", folder=tmp_path)
    assert_same_values(Map(tmp_path / "again.nc"), Map(tmp_path / "study.nc"))
    alone = chain_with(None) | {"axes": {}, "parameters": {"m": [1, 1, masses[3].item()]}}
    assert (trace(tmp_path / "merged.nc", "--at", "rig=3") == trace(alone)).all()


def test_a_changed_file_is_another_study(tmp_path):
    assert run_with_file(CLEAN, tmp_path).returncode == 0
    assert run_with_file(SAVED_AS["tabs"], tmp_path).returncode == 0
    assert "belongs to another study" in run_with_file(CLEAN.replace("3.1", "3.2"), tmp_path).stderr


@pytest.mark.parametrize(
    ("at", "words"), [("rig=2", "no case 2"), ("rig=0.5", "no case 0.5"), ("m3=1", "--at rig=0")]
)
def test_a_trace_needs_the_number_of_a_case(at, words, tmp_path):
    done = pendsweep("trace", save(chain_with({"table": {"m3": [1, 2]}}), tmp_path), "--at", at)
    assert (done.returncode, words in done.stderr) == (2, True), done.stderr
