"""The default metrics are the same, whether their FMRs are chosen or not."""

import numpy as np
import pytest


@pytest.fixture
def folds(bench):
    """Four folds of a list in LFW's form, and their scores."""
    lines = [
        line
        for k in range(4)
        for line in [*(f"P{k}_{i}\t1\t2" for i in range(30)), *(f"P{k}_{i}\t1\tQ{k}_{i}\t2" for i in range(30))]
    ]
    (bench.folder / "pairs.txt").write_text("4\t30\n" + "\n".join(lines) + "\n")
    np.save(bench.folder / "s.npy", np.random.default_rng(2).normal(np.tile(np.repeat([2, 0], 30), 4)))
    return "s.npy", "--truth", "pairs.txt"


def names(run):
    return [metric["name"] for metric in run.results["metric_infos"]]


def test_choosing_the_fmrs_keeps_the_other_default_metrics(bench, folds):
    plain = bench.eval(*folds)
    chosen = bench.eval(*folds, "--fmr", "0.1", "--fmr", "1e-1", "--fmr", "0.010", out="chosen")
    assert names(chosen) == names(plain) == ["auc", "eer", "fnmr_at_1e-1", "fnmr_at_1e-2", "fold_accuracy"]
    again = bench.run(chosen.out / "experiment.yaml", out="again")
    assert len({(run.out / "metrics.csv").read_text() for run in (plain, chosen, again)}) == 1


def test_named_metrics_join_those_of_the_fmrs_and_otherwise_stand_alone(bench, folds):
    own = "--set=metrics={eer: {metric: auc}, cost: {metric: min_dcf}}"
    assert names(bench.eval(*folds, own)) == ["eer", "cost"]
    run = bench.eval(*folds, own, "--fmr", "0.025")
    assert names(run) == ["auc", "fnmr_at_2.5e-2", "eer", "cost", "fold_accuracy"]
    assert run.metrics.value("s", "all", "eer", "auc") == run.metrics.value("s", "all", "auc", "auc")


def test_a_metric_of_the_fmrs_can_be_changed_or_removed(bench, folds):
    edits = "--set=metrics.auc=null", "--set=metrics.fnmr_at_1e-2.options.fmr=0.1"
    run = bench.eval(*folds, "--fmr", "0.01", "--fmr", "0.1", *edits)
    assert names(run) == ["eer", "fnmr_at_1e-2", "fnmr_at_1e-1"]
    assert len({run.metrics.value("s", "all", name, "fnmr") for name in names(run)[1:]}) == 1


@pytest.mark.parametrize("flags", [[], ["--fmr", "0.1"]])
def test_a_requirement_at_an_fmr_that_is_not_there_is_not_steered_to_another(bench, folds, flags):
    said = bench.eval(*folds, *flags, "--require", "fnmr_at_1e-6.fnmr<=0.03", status=2).stderr
    assert "did you mean" not in said and "`auc`, `eer`, `fnmr_at_1e-1`" in said
