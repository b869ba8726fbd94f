"""The host knows no design by its name."""

import re

from harness import ORACLES, ROOT
from test_descriptions import compile_plugin, shown

OPTIONS = {"stratified": {"bound": 0.01}, "claim": {"at_least": 0.7}}


def test_a_renamed_copy_of_a_shipped_design_gets_the_same_words_and_charts(bench):
    folder = ROOT / "plugins" / "sampling"
    sources = "".join((folder / f"{name}.cpp").read_text() for name in OPTIONS)
    exports = re.compile(r"MATCHBENCH_PLUGINS\((.*)\)")
    renamed = exports.sub("", sources).replace('constexpr auto name = "', 'constexpr auto name = "copy_of_')
    flags = compile_plugin(bench, f"{renamed}MATCHBENCH_PLUGINS({', '.join(exports.findall(sources))})", f"-I{folder}")

    def run(prefix):
        strata = ORACLES / "sample_size" / "strata.csv"
        designs = {name: {"design": prefix + name, "options": own, "strata": strata} for name, own in OPTIONS.items()}
        return bench.run({"designs": designs}, *flags, report=True, out=prefix + "out")

    original, copy = shown(run("")), shown(run("copy_of_"))
    assert copy == original
    assert {"size-stratified.csv", "saving-stratified.csv", "power-claim.csv"} <= copy[2].keys()
    assert all(words in copy[1] for words in ("know the overall rate within 1 point", "hance that all strata pass"))
