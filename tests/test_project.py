import ast
import re
import tomllib

import pytest
import yaml

import oddsmith
from tests.helpers import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
LAYERS = ["sim", "analysis", "reports"]


def test_conda_installs_what_pip_does():
    environment = yaml.safe_load((ROOT / "environment.yml").read_text(encoding="utf-8"))
    *conda, by_pip = environment["dependencies"]
    listed = {each.replace("matplotlib-base", "matplotlib") for each in conda + by_pip["pip"]}
    python = "python" + PROJECT["project"]["requires-python"]
    assert listed == {*PROJECT["project"]["dependencies"], python, "pip", "-e ."}


def test_everything_is_pinned_by_name_and_version_alone():
    pins = (ROOT / "constraints.txt").read_text(encoding="utf-8").lower().split()
    assert all(re.fullmatch(r"[\w.-]+==[\w.]+", pin) for pin in pins)
    extras = PROJECT["project"]["optional-dependencies"]
    wanted = PROJECT["project"]["dependencies"] + extras["dask"] + extras["dev"]
    names = {re.match(r"[\w-]+", each)[0] for each in wanted} - {"oddsmith"}
    assert names <= {pin.partition("==")[0] for pin in pins}


def test_the_wheel_lists_every_package():
    setuptools = PROJECT["tool"]["setuptools"]
    found = {
        ".".join([name, *path.parent.relative_to(ROOT / folder).parts])
        for name, folder in setuptools["package-dir"].items()
        for path in (ROOT / folder).rglob("__init__.py")
    }
    assert found == set(setuptools["packages"])


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_run_one_way(layer):
    allowed = tuple(f"oddsmith.{each}" for each in LAYERS[: LAYERS.index(layer) + 1])
    for path in (ROOT / layer).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("oddsmith"):
                assert node.module.startswith(allowed), path


SIM_LAYERS = ["graph", "dice", "pieces", "evaluate", "language", "model", "rules", "rulesfile"]


@pytest.mark.parametrize("layer", SIM_LAYERS)
def test_the_layers_of_sim_import_one_way(layer):
    above = SIM_LAYERS[SIM_LAYERS.index(layer) + 1 :]
    for path in (ROOT / "sim" / layer).rglob("*.py"):
        imported = re.findall(r"from oddsmith\.sim\.(\w+)", path.read_text(encoding="utf-8"))
        assert not set(imported) & set(above), path


def test_every_public_name_has_a_docstring_of_its_own():
    for name in oddsmith.__all__:
        text = getattr(oddsmith, name).__doc__
        assert text, name
        assert not text.startswith(f"{name}("), name
