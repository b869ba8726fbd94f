"""A small study, and ways to read its report."""

import html
import json
import re

import numpy as np
from harness import write_csv


def write_scores(folder, groups=("north", "south"), weaker=0.0, people=60):
    """Two systems on made-up people. The first group's mated scores are lower by `weaker`."""
    random = np.random.default_rng(7)
    rows = []
    for number, group in enumerate(groups):
        for a in range(people):
            for shot, b in enumerate([a] * 4 + [(a + step) % people for step in range(1, 21)]):
                mean = 0 if a != b else 3.5 - (weaker if number == 0 else 0)
                probe, reference = f"g{number}s{a}", f"g{number}s{b}"
                rows.append(
                    [f"{probe}p{shot}", f"{reference}r", probe, reference, group, *random.normal(mean, 1, 2).round(4)]
                )
    header = ["probe_id", "reference_id", "probe_subject", "reference_subject", "region", "one", "two"]
    write_csv(folder / "scores.csv", header, rows)


def study(**more):
    return {
        "systems": {name: {"scores": "scores.csv", "column": name} for name in ("one", "two")},
        "cohorts": ["region"],
        "metrics": {
            "auc": {"metric": "auc"},
            "loose": {"metric": "fnmr_at_fmr", "options": {"fmr": 0.1}},
            "tight": {"metric": "fnmr_at_fmr", "options": {"fmr": 0.02}},
        },
        "intervals": {"replicates": 200},
    } | more


def page(run):
    return (run.out / "report.html").read_text()


def findings(run):
    items = re.search(r"<ul class=findings>(.*?)</ul>", page(run), re.S).group(1).split("<li>")[1:]
    return [" ".join(html.unescape(re.sub(r"<.*?>", "", item.replace("<p>", " "))).split()) for item in items]


def open_quietly(browser, run, width=1280):
    """Opens the report, which must log nothing, fetch nothing and fit the window."""
    browser.execute_cdp_cmd(
        "Emulation.setDeviceMetricsOverride", {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
    )
    browser.get("about:blank")
    browser.get_log("performance")
    address = (run.out / "report.html").as_uri()
    browser.get(address)
    events = [json.loads(entry["message"])["message"] for entry in browser.get_log("performance")]
    fetched = {event["params"]["request"]["url"] for event in events if event["method"] == "Network.requestWillBeSent"}
    assert {url for url in fetched if not url.startswith("data:")} == {address}
    assert browser.get_log("browser") == []
    assert browser.execute_script("return document.documentElement.scrollWidth") <= width
