#!/usr/bin/env python3
"""Writes the manual's generated pages: tools/reference.py [PROGRAM]

They are made from what the program says of its commands, keys and plugins, and from the Python package's docstrings.
The program must have the optional plugins, as `tools/test` builds it.
"""

from __future__ import annotations

import ast
import json
import os
import re
import subprocess
import sys
import textwrap
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
KINDS = {"matcher": "Matchers", "fusion": "Fusion rules", "metric": "Metrics", "design": "Designs"}
Ask = Callable[..., str]  # Runs the program with some arguments, and gives what it prints.
Schema = dict[str, Any]


def page(title: str, source: str, parts: list[str]) -> str:
    notice = f"<!-- Made by tools/reference.py from {source}. Change the words there. -->"
    return "\n\n".join(part for part in [notice, f"# {title}", *parts] if part) + "\n"


def links(names: list[str]) -> str:
    return ", ".join(f"[`{name}`](#{name})" for name in names)


def listed(names: list[str]) -> str:
    *first, last = map(code, names)
    return f"{', '.join(first)} and {last}" if first else last


def code(name: str) -> str:
    return "`" + name.replace("|", "\\|") + "`"


def alternatives(text: str) -> str:
    """Keeps only the last "or" of a list of words."""
    return re.sub(r"` or (?=`\w+` or )", "`, ", text)


def help_rows(text: str) -> list[tuple[str, str]]:
    """The names and descriptions in the lists of `--help`, where a long name has its description on the next line."""
    # Descriptions start after 30 columns, so a name that just fits is followed by only one space.
    rows = re.findall(r"^  (\S.*?)(?:  +|\n {8,}|(?<=^.{29}) (?!.*\n {8,}))(\S.*)", text, re.MULTILINE)
    return [(name, words) for name, words in rows if name != "-h,--help"]


def help_footer(text: str) -> list[str]:
    """What follows those lists: the details and the examples."""
    blocks = text.strip().split("\n\n")[1:]
    details = [block for block in blocks if not re.match(r"\w+:\n", block)]
    return [*details, f"```text\n{textwrap.dedent(blocks[-1].partition(chr(10))[2])}\n```"]


def commands_page(ask: Ask) -> str:
    overview = ask("--help")
    summaries = dict(help_rows(overview.partition("Commands:")[2].partition("\n\n")[0]))
    opening = f"The commands are {links(list(summaries))}. Three dots mark a flag that may be repeated."
    parts = [textwrap.fill(opening, 116, break_on_hyphens=False), *help_footer(overview)]
    of_run: list[tuple[str, str]] = []
    for command, summary in summaries.items():
        text = ask(command, "--help")
        rows = help_rows("\n".join(re.findall(r"^(?:Positionals|Options):\n((?:  .*\n)+)", text, re.MULTILINE)))
        shared = [row for row in rows if row in of_run and row[0].startswith("-")]
        table = [f"| {code(name.replace(' REQUIRED', ''))} | {words}{' (required)' * ('REQUIRED' in name)} |"
                 for name, words in rows if (name, words) not in shared]
        parts += [f"## {command}", summary + "."]
        if table:
            parts.append("\n".join(["| Argument | Meaning |", "|---|---|", *table]))
        if shared:
            flags = listed([name.split()[0] for name, _ in shared])
            parts.append(textwrap.fill(f"From [`run`](#run) it takes {flags}.", 116, break_on_hyphens=False))
        parts += help_footer(text)
        of_run = of_run or rows
    return page("Commands", "`matchbench --help`", parts)


def records(schema: Schema) -> Iterator[Schema]:
    """The maps with fixed keys that a value, or each of its items, may be."""
    if "properties" in schema:
        yield schema
    elif isinstance(item := schema.get("items", schema.get("additionalProperties")), dict):
        yield from records(item)
    else:
        # A list's second alternative is only its item again.
        ways = schema.get("anyOf", [])
        for way in ways[:1] if ways and ways[0].get("items") == ways[-1] else ways:
            yield from records(way)


def described(schema: Schema) -> tuple[str, list[str]]:
    summary, *paragraphs = schema["description"].split("\n")
    return summary + ".", paragraphs


def taken(schema: Schema) -> str:
    return alternatives(schema["title"].replace(" of `key: value`", ""))


def key_items(record: Schema, names: list[str], alone: bool = True) -> str:
    """A list of the keys with their own keys under them. `alone` says that the record has no alternatives."""
    items = []
    for name in names:
        key = record["properties"][name]
        summary, paragraphs = described(key)
        takes = taken(key) + "; required" * (alone and name in record.get("required", []))
        inner = [way for way in records(key) if list(way["properties"]) != ["min", "max"]]
        below = "\n".join(key_items(way, list(way["properties"]), len(inner) == 1) for way in inner)
        item = " ".join([f"- **`{name}`** ({takes}).", summary, *paragraphs])
        items.append(textwrap.fill(item, 116, subsequent_indent="  ", break_on_hyphens=False))
        items += [textwrap.indent(below, "  ")] * bool(below)
    return "\n".join(items)


def section(name: str, schema: Schema) -> list[str]:
    summary, paragraphs = described(schema)
    takes = f"It takes {taken(schema)}"
    takes += f" of up to {schema['maxProperties']:,} names." if "maxProperties" in schema else "."
    parts = [f"## {name}", *(textwrap.fill(text, 116) for text in [f"{summary} {takes}", *paragraphs])]
    ways = list(records(schema))
    seen: list[tuple[str, Schema]] = []
    for way in ways:
        keys = list(way["properties"].items())
        again = [key[0] for key in keys[1:] if key in seen]
        if len(ways) > 1:
            parts.append(f"### {name} with `{keys[0][0]}`")
        parts.append(key_items(way, [key for key, _ in keys if key not in again]))
        if again:
            parts.append(textwrap.fill(f"It also takes {listed(again)}, as described above.", 116))
        seen += keys
    return parts


def experiment_page(ask: Ask) -> str:
    schema = json.loads(ask("schema"))
    guide = "For whole examples, see [Write an experiment](../how-to/experiment.md)."
    parts = [guide, schema["description"], textwrap.fill(f"The keys are {links(list(schema['properties']))}.", 116)]
    for name, key in schema["properties"].items():
        parts += section(name, key)
    return page("Keys of an experiment", "`matchbench schema`", parts)


def output_parts(rows: list[tuple[str, str]]) -> list[str]:
    """A table of the outputs that are explained, and a sentence for those whose names say it all."""
    if len({output.rstrip("0123456789") for output, _ in rows}) == 1 < len(rows):
        return [f"Its outputs are `{rows[0][0]}`, `{rows[1][0]}` and so on."]
    plain = [output for output, words in rows if words.lower().replace("-", " ") == output.replace("_", " ")]
    table = [f"| `{output}` | {words.replace('; ', ': ', 1)} |" for output, words in rows if output not in plain]
    parts = ["\n".join(["| Output | Meaning |", "|---|---|", *table])] if table else []
    if plain:
        parts.append(textwrap.fill(f"It {'also ' * bool(table)}gives {listed(plain)}.", 116))
    return parts


def plugin_section(name: str, text: str) -> list[str]:
    about, options, outputs = re.split(r"\n(?:Options:|It has no options\.)\n|\nOutputs:\n", text + "\nOutputs:\n")[:3]
    summary, _, details = about.partition("\n\n")[2].strip().partition("\n\n")
    parts = [f"### {name}", summary + ".", details]
    if rows := re.findall(r"^  (\w+): (.*)\n +(.*)", options, re.MULTILINE):
        table = [f"| `{option}` | {alternatives(takes)} | {words} |" for option, takes, words in rows]
        parts.append("\n".join(["| Option | Takes | Meaning |", "|---|---|---|", *table]))
    return parts + output_parts(re.findall(r"^  (\w+): (.*)", outputs, re.MULTILINE))


def plugins_page(ask: Ask) -> str:
    shipped = [line.split()[:2] for line in ask("plugins").splitlines()]
    parts = ["An experiment names a plugin under its kind, as in `{metric: rank, options: {rank: 5}}`."]
    for kind, title in KINDS.items():
        names = [name for its_kind, name in shipped if its_kind == kind]
        parts += [f"## {title}", textwrap.fill(links(names), 116)]
        for name in names:
            parts += plugin_section(name, ask("plugins", name))
    return page("Plugins", "`matchbench plugins NAME`", parts)


def python_entry(node: ast.FunctionDef | ast.ClassDef, level: str = "##") -> list[str]:
    parts = [f"{level} {node.name}", ast.get_docstring(node) or ""]
    if isinstance(node, ast.FunctionDef):
        for argument in [*node.args.args, *node.args.kwonlyargs, *filter(None, [node.args.kwarg])]:
            argument.annotation = None
        call = f"{node.name}({re.sub(r'^self(, )?', '', ast.unparse(node.args))})"
        return [parts[0], f"```text\n{textwrap.fill(call, 100, subsequent_indent='    ')}\n```", parts[1]]
    for member in node.body:
        if isinstance(member, ast.FunctionDef) and member.name[0] != "_" and ast.get_docstring(member):
            parts += python_entry(member, "###")
    return parts


def python_page() -> str:
    modules = {path.stem: ast.parse(path.read_text()) for path in (ROOT / "sdk/python/matchbench").glob("*.py")}
    defined = {node.name: node for module in modules.values() for node in module.body
               if isinstance(node, (ast.FunctionDef, ast.ClassDef))}
    parts = [ast.get_docstring(modules["__init__"]) or ""]
    for name in ("evaluate", "run", "load", "Results"):
        parts += python_entry(defined[name])
    return page("The Python package", "the docstrings in sdk/python/matchbench", parts)


def pages(program: Path) -> dict[Path, str]:
    def ask(*arguments: str) -> str:
        only_shipped = {name: value for name, value in os.environ.items() if name != "MATCHBENCH_PLUGIN_PATH"}
        return subprocess.check_output([program, *arguments], env=only_shipped, text=True)

    made = {"commands": commands_page(ask), "experiment": experiment_page(ask), "plugins": plugins_page(ask),
            "python": python_page()}
    return {ROOT / "docs" / "reference" / f"{name}.md": text for name, text in made.items()}


if __name__ == "__main__":
    built = Path(os.environ.get("MATCHBENCH_BUILD", ROOT / "build"), "bin", "matchbench")
    for path, text in pages(Path(sys.argv[1]) if sys.argv[1:] else built).items():
        path.write_text(text)
