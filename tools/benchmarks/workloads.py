"""The simulated inputs and the experiments of the timed workloads: about 2.5 GB.

Samples are unit vectors: subject identity (with a cohort component) plus noise set
by a per-sample quality. Samples are shuffled. Each sample table is written
twice: as CSV for the product, and as (n, 2) int32 .npy (subject, cohort) for the rivals.
"""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.random import Generator
from scripts import Array

COHORTS = 4
FMRS = (1e-3, 1e-4, 1e-5)


def unit(x: Array) -> Array:
    return (x / np.linalg.norm(x, axis=1, keepdims=True)).astype(np.float32)


def identities(rng: Generator, subjects: int, dim: int) -> Array:
    cohort = np.arange(subjects) % COHORTS
    centre = unit(rng.standard_normal((COHORTS, dim)))
    share = np.linspace(0.03, 0.09, COHORTS)[cohort, None]
    own = unit(rng.standard_normal((subjects, dim)) * np.exp(-np.arange(dim) / dim * 1.5))
    rotation = np.linalg.qr(rng.standard_normal((dim, dim)))[0]
    return unit(np.sqrt(share) * centre[cohort] + np.sqrt(1 - share) * own @ rotation)


def samples(rng: Generator, ident: Array, subject: Array) -> Array:
    quality = rng.beta(3, 2, (len(subject), 1))
    noise = unit(rng.standard_normal((len(subject), ident.shape[1])))
    return unit(np.sqrt(quality) * ident[subject] + np.sqrt(1 - quality) * noise)


def save_meta(path: Path, rng: Generator, subjects: int, each: int) -> Array:
    subject = rng.permutation(np.repeat(np.arange(subjects), each))
    np.save(path, np.c_[subject, subject % COHORTS].astype(np.int32))
    side = path.stem.removesuffix("_meta")
    rows = (f"{side}_{i},S{s},c{s % COHORTS}\n" for i, s in enumerate(subject))
    path.with_suffix(".csv").write_text("id,subject,cohort\n" + "".join(rows))
    return subject


def save_experiment(
    path: Path, systems: dict[str, Any], fmrs: Sequence[float], whole_curve: bool = True, **rest: Any
) -> None:
    """JSON is YAML. Where there are fusions, only they are measured."""
    metrics: dict[str, Any] = {
        f"{f:g}": {"metric": "fnmr_at_fmr", "options": {"fmr": f}, "threshold_from": "cohort"} for f in fmrs
    }
    if whole_curve:
        metrics |= {name: {"metric": name} for name in ("auc", "eer")}
    if fused := [name for name, system in systems.items() if "fusion" in system]:
        metrics = {name: metric | {"systems": fused} for name, metric in metrics.items()}
    named = {name if name.isalpha() else "at_" + name.replace(".", "_"): m for name, m in metrics.items()}
    experiment: dict[str, Any] = {
        "systems": systems,
        "cohorts": ["probe.cohort"],
        "metrics": named,
        "intervals": "none",
    }
    path.write_text(json.dumps(experiment | rest, indent=1))


def matrix(workload: str, file: str) -> dict[str, Any]:
    return {"scores": file, "probes": f"{workload}_probe_meta.csv", "references": f"{workload}_ref_meta.csv"}


def w1(out: Path, rng: Generator, subjects: int = 20_000, each: int = 5, per_probe: int = 100) -> None:
    """Distinct pairs, grouped by probe as a matcher writes them; half the probes meet a mate."""
    probe = np.repeat(np.arange(subjects * each) // each, per_probe)
    step = rng.integers(1, subjects // COHORTS // per_probe, size=(subjects * each, per_probe)).cumsum(1)
    step[rng.random(len(step)) < 0.5, 0] = 0
    step = rng.permuted(step, axis=1).ravel()
    mated, cohort = step == 0, probe % COHORTS
    score = rng.normal(0.02 + 0.01 * cohort, 0.05)
    score[mated] += np.sqrt(rng.beta(3, 2, (2, mated.sum())).prod(0)) * 0.9
    names = pl.Series([f"S{i:06d}" for i in range(subjects)])
    a, b = names.gather(probe), names.gather((probe + COHORTS * step) % subjects)
    pl.DataFrame(
        {
            "probe_id": a + "_p" + pl.Series(np.arange(len(probe)) // per_probe % each).cast(str),
            "reference_id": b + "_r" + pl.Series(rng.integers(each, size=len(probe))).cast(str),
            "probe_subject": a,
            "reference_subject": b,
            "cohort": pl.Series([f"c{c}" for c in range(COHORTS)]).gather(cohort),
            "score": score,
        }
    ).write_csv(out / "w1.csv", float_precision=6)
    save_experiment(out / "w1.yaml", {"s": {"scores": "w1.csv"}}, FMRS, cohorts=["cohort"])


def w2(out: Path, rng: Generator) -> None:
    ident = identities(rng, 2000, 512)
    probe, ref = (save_meta(out / f"w2_{s}_meta.npy", rng, 2000, 5) for s in ("probe", "ref"))
    np.save(out / "w2.npy", samples(rng, ident, probe) @ samples(rng, ident, ref).T)
    save_experiment(out / "w2.yaml", {"s": matrix("w2", "w2.npy")}, FMRS)


def w3(out: Path, rng: Generator) -> None:
    probe, ref = (save_meta(out / f"w3_{s}_meta.npy", rng, 530, 5) for s in ("probe", "ref"))
    for m in range(13):
        ident = identities(rng, 530, 24)
        scores = samples(rng, ident, probe) @ samples(rng, ident, ref).T
        np.save(out / f"w3_m{m:02d}.npy", scores * np.float32(m + 1) + np.float32(m))
    systems = {f"m{m:02d}": matrix("w3", f"w3_m{m:02d}.npy") for m in range(13)}
    rule: dict[str, Any] = {"fusion": "sum", "options": {"normalize": "median_mad"}, "fit": {"pairs": 6849}}
    systems |= {"g0": rule | {"of": list(systems)[:7]}, "g1": rule | {"of": list(systems)[7:]}}
    save_experiment(out / "w3.yaml", systems, FMRS)


def w4(out: Path, rng: Generator) -> None:
    subject = save_meta(out / "w4_meta.npy", rng, 8000, 5)
    np.save(out / "w4.npy", samples(rng, identities(rng, 8000, 512), subject))
    save_experiment(
        out / "w4.yaml",
        embeddings("w4.npy"),
        (1e-4, 1e-5, 1e-6),
        whole_curve=False,
        samples="w4_meta.csv",
        cohorts=["cohort"],
    )


def w5(out: Path, rng: Generator, replicates: int = 1000, subjects: int = 2000) -> None:
    """Times each W2 subject is drawn per replicate, stratified by cohort."""
    n = subjects // COHORTS
    draws = rng.multinomial(n, np.full(n, 1 / n), (replicates, COHORTS))
    np.save(out / "w5_weights.npy", draws.transpose(0, 2, 1).reshape(replicates, -1).astype(np.uint8))
    save_experiment(
        out / "w5.yaml", {"s": matrix("w2", "w2.npy")}, (1e-4,), whole_curve=False, intervals={"replicates": replicates}
    )


def save_defaults(path: Path, **experiment: Any) -> None:
    """The intervals, the report and any metrics that are not named are left to the product's defaults."""
    path.write_text(json.dumps(experiment, indent=1))


def embeddings(file: str) -> dict[str, Any]:
    return {"s": {"matcher": "embeddings", "options": {"file": file}}}


def w7(out: Path, _: Generator) -> None:
    save_defaults(out / "w7.yaml", samples="w4_meta.csv", systems=embeddings("w4.npy"), cohorts=["cohort"])


def w8(out: Path, rng: Generator, enrolled: int = 3531, probes: int = 19_593, pairs: float = 15e6) -> None:
    """IJB-C's sizes, with one image a template."""
    mate = rng.integers(enrolled, size=probes)
    np.save(out / "w8.npy", samples(rng, identities(rng, enrolled, 512), np.r_[np.arange(enrolled), mate]))
    (out / "w8_templates.txt").write_text("".join(f"{i}.jpg {i} {i}\n" for i in range(enrolled + probes)))
    listed = rng.random((enrolled, probes), np.float32) < pairs / enrolled / probes
    listed[mate, np.arange(probes)] = True
    a, b = np.nonzero(listed)
    table = pl.DataFrame({"a": a, "b": b + enrolled, "mated": (mate[b] == a).astype(np.int8)})
    table.write_csv(out / "w8_pairs.txt", separator=" ", include_header=False)
    system = {"scores": "w8.npy", "templates": "w8_templates.txt", "truth": "w8_pairs.txt"}
    save_defaults(out / "w8.yaml", systems={"s": system})


def w9(out: Path, rng: Generator, gallery: int = 100_000, probes: int = 10_000) -> None:
    """Half of the probes have a mate. The second column of the meta file tells probes from the gallery."""
    subject = np.r_[np.arange(gallery), rng.choice(gallery, probes // 2, False), gallery + np.arange(probes // 2)]
    is_probe = np.arange(len(subject)) >= gallery
    np.save(out / "w9.npy", samples(rng, identities(rng, subject.max() + 1, 512), subject))
    np.save(out / "w9_meta.npy", np.c_[subject, is_probe].astype(np.int32))
    roles = np.where(is_probe, "probe", "gallery")
    pl.DataFrame({"id": np.arange(len(subject)), "subject": subject, "role": roles}).write_csv(out / "w9_meta.csv")
    save_defaults(
        out / "w9.yaml",
        samples="w9_meta.csv",
        systems=embeddings("w9.npy"),
        pairs={"probe": {"role": "probe"}, "reference": {"role": "gallery"}},
        metrics={"rank": {"metric": "rank"}, "open": {"metric": "open_set", "options": {"fpir": 0.01}}},
    )


def w10(out: Path, rng: Generator, speakers: int = 5000, each: int = 120, trials: int = 2_400_000) -> None:
    """Four times VoxCeleb1-E: half of the trials are mated, and ids are paths."""
    n = speakers * each
    ids = pl.Series([f"id1{i // each:04d}/{i // 8 * 2654435761 % 16**11:011x}/{i % 8:05d}.wav" for i in range(n)])
    a = np.arange(trials) % n
    own = rng.random(trials) < 0.5
    b = np.where(own, a // each * each + rng.integers(each, size=trials), rng.integers(n, size=trials))
    first = np.sort(np.unique(np.minimum(a, b) * n + np.maximum(a, b), return_index=True)[1])
    first = first[a[first] != b[first]]
    a, b = a[first], b[first]
    mated = (a // each == b // each).astype(np.int8)
    score = rng.standard_normal(len(a)) + mated * rng.normal(4.5, 1.2, speakers)[a // each]
    table = pl.DataFrame({"mated": mated, "a": ids.gather(a), "b": ids.gather(b), "score": score})
    plain: dict[str, Any] = {"separator": " ", "include_header": False, "float_precision": 6}
    table.drop("score").write_csv(out / "w10_trials.txt", **plain)
    table.drop("mated")[rng.permutation(len(a))].write_csv(out / "w10_scores.txt", **plain)
    save_defaults(out / "w10.yaml", systems={"s": {"scores": "w10_scores.txt", "truth": "w10_trials.txt"}})


def w11(out: Path, rng: Generator) -> None:
    """A weak matcher, as early in training, on 20,000 samples of 100 people: 2 million mated pairs."""
    subject = save_meta(out / "w11_meta.npy", rng, 100, 200)
    np.save(out / "w11.npy", unit(identities(rng, 100, 128)[subject] + 0.25 * rng.standard_normal((len(subject), 128))))
    save_defaults(out / "w11.yaml", samples="w11_meta.csv", systems=embeddings("w11.npy"), cohorts=["cohort"])


def write_all(out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    makers: list[Callable[[Path, Generator], None]] = [w1, w2, w3, w4, w5, w7, w8, w9, w10, w11]
    for index, make in enumerate(makers):
        make(out, np.random.default_rng([0, index]))
