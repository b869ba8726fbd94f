"""How charts are drawn: in the page, and as files."""

import re
import subprocess

import pytest
from harness import read_csv
from reports import open_quietly, study, write_scores
from selenium.webdriver import ActionChains
from selenium.webdriver.common.by import By


def tool(*words):
    return subprocess.run(words, check=True, capture_output=True, text=True).stdout


def test_charts_need_no_program_and_no_font_of_the_machine(bench):
    write_scores(bench.folder, ("Zoë", "Ελλάδα", "Россия"), people=25)
    usual = bench.run(study(), report=True, out="usual")
    (bench.folder / "fonts.conf").write_text("<fontconfig/>")
    bench.environment |= {"PATH": str(bench.folder), "FONTCONFIG_FILE": str(bench.folder / "fonts.conf")}
    bare = bench.run(study(), "--threads", "1", report=True)
    for file in usual.out.glob("figures/*"):
        assert (bare.out / "figures" / file.name).read_bytes() == file.read_bytes()
    pdf = bare.out / "figures/det-one-region.pdf"
    assert {"Zoë", "Ελλάδα", "Россия", "(FNMR)"} <= set(tool("pdftotext", pdf, "-").split())
    assert re.findall(r"\w+\+(LiberationSans\S*) .* yes +yes +yes", tool("pdffonts", pdf))


def test_other_scripts_are_joined_and_embedded(bench):
    write_scores(bench.folder, ("عرب", "שלום"), people=25)
    run = bench.run(study(), report=True)
    pdf = run.out / "figures/det-one-region.pdf"
    # The reader of the PDF turns letters that stand from right to left back into their order.
    assert all(word in tool("pdftotext", pdf, "-").replace(" ", "") for word in ("عرب", "שלום"))
    assert all(re.search(r"yes +yes +yes", line) for line in tool("pdffonts", pdf).splitlines()[2:])
    assert ">عرب</text>" in pdf.with_suffix(".svg").read_text()


def test_a_run_without_a_report_does_not_load_cairo(bench):
    write_scores(bench.folder)
    bench.environment["LD_DEBUG"] = "files"
    assert "libcairo" not in bench.run(study()).stderr
    assert "libcairo" in bench.run(study(), report=True).stderr


@pytest.mark.parametrize("width", [390, 1280])
def test_pointing_at_a_dot_reads_its_value(bench, browser, width):
    write_scores(bench.folder)
    run = bench.run(study(), report=True)
    open_quietly(browser, run, width)
    chart = browser.find_element(By.CSS_SELECTOR, "svg.chart:has(#clip-tight-fnmr-systems)")
    browser.execute_script("arguments[0].scrollIntoView({block: 'center', behavior: 'instant'})", chart)
    browser.execute_async_script("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")
    ActionChains(browser).move_to_element(chart.find_elements(By.CSS_SELECTOR, "path[d$=h0]")[1]).perform()
    box = browser.find_element(By.CLASS_NAME, "chart-reading")
    row = read_csv(run.out / "figures/tight-fnmr-systems.csv")[1]
    exact = run.metrics["two", "all", "tight", "fnmr"]
    shown = re.search(r"([\d.]+)% \(([\d.]+)% to ([\d.]+)%\)\n(.*)", box.text).groups()
    assert [float(part) / 100 for part in shown[:3]] == pytest.approx(
        [exact["value"], exact["low"], exact["high"]], rel=0.005
    )
    assert shown[3] == row["group"] == "two"
    assert 0 <= box.rect["x"] <= width - box.rect["width"]
    assert 12 * chart.rect["width"] / float(chart.get_dom_attribute("width")) >= 10


def test_charts_follow_a_dark_screen_but_not_onto_paper(bench, browser):
    write_scores(bench.folder)
    open_quietly(browser, bench.run(study(), report=True))
    title = browser.find_element(By.CSS_SELECTOR, "svg.chart text")
    for media, light_letters in (("screen", True), ("print", False)):
        features = [{"name": "prefers-color-scheme", "value": "dark"}]
        browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": media, "features": features})
        channels = map(int, re.findall(r"\d+", title.value_of_css_property("color"))[:3])
        assert all((channel > 128) == light_letters for channel in channels)
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": "", "features": []})
