"""Writes the fuzz targets' first inputs into a folder. See files.hpp for their form."""

import gzip
import struct
import sys
from pathlib import Path
from typing import Any

CASES = Path(__file__).resolve().parents[1] / "data" / "cases"
MATRIX = (CASES / "npy-variants" / "plain.npy").read_bytes()
SAMPLES = b"id,subject,race,path\na1,A,x,a.jpg\na2,A,x,b.jpg\nb1,B,y,c.jpg\nb2,B,Y,d.jpg\n"
SCORES = b"a1 a2 0.9\na1 b1 0.2\nb1 a1 0.2\nb1 b2 0.7\n"
TRIALS = b"a1 a2 target\na1 b1 nontarget\nb2 a2 nontarget\n"
SIGSET = (
    b'<biometric-signature-set><biometric-signature name="A"><presentation file-name="a"/>'
    b'<presentation file-name="b"/></biometric-signature></biometric-signature-set>'
)
OPENBR = b"S2\nt\nq\nMF 2 2 xV4\x12\n" + struct.pack("<4f", 1, 0.5, 0.5, 1)
SEEDS: dict[str, list[tuple[Any, ...]]] = {
    "scores": [
        *((0, path.read_bytes()) for path in sorted(CASES.glob("*/*.csv")) if path.stat().st_size < 600),
        (0, gzip.compress(b"1 0.5\n-1 0.25\n")),
        (0, b"A A p 0.5\nB A p 0.1\n"),
        (0, b"A m A p 0.5\nB m A p 0.1\n"),
        (0, b",A,B\nA,0.9,0.1\nB,0.2,0.8\n"),
        (0, b"probe_subject_id,bio_ref_subject_id,probe_key,score\nA,A,k,None\n"),
        (1, b";a1;a2;b1\na1;1;0,5;2\na2;0,5;1;3\nb2;1;2;3\n", SAMPLES, b"subject,race\nA,x\n"),
        (1, b"enrollTempl verifTempl simScore returnCode\na1.template a2.template 0.5 0\n", SAMPLES),
        (2, SCORES, TRIALS),
        (2, SCORES, b"a1 a2\nb1 b2\n"),
        (2, b"0.5\n0.1\n", b"1 a b\n0 a c\n"),
        (2, OPENBR, b"S2\nt\nq\nMB 2 2 xV4\x12\n\xff\x7f\x00\xff"),
        (2, b"0.5\n0.1\n", b"1 1\nA 1 2\nA 1 B 1\n"),
        (3, SCORES, TRIALS),
        (4, OPENBR, SIGSET, SIGSET),
        (4, MATRIX, SAMPLES, b"subject\nA\nB\nC\n"),
        (5, b"score\n0,5\n", b"a b 0.25\n"),
        (8, TRIALS),
        (9, SCORES),
        (
            6,
            b"rater,pair_id,rating,rater_race\nr,1,3,x\ns,1,1,y\n",
            b"pair_id,img1,img2,same,race_1,race_2,s\n1,a,b,y,x,x,1\n",
        ),
        (7, MATRIX, b"1 2 1\n2 1 0\n", b"a 1 1\nb 1 1\nc 2 2\nd 2 3\n"),
    ],
    "tables": [
        (0, b'Strata\n\nstratum;share\n"a""b";"1 234,5"\nB;25 %\n'),
        (0, "stratum\tshare\né\t−1.5e3\n".encode("utf-16")),
        (1, SAMPLES, b"subject,race\nA,x\n"),
        (1, SIGSET),
        (2, b"-12.345678"),
        (2, b"1,234.5"),
        (4, b"{subject}/{race}_*.jpg"),
        *((3, path.read_bytes()) for path in sorted(CASES.glob("npy-*/*.npy"))),
    ],
}

if __name__ == "__main__":
    for target, seeds in SEEDS.items():
        folder = Path(sys.argv[1]) / f"{target}_corpus"
        folder.mkdir(exist_ok=True)
        for number, (choice, *files) in enumerate(seeds):
            (folder / f"seed{number}").write_bytes(bytes([choice]) + b"\n====\n".join(files))
