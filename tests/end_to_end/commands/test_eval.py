"""`matchbench eval`: its names, the experiment that it leaves, and what it must not harm."""

import pytest

TABLE = "mated,group,score\n" + "".join(f"{i % 2},{'ab'[i // 2 % 2]},{i % 2 + i / 150}\n" for i in range(240))


def names(run, part):
    return list(dict.fromkeys(key[part] for key in run.metrics))


@pytest.fixture
def scores(bench):
    path = bench.folder / 'it\'s "odd": ${HOME} #1.csv'
    path.write_text(TABLE)
    return path


@pytest.mark.parametrize("flags", [[], ["--fmr", "0.05", "--set", "seed=4"]])
def test_the_experiment_repeats_the_run(bench, scores, flags):
    first = bench.eval(scores.name, "--by", "group", *flags)
    assert names(first, 0) == [scores.stem]
    assert "truth from `mated`, scores from `score`" in first.stderr
    assert bench.run(first.out / "experiment.yaml", out="again").metrics == first.metrics


def test_metrics_are_named_alike_however_the_rate_is_typed(bench, scores):
    default = bench.eval(scores, "--by", "group")
    typed = bench.eval(scores, "--by", "group", "--fmr", "0.10", "--fmr", "10e-3", "--fmr", ".01", out="typed")
    assert "fnmr_at_1e-2_per_cohort" in names(typed, 2)
    assert typed.metrics == default.metrics


def test_files_and_columns_are_systems(bench):
    for folder in ("x", "y"):
        (bench.folder / folder).mkdir()
        (bench.folder / folder / "s.csv").write_text(TABLE)
    (bench.folder / "wide.csv").write_text("pair_id,mated,age,alg1,alg2\n1,1,30,0.9,8\n2,0,40,0.1,2\n")
    assert names(bench.eval("x/s.csv", "y/s.csv", "wide.csv"), 0) == ["x/s", "y/s", "alg1", "alg2"]


def test_standard_input_is_kept_for_the_next_run(bench):
    first = bench.eval("-", input=TABLE)
    assert first.metrics.value("stdin", "all", "counts", "mated") == 120
    assert bench.run(first.out / "experiment.yaml", out="again").metrics == first.metrics


def test_a_failed_eval_changes_nothing(bench, scores):
    out = bench.eval(scores).out
    before = {path: path.read_bytes() for path in out.iterdir()}
    bench.eval("-", input=TABLE + "1,a,x\n", status=2)
    assert {path: path.read_bytes() for path in out.iterdir()} == before
    assert not bench.eval("-", input="1,2\nx", status=2, out="new").out.exists()


def test_the_users_own_experiment_is_left_alone(bench, scores):
    own = bench.eval(scores).out / "experiment.yaml"
    own.write_text(edited := own.read_text() + "title: Mine\n")
    assert "left as it is" in bench.eval(scores, "--by", "group").stderr
    assert own.read_text() == edited


def test_two_lists_whose_names_say_nothing_need_flags(bench):
    for name in "ab":
        (bench.folder / name).write_text("0.5\n0.7\n")
    assert "--mated" in bench.eval("a", "b", status=2).stderr
