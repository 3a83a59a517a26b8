"""A wrong study or command ends with exit code 2, says where and why, and touches no file."""

import pytest

from program_runs import pendsweep, save, sweep

CHAIN = "model: chain\nmeasure: [final_state]\n"
PAIR = "model: pair\nmeasure: [attractor]\n"
ELASTIC = "model: elastic\nmeasure: [final_state]\n"
NINE_AXES = ", ".join(f"v{index}: [1]" for index in range(9))
HUGE = "{from: 1, to: 2, count: 1000000}"

# Each study is wrong on its last line; its message must hold the words after it.
WRONG_STUDIES = [
    ("measure: [final_state]\nmodel: chian", "chain"),
    ("model: chain\nmeasure: [final_stat]", "final_state"),
    ("model: elastic\nmeasure: [attractor]", "attractor elastic"),
    ("model: chain\nmeasure: [transfer, transfer]", "transfer"),
    ("model: chain\nmeasure: []", "measure"),
    ("model: chain\nmeasure: {linear_error: {tol_rell: 1}}", "tol_rel"),
    ("model: chain\nmeasure: {transfer: {source: 1}}", "source target"),
    ("model: chain\nmeasure: {transfer: {source: 4}}", "source 3"),
    ("model: chain\nmeasure: {transfer: {drop: 1.5}}", "drop"),
    ("model: pair\nmeasure: [branch]", "to"),
    ("model: pair\nmeasure: {branch: {to: 0, vary: dampng}}", "dampng damping"),
    ("model: pair\nmeasure: {branch: {to: 0, guess_period: 5}}", "guess_tumbles"),
    ("model: pair\nmeasure: {branch: {vary: damping, to: -1}}", "damping"),
    (CHAIN + "format: 2", "format 1"),
    (CHAIN + "paramters: {k: 1}", "parameters"),
    (CHAIN + "duration: 1\nDuration: 2", "duration Duration"),
    (CHAIN + "model: chain", "model"),
    (CHAIN + "parameters: {k: 1, k: 2}", "k"),
    (CHAIN + "parameters: {dampng: 1}", "damping"),
    (CHAIN + "parameters: {spring: vektor}", "vector"),
    (CHAIN + "parameters: {n: 0}", "256"),
    (CHAIN + "parameters: {n: 257}", "256"),
    (CHAIN + "parameters: {n: 2.5}", "whole"),
    (CHAIN + "parameters: {m: 0}", "m 0"),
    (CHAIN + "parameters: {k: 1/0}", "k"),
    (CHAIN + "parameters: {k: }", "k"),
    (CHAIN + "parameters: {k: [1, 2, 3]}", "k"),
    (CHAIN + "parameters: {k: m, m: k}", "k m"),
    (CHAIN + "parameters: {k: 3,25}", "comma"),
    (CHAIN + "parameters:\n  k: 3,25", "comma"),
    (CHAIN + "parameters:\n\tk: 3", "tab"),
    (CHAIN + "parameters: {k: 2 * (1 + 3}", ")"),
    (CHAIN + "parameters: {k: sqr(2)}", "sqrt"),
    (CHAIN + "parameters: {k: 2 ** 3}", "^"),
    (CHAIN + "parameters: {k: 2 pi}", "pi"),
    (CHAIN + "parameters: [k, 1]", "parameters"),
    (CHAIN + "start: {theta: [0, 1]}", "3 2"),
    (CHAIN + "start: {theta: {4: 1}}", "4 3"),
    (CHAIN + "start: {theta: {0: 1}}", "1"),
    (CHAIN + "start: {theta: {3:1}}", "space"),
    (CHAIN + "start: {theta: 18 deg deg}", "deg"),
    (CHAIN + "start: {thetta: 1}", "theta"),
    (CHAIN + "duration: -1", "duration"),
    (CHAIN + "solver: {method: rk5}", "rk4"),
    (CHAIN + "solver: {step: 0.1, tolerance: 1e-6}", "step tolerance"),
    (CHAIN + "solver: {step: 0}", "step"),
    (CHAIN + "solver: {tolerance: -1}", "tolerance"),
    (CHAIN + "solver: {verify: maybe}", "true"),
    (CHAIN + "solver: {step: 1e-10}", "steps"),
    (CHAIN + "axes: {k: [1, 3, 2]}", "rise"),
    (CHAIN + "axes: {k: [1, 1]}", "rise"),
    (CHAIN + "axes: {k: []}", "k"),
    (CHAIN + "axes: {k: {from: 1, to: 2}}", "count step"),
    (CHAIN + "axes: {k: {from: 1, to: 2, count: 3, step: 1}}", "count step"),
    (CHAIN + "axes: {k: {from: 1, to: 2, count: 0}}", "count"),
    (CHAIN + "axes: {k: {from: 1, to: 2, cuont: 3}}", "count"),
    (CHAIN + "axes: {k: {from: 1, to: 1, count: 3}}", "k"),
    (CHAIN + "axes: {k: {from: 1, to: 2, step: -1}}", "step"),
    (CHAIN + "axes: {k: {from: 0, to: 2, count: 3, scale: log}}", "log"),
    (CHAIN + "axes: {k: {values: [1], units: deg}}", "units"),
    (CHAIN + "axes: {k: {from: 1, to: 2, count: 10000001}}", "10^7"),
    (CHAIN + f"axes: {{k: {HUGE}, m: {HUGE}, a: [1, 2]}}", "points"),
    (CHAIN + f"axes: {{{NINE_AXES}}}", "8"),
    (CHAIN + "axes: {n: [2, 3]}", "n"),
    (CHAIN + "axes: {unused: [1, 2]}", "unused"),
    (CHAIN + "axes: {dampin: [1, 2]}", "damping"),
    (CHAIN + "start: {theta: 1}\naxes: {sin: [1, 2]}", "sin"),
    (CHAIN + "start: {theta: energy}\naxes: {energy: [1, 2]}", "energy"),
    (CHAIN + "start: {theta: body}\naxes: {body: [1, 2]}", "body"),
    (CHAIN + "axes: {k: [1, 2]}\nparameters: {k: 1}", "k axis"),
    (CHAIN + "axes: {duration: [1, 2]}\nduration: 1", "duration axis"),
    (CHAIN + "axes: {angle: [1]}\nstart: {theta: angel}", "angle"),
    (CHAIN + "axes: {A: {values: [1], units: deg}}\nstart: {theta: A deg}", "deg"),
    (CHAIN + "axes: {A: [2]}\nparameters: {n: A}", "n"),
    (CHAIN + "axes: {k: [1, 2], m: [1, 2]}\ncarry: k", "last"),
    (CHAIN + "axes: {damping: [1, 2]}\ncarry: dampng", "damping"),
    (CHAIN + "title: " + "[" * 17 + "]" * 17, "16"),
    (CHAIN + "duration: 1" + "+1" * 500, "1000"),
    (PAIR + "parameters: {damping: 0}", "damping"),
    (PAIR + "parameters: {k: -1}", "k"),
    (PAIR + "solver: {verify: true}", "verify"),
    ("model: pair\naxes: {I: [1, 2]}\nmeasure: [attractor, final_state]\ncarry: I", "carry attractor"),
    ("model: pair\naxes: {I: [1, 2]}\nmeasure: [steady_states]\ncarry: I", "carry"),
    (ELASTIC + "start: {r: 1, stretch: 1}", "r stretch"),
    (ELASTIC + "start: {theta: 1, swing: 1}", "theta swing"),
    (ELASTIC + "start: {r: 0}", "r"),
    (ELASTIC + "parameters: {m: [0, 1]}", "mass"),
    (ELASTIC + "solver: {method: split6}\nparameters: {drag_quadratic: 1}", "drag dop853"),
]

WRONG_COMMANDS = [
    ("rnu study.yaml", "run"),
    ("run", "STUDY"),
    ("run absent.yaml", "absent.yaml"),
    ("run study.yaml other.yaml", "other.yaml"),
    ("run study.yaml --thread 2x", "threads"),
    ("run study.yaml --overwirte", "--overwrite"),
    ("run study.yaml --threads 0", "--threads"),
    ("run study.yaml --time-limit soon", "--time-limit"),
    ("run study.yaml --shard 2/2", "--shard"),
    ("run study.yaml -o", "-o"),
    ("run study.yaml -o study.yaml --overwrite", "study.yaml"),
    ("run study.yaml --set duration", "--set ="),
    ("run study.yaml --set parameters.dampng=1", "--set damping"),
    ("run study.yaml --set start.theta=[1,", "--set"),
    ("plan study.yaml --set model=chian", "chain"),
    ("describe atractor", "attractor"),
    ("trace study.yaml", "--at k"),
    ("trace study.yaml --at kk=1", "k"),
    ("trace study.yaml --at k=one", "one"),
    ("trace study.yaml --at k=1 --every 0", "--every"),
    ("trace study.yaml --at k=1 --compare reel", "real"),
    ("trace study.yaml --at k=1 --event 0", "branch"),
    ("trace study.yaml --at k=1 -o study.yaml", "study.yaml"),
]


def refusal(folder, *arguments, code=2):
    before = {path.name: path.read_bytes() for path in folder.iterdir()}
    process = pendsweep(*arguments, folder=folder)
    assert (process.returncode, process.stdout) == (code, ""), process.stderr
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == before
    return process.stderr


def missing(words, message):
    return [word for word in words.split() if word not in message]


@pytest.mark.parametrize(
    ("study", "words"), WRONG_STUDIES, ids=[s.split("\n")[-1][:50] for s, _ in WRONG_STUDIES]
)
def test_wrong_study(study, words, tmp_path):
    save(study + "\n", tmp_path)
    message = refusal(tmp_path, "run", "study.yaml")
    place, _, cause = message.partition(" ")
    assert place == f"study.yaml:{len(study.splitlines())}:", message
    assert len(message.splitlines()) == 1
    assert not missing(words, cause), message


@pytest.mark.parametrize(
    ("study", "words"),
    [
        ("", "model"),
        ("model: chain", "measure"),
        ("measure: [transfer]", "model"),
        (CHAIN + "#" * 2**20, "MiB"),
    ],
    ids=["empty", "no measure", "no model", "too large"],
)
def test_wrong_as_a_whole(study, words, tmp_path):
    save(study, tmp_path)
    assert not missing(f"study.yaml {words}", refusal(tmp_path, "run", "study.yaml"))


@pytest.mark.parametrize(("command", "words"), WRONG_COMMANDS, ids=[command for command, _ in WRONG_COMMANDS])
def test_wrong_command(command, words, tmp_path):
    save(CHAIN + "axes: {k: [1, 2]}", tmp_path)
    message = refusal(tmp_path, *command.split())
    assert not missing(words, message), message


def test_output_of_another_study(tmp_path):
    sweep(CHAIN, folder=tmp_path)
    assert "--overwrite" in refusal(tmp_path, "run", "study.yaml", "--set", "duration=3")


def test_map_given_as_a_study_and_as_its_output(tmp_path):
    sweep(CHAIN, folder=tmp_path)
    assert "study.nc is the study itself" in refusal(tmp_path, "run", "study.nc")


def test_missing_output_folder(tmp_path):
    save(CHAIN, tmp_path)
    process = pendsweep("run", "study.yaml", "-o", "absent/map.nc", folder=tmp_path)
    assert process.returncode in (1, 2)
    assert "absent" in process.stderr


def test_unknown_instruction_set(tmp_path):
    process = pendsweep("run", save(CHAIN, tmp_path), folder=tmp_path, isa="avx3")
    assert process.returncode == 2
    assert "PENDSWEEP_ISA" in process.stderr


@pytest.mark.parametrize(
    ("model", "measure", "lacking"),
    [
        ("pair", "linear_error", "a linear model"),
        ("pair", "transfer", "energy shares"),
        ("elastic", "critical_amplitude", "one angle from hanging for each body"),
        ("chain", "steady_states", "two torque-driven pendulums"),
    ],
)
def test_a_measure_names_what_the_model_lacks(tmp_path, model, measure, lacking):
    process = pendsweep("plan", save({"model": model, "measure": [measure]}, tmp_path))
    assert (process.returncode, lacking in process.stderr) == (2, True), process.stderr
