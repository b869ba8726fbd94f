"""The report in a browser: getting about, downloads, paper, phones and the dark."""

import base64
import math
import re
import shutil
import time
from xml.etree import ElementTree

import pytest
from harness import ROOT, read_csv
from reports import open_quietly, study, write_scores
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.select import Select

A4_TEXT_WIDTH = 688


def fewest_digits(threshold, scores):
    rejected = max(score for score in scores if score < threshold)
    rounded = (math.floor(round(threshold * 10**places, 6)) / 10**places for places in range(9))
    return next(candidate for candidate in rounded if candidate > rejected)


def on_show(browser, selector):
    return [one for one in browser.find_elements(By.CSS_SELECTOR, selector) if one.is_displayed()]


def click(browser, holder, label):
    link = browser.find_element(By.CSS_SELECTOR, holder).find_element(By.LINK_TEXT, label)
    browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", link)
    link.click()
    return link


def view(browser):
    """The chooser's system, those that the panel's tables name, and the slider's threshold."""
    chosen = Select(browser.find_element(By.TAG_NAME, "select")).first_selected_option.text
    named = {
        one.get_attribute("textContent").removeprefix("Score of ")
        for one in browser.find_elements(By.CSS_SELECTOR, ".system:not([hidden]) thead th:first-child")
    }
    return chosen, named, on_show(browser, ".slider output")[0].text


def emulate(browser, **media):
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", media)


@pytest.fixture(autouse=True)
def ordinary_screen(browser):
    emulate(browser, media="", features=[])


def slider_cells(slider):
    """(per cent, errors, trials) by cohort, for FNMR and then FMR."""
    return {
        row.get_attribute("data-cohort"): [
            tuple(float(part) for part in re.findall(r"[\d.]+", cell.text.replace(",", "")))
            for cell in row.find_elements(By.TAG_NAME, "td")
        ]
        for row in slider.find_elements(By.CSS_SELECTOR, "tr[data-cohort]")
    }


def test_the_slider_shows_the_numbers_of_the_tables_and_of_the_scores(bench, browser):
    write_scores(bench.folder)
    run = bench.run(study(), report=True)
    open_quietly(browser, run)
    Select(browser.find_element(By.TAG_NAME, "select")).select_by_visible_text("two")
    (slider,) = [one for one in browser.find_elements(By.CLASS_NAME, "slider") if one.is_displayed()]
    metrics = run.metrics
    scores = [float(row["two"]) for row in read_csv(bench.folder / "scores.csv")]
    for metric in ("loose", "tight"):
        slider.find_element(By.CSS_SELECTOR, f"[data-metric={metric}]").click()
        exact = metrics.value("two", "all", metric, "threshold")
        assert float(slider.find_element(By.TAG_NAME, "output").text) == fewest_digits(exact, scores)
        shown = slider_cells(slider)
        assert set(shown) == {"all", "region=north", "region=south"}
        for cohort, cells in shown.items():
            outputs = [("fnmr", "false_non_matches", "mated"), ("fmr", "false_matches", "non_mated")]
            assert cells == [
                (
                    pytest.approx(100 * metrics.value("two", cohort, metric, rate), rel=0.005),
                    metrics.value("two", cohort, metric, errors),
                    metrics.value("two", cohort, "counts", trials),
                )
                for rate, errors, trials in outputs
            ]

    slider.find_element(By.TAG_NAME, "input").send_keys(Keys.ARROW_LEFT * 3)
    threshold = float(slider.find_element(By.TAG_NAME, "output").text)
    assert threshold > metrics.value("two", "all", "tight", "threshold")
    north = [
        (row["probe_subject"] == row["reference_subject"], float(row["two"]) >= threshold)
        for row in read_csv(bench.folder / "scores.csv")
        if row["region"] == "north"
    ]
    assert [cell[1] for cell in slider_cells(slider)["region=north"]] == [
        north.count((True, False)),
        north.count((False, True)),
    ]
    assert browser.get_log("browser") == []


def test_the_chooser_the_tables_and_the_slider_agree_after_back_and_from_the_address(bench, browser):
    write_scores(bench.folder)
    run = bench.run(study(), report=True)
    open_quietly(browser, run)
    first = view(browser)
    assert first[:2] == ("one", {"one"})
    Select(browser.find_element(By.TAG_NAME, "select")).select_by_visible_text("two")
    on_show(browser, ".slider input")[0].send_keys(Keys.ARROW_LEFT * 3)
    moved, address = view(browser), browser.current_url
    assert moved[:2] == ("two", {"two"})
    browser.get(next(run.out.glob("figures/*.svg")).as_uri())
    browser.back()
    assert view(browser) == moved
    click(browser, "#systems", "one")
    assert view(browser) == first
    browser.back()
    assert view(browser) == moved
    browser.get("about:blank")
    browser.get(address)
    assert view(browser) == moved


@pytest.mark.parametrize("width", [1280, 390])
def test_the_navigation_stays_in_view_and_reaches_the_parts_of_the_chosen_system(bench, browser, width):
    write_scores(bench.folder)
    open_quietly(browser, bench.run(study(), report=True), width)
    Select(browser.find_element(By.TAG_NAME, "select")).select_by_visible_text("two")
    for link, words in [("Worst errors", "The worst errors"), ("Slider", "Try another"), ("Curves", "The trade-off")]:
        browser.find_element(By.LINK_TEXT, link).click()
        top = "return arguments[0].getBoundingClientRect().top"
        (heading,) = [one for one in on_show(browser, ".system h3") if one.text.startswith(words)]
        assert browser.execute_script(top, browser.find_element(By.TAG_NAME, "nav")) == 0
        assert 40 <= browser.execute_script(top, heading) < 600
        assert view(browser)[0] == "two"


def test_downloads_work_when_the_page_travels_alone(bench, browser):
    write_scores(bench.folder, ["R&D_1|x", "south"])
    run = bench.run(study(), report=True)
    figures, metrics = shutil.move(run.out / "figures", bench.folder / "elsewhere"), run.metrics
    saved = bench.folder / "saved"
    browser.execute_cdp_cmd("Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(saved)})
    open_quietly(browser, run)

    def download(holder, label):
        link = click(browser, holder, label)
        file, deadline = saved / link.get_attribute("download"), time.monotonic() + 60
        while not (file.exists() and file.stat().st_size) and time.monotonic() < deadline:
            time.sleep(0.05)
        return file.read_bytes()

    chart = "[data-name=det-one-region]"
    assert download(chart, "Data") == (figures / "det-one-region.csv").read_bytes()
    assert download(chart, "PDF") == (figures / "det-one-region.pdf").read_bytes()
    assert "R&D_1|x" in "".join(ElementTree.fromstring(download(chart, "SVG")).itertext())
    metric = run.results["operating_point"]
    errors = f"{metrics.value('one', 'region=south', metric, 'false_non_matches'):.0f} of 240"
    latex, markdown = (download(".system .tables", label).decode() for label in ("LaTeX", "Markdown"))
    assert re.search(rf"^south & [\d.]+\\% .*\n.*\n & {{\\scriptsize {errors}}}", latex, re.M)
    assert "\nR\\&D\\_1\\textbar{}x & " in latex
    assert re.search(rf"^\| south \| [\d.]+% \(.*; {errors}\)", markdown, re.M) and "| R\\&D\\_1\\|x |" in markdown
    assert len({line.replace("\\&", "").count("&") for line in latex.splitlines() if line.endswith("\\\\")}) == 1


def wide_study(bench):
    write_scores(bench.folder, ["a cohort with a long name of many words", "one_" + "unbroken" * 6])
    metrics = study()["metrics"] | {
        "fair": {"metric": "fairness", "options": {"fmr": 0.002}},
        "own": {"metric": "fnmr_at_fmr", "options": {"fmr": 0.002}, "threshold_from": "cohort"},
    }
    comparisons = {
        "x": {
            "interaction": "auc.auc",
            "systems": ["one", "two"],
            "cohorts": ["probe.region=a cohort with a long name of many words", "all"],
        }
    }
    return study(metrics=metrics, comparisons=comparisons)


CLIPPED = """
return [...document.querySelectorAll("main *:not(svg *)")]
  .filter((one) => one.getBoundingClientRect().right > innerWidth + 1 ||
                   (getComputedStyle(one).overflowX !== "visible" && one.scrollWidth > one.clientWidth + 1))
  .map((one) => one.outerHTML.slice(0, 80));
"""


@pytest.mark.parametrize("config", [None, "humans_and_algorithms.yaml"])
def test_print_drops_no_column_and_cuts_no_line(bench, browser, config):
    run = bench.run(ROOT / "configs" / config if config else wide_study(bench), report=True)
    open_quietly(browser, run, A4_TEXT_WIDTH)
    emulate(browser, media="print")
    browser.execute_script("dispatchEvent(new Event('beforeprint'))")
    assert browser.execute_script(CLIPPED) == []
    hidden = "return [...document.querySelectorAll('.tables td')].filter((one) => !one.offsetWidth).length"
    assert browser.execute_script(hidden) == 0
    assert base64.b64decode(browser.print_page()).startswith(b"%PDF")


def test_footnote_marks_overprint_nothing_on_a_phone(bench, browser):
    open_quietly(browser, bench.run(wide_study(bench), report=True), 390)
    beyond = browser.execute_script("""
        document.querySelectorAll("details").forEach((one) => (one.open = true));
        return [...document.querySelectorAll("td sup")].filter((mark) => mark.offsetParent).map((mark) => {
          const text = document.createRange();
          text.selectNodeContents(mark);
          return text.getBoundingClientRect().right - mark.closest("td").getBoundingClientRect().right;
        });""")
    assert len(beyond) > 5 and max(beyond) <= 0.5


def test_the_dark_theme_follows_the_reader_but_not_onto_paper(bench, browser):
    write_scores(bench.folder)
    open_quietly(browser, bench.run(study(), report=True))

    def lightness(media, scheme):
        emulate(browser, media=media, features=[{"name": "prefers-color-scheme", "value": scheme}])
        cell = browser.find_element(By.CSS_SELECTOR, "tbody th")
        # On paper a cell is transparent, and the page shows through.
        clear = cell.value_of_css_property("background-color") == "rgba(0, 0, 0, 0)"
        ground = browser.find_element(By.TAG_NAME, "body") if clear else cell
        colours = ground.value_of_css_property("background-color"), cell.value_of_css_property("color")
        return [int(re.findall(r"\d+", colour)[1]) > 128 for colour in colours]

    assert lightness("screen", "dark") == [False, True]
    assert lightness("screen", "light") == lightness("print", "dark") == [True, False]
