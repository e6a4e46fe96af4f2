"""The form that every notebook keeps, and the direction of its imports."""

import ast
import importlib
import re
import symtable

import pytest
from api_reference import LESSONS, MAIN, TOOLBOX, Reference
from course import NBS, ROOT, SOLUTION_START, is_exported, is_self_check, pages
from student_notebooks import sources
from write_readme import readme

import ojsnmf_nb

PAGES = pages()
HOMES = {page.module: page for page in PAGES if page.module}
LESSON_PAGES = [page for page in PAGES if page.is_lesson]
NUMBERED = [page for page in PAGES if page.number]


def each(chosen):
    return pytest.mark.parametrize("page", chosen, ids=lambda page: page.name)


def imported_modules(page):
    return {module or ojsnmf_nb._HOMES.get(name, name) for module, name in page.imports} & set(HOMES)


def upper_floor():
    "The toolbox's modules that know a model: those that import a lesson, directly or through one another."
    upper = {page.module for page in NUMBERED}
    while more := {name for name, page in HOMES.items() if imported_modules(page) & upper} - upper:
        upper |= more
    return upper - {page.module for page in NUMBERED}


def global_names(cell):
    "The names that a cell binds, and the global names that it reads."
    table = symtable.symtable(cell.source, "cell", "exec")
    bound = {name.get_name() for name in table.get_symbols() if name.is_assigned() or name.is_imported()}
    read, tables = set(), [table]
    for scope in tables:
        read |= {name.get_name() for name in scope.get_symbols() if name.is_global() and name.is_referenced()}
        tables += scope.get_children()
    return bound, read


@each(LESSON_PAGES)
def test_lesson_has_its_parts(page):
    parts = ["**You will be able to**", "**Builds on**", "\n## Summary", "\n## Exercises"]
    assert [part for part in parts if part not in page.prose] == []
    assert page.prose.index(parts[2]) < page.prose.index(parts[3])
    tasks = [k for k, cell in enumerate(page.cells) if "::: {#exr-" in cell.source]
    assert 2 <= len(tasks) <= 4
    for start, end in zip(tasks, [*tasks[1:], None]):
        solved = any(cell.source.startswith(SOLUTION_START) for cell in page.cells[start:end])
        assert solved, f"the exercise in cell {start} has no folded solution"
    assert any(map(is_self_check, page.cells)), "no exercise in code"


@each(LESSON_PAGES)
def test_only_self_checks_need_the_solutions(page):
    solutions, given, solved = page.solution_cells(), set(), set()
    for position, cell in enumerate(page.cells):
        if cell.cell_type == "code":
            bound, read = global_names(cell)
            if position in solutions:
                solved |= bound
            elif is_self_check(cell):
                assert read & solved, f"the self-check in cell {position} checks nothing of the solution"
                unasked = [name for name in read & solved - given - bound if f"`{name}" not in page.prose]
                assert not unasked, f"the self-check in cell {position} needs names that no task asks for"
                given |= bound
            else:
                assert not read & solved - given - bound, f"cell {position} needs a solution"
                given |= bound


@each(PAGES)
def test_stored_outputs_are_fit_to_show(page):
    for cell in page.code:
        for output in cell.outputs:
            assert output.output_type != "error" and output.get("name") != "stderr", cell.source
            if "image/png" in output.get("data", {}):
                assert re.search(r'^#\| fig-alt: ".{20,}"$', cell.source, re.M), cell.source


@each(PAGES)
def test_links_and_references_resolve(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.prose, flags=re.S)
    targets = re.findall(r"\]\((?!\w+:)([^)#\s]+\.\w+)", prose)
    assert [target for target in targets if not ((NBS / page.name).parent / target).exists()] == []
    known = {*re.findall(r"\{#([\w-]+)", prose), *sources()}
    assert set(re.findall(r"(?<![\w\\])@([a-z][\w-]*\w)", prose)) <= known


@each(NUMBERED)
def test_lesson_imports_only_earlier_lessons_and_the_lower_toolbox(page):
    later = {other.module for other in NUMBERED if other.name > page.name}
    assert not imported_modules(page) & (later | upper_floor())


def test_no_modules_import_each_other():
    needs = {name: imported_modules(page) - {name} for name, page in HOMES.items()}
    while free := {name for name, needed in needs.items() if not needed & set(needs)}:
        needs = {name: needed for name, needed in needs.items() if name not in free}
    assert not needs


def test_every_module_comes_from_one_notebook():
    modules = sorted(path.stem for path in (ROOT / "ojsnmf_nb").glob("[!_]*.py"))
    assert sorted(page.module for page in PAGES if page.module) == modules
    assert all(page.module for page in PAGES if any(map(is_exported, page.code)))


def test_reference_describes_every_public_name():
    reference = Reference(PAGES)
    text = "".join(reference.text(target) for target in (MAIN, LESSONS, TOOLBOX))
    names = [
        (module, name) for module in HOMES for name in importlib.import_module(f"ojsnmf_nb.{module}").__all__
    ]
    assert [(module, name) for module, name in names if f"{{#{module}-{name}}}" not in text] == []
    nodes = {name: HOMES[module].exports[name] for module, name in names}
    kinds = ast.FunctionDef | ast.ClassDef
    assert [
        name for name, node in nodes.items() if isinstance(node, kinds) and not ast.get_docstring(node)
    ] == []


def test_readme_is_current():
    assert (ROOT / "README.md").read_text("utf-8") == readme(), "run `make readme`"


@pytest.mark.parametrize("name", ["README.md", "CONTRIBUTING.md", "CHANGELOG.md"])
def test_links_work_from_the_repository(name):
    targets = re.findall(r"\]\((?!\w+:)([^)#]+)", (ROOT / name).read_text("utf-8"))
    assert [target for target in targets if not (ROOT / target).exists()] == []


def test_map_of_the_modules_is_complete():
    text = (ROOT / "CONTRIBUTING.md").read_text("utf-8")
    assert [module for module in HOMES if f"`{module}`" not in text] == []
