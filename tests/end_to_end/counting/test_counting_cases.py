"""The awkward small inputs about thresholds, failures, pairs, groups and embeddings, and R's figures."""

from fractions import Fraction

import numpy as np
import pytest
from harness import CASES, ORACLES, ROOT, expected, read_csv, real_data, write_csv

AUC = {"auc": {"metric": "auc"}}
EER = {"eer": {"metric": "eer"}}


def at_fmr(fmr, **keys):
    return {"metric": "fnmr_at_fmr", "options": {"fmr": fmr}, **keys}


def check_case(bench, case, system, tolerance=0, **keys):
    right = expected(CASES / case)
    metrics = AUC | {f"at {point['target']}": at_fmr(point["target"]) for point in right["at_fmr"]}
    run = bench.run({"systems": {"s": system}, "metrics": metrics, **keys})
    table = run.metrics
    for count in ("mated", "non_mated", "failed_mated", "failed_non_mated"):
        assert table.value("s", "all", "counts", count) == right[count]
    assert table.value("s", "all", "auc", "auc") == float(Fraction(right["auc"]))
    for point in right["at_fmr"]:
        found = {
            output: table.value("s", "all", f"at {point['target']}", output) for output in point if output != "target"
        }
        threshold = (
            None if point["threshold"] is None else pytest.approx(float(point["threshold"]), abs=tolerance, rel=0)
        )
        assert found == {
            "threshold": threshold,
            "false_matches": point["false_matches"],
            "false_non_matches": point["false_non_matches"],
        }
    return run


@pytest.mark.parametrize(
    "case, keys",
    [
        *(
            (case, {})
            for case in (
                "ties-across-classes",
                "no-interpolation",
                "fmr-below-resolution",
                "perfect-separation",
                "eer-no-crossing",
                "failed-comparisons",
                "all-comparisons-failed",
                "infinite-scores",
                "self-comparisons",
                "duplicate-pairs",
                "groups-one-threshold",
                "groups-sparse",
            )
        ),
        ("distance-scores", {"distance": True}),
        ("failure-sentinel", {"distance": True, "failure": -1}),
    ],
)
def test_case(bench, case, keys):
    check_case(bench, case, {"scores": CASES / case / "scores.csv", **keys})


@pytest.mark.parametrize("file", sorted(path.name for path in (CASES / "npy-variants").glob("*.npy")))
def test_embeddings_however_stored(bench, file):
    folder = CASES / "npy-variants"
    check_case(
        bench,
        folder.name,
        {"matcher": "embeddings", "options": {"file": folder / file}},
        1e-6,
        samples=folder / "samples.csv",
    )


def test_degenerate_embeddings(bench):
    folder = CASES / "embeddings-degenerate"
    system = {"matcher": "embeddings", "options": {"file": folder / "embeddings.npy"}}
    check_case(bench, folder.name, system, 1e-6, samples=folder / "samples.csv")


@pytest.mark.parametrize(
    "file, cause",
    [
        ("cut-short", "48 data bytes promised, 42 present"),
        ("three-rows", "3 rows for 4 samples"),
        ("three-dimensions", "(4, 3, 1)"),
        ("zero-width", "no values"),
        ("text-values", "text"),
        ("appended", "176 bytes follow"),
    ],
)
def test_unusable_embeddings(bench, file, cause):
    folder = CASES / "npy-unusable"
    system = {"matcher": "embeddings", "options": {"file": folder / f"{file}.npy"}}
    assert cause in bench.run({"samples": folder / "samples.csv", "systems": {"s": system}}, status=2).stderr


def test_counts_past_float32(bench):
    folder = CASES / "counts-past-float32"
    table = bench.run(
        {
            "samples": folder / "samples.csv",
            "systems": {"s": {"matcher": "embeddings", "options": {"file": folder / "embeddings.npy"}}},
            "metrics": AUC
            | {"one": {"metric": "rates_at_threshold", "options": {"threshold": 1}}, "half": at_fmr(0.5)},
        }
    ).metrics
    assert table.value("s", "all", "counts", "non_mated") == 18_000_000
    assert table.value("s", "all", "one", "false_matches") == 17_994_001
    assert table.value("s", "all", "one", "false_non_matches") == 1
    assert table.value("s", "all", "auc", "auc") == 17_999_999 / 36_000_000
    assert table.value("s", "all", "half", "threshold") is None


def run_case(bench, case, metrics, file="scores.csv", status=0, **keys):
    return bench.run({"systems": {"s": {"scores": CASES / case / file}}, "metrics": metrics, **keys}, status=status)


def test_order_of_rows_changes_nothing(bench):
    tables = [
        run_case(bench, "ties-across-classes", AUC | EER | {"low": at_fmr(0.2)}, file).metrics
        for file in ("scores.csv", "scores-reversed.csv")
    ]
    assert tables[0] == tables[1]


def test_eer_is_the_least_of_the_larger_rate(bench):
    assert run_case(bench, "eer-no-crossing", EER).metrics.value("s", "all", "eer", "eer") == 2 / 5


def test_unstated_distance_stops_the_run_even_without_auc(bench):
    assert "distance: true" in run_case(bench, "distance-scores", {"low": at_fmr(0.125)}, status=2).stderr


def test_a_matcher_that_runs_the_wrong_way_stops_the_run_until_that_is_stated(bench):
    samples = write_csv(bench.folder / "samples.csv", ["id", "subject"], zip("abcd", "AABB"))
    np.save(bench.folder / "opposites.npy", [[1.0, 0], [-1, 0], [0, 1], [0, -1]])
    system = {"matcher": "embeddings", "options": {"file": "opposites.npy"}}
    assert "distance: true" in bench.run({"samples": samples, "systems": {"s": system}}, status=2).stderr
    for distance, auc in ((True, 1), (False, 0)):
        run = bench.run({"samples": samples, "systems": {"s": system | {"distance": distance}}})
        assert run.metrics.value("s", "all", "auc", "auc") == auc


def test_unresolvable_fmr_says_what_it_would_take(bench):
    note = run_case(bench, "fmr-below-resolution", {"low": at_fmr("1e-6")}).metrics["s", "all", "low", "fnmr"]["note"]
    assert "cannot be resolved" in note and "1,000,000" in note


@pytest.mark.parametrize(
    "file, cause, output, rate",
    [
        ("scores.csv", "3 mated and no non-mated", "fnmr", 1 / 3),
        ("scores-non-mated.csv", "no mated and 2 non-mated", "fmr", 1 / 2),
    ],
)
def test_one_class_only(bench, file, cause, output, rate):
    assert cause in run_case(bench, "one-class-only", AUC, file, status=2).stderr
    table = run_case(
        bench, "one-class-only", {"fixed": {"metric": "rates_at_threshold", "options": {"threshold": 0.5}}}, file
    ).metrics
    assert {name: table.value("s", "all", "fixed", name) for name in ("fmr", "fnmr")} == {
        "fmr": None,
        "fnmr": None,
        output: rate,
    }


@pytest.mark.parametrize(
    "case, rates",
    [
        (
            "groups-one-threshold",
            {"group=X": (2 / 4, 0), "group=Y": (0, 2 / 4), "probe.group=X&reference.group=Y": (0, None)},
        ),
        (
            "groups-sparse",
            {
                "group=NA": (1 / 2, 1 / 2),
                "group=NO": (None, 0),
                "group=EU": (0, None),
                "group=": (0, 0),
                "group=AS": (0, 1),
            },
        ),
    ],
)
def test_cohorts_share_one_threshold(bench, case, rates):
    table = run_case(bench, case, {"low": at_fmr(0.2)}, cohorts=["group"]).metrics
    for cohort, pair in rates.items():
        rows = [table["s", cohort, "low", output] for output in ("fmr", "fnmr")]
        assert tuple(row["value"] for row in rows) == pair
        assert all(row["note"] if row["value"] is None else row["low"] < row["high"] for row in rows)


def check_point(table, cohort, metric, point):
    assert table.value("s", cohort, "counts", "non_mated") == point["impostor"]
    assert table.value("s", cohort, "counts", "mated") == point["genuine"]
    for output in ("false_matches", "false_non_matches"):
        assert table.value("s", cohort, metric, output) == point[output]


def run_operating_points(bench, yoke, metrics, **keys):
    folder = ORACLES / "operating_points"
    experiment = {
        "subjects": folder / "subjects.csv",
        "systems": {"s": {"scores": folder / "scores.csv"}},
        "metrics": metrics,
    }
    return bench.run(experiment | ({"pairs": {"yoke": yoke}} if yoke else {}) | keys).metrics


@pytest.mark.parametrize("name, right", expected(ORACLES / "operating_points")["yoking"].items())
def test_operating_points_with_yoking(bench, name, right):
    yoke = [attribute for attribute in ("cohort", "gender") if attribute in name]
    table = run_operating_points(
        bench, yoke, AUC | {str(i): at_fmr(point["target_fmr"]) for i, point in enumerate(right["points"])}
    )
    assert table.value("s", "all", "auc", "auc") == pytest.approx(right["auc"], rel=1e-12)
    for i, point in enumerate(right["points"]):
        check_point(table, "all", str(i), point)


def test_operating_points_by_cohort(bench):
    right = expected(ORACLES / "operating_points")
    table = run_operating_points(
        bench, ["cohort"], {"own": at_fmr(0.05, threshold_from="cohort"), "one": at_fmr(0.05)}, cohorts=["cohort"]
    )
    for cohort, point in right["per_cohort_threshold"].items():
        check_point(table, f"cohort={cohort}", "own", point)
        check_point(table, f"cohort={cohort}", "one", right["global_threshold"][cohort])


def test_fmr_is_an_exact_decimal(bench):
    folder = ORACLES / "operating_points"
    table = bench.run(
        {"systems": {"s": {"scores": folder / "floor_trap.csv"}}, "metrics": {"low": at_fmr(0.29)}}
    ).metrics
    check_point(table, "all", "low", expected(folder)["floor_trap"])


def test_bssr1_example(bench):
    real_data("bssr1")
    table = bench.run(ROOT / "examples" / "bssr1.yaml").metrics
    published = {
        "face_c": (0.989089, 457),
        "face_g": (0.982837, 443),
        "finger_left": (0.962829, 444),
        "finger_right": (0.982252, 481),
        "faces": (0.991807, 471),
        "all_four": (0.999949, 516),
    }
    for system, (auc, hits) in published.items():
        assert table.value(system, "all", "auc", "auc") == pytest.approx(auc, abs=5e-7)
        assert table.value(system, "all", "rank1", "hits") == hits
        assert [table.value(system, "all", "counts", count) for count in ("mated", "non_mated")] == [517, 266_772]


def test_demogpairs_example(bench):
    assert len(read_csv(real_data("demogpairs") / "pairs.csv")) == 5460
    table = bench.run(ROOT / "examples" / "demogpairs.yaml").metrics
    for cohort, (mated, non_mated, ir50, lightcnn, false_matches, false_non_matches) in {
        "all": (2730, 2730, 0.983578, 0.984365, 48, 157),
        "ethnicity=asian&gender=female": (455, 130, 0.978867, 0.975503, 9, 33),
        "ethnicity=black&gender=male": (455, 130, 0.986120, 0.988859, 5, 19),
        "ethnicity=white&gender=female": (455, 260, 0.983964, 0.979603, 7, 27),
    }.items():
        assert [table.value("ir50", cohort, "counts", count) for count in ("mated", "non_mated")] == [mated, non_mated]
        assert [table.value(system, cohort, "auc", "auc") for system in ("ir50", "lightcnn")] == pytest.approx(
            [ir50, lightcnn], abs=5e-7
        )
        assert table.value("ir50", cohort, "deployed", "false_matches") == false_matches
        assert table.value("ir50", cohort, "deployed", "false_non_matches") == false_non_matches
