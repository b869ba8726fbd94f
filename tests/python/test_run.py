"""Experiments that hold data and Python objects."""

import matchbench as mb
import numpy as np
import pytest
from harness import ROOT


def test_a_file_gives_the_commands_tables(bench):
    study = ROOT / "configs" / "stratified_sampling.yaml"
    changes = {"intervals.replicates": 64}
    mb.run(study, set=changes).save("saved", report=False)
    run = bench.run(study, "--set", "intervals.replicates=64")
    for table in ("metrics.csv", "designs.csv"):
        assert (bench.folder / "saved" / table).read_text() == (run.out / table).read_text()


def study_of(people, **systems):
    noisy = people.matrix + np.random.default_rng(2).normal(size=people.matrix.shape)
    noisy = (noisy + noisy.T) / 2
    inputs = {"net": {"matcher": "embeddings", "options": {"file": people.vectors}}, "noisy": {"scores": noisy}}
    return {
        "samples": {"subject": people.subjects, "race": people.race},
        "systems": inputs | systems,
        "cohorts": ["race"],
    }, noisy


def test_arrays_stand_for_paths_and_a_function_fuses(people):
    study, noisy = study_of(people, both={"fusion": lambda net, noisy: 3 * net + noisy, "of": ["net", "noisy"]})
    results = mb.run(study)
    assert results.value("auc.auc", system="net") == people.auc()
    fused = (3 * people.matrix + noisy)[people.first, people.second]
    assert results.value("auc.auc", system="both") == people.auc(fused, people.mated)


@pytest.mark.parametrize(
    ("rule", "error", "words"),
    [
        (lambda a, b: 1 / 0, ZeroDivisionError, "division"),
        (lambda a, b: (a - a.mean()) + b, ValueError, "depends on the other pairs"),
        (lambda a, b: 1.0, ValueError, "shape"),
    ],
)
def test_a_faulty_fusion_raises(people, rule, error, words):
    with pytest.raises(error, match=words):
        mb.run(study_of(people, both={"fusion": rule, "of": ["net", "noisy"]})[0])


def test_a_matcher_object(people, tmp_path):
    for number, vector in enumerate(people.vectors):
        (tmp_path / f"{people.subjects[number]}_{number}.bin").write_bytes(vector.tobytes())

    class Embedder:
        dimensions = 16

        def extract(self, content):
            return np.frombuffer(content, "f4")[: self.dimensions]

    class Comparer(Embedder):
        def compare(self, probe, reference):
            return probe @ reference / np.linalg.norm(probe) / np.linalg.norm(reference)

    embedder = Embedder()
    study = {"samples": {"files": "{subject}_*.bin"}, "systems": {"a": {"matcher": embedder}, "b": Comparer()}}
    results = mb.run(study)
    assert results.value("auc.auc", system="a") == people.auc()
    assert results.value("auc.auc", system="b") == people.auc()
    embedder.dimensions = 2
    assert mb.run(study).value("auc.auc", system="a") < 0.8


def test_a_models_hdf5_file_is_left_to_its_matcher(tmp_path):
    for name, content in {"a_1.txt": "1", "a_2.txt": "2", "b_1.txt": "8", "b_2.txt": "9", "model.h5": "-1"}.items():
        (tmp_path / name).write_text(content)
    (tmp_path / "mine.py").write_text(
        "class Mine:\n"
        "    def __init__(self, path): self.sign = float(open(path).read())\n"
        "    def extract(self, content): return content\n"
        "    def compare(self, a, b): return self.sign * abs(float(a) - float(b))\n"
    )
    system = {"matcher": "python", "options": {"file": "mine.py", "config": tmp_path / "model.h5"}}
    assert mb.run({"samples": {"files": "{subject}_*.txt"}, "systems": {"mine": system}}).value("auc.auc") == 1
