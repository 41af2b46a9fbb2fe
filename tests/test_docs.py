"""The manual's examples run, and its links and names lead somewhere."""

import os
import pkgutil
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import biover
from benchmarks.data import write_list
from tests.conftest import ROOT
from tests.support import api_reference, command_reference
from tests.support.clips import write_clip
from tests.support.people import snapshot, write_trials

README = ROOT / "README.md"
MANUAL = sorted((ROOT / "docs").rglob("*.md"))
PAGES = [README, ROOT / "CHANGELOG.md", *MANUAL, ROOT / "plugins/example/README.md"]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def read(page):
    return page.read_text(encoding="utf-8")


def prose(page):
    return FENCE.sub("", read(page))


def examples(page):
    """The kind, first line number and text of each block that runs."""
    text = read(page)
    blocks = (block for block in FENCE.finditer(text) if block[1] in ("console", "python"))
    return [(block[1], text.count("\n", 0, block.start(2)), block[2]) for block in blocks]


def pages(chosen):
    return pytest.mark.parametrize("page", chosen, ids=lambda page: page.relative_to(ROOT).as_posix())


@pytest.fixture
def readers_files(desk):
    """What the examples take for granted, beside the desk's photos."""
    write_clip("door.mp4", [snapshot(0)] * 10)
    rows = write_trials(range(2, 6))
    write_list(Path("people.csv"), [{key: row[key] for key in ("path", "subject")} for row in rows[::2]])


def run_console(block, cli):
    """A command exits 0, unless it ends in `# exit N`."""
    for line in re.findall(r"^\$ (.+)", block.replace("\\\n", ""), re.MULTILINE):
        wanted = int(stated[1]) if (stated := re.search(r"# exit (\d+)", line)) else 0
        if line.startswith("biover ") and not re.search(r"[|&;<>$*]", line):
            done = cli(*shlex.split(line, comments=True)[1:])
        else:
            path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
            done = subprocess.run(line, shell=True, capture_output=True, env=os.environ | {"PATH": path})
        assert done.returncode == wanted, f"$ {line}\n{done.stdout}{done.stderr}"


@pages(list(filter(examples, PAGES)))
@pytest.mark.usefixtures("readers_files", "register")
def test_the_examples_run_in_order(page, cli):
    namespace = {"__name__": "reader"}
    for kind, line, block in examples(page):
        if kind == "console":
            run_console(block, cli)
        else:
            exec(compile("\n" * line + block, page, "exec"), namespace)


def anchors(page):
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def links(page):
    return re.findall(r"\]\((?!\w+:)([^)#\s]*)#?([^)\s]*)\)", prose(page))


@pages(PAGES)
def test_links_and_pictures_lead_somewhere(page):
    for path, anchor in links(page):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def table_faults(text):
    """The first row of each table that lacks its rule or a body, or whose rows differ in width."""
    for table in re.findall(r"(?:^\|.*\n?)+", text, re.MULTILINE):
        rows = table.splitlines()
        widths = {len(re.findall(r"(?<!\\)\|", row)) for row in rows}
        ruled = [number for number, row in enumerate(rows) if re.fullmatch(r"[|: -]+", row)]
        if len(rows) < 3 or ruled != [1] or len(widths) > 1:
            yield rows[0]


@pages(PAGES)
def test_no_table_is_empty_or_ragged(page):
    assert list(table_faults(prose(page))) == []


@pytest.mark.parametrize("rest", ["|---|\n", "|---|\n| |\n", "| 1 |\n| 2 |\n", "|---|\n| 1 | 2 |\n"])
def test_a_bad_paste_of_a_table_is_noticed(rest):
    assert list(table_faults(f"Text\n\n| a |\n{rest}\n| b |\n|---|\n| 1 |\n")) == ["| a |"]


def test_the_architecture_page_names_each_module_and_no_other():
    layout = (
        read(ROOT / "docs/extending/architecture.md").partition("## Layout")[2].partition("| Beside them")[0]
    )
    named = set(re.findall(r"`(\w+)(?:\.py|/)`", "".join(re.findall(r"^\| `.*?\|", layout, re.MULTILINE))))
    packages = [ROOT / "biover", ROOT / "plugins/biover_plugins"]
    assert named == {module.name for module in pkgutil.iter_modules(packages)} - {"__main__"}


def test_the_readme_lists_every_page():
    tabled = re.findall(r"\]\((docs/[^)#]+)\)", prose(README).partition("## Manual")[2])
    assert set(MANUAL) - {ROOT / path for path in tabled} == set()


def test_every_picture_is_shown():
    shown = {(page.parent / path).resolve() for page in PAGES for path, _ in links(page)}
    assert set((ROOT / "docs/images").resolve().iterdir()) - shown == set()


@pytest.mark.parametrize("writer", [command_reference, api_reference], ids=["commands", "api"])
def test_the_generated_reference_is_current(writer):
    assert read(writer.PAGE) == writer.reference(), f"run `python -m {writer.__name__}`"


def test_the_api_reference_names_all_that_biover_exports():
    named = re.findall(r"(?:`|## biover\.)(\w+)", read(api_reference.PAGE))
    assert set(biover.__all__) - set(named) == set()


def test_every_code_is_documented():
    sources = [*(ROOT / "biover").rglob("*.py"), *(ROOT / "plugins/biover_plugins").rglob("*.py")]
    used = {code for source in sources for code in re.findall(r'\bcode ?= ?"(\w+)"', read(source))}
    assert len(used) > 20
    assert used - set(re.findall(r"`(\w+)`", read(ROOT / "docs/reference/verdicts.md"))) == set()


def test_every_environment_variable_is_documented():
    sources = [*(ROOT / "biover").rglob("*.py"), *(ROOT / "plugins").rglob("*.py")]
    used = {name for source in sources for name in re.findall(r"BIOVER_[A-Z_]+", read(source))}
    assert used - set(re.findall(r"BIOVER_[A-Z_]+", read(ROOT / "docs/reference/configs.md"))) == set()


def test_the_map_of_the_papers_names_code_that_exists():
    cited = re.findall(r"\[`([\w.]+)`\]\(([^)]+\.py)\)", read(ROOT / "docs/reference/papers.md"))
    assert len(cited) > 40
    for name, path in cited:
        source = read(ROOT / "docs/reference" / path)
        for word in name.split("."):
            assert re.search(rf"^\s*(def |class )?{word}\b[(: ]", source, re.MULTILINE), f"{name} in {path}"
