"""One set of comparisons in many shapes. Each is read as it stands, or stops with advice that is then followed."""

import itertools
import re

import numpy as np
import pytest
from naive import Roc
from shapes import (
    DRAW,
    FORGED,
    MATED,
    OTHER_EYE,
    OTHERS,
    PAIRS,
    PEOPLE,
    SAMPLES,
    SHOTS,
    bare,
    evaluate,
    figures,
    follow,
    joined,
    lists,
    right,
    rows,
    save,
    table,
)

HISTOGRAM = np.bincount(np.random.default_rng(1).binomial(60, 0.3, 5000), minlength=60)
UNKNOWN = [((-2, k), (-2, k + 1), 0.2 + k / 50) for k in range(6)]

READ = {
    "a decision beside a label": table("img1,img2,score,label,prediction", "{a},{b},{s},{t},{cut:d}"),
    "a decision beside subjects": table("person_a,person_b,match,score", "{p},{q},{cut},{s}"),
    "a decision on another column": table("is_match,dist,flag", "{cut},{d},{T}"),
    "two truths that agree": table("label,ground_truth,similarity", "{t},{word},{s}"),
    "an inverted name": table("first_image,second_image,is_impostor,score", "{a},{b},{f},{s}"),
    "names in another language": table("bild_eins;bild_zwei;gleich;wert", "{a};{b};{t};{s}"),
    "a second flag": table("same_person,glasses,score", "{t},{coin},{s}"),
    "a flag of one side": table("image_path,claimed_identity,is_genuine,score,latency_ms", "{a},u{q},{T},{s},{n}.5"),
    "classes for subjects": table("query_label,gallery_label,sim", "{p},{q},{s}"),
    "a digit within the name": table("img1_path,img2_path,y_true,y_pred,cosine", "{a},{b},{t},{cut:d},{s}"),
    "unnamed ids and attributes": table("fold,p1,p2,label,g1,g2,ids1,ids2,score", "1,{a},{b},{t},M,M,{p},{q},{s}"),
    "file names within subjects": table("subject1,image1,subject2,image2,score", "{p},{i}.jpg,{q},{j}.jpg,{s}"),
    "a constant model": table(
        "image1,image2,verified,distance,threshold,model,label", "{a},{b},{cut},{d},1.15,ArcFace,{t}"
    ),
    "the enrolled model": table("model,segment,key,score", "m{p}_{i},x{q}_{j},{kaldi},{s}"),
    "one side's subjects": table("target,clip_speaker,clip_id,is_genuine,score", "u{p},u{q},{b},{T},{s}"),
    "attack types": table(
        "bio_ref_subject_id,probe_subject_id,probe_key,probe_attack_type,score",
        "{p},{q},{b},,{s}",
        rows("{p},{q},{b},print,{s}", FORGED),
    ),
    "bob's older names": table(
        "bio_ref_reference_id,probe_reference_id,probe_key,probe_attack_type,score",
        "{p},{q},{b},,{s}",
        rows("{p},{q},{b},mask,{s}", FORGED),
    ),
    "a flag for attacks": table("label,is_spoof,score", "{t},0,{s}", rows("1,1,{s}", FORGED)),
    "a flag for live samples": table("label,is_live,score", "{t},True,{s}", rows("0,False,{s}", FORGED)),
    "forgeries among the labels": table(
        "user_a,user_b,type,score", "{p},{q},{word},{s}", rows("{p},{q},skilled forgery,{s}", FORGED)
    ),
    "truth by eye": table("subject_1,eye_1,subject_2,eye_2,mated,hamming_distance", "{p},L,{q},L,{t},{d}"),
    "WeSpeaker": bare("{a} {b} {s} {kaldi}"),
    "trials with scores": bare("{t} {a} {b} {s}"),
    "scores, then labels": bare("{a},{b},{s},{T}"),
    "the score first": bare("{s} {t} {a} {b}"),
    "whole scores": bare("{a}\t{b}\t{whole}\t{t}"),
    "row numbers": bare("{n},{t},{s}"),
    "bars": bare("{a}|{b}|{t}|{s}"),
    "savetxt": bare("{t:.18e} {s:.18e}"),
    "SASV": bare("LA_{p}_{i} LA_E_{q}_{j} bonafide {kaldi} {s}", rows("LA_{p}_{i} LA_E_{n} A07 spoof {s}", FORGED)),
    "ASVspoof 5": joined(
        "E_{p}_{i}\tx{q}_{j}\t-\t-\t{s}",
        "E_{p}_{i}\tx{q}_{j}\tbonafide\t{kaldi}",
        "spk\tfilename\tcm-score\tasv-score\tsasv-score\n",
        "spk\tfilename\tcm-label\tasv-label\n",
        extra=(rows("E_{p}_{i}\tx{q}_{j}\t-\t-\t{s}", FORGED), rows("E_{p}_{i}\tx{q}_{j}\tspoof\tspoof", FORGED)),
    ),
    "IJB's matches": joined("{p}{i},{q}{j},{s}", "{p}{i} {q}{j} {t}", "TEMPLATE_ID1,TEMPLATE_ID2,SCORE\n"),
    "sides the other way round": joined("{b},{a},{s}", "{a} {b} {t}", "utt1,utt2,score\n"),
    "ids under unknown names": joined(
        "e{p}_{i},t{q}_{j},{s}", "e{p}_{i},t{q}_{j},{t}", "src,dst,score\n", "src,dst,same\n"
    ),
    "true pairs alone": {"s.txt": rows("e{p}_{i} t{q}_{j} {s}"), "t.txt": rows("e{p}_{i} t{q}_{j}", MATED)},
    "scores outside the trials": joined(
        "{a} {b} {s}", "{t} {a} {b}", extra=("new.jpg u1_1.jpg 9\nu1_0.jpg u1_0.jpg 1\n", "")
    ),
    "named pairs": joined("{a}+{b} {s}", "{a}+{b} {t}"),
    "parallel words": joined("{s}", "{word}", order=PAIRS),
    "parallel columns": joined("{n},{s}", "{n},{T}", ",0\n", ",0\n", PAIRS),
    "parallel headed columns": joined("{s}", "{t}", "score\n", "issame\n", PAIRS),
    "parallel labels with attacks": joined("{s}", "{kaldi}", order=PAIRS, extra=("0.9\n" * 5, "spoof\n" * 5)),
    "CALFW": joined("{s}", "{a} {t}\n{b} {t}", order=PAIRS),
    "two lists side by side": {
        "s.csv": "Impostor scores,Genuine scores\n"
        + "".join(
            f"{other[2]},{mated[2]}\n" for other, mated in itertools.zip_longest(OTHERS, MATED, fillvalue=[""] * 3)
        )
    },
    "re-identification's sides": table("q_pid,g_pid,q_camid,g_camid,dist", "{p},{q},1,2,{d}"),
    "LFW's columns": table("name1,imagenum1,name2,imagenum2,cos_sim", "N{p},{i},N{q},{j},{s}"),
    "numbers as ids": joined("{p}{i} {q}{j} {s}", "{t} {p}{i} {q}{j}"),
    "one name for each trial": joined(
        "T{p}{i}x{q}{j},{s}", "T{p}{i}x{q}{j},{kaldi}", "filename,llr\n", "filename,key\n"
    ),
    "a key that describes its trials": joined(
        "LA_{p}{i} E_{q}{j} {s}",
        "LA_{p}{i} E_{q}{j} codec{coin} tx bonafide {kaldi} notrim eval",
        extra=(
            rows("LA_{p}{i} E_{q}{j} {s}", FORGED),
            rows("LA_{p}{i} E_{q}{j} codec1 tx A07 spoof notrim eval", FORGED),
        ),
    ),
    "two tables by name": lists("{s},{a},{b}", "score,img1,img2\n"),
    "two lists with ids": lists("{a} {b} {s}"),
    "two lists of distances": lists("{n},{d}", ",distance\n"),
    "two lists from R": lists('"{n}",{s}', '"","x"\n'),
    "positives and negatives": {"pos.txt": rows("{s}", MATED), "neg.txt": rows("{s}", OTHERS)},
    "source and target": table(
        "source-subject-id,source-data,target-subject-id,target-data,sim", "{p},{a},{q},{b},{s}"
    ),
    "claimed and actual speakers": table("actual_speaker,claimed_speaker,score", "{p},{q},{s}"),
    "claimed and true identities": table("claimed_identity,true_identity,score", "{q},{p},{s}"),
    "a column that describes only mated pairs": {
        "s.csv": "user1,user2,lapse,score\n"
        + rows("{p},{q},long,{s}", sorted(MATED, key=lambda pair: pair[2])[:18])
        + rows("{p},{q},short,{s}", sorted(MATED, key=lambda pair: pair[2])[18:])
        + rows("{p},{q},,{s}", OTHERS)
    },
    "people called ids": table("p1,p2,label,id1,id2,score", "{a},{b},{t},{p},{q},{s}"),
    "a space before the comma": bare("{a} ,{b},{t},{s}"),
    "both ids in one cell": joined("{a} {b},{s}", "{a} {b} {t}", "Id,Category\n"),
    "both ids in one cell, against Kaldi's order": joined("{a}-{b},{s}", "{a} {b} {kaldi}", "img_pair,prob\n"),
    "pairs under an unknown name": joined(
        "{a}-{b},{s}", "{a}-{b},{t}", "img_pair,is_related\n", "img_pair,is_related\n"
    ),
    "numbered pairs in another order": joined(
        "{p}0{i}0{q}0{j},{s}", "{p}0{i}0{q}0{j},{t},Public", "id,match\n", "id,match,Usage\n"
    ),
    "numbered trials in another order": joined(
        "{p}0{i}0{q}0{j},{s}", "{p}0{i}0{q}0{j},{t}", "trial_id,score\n", "trial_id,label\n"
    ),
    "rows numbered from 0 and from 1": {
        "s.csv": "id,score\n" + rows("{n},{s}"),
        "t.csv": "id,label\n" + rows("{n},{t}", start=1),
    },
    "artefacts beside real presentations": table(
        "user1,user2,presentation,score", "{p},{q},real,{s}", rows("{p},{q},print,{s}", FORGED)
    ),
    "random and skilled forgeries": {
        "s.csv": "forgery_type,score,label\n"
        + rows("genuine,{s},1", MATED)
        + rows("random,{s},0", OTHERS)
        + rows("skilled,{s},0", FORGED)
    },
    "classes in phrases": {
        "s.csv": "trial_type,score\n"
        + rows("genuine pair,{s}", MATED)
        + rows("zero-effort impostor,{s}", OTHERS)
        + rows("spoof impostor,{s}", FORGED)
    },
    "measurements beside the scores": table("similarity,label,elapsed_s,det_conf", "{s},{t},{n}.5,0.{n}1"),
    "a count beside the distances": table("is_genuine,distance_l1,inliers", "{t},{d},{whole}"),
    "a numbered person beside the scores": table("identity,is_genuine,lbph", "{q},{t},{s}"),
    "outcomes for truth": {
        "s.csv": "output,score\n"
        + "".join(f"{['TN', 'FP', 'FN', 'TP'][2 * (a[0] == b[0]) + (s > 0.35)]},{s}\n" for a, b, s in PAIRS)
    },
    "ASVspoof's systems": table(
        "spk_enroll,spk_test,system_id,score", "{p},{q},-,{s}", rows("{p},{q},A07,{s}", FORGED)
    ),
    "LFW's lines with scores": {
        "s.txt": rows("N{p}\t{i}\t{j}\t{s}", MATED) + rows("N{p}\t{i}\tN{q}\t{j}\t{s}", OTHERS)
    },
    "LFW's lines with no count": {
        "s.txt": rows("{s}", MATED + OTHERS),
        "t.txt": rows("N{p}\t{i}\t{j}", MATED) + rows("N{p}\t{i}\tN{q}\t{j}", OTHERS),
    },
    "ids without their extensions": joined("u{p}_{i} u{q}_{j} {s}", "{t} {a} {b}"),
    "ids below other folders": joined("/data/n{p}/{i}.wav /data/n{q}/{j}.wav {s}", "{t} n{p}/{i}.m4a n{q}/{j}.m4a"),
    "known matches and non-matches": {"LLR_KM.csv": rows("{s}", MATED), "LLR_KNM.csv": rows("{s}", OTHERS)},
    "poses to the left and right": table("user1,pose1,user2,pose2,score", "{p},left,{q},right,{s}"),
    "trials with a level of noise": joined(
        "{a},{b},{s}", "{a},{b},{t},{i}5", "utt1,utt2,score\n", "utt1,utt2,label,snr\n"
    ),
    "a measurement that tells nothing": table("label,dtw_distance,offset", "{t},{d},0.{coin}5"),
    "a comment that names the columns": {
        "s.txt": "# <speaker_id> <utterance_id> <score> <trial type>\n" + rows("{a} {b} {s} {kaldi}")
    },
    "a system that was never run": table("label,plain_score,secure_score", "{t},{s},"),
    "bands of the scores": table("label,score,verdict", "{t},{s},band{cut:d}"),
}

# The files, the flag that the advice must give, and which of its mentions is right for them.
ADVISED = {
    "only a decision": (table("img1,img2,is_match,score", "{a},{b},{cut},{s}"), "--subject-from", 0),
    "two truths": (table("mated,same_person,score", "{t},{coin},{s}"), "--mated-if", 0),
    "a label that is not the truth": (table("user1,user2,label,score", "{p},{q},{coin},{s}"), "--ignore", 0),
    "forgeries": (
        table("user1,user2,genuine,score", "{p},{q},{t},{s}", rows("{p},{q},0,{s}", FORGED)),
        "--conflicts",
        0,
    ),
    "unknown truth": (table("label,score", "{t},{s}", rows("-1,{s}", FORGED)), "--omit", 0),
    "a third word": (table("label,score", "{word},{s}", rows("not sure,{s}", FORGED)), "--omit", 0),
    "codes for classes": (table("class,score", "{code},{s}"), "--mated-if", 0),
    "zero for same": (table("label,distance", "{f},{d}"), "--mated-if", 0),
    "zero for same, with similarities": (table("label,score", "{f},{s}"), "--mated-if", 0),
    "a similarity called a distance": (table("label,distance", "{t},{s}"), "--similarity", 0),
    "undeclared distances": (table("label,score", "{t},{d}"), "--distance", 0),
    "subjects as ids": (table("id1,id2,score", "{p},{q},{s}"), "--labels", 0),
    "subjects in the ids": (table("probe,gallery,score", "{a},{b},{whole}"), "--subject-from", 0),
    "two numbers": (bare("{a} {b} {t} {s} 0.{coin}5"), "--header", 0),
    "four ids": (bare("{a} {b} u{p} u{q} {kaldi} {s}"), "--header", 0),
    "the truth first, or bob": (
        {"s.txt": rows("{t} <{p}{i}> {q}{j} {s}").replace("<10>", "1").replace("<", "").replace(">", "")},
        "--header",
        0,
    ),
    "a decision called the truth": (table("img1,img2,score,same_person", "{a},{b},{s},{low}"), "--subject-from", 0),
    "several kinds of each class": (table("stratum,cosine", "{word}_view{coin},{s}"), "--mated-if", 0),
    "easy and hard pairs": (
        {"s.csv": "pair_type,score\n" + rows("level{coin}_positive,{s}", MATED) + rows("hard_negative,{s}", OTHERS)},
        "--mated-if",
        0,
    ),
    "one and two": (table("score,label", "{s},{code}"), "--mated-if", 0),
    "letters for classes": (table("Score,Type", "{s},c{f}"), "--mated-if", 0),
    "a flag for impostors with no name": (bare("u{p} {f} {s}"), "--mated-if", 0),
    "subjects in the names of files in a folder": (bare("{whole} x/{a} x/{b}"), "--subject-from", 0),
    "subjects in the last folder": (bare("lfw/u{p}/{i}.jpg lfw/u{q}/{j}.jpg {s}"), "--subject-from", 0),
    "a decision with no name": (bare("{a} {b} {s} {low:d}"), "--subject-from", 0),
    "a decision and the truth with no names": (bare("{s},{cut:d},{t}"), "--header", 0),
    "subjects under unknown names": (table("usuario1;usuario2;puntos", "u{p};u{q};{s}"), "--names", 0),
    "forgeries under an unknown name": (
        table("writer_a,writer_b,sig,score", "{p},{q},G,{s}", rows("{p},{q},F,{s}", OTHER_EYE)),
        "--omit",
        0,
    ),
    "numbered subjects under unknown names": (table("Stored,Presented,Correlation", "{p},{q},{s}"), "--names", 0),
    "subjects beside a decision": (table("Receiver_ID,Sender_ID,score,Is_Match", "{p},{q},{s},{cut}"), "--names", 0),
    "the other class's probability": (table("label,prob_0,prob_1", "{t},{d},{s}"), "--set", 1),
    "two lists whose names say nothing": ({"a.txt": rows("{s}", OTHERS), "b.txt": rows("{s}", MATED)}, "--mated", 1),
    "numbered people and shots with no names": (bare("{p} {i} {q} {j} {t} {s}"), "--header", 0),
    "subjects before a letter": (bare("0{p}d{i}.jpg 0{q}d{j}.jpg {s}"), "--subject-from", 0),
    "lists under an unknown name": (lists("{s}", "array\n"), "--column", 0),
    "trials with ids, and scores with only their names": (
        joined("t{p}{i}x{q}{j},{s}", "t{p}{i}x{q}{j},{a},{b},{t}", "trial_id,score\n", "trial_id,utt1,utt2,label\n"),
        "--names",
        0,
    ),
    "bob with commas": (bare("u{p},u{q},{b},{s}"), "--header", 0),
    "no attacks but forgeries": (
        {"s.csv": "type,score\n" + rows("genuine,{s}", MATED) + rows("forgery,{s}", OTHERS)},
        "--attacks",
        0,
    ),
}


@pytest.mark.parametrize("shape", READ)
def test_a_shape_is_read_as_it_stands(bench, shape):
    run = evaluate(bench, *save(bench, READ[shape]))
    assert len({key[0] for key in run.metrics}) == 1
    assert figures(run) == right()


@pytest.mark.parametrize("shape", ADVISED)
def test_following_the_advice_gives_the_right_figures(bench, shape):
    files, flag, mention = ADVISED[shape]
    assert figures(follow(bench, save(bench, files), flag, mention)) == right()


@pytest.mark.parametrize("files", [bare("u{p},{f},{d}"), table("label,score", "{f},{d}")])
def test_declared_distances_with_labels_that_run_the_other_way(bench, files):
    assert figures(follow(bench, [*save(bench, files), "--distance"], "--mated-if")) == right()


def test_rows_that_are_wider_than_a_header_of_no_names_are_refused(bench):
    assert "s.csv:" in evaluate(bench, *save(bench, {"s.csv": ",B\nA,..,0.8\n"}), status=2).stderr


def test_the_advised_key_works_as_the_flag_does(bench):
    save(bench, ADVISED["unknown truth"][0])
    key = re.search(r"`(omit: .*?)`", bench.run("systems: {s: {scores: s.csv}}", status=2).stderr)[1]
    assert figures(bench.run(f"systems: {{s: {{scores: s.csv, {key}}}}}")) == right()


def test_the_log_and_the_resolved_experiment_state_the_reading(bench):
    save(bench, table("bild_eins,bild_zwei,gleich,notiz,distance", "{a},{b},{t},x,{d}"))
    run = bench.run("systems: {s: {scores: s.csv}}")
    assert (
        "probe from `bild_eins`, reference from `bild_zwei`, truth from `gleich`, "
        "scores from `distance`; not used: `notiz`" in run.stderr
    )
    resolved = (run.out / "experiment.yaml").read_text()
    assert "names: {mated: gleich, probe_id: bild_eins, reference_id: bild_zwei}" in resolved
    assert "distance: true" in resolved


def test_attacks_are_counted(bench):
    assert f"{PEOPLE} attacks" in "".join(evaluate(bench, *save(bench, READ["attack types"])).results["remarks"])


def stacked(header, form):
    return {
        "s.csv": header
        + "\n"
        + rows(form.replace("@", "one"))
        + rows(form.replace("@", "two").replace("{s}", "{whole}"), MATED + OTHERS[:99])
    }


@pytest.mark.parametrize("column", ["model", "Matcher Name", "algorithm"])
def test_a_long_table_holds_a_system_for_each_model(bench, column):
    run = evaluate(bench, *save(bench, stacked(f"{column},label,score", "@,{t},{s}")))
    assert (figures(run, "one"), figures(run, "two")) == (right(), right(others=OTHERS[:99]))
    assert "only: {" in bench.run("systems: {s: {scores: s.csv}}", status=2).stderr


@pytest.mark.parametrize("second", ["{whole}", "{s}1"])
def test_the_scores_show_that_an_unknown_column_names_systems(bench, second):
    files = table("label,run,score", "{t},one,{s}", rows("{t},two," + second))
    run = follow(bench, save(bench, files), "--systems-from")
    assert figures(run, "one") == right() and figures(run, "two") == pytest.approx(figures(run, "one"), abs=1e-3)
    assert figures(follow(bench, list(files), "--ignore"))[:2] == [2 * len(MATED), 2 * len(OTHERS)]


@pytest.mark.parametrize("order", [list, sorted])
def test_cohorts_of_one_size_are_not_taken_for_systems(bench, order):
    draw = np.random.default_rng(5)
    lines = [
        f"{t},{site},{score:.4f}\n"
        for shift, site in enumerate(["north", "south"])
        for t in (0, 1)
        for score in order(draw.normal(3 * t + shift, 1 + shift / 2, 300))
    ]
    assert figures(evaluate(bench, *save(bench, {"s.csv": "label,site,score\n" + "".join(lines)})))[:2] == [600, 600]


def test_classes_that_happen_not_to_overlap_are_no_decision(bench):
    draw = np.random.default_rng(6)
    others, mated = draw.normal(size=50_000), draw.normal(size=5000)
    mated += others.max() - mated.min() + 1e-3
    lines = [f"{t},{score}\n" for t, scores in enumerate([others, mated]) for score in scores]
    assert figures(evaluate(bench, *save(bench, {"s.csv": "label,score\n" + "".join(lines)})))[2] == 1


def test_a_small_number_beside_the_scores_tells_repeats_apart(bench):
    files = table("k,img1,img2,label,similarity", "10,{a},{b},{t},{s}", rows("20,{a},{b},{t},{whole}"))
    assert figures(follow(bench, save(bench, files), "--systems-from"), "20") == right()


@pytest.mark.parametrize("order", "CF")
def test_a_narrow_array_is_a_table(bench, order):
    np.save(bench.folder / "s.npy", np.array([[s, a[0] == b[0]] for a, b, s in PAIRS], order=order))
    assert figures(evaluate(bench, "s.npy")) == right()
    for name, pairs in {"genuine.npy": MATED, "impostor.npy": OTHERS}.items():
        cells = [line.split() for line in rows("{a} {b} {s}", pairs).splitlines()]
        np.save(bench.folder / name, np.array(cells, order=order))
    assert figures(evaluate(bench, "genuine.npy", "impostor.npy")) == right()


def save_embeddings(bench, labels):
    """Gives the figures of their cosines."""
    vectors = np.random.default_rng(8).normal(size=(PEOPLE, 16)).repeat(SHOTS, axis=0)
    vectors += np.random.default_rng(9).normal(size=vectors.shape)
    np.save(bench.folder / "e.npy", vectors)
    np.savetxt(bench.folder / "e.csv", np.c_[vectors, np.arange(len(SAMPLES)) // SHOTS], ["%f"] * 16 + ["%d"], ",")
    (bench.folder / "labels.txt").write_text("".join(labels.format(p=p, i=i) + "\n" for p, i in SAMPLES))
    unit = dict(zip(SAMPLES, vectors / np.linalg.norm(vectors, axis=1)[:, None], strict=True))
    return right(*([(unit[a] @ unit[b],) for a, b, _ in pairs] for pairs in (MATED, OTHERS)))


@pytest.mark.parametrize(
    "labels",
    ["s{p}-{i} s{p}", "{p},faces/n{p}/{i}.png", "{p}{i}00.jpg {p}", "{p}", "Ann Lee{p}", "1\tn{p}/{i}.png\t{p}"],
)
def test_labels_of_embeddings_need_no_header(bench, labels):
    expected = save_embeddings(bench, labels)
    assert figures(evaluate(bench, "e.npy", "--samples", "labels.txt")) == expected
    assert figures(evaluate(bench, "e.npy", "labels.txt")) == expected


def test_one_name_may_stand_above_all_the_dimensions(bench):
    expected = save_embeddings(bench, "")
    files = {"e.csv": "embedding,label\n" + (bench.folder / "e.csv").read_text()}
    assert figures(evaluate(bench, *save(bench, files))) == expected


def test_files_that_are_named_like_one_sides_are_the_others(bench):
    run = evaluate(bench, *save(bench, table("ref_file,com_file,sc,lab", "{a},{b},{s},{t}")))
    assert "probe from `com_file`" in run.stderr and figures(run) == right()


def test_labels_of_embeddings_as_pandas_saves_them(bench):
    expected = save_embeddings(bench, "")
    save(bench, {"y.csv": ",0\n" + "".join(f"{n},n{p}\n" for n, (p, _) in enumerate(SAMPLES))})
    assert figures(evaluate(bench, "e.npy", "--samples", "y.csv")) == expected


def test_labels_of_embeddings_may_be_their_paths_or_their_last_column(bench):
    expected = save_embeddings(bench, "faces/n{p}/{i}.png")
    assert figures(follow(bench, ["e.npy", "--samples", "labels.txt"], "--subject-from")) == expected
    assert figures(evaluate(bench, "e.csv")) == expected


@pytest.mark.parametrize("fault, cause", [("", None), ("cell", "`#DIV/0!` is not a number"), ("gap", "side by side")])
def test_a_table_of_embeddings_loses_no_dimension(bench, fault, cause):
    expected = save_embeddings(bench, "")
    lines = [[f"e{15 - k}" for k in range(16)] + ["person"]]
    lines += [line.split(",") for line in (bench.folder / "e.csv").read_text().split()]
    if fault == "cell":
        lines[2][3] = "#DIV/0!"
    for line in lines if fault == "gap" else []:
        line.insert(12, line.pop())
    run = evaluate(bench, *save(bench, {"e.csv": "\n".join(map(",".join, lines))}), status=2 if cause else 0)
    assert cause in run.stderr if cause else figures(run) == expected


def test_a_model_spelled_two_ways_is_one_system(bench):
    text = stacked("model,label,score", "@,{t},{s}")["s.csv"].replace("two", "TWO", 3)
    assert figures(evaluate(bench, *save(bench, {"s.csv": text})), "TWO") == right(others=OTHERS[:99])


def test_repeats_that_another_column_tells_apart_may_be_systems(bench):
    run = follow(bench, save(bench, stacked("img1,img2,setup,label,score", "{a},{b},@,{t},{s}")), "--systems-from")
    assert (figures(run, "one"), figures(run, "two")) == (right(), right(others=OTHERS[:99]))


def test_kept_repeats_do_not_become_failures_of_the_trials(bench):
    again = [(a, b, s + 0.01) for a, b, s in MATED]
    files = joined("{a} {b} {s}", "{t} {a} {b}", extra=(rows("{a} {b} {s}", again), rows("{t} {a} {b}", again)))
    assert figures(follow(bench, save(bench, files), "--repeats")) == right(MATED + again)


def test_ids_that_are_numbered_for_each_side(bench):
    scores = DRAW.normal(size=(9, 9)) + 2 * np.eye(9)
    lines = "".join(f"{a}.jpg,{b}.jpg,{int(a == b)},{scores[a, b]}\n" for a in range(9) for b in range(9))
    run = follow(bench, save(bench, {"s.csv": "probe,gallery,label,score\n" + lines}), "--labels")
    assert figures(run) == [9, 72, Roc(np.diag(scores), scores[~np.eye(9, dtype=bool)]).auc()]


@pytest.mark.parametrize("name", ["-1", "unknown", "NA", "0000", "999"])
def test_a_placeholder_is_no_person(bench, name):
    nobody = UNKNOWN + [((-2, k), (-2, k + 2), 0.1) for k in range(10, 40)]
    files = table(
        "img1,img2,id_of_a,person1,person2,score",
        "{a},{b},,{p},{q},{s}",
        rows(f"{{a}},{{b}},,{name},{name},{{s}}", nobody),
    )
    assert figures(follow(bench, save(bench, files), "--placeholders")) == right(others=OTHERS + nobody)
    assert figures(follow(bench, list(files), "--placeholders", 1)) == right(MATED + nobody)


def test_na_is_a_name_if_it_has_as_many_samples_as_others(bench):
    files = table("img1,img2,person1,person2,score", "{a},{b},<{p}>,<{q}>,{s}")
    assert figures(evaluate(bench, *save(bench, {"s.csv": files["s.csv"].replace("<3>", "NA")}))) == right()


@pytest.mark.parametrize("truth, form", [("subject_a,subject_b", "{p},{q}"), ("label", "{t}")])
def test_another_finger_is_not_mated(bench, truth, form):
    files = table(f"{truth},finger_a,finger_b,score", form + ",2,2,{s}", rows(form + ",2,7,{s}", FORGED))
    assert figures(follow(bench, save(bench, files), "--instances")) == right(others=OTHERS + FORGED)
    assert figures(follow(bench, list(files), "--instances", 1)) == right(MATED + FORGED)


@pytest.mark.parametrize("first, second, status", [("L", "R", 2), ("probe", "gallery", 0)])
def test_a_side_is_an_eye_or_a_hand_only_if_it_is_left_or_right(bench, first, second, status):
    files = table("user1,side1,user2,side2,score", f"{{p}},{first},{{q}},{second},{{s}}")
    assert ("--instances" in evaluate(bench, *save(bench, files), status=status).stderr) == bool(status)


def test_the_scores_show_that_unknown_columns_name_an_eye(bench):
    files = table(
        "user1,auge_1,user2,auge_2,score", "{p},links,{q},links,{s}", rows("{p},rechts,{q},links,{s}", OTHER_EYE)
    )
    assert figures(follow(bench, save(bench, files), "--names")) == right(others=OTHERS + OTHER_EYE)
    assert figures(follow(bench, list(files), "--ignore")) == right(MATED + OTHER_EYE)


@pytest.mark.parametrize("header, good, bad", [("status", "OK", "FTE"), ("error", "", "no face"), ("found", "1", "0")])
def test_a_status_that_goes_with_the_best_score_marks_failures(bench, header, good, bad):
    files = table(f"img1,img2,label,distance,{header}", "{a},{b},{t},{d}," + good, f"x.jpg,y.jpg,0,0,{bad}\n")
    assert figures(follow(bench, save(bench, files), "--failure")) == right(others=[*OTHERS, (np.nan,)])


@pytest.mark.parametrize("form", ["{p},{q}.0", "{p:03d},{q}", "S{p},s{q}"])
def test_subjects_that_the_sides_spell_apart(bench, form):
    files = table("user1,user2,score", form + ",{s}")
    assert "spell their subjects differently" in evaluate(bench, *save(bench, files), status=2).stderr
    assert figures(follow(bench, list(files), "--labels")) == right()


def square(samples):
    scores = np.zeros((len(samples), len(samples)))
    for a, b, s in PAIRS:
        scores[samples.index(a), samples.index(b)] = scores[samples.index(b), samples.index(a)] = s
    return scores + np.eye(len(samples))


def test_eyes_and_attacks_in_a_sample_table(bench):
    samples = [*SAMPLES, (0, 7), (1, 7)]
    np.save(bench.folder / "s.npy", square(samples))
    lines = [f"{s}_{k},{s},{'LR'[k == 2]},{'print' if k == 7 else ''}\n" for s, k in samples]
    save(bench, {"t.csv": "id,subject,eye,attack_type\n" + "".join(lines)})
    run = follow(bench, ["s.npy", "--samples", "t.csv"], "--instances")
    other_eye = [pair for pair in MATED if pair[1][1] == 2]
    assert figures(run) == right([pair for pair in MATED if pair not in other_eye], OTHERS + other_eye)
    assert "2 samples that are attacks" in run.stderr


def test_a_symmetric_matrix_by_subject_holds_each_sample_against_itself(bench):
    labels = [f"u{s}" for s, _ in SAMPLES]
    lines = [",".join([label, *map(str, row)]) + "\n" for label, row in zip(labels, square(SAMPLES))]
    assert figures(evaluate(bench, *save(bench, {"s.csv": ",".join(["", *labels]) + "\n" + "".join(lines)}))) == right()


def test_a_matrix_and_its_labels_as_pandas_numbers_them(bench):
    lines = [",".join(map(str, [n, *row])) + "\n" for n, row in enumerate(square(SAMPLES))]
    header = ",".join(["", *map(str, range(len(SAMPLES)))]) + "\n"
    labels = ",label\n" + "".join(f"{n},n{s}\n" for n, (s, _) in enumerate(SAMPLES))
    save(bench, {"s.csv": header + "".join(lines), "t.csv": labels})
    assert figures(follow(bench, ["s.csv", "--samples", "t.csv"], "--names", 1)) == right()


def test_a_symmetric_matrix_by_sample_is_told_where_its_subjects_are(bench):
    labels = [f"u{s}-{k}" for s, k in SAMPLES]
    lines = [",".join([label, *map(str, row)]) + "\n" for label, row in zip(labels, square(SAMPLES))]
    files = {"s.csv": ",".join(["", *labels]) + "\n" + "".join(lines)}
    assert figures(follow(bench, save(bench, files), "--subject-from")) == right()


@pytest.mark.parametrize(
    "column, form, marker", [("distance", "{d}", -1), ("score", "{s}", 9999), ("dist", "{d}", -999)]
)
@pytest.mark.parametrize("failed", [1, 2000])
def test_a_marker_that_would_be_the_best_match(bench, column, form, marker, failed):
    files = table(f"label,{column}", "{t}," + form, f"0,{marker}\n" * failed)
    assert figures(follow(bench, save(bench, files), "--failure")) == right(others=OTHERS + [(np.nan,)] * failed)
    if failed == 1:
        assert figures(follow(bench, list(files), "--no-failure")) == right(others=[*OTHERS, (9,)])


def test_a_word_among_the_scores_may_mark_a_failure(bench):
    files = table("label,score", "{t},{s}", "0,no face\n")
    assert figures(follow(bench, save(bench, files), "--failure")) == right(others=[*OTHERS, (np.nan,)])


@pytest.mark.parametrize("score", [-1, 1e30, "inf", 1.5])
def test_other_far_scores_stay_scores(bench, score):
    run = evaluate(bench, *save(bench, table("label,score", "{t},{s}", f"0,{score}\n")))
    assert figures(run) == right(others=[*OTHERS, (float(score),)])


@pytest.mark.parametrize("method, status", [("z_score", 2), ("min_max", 2), ("median_mad", 0)])
def test_a_marker_enters_only_a_robust_fit(bench, method, status):
    save(bench, table("img1,img2,label,x,y", "{a},{b},{t},{s},{whole}", "new.jpg,old.jpg,0,0.2,-1\n"))
    systems = {name: {"scores": "s.csv", "column": name} for name in "xy"}
    systems["sum"] = {"fusion": "sum", "of": ["x", "y"], "options": {"normalize": method}}
    assert ("`y` has scores of -1" in bench.run({"systems": systems}, status=status).stderr) == bool(status)
    for failure in ([], [-1]):
        systems["y"]["failure"] = failure
        bench.run({"systems": systems, "intervals": "none"})


def test_chance_from_a_join_by_position(bench):
    run = follow(bench, save(bench, joined("{s}", "{t}")), "--allow-chance")
    assert figures(run)[2] == pytest.approx(0.5, abs=0.12)


def test_a_histogram_of_non_mated_scores(bench):
    mated = DRAW.integers(20, 60, 50)
    files = {"true.txt": "\n".join(map(str, mated)), "false.txt": "\n".join(map(str, HISTOGRAM))}
    run = follow(bench, save(bench, files), "--format")
    assert figures(run) == [50, 5000, Roc(mated, np.repeat(np.arange(60), HISTOGRAM)).auc()]
    assert figures(follow(bench, list(files), "--format", 1))[1] == 60


def people(header, form):
    return (
        header
        + "\n"
        + "".join(form.format(n=s, p=s + 1, sex="fm"[s % 2], age=PEOPLE - s) + "\n" for s in range(PEOPLE))
    )


def women(run):
    assert "t.csv` is joined on" in run.stderr
    return run.metrics.value("s", "sex=f", "auc", "auc")


def right_for_women():
    return Roc(*([s for a, b, s in pairs if a[0] % 2 == b[0] % 2 == 0] for pairs in (MATED, OTHERS))).auc()


@pytest.mark.parametrize(
    "header, form",
    [
        ("Unnamed: 0,code,sex", "{n},{p},{sex}"),
        ("index,age,sex,VoxCeleb1 ID", "{n},{age},{sex},{p}"),
        ("sex,Participant No", "{sex},{p}"),
    ],
)
def test_people_are_joined_on_their_ids(bench, header, form):
    save(bench, table("person1,person2,score", "{p},{q},{s}") | {"t.csv": people(header, form)})
    assert women(evaluate(bench, "s.csv", "--samples", "t.csv", "--by", "sex")) == right_for_women()


def test_row_numbers_are_ids_only_on_request(bench):
    save(bench, table("person1,person2,score", "{p},{q},{s}") | {"t.csv": people(",age,sex", "{p},{age},{sex}")})
    assert women(follow(bench, ["s.csv", "--samples", "t.csv", "--by", "sex"], "--names")) == right_for_women()


@pytest.mark.parametrize(
    "pairs", [PAIRS, [(b, a, s) for a, b, s in PAIRS], [(a, b, s) if s > 0.2 else (b, a, s) for a, b, s in PAIRS]]
)
def test_rank_does_not_depend_on_which_way_pairs_are_listed(bench, pairs):
    save(bench, {"s.csv": "probe,reference,label,score\n" + rows("{a},{b},{t},{s}", pairs)})
    metrics = bench.run({"systems": {"s": {"scores": "s.csv"}}, "metrics": {"r": {"metric": "rank"}}}).metrics
    best = np.argmax(square(SAMPLES) - 9 * np.eye(len(SAMPLES)), axis=1)
    hits = sum(best // SHOTS == np.arange(len(SAMPLES)) // SHOTS)
    assert [metrics.value("s", "all", "r", name) for name in ("searches", "hits")] == [len(SAMPLES), hits]


def test_ratings_serve_as_the_list_of_pairs(bench):
    rated = "".join(rows(f"{rater},{race},{{n}},{{t}}", PAIRS[:40]) for rater, race in ["Ax", "By"])
    save(bench, table("pair_id,mated,score", "{n},{t},{s}") | {"r.csv": "rater,rater_race,pair_id,rating\n" + rated})
    systems = {"s": {"scores": "s.csv"}, "people": {"ratings": "r.csv", "scale": [0, 1]}}
    run = bench.run({"systems": systems, "pairs": {"list": "r.csv"}, "cohorts": ["rater", "rater_race"]})
    assert (sum(figures(run, "s")[:2]), sum(figures(run, "people")[:2])) == (40, 80)


@pytest.mark.parametrize("threads", [1, 5])
def test_a_long_join_in_another_order(bench, threads):
    draw = np.random.default_rng(2)
    pairs = {
        (a, b) if k % 50 else (a, a // 8 * 8 + b % 8)
        for k, (a, b) in enumerate(draw.integers(9000, size=(60_000, 2)).tolist())
    }
    trials = [
        ((a // 8, a % 8), (b // 8, b % 8), round(draw.normal() + (a // 8 == b // 8), 3)) for a, b in pairs if a < b
    ]
    scored = [trials[i] for i in draw.permutation(len(trials))]
    files = {"s.txt": rows("{a} {b} {s}", scored[5:]), "t.txt": rows("{t} {a} {b}", trials + trials[:3])}
    scored[:5] = [(a, b, np.nan) for a, b, _ in scored[:5]]
    run = bench.eval(*save(bench, files), "--threads", threads, "--set", "intervals=none")
    assert figures(run) == right(*([pair for pair in scored if (pair[0][0] == pair[1][0]) == t] for t in (True, False)))


def test_development_rows_say_what_they_are(bench):
    save(bench, table("person1,person2,score", "{p},{q},{s}"))
    metrics = bench.run({"systems": {"s": {"scores": "s.csv"}}, "development": {"share": 0.4}}).metrics
    assert {(key[1], row["note"].startswith("not a result")) for key, row in metrics.items()} == {
        ("all", False),
        ("development", True),
    }
