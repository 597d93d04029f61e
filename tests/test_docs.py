"""Every command and every piece of Python in the manual runs, and its links lead somewhere."""

import importlib.util
import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
from dataclasses import replace
from pathlib import Path

import pytest

import compopt_gui as co
from compopt_gui import problems
from compopt_gui.cli import COMMANDS
from compopt_gui.contract.records import same

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
RECIPE = ROOT / "docs" / "adding-a-method.md"
SET_UP = ("python3 main.py", "scripts/")  # tests/test_installing.py and CI run these


def blocks(page, *languages):
    found = re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)
    return [(language, code) for language, code in found if language in languages]


def typed(line):
    """Type a line into bash with this environment activated; on Windows, into cmd."""
    scripts = Path(sysconfig.get_path("scripts"))
    how = {"capture_output": True, "encoding": "utf-8", "check": False}
    if os.name != "nt" and (scripts / "activate").exists():
        activate = shlex.quote(str(scripts / "activate"))
        return subprocess.run(["bash", "-c", f"source {activate}\n{line}"], **how)
    how["env"] = os.environ | {"PATH": f"{scripts}{os.pathsep}{os.environ['PATH']}"}
    if os.name == "nt":
        return subprocess.run(line.partition(" #")[0], shell=True, **how)
    return subprocess.run(["bash", "-c", line], **how)


@pytest.mark.parametrize(
    "page",
    [p for p in PAGES if p != RECIPE and blocks(p, "sh", "python")],
    ids=lambda page: page.stem,
)
def test_a_page_s_commands_run_in_order_as_typed(page, qapp, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, code in blocks(page, "sh", "python"):
        if language == "python":
            exec(code, names)
            continue
        for line in code.replace("\\\n", " ").splitlines():
            if not line.startswith(SET_UP):
                done = typed(line)
                assert done.returncode == 0, f"{line}\n{done.stderr}"


def test_the_short_form_is_installed_but_no_page_or_message_relies_on_it():
    assert "CompOpt" in typed(f"{'env ' * (os.name != 'nt')}compopt --version").stdout
    short = re.compile(rf"(?<![\w-])compopt ({'|'.join(COMMANDS)})\b")
    files = [*PAGES, *(ROOT / "compopt_gui").rglob("*.py")]
    assert [file.name for file in files if short.search(file.read_text(encoding="utf-8"))] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_and_pictures_exist(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_recipe_s_method_solves_saves_and_seeks(tmp_path, monkeypatch, compopt):
    (tmp_path / "guessing.py").write_text(blocks(RECIPE, "python")[0][1], encoding="utf-8")
    spec = importlib.util.spec_from_file_location("guessing", tmp_path / "guessing.py")
    monkeypatch.setitem(sys.modules, "guessing", module := importlib.util.module_from_spec(spec))
    spec.loader.exec_module(module)
    tsp = problems.get("tsp")
    extended = replace(tsp, methods=(*tsp.methods, module.GUESSING))
    monkeypatch.setattr("compopt_gui.problems.tsp.PROBLEM", extended)
    arguments = ("--example", "ring:cities=6", "--method", "guessing", "--guesses", 5000)
    assert compopt("solve", "tsp", *arguments, "--save", tmp_path / "r.corun")[0] == 0
    run = co.solve("tsp", co.example("tsp", "ring", cities=6), method="guessing", guesses=5000)
    assert run.result["length"] == pytest.approx(3000)
    assert same(co.load(tmp_path / "r.corun").frame(4321), run.frame(4321))


def test_the_cpp_writer_compiles_and_writes_what_the_python_one_does(tmp_path, monkeypatch):
    if not shutil.which("g++"):
        pytest.skip("g++ is not installed")
    page = ROOT / "docs" / "your-solver.md"
    for language in ("cpp", "python"):
        (tmp_path / language).mkdir()
    (tmp_path / "writer.cpp").write_text(blocks(page, "cpp")[0][1])
    subprocess.run(["g++", "-o", tmp_path / "writer", tmp_path / "writer.cpp"], check=True)
    subprocess.run([tmp_path / "writer"], cwd=tmp_path / "cpp", check=True)
    monkeypatch.chdir(tmp_path / "python")
    exec(blocks(page, "python")[0][1], {})
    cpp, python = (
        {
            path.name: [line.split() for line in path.read_text().splitlines()]
            for path in (tmp_path / language).iterdir()
        }
        for language in ("cpp", "python")
    )
    assert cpp == python and len(cpp) == 5
