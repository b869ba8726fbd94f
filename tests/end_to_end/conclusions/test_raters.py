"""Ratings as a system: each rater's figures, the mixed ANOVA and stability."""

import numpy as np
import pytest
from harness import ORACLES, ROOT, expected, read_csv, real_data, write_csv
from scipy import stats
from scipy.linalg import helmert

ORACLE = ORACLES / "mixed_anova_unbalanced"
MEASURES = {
    "a_prime_cut2_type3": "a_prime.a_prime",
    "a_prime_cut3_type3": "lenient.a_prime",
    "d_prime_cut2_type3": "d_prime.d_prime",
    "rating_auc_type3": "auc.auc",
}


def rated(bench, keep=lambda row: True, **comparisons):
    rows = [row.values() for row in read_csv(ORACLE / "ratings.csv") if keep(row)]
    write_csv(bench.folder / "ratings.csv", ["rater", "rater_race", "pair_id", "race", "mated", "rating"], rows)
    anova = {"system": "humans", "between": "rater_race", "within": "race"}
    return bench.run(
        {
            "systems": {"humans": {"ratings": "ratings.csv", "scale": [5, 4, 3, 2, 1], "same": [1, 2]}},
            "metrics": {name: {"metric": name} for name in ("a_prime", "d_prime", "auc")}
            | {"lenient": {"metric": "a_prime", "options": {"threshold": 3}}},
            "comparisons": {name: {"anova": value} | anova for name, value in MEASURES.items()} | comparisons,
        }
    )


def test_each_raters_figures_match_the_oracle(bench):
    metrics = rated(bench).metrics
    for cell in expected(ORACLE)["cells_cut2"]:
        cohort = "rater={participant}&rater_race={participant_race}&race={face_race}".format(**cell)
        outputs = [
            ("a_prime", "hit_rate"),
            ("a_prime", "false_alarm_rate"),
            ("a_prime", "a_prime"),
            ("d_prime", "d_prime"),
            ("auc", "auc"),
        ]
        assert [metrics.value("humans", cohort, *output) for output in outputs] == pytest.approx(
            [cell["hits"] / 20, cell["false_alarms"] / 20, cell["a_prime"], cell["d_prime"], cell["rating_auc"]],
            rel=1e-9,
        )


def test_the_anova_matches_the_oracle(bench):
    run, oracle = rated(bench), expected(ORACLE)
    table = run.comparisons
    for name in MEASURES:
        for term, effect in zip(("between", "within", "interaction"), oracle[name], strict=True):
            found = [table.value(name, term, output) for output in ("f", "df1", "df2", "p", "partial_eta_squared")]
            assert found == pytest.approx([effect[key] for key in ("F", "df1", "df2", "p", "partial_eta2")], rel=1e-9)

    name, interaction = "a_prime_cut2_type3", oracle["interaction"]
    tests = {f"rater_race={race}": effect for race, effect in oracle["simple_effects"].items()}
    for term, test in (tests | {"interaction": interaction | interaction["pooled"]}).items():
        row = table[name, term, "difference"]
        assert [row["value"], row["low"], row["high"], table.value(name, term, "p")] == pytest.approx(
            [test["estimate"], *test["ci"], test["p"]], rel=1e-9
        )
    welch = interaction["welch"]
    assert [
        table.value(name, "interaction", output) for output in ("welch_f", "welch_df2", "welch_p")
    ] == pytest.approx([welch["t"] ** 2, welch["df"], welch["p"]], rel=1e-9)

    (plot,) = (plot for plot in run.datasets("interaction") if plot["keys"]["comparison"] == name)
    means = dict(zip(zip(plot["texts"]["system"], plot["texts"]["cohort"]), plot["numbers"]["value"]))
    assert means == pytest.approx(
        {
            (f"rater_race={cell['participant_race']}", f"race={cell['face_race']}"): cell["a_prime"]
            for cell in oracle["cell_means"]
        }
    )


def test_a_rater_who_saw_one_class_is_undefined_and_left_out(bench):
    run = rated(bench, lambda row: row["participant"] != "p01" or row["match"] == "1")
    row = run.metrics["humans", "rater=p01&rater_race=caucasian&race=caucasian", "a_prime", "a_prime"]
    assert row["value"] is None
    assert "no non-mated pairs" in row["note"]
    assert run.comparisons.value("a_prime_cut2_type3", "interaction", "df2") == 23
    assert any("leaves out 1 of the raters" in warning for warning in run.results["warnings"])


def test_a_rater_with_no_group_is_left_out_of_the_anova(bench):
    def unlabel(row):
        row["participant_race"] *= row["participant"] != "p01"
        return True

    without = rated(bench, lambda row: row["participant"] != "p01").comparisons
    run = rated(bench, unlabel)
    assert run.comparisons == without
    assert any("leaves out 1 of the raters (`p01`)" in warning for warning in run.results["warnings"])


@pytest.mark.parametrize(("rated_pairs", "warned"), [(20, False), (12, True)])
def test_people_and_an_algorithm_on_different_pairs_get_a_warning(bench, rated_pairs, warned):
    write_csv(bench.folder / "s.csv", ["pair_id", "mated", "score"], [[i, i % 2, i % 2 + i / 9] for i in range(20)])
    rows = [[rater, i, int(i % 2 or i == 2 * rater)] for rater in range(3) for i in range(rated_pairs)]
    write_csv(bench.folder / "r.csv", ["rater", "pair_id", "rating"], rows)
    run = bench.run(
        {
            "systems": {"people": {"ratings": "r.csv", "scale": [0, 1], "same": [1]}, "s": {"scores": "s.csv"}},
            "comparisons": {"c": {"difference": "auc.auc", "systems": ["people", "s"]}},
        }
    )
    assert any("not evaluated on the same pairs" in warning for warning in run.results["warnings"]) == warned
    assert run.comparisons["c", "difference", "difference"]["note"] == ""


def test_a_rating_off_the_scale_is_refused_at_its_line(bench):
    write_csv(bench.folder / "r.csv", ["rater", "pair_id", "mated", "rating"], [["a", 1, 1, 2], ["a", 2, 0, 6]])
    stderr = bench.run({"systems": {"humans": {"ratings": "r.csv", "scale": [5, 4, 3, 2, 1]}}}, status=2).stderr
    assert "r.csv:3" in stderr
    assert "scale" in stderr


def test_one_group_of_raters_gives_no_anova(bench):
    row = rated(bench, lambda row: row["participant_race"] == "caucasian").comparisons[
        "rating_auc_type3", "interaction", "f"
    ]
    assert row["value"] is None
    assert "two groups of raters" in row["note"]


def test_stability_over_two_cohorts_is_the_size_of_their_difference(bench):
    cohorts = [f"rater_race=caucasian&race={race}" for race in ("caucasian", "east_asian")]
    table = rated(
        bench,
        steady={"stability": "auc.auc", "systems": ["humans"], "across": "race", "between": "rater_race"},
        gap={"difference": "auc.auc", "system": "humans", "cohorts": cohorts},
    ).comparisons
    gap, spread = table["gap", "difference", "difference"], table["steady", "humans (rater_race=caucasian)", "range"]
    assert gap["value"] > 0
    assert [spread["value"], spread["low"], spread["high"]] == pytest.approx(
        [gap["value"], max(gap["low"], 0), gap["high"]]
    )


def test_real_people_and_matchers_are_compared_on_the_same_pairs(bench):
    folder = real_data("demogpairs")
    pairs = {row["pair_id"]: row for row in read_csv(folder / "pairs.csv")}
    ratings = read_csv(folder / "ratings.csv")
    metrics = bench.run(ROOT / "examples" / "demogpairs" / "humans.yaml").metrics

    def auc(scored):
        mated, others = ([float(score) for pair, score in scored if pairs[pair]["mated"] == truth] for truth in "10")
        return sum((a > b) + (a == b) / 2 for a in mated for b in others) / len(mated) / len(others)

    assert metrics.value("humans", "all", "auc", "auc") == pytest.approx(
        auc([(row["pair_id"], row["rating"]) for row in ratings])
    )
    for matcher in ("ir50", "lightcnn"):
        scored = {(row["pair_id"], pairs[row["pair_id"]][matcher]) for row in ratings}
        assert len(scored) == 540
        assert metrics.value(matcher, "all", "auc", "auc") == pytest.approx(auc(scored))


def test_three_groups_by_three_levels_match_a_multivariate_regression(bench):
    random = np.random.default_rng(4)
    groups = np.repeat([0, 1, 2], [7, 4, 5])
    hits = random.binomial(30, [0.5, 0.6, 0.7] + np.outer(groups, [0.05, 0, -0.05]))
    rows = [
        [rater, group, f"{level}-{mated}-{trial}", level, mated, int(mated and trial < hits[rater, level])]
        for rater, group in enumerate(groups)
        for level in range(3)
        for mated in (0, 1)
        for trial in range(30)
    ]
    write_csv(bench.folder / "ratings.csv", ["rater", "rater_group", "pair_id", "level", "mated", "rating"], rows)
    table = bench.run(
        {
            "systems": {"humans": {"ratings": "ratings.csv", "scale": [0, 1], "same": [1]}},
            "metrics": {"a": {"metric": "a_prime"}},
            "comparisons": {
                "c": {"anova": "a.hit_rate", "system": "humans", "between": "rater_group", "within": "level"}
            },
        }
    ).comparisons

    # Type III: drop one term's columns from a sum-coded design, for each orthonormal contrast of the levels.
    design = np.array([[1, 1, 0], [1, 0, 1], [1, -1, -1]])[groups]
    mean, contrasts = np.split(hits / 30 @ helmert(3, full=True).T, [1], axis=1)

    def residuals(outcomes, columns):
        return outcomes - design[:, columns] @ np.linalg.lstsq(design[:, columns], outcomes, rcond=None)[0]

    for term, outcomes, kept in (
        ("between", mean, [0]),
        ("within", contrasts, [1, 2]),
        ("interaction", contrasts, [0]),
    ):
        error = residuals(outcomes, [0, 1, 2])
        products, df = error.T @ error, 3 - len(kept)
        f = ((residuals(outcomes, kept) ** 2).sum() / products.trace() - 1) * 13 / df
        dimensions = products.trace() ** 2 / (products**2).sum()  # Greenhouse and Geisser's.
        assert [table.value("c", term, output) for output in ("f", "df1", "df2", "p")] == pytest.approx(
            [f, df * dimensions, 13 * dimensions, stats.f.sf(f, df * dimensions, 13 * dimensions)]
        )
