import re
import shlex
from pathlib import Path

import pytest
from pypdf import PdfReader

import oddsmith
from docs import refresh
from oddsmith.cli.commands import app
from oddsmith.sim import limits
from oddsmith.sim.graph.program import Program
from oddsmith.sim.rules import SHIPPED
from oddsmith.sim.rules.dice import Dice
from oddsmith.sim.rulesfile.rulebook import Rulebook
from oddsmith.sim.rulesfile.rules_file import loads
from tests.helpers import ROOT

PAGES = {
    path.stem: path.read_text(encoding="utf-8")
    for path in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
}


def words(text):
    return [line.split() for line in text.splitlines()]


def follow(page, cli, monkeypatch):
    """Do what a page says, and see what it says that we will see."""
    names, printed = {}, ""
    for kind, block in re.findall(r"```(\w+)\n(.*?)```", PAGES[page], re.DOTALL):
        if kind == "sh":
            for program, *rest in map(shlex.split, block.splitlines()):
                if program == "cd":
                    monkeypatch.chdir(*rest)
                elif program == "oddsmith":
                    code, printed, message = cli(*rest)
                    assert code == 0, message
        elif kind == "text":
            for line in words(block):
                assert line in words(printed), printed
        elif kind == "python":
            exec(block, names)
        elif kind == "csv":
            Path(re.search(r"Saved as `(.*?)`", PAGES[page])[1]).write_text(block, encoding="utf-8")
        elif kind == "toml" and block.startswith("# "):
            Path(block.split()[1]).write_text(block, encoding="utf-8")
        elif kind == "toml":
            assert block in Path("rules.toml").read_text(encoding="utf-8")
        elif kind == "diff":
            old, new = ("\n".join(re.findall(rf"(?m)^[{sign}](.*)", block)) for sign in "-+")
            text = Path("rules.toml").read_text(encoding="utf-8")
            assert old in text
            Path("rules.toml").write_text(text.replace(old, new), encoding="utf-8")


@pytest.mark.parametrize(
    "page",
    [
        "README",
        "commands",
        "rules-file",
        "language",
        "pieces",
        "best-play",
        "balance",
        "reports",
        "python",
    ],
)
def test_a_pages_examples_run(page, cli, monkeypatch):
    follow(page, cli, monkeypatch)


def test_the_tutorial_ends_with_its_target_met(cli, monkeypatch):
    follow("tutorial", cli, monkeypatch)
    assert "Met.\nA first overload" in PdfReader("overstress.pdf").pages[0].extract_text()


def test_every_roll_in_the_language_reference_can_be_rolled():
    table = PAGES["language"].partition("| Dice | Meaning |")[2].partition("\n\n")[0]
    rolls = [x for row in table.splitlines()[2:] for x in re.findall("`(.*?)`", row.split("|")[1])]
    assert len(rolls) > 12
    for roll in rolls:
        assert oddsmith.odds(roll).distribution().sum() == pytest.approx(1)


@pytest.mark.parametrize("name", SHIPPED)
def test_a_rule_sets_page_is_in_step_with_its_code(name):
    (rules,) = Rulebook().rule_sets([name])
    assert refresh.reference(rules) in PAGES[name], "run make docs"


def test_the_design_page_shows_the_program_that_its_rule_makes():
    text, shown = (
        re.search(f"```{kind}\n(.*?)```", PAGES["design"], re.S)[1] for kind in ("toml", "text")
    )
    assert repr(Program.of(loads(text, "").scenario("climb").play(Dice()))) == shown.strip()


def test_every_limit_is_stated():
    rows = re.findall(r"\| ([\d,]+) \| `(\w+)` \|", PAGES["limits"])
    stated = {name: int(number.replace(",", "")) for number, name in rows}
    assert stated == {name: value for name, value in vars(limits).items() if name.isupper()}


def test_every_command_and_public_name_is_in_the_manual():
    for command in app.registered_commands:
        assert f"| `{command.name or command.callback.__name__}" in PAGES["commands"]
    for name in oddsmith.__all__:
        assert re.search(rf"\b{name}\b", PAGES["python"]), name


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    folder = ROOT if page == "README" else ROOT / "docs"
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", PAGES[page]):
        target = folder / (file or f"{page}.md")
        assert target.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
            assert anchor in [each.lower().replace(" ", "-") for each in headings]
