"""The manual's examples run and print what it shows, and everything that points to a page finds it."""

import json
import re

import jsonschema
import pytest
import yaml
from harness import ROOT
from manual import BLOCK, PAGES, follow

# Its own test follows this one, and checks its figures too.
MATCHER_TUTORIAL = ROOT / "docs" / "tutorials" / "matcher.md"


def for_each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: str(page.relative_to(ROOT)))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text()), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def leads_somewhere(file, anchor):
    return file.exists() and (not anchor or anchor in anchors(file))


def links(page):
    prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", page.read_text()))
    found = re.findall(r"\]\((?!\w+:)([^)#\s]*)(?:#([^)\s]+))?\)", prose)
    return [((page.parent / target).resolve() if target else page, anchor) for target, anchor in found]


@for_each([page for page in PAGES if page != MATCHER_TUTORIAL])
def test_the_examples_run_and_print_what_is_shown(bench, page):
    follow(bench, page)


def test_the_yaml_is_valid(bench):
    validator = jsonschema.Draft7Validator(json.loads(bench.command("schema").stdout))
    blocks = [block for page in PAGES for block in BLOCK.finditer(page.read_text()) if block["language"] == "yaml"]
    assert blocks
    for block in blocks:
        validator.validate(yaml.safe_load(block["text"]))


@for_each(PAGES)
def test_links_lead_somewhere(page):
    assert [link for link in links(page) if not leads_somewhere(*link)] == []


def test_the_index_links_every_page():
    index = ROOT / "docs" / "README.md"
    assert set((ROOT / "docs").rglob("*.md")) - {file for file, _ in links(index)} == {index}


def test_pages_that_code_and_messages_name_exist():
    tops = ("framework", "plugins", "sdk", "tools", "configs", "examples", "tests")
    named = [(file, page, anchor) for top in tops for file in (ROOT / top).rglob("*")
             if file.is_file() and file.suffix != ".pyc"
             for page, anchor in re.findall(r"\b(docs/[\w/-]+\.md)(?:#([\w-]+))?", file.read_text(errors="replace"))]
    assert named
    assert [name for name in named if not leads_somewhere(ROOT / name[1], name[2])] == []
