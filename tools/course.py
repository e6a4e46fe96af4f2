"""The notebooks in course order, and the parts of a notebook that the other tools work with."""

import ast
import os
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import nbformat
from nbformat import NotebookNode

import ojsnmf_nb

ROOT = Path(__file__).resolve().parents[1]
NBS = ROOT / "nbs"

# Each folder's pages in reading order. A page that is not listed comes last in its folder.
TOOLBOX = {
    "util/": "*",
    "study/": "study shapes design labels *",
    "theory/": "*",
    "readers/": "expression rows numbers expression_tables sample_sheets wide_tables *",
    "preprocessing/": "*",
    "datasets/": "studies *",
    "solver/": "compiling kernels *",
    "programs/": "table normalize rank fit score adjust drift *",
    "estimators/": "base *",
    "classify/": "evaluation *",
    "association/": "linear_model sentences table *",
    "analysis/": "analysis notes findings gene_search report *",
    "cli/": "app *",
    "**/": "*",
}
APPENDICES = {
    "Appendix: Implementation": """
        joint_initialization layout sweeps stepper activities estimators tucker_solver honmf classify probe
        tuning on_disk streaming own_times
    """,
    "Appendix: Classifiers without NMF": "dynamics hmm",
    "Appendix: Full replications": """
        baselines comparison robustness hidden_values ifnb tumours responders pipelines trials *
    """,
}
PROJECTS = "Projects"
# A notebook belongs to the first part with a pattern that matches it, and comes in the patterns' order.
PARTS = {
    "Start": ["index.ipynb", "guide/quick_start.ipynb", "guide/routes.ipynb"],
    "I. NMF": ["0[1-7]_*"],
    "II. OJSNMF": ["0[89]_*", "1[0-6]_*"],
    "III. Classification": ["1[7-9]_*", "2[01]_*"],
    "IV. Real studies": ["2[2-8]_*"],
    "V. Beyond NMF": ["29_*", "30_*"],
    PROJECTS: ["project/*"],
    "Things to play with": ["play/cone.ipynb", "play/bound_steps.ipynb", "play/penalty*", "play/*"],
    **{part: [f"appendix/{name}.ipynb" for name in names.split()] for part, names in APPENDICES.items()},
    "Guide": ["guide/your_data.ipynb", "guide/*"],
    "Reference": ["reference/notation.ipynb", "reference/*"],
    "Toolbox": [f"toolbox/{folder}{name}.ipynb" for folder in TOOLBOX for name in TOOLBOX[folder].split()],
}
NO_PAGES = {".ipynb_checkpoints", "problem_sets"}  # the problem sets hold their solutions
SOLUTION_START = '::: {.callout-tip collapse="true" title="Solution"}'
SLIDES_START = "::: {.content-hidden .slides}"  # Quarto leaves such a block out of the page


def has_directive(cell: NotebookNode, names: str) -> bool:
    """Whether a code cell has a `#|` line with one of `names`, which is a regular expression."""
    return cell.cell_type == "code" and bool(re.search(rf"^#\| *({names})\b", cell.source, re.M))


def is_exported(cell: NotebookNode) -> bool:
    return has_directive(cell, "export[si]?")


def is_self_check(cell: NotebookNode) -> bool:
    return cell.cell_type == "code" and cell.source.startswith("# Self-check")


def without_directives(source: str, names: str = r"[\w-]+") -> str:
    return re.sub(rf"^#\| *({names})\b.*\n?", "", source, flags=re.M).strip("\n")


def definitions(source: str) -> dict[str, ast.stmt]:
    """The functions, classes and constants that a cell defines, by name."""
    found = {}
    for node in ast.parse(source).body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            found[node.name] = node
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                found |= {name.id: node for name in getattr(target, "elts", [target]) if hasattr(name, "id")}
    return found


@dataclass
class Page:
    """A notebook, named by its path within nbs/, and the part of the course that holds it."""

    name: str
    part: str

    @cached_property
    def all_cells(self) -> list[NotebookNode]:
        return nbformat.read(NBS / self.name, as_version=4).cells

    @cached_property
    def cells(self) -> list[NotebookNode]:
        """The cells that a reader gets: all but the slides."""
        return [cell for cell in self.all_cells if not cell.source.startswith(SLIDES_START)]

    @property
    def slides(self) -> str:
        """The text of the page's slides; empty if it has none."""
        blocks = [cell.source.rstrip() for cell in self.all_cells if cell.source.startswith(SLIDES_START)]
        if not all(block.endswith("\n:::") for block in blocks):
            raise ValueError(
                f"The slides of nbs/{self.name} never end. Close them with a line of only ':::'."
            )
        return "\n\n".join(block.removeprefix(SLIDES_START).removesuffix(":::").strip() for block in blocks)

    @property
    def number(self) -> str:
        """A chapter's number, such as '2'; empty for other pages."""
        return re.match(r"(\d\d(?=_))?", self.name)[0].removeprefix("0")

    @property
    def is_lesson(self) -> bool:
        """Whether the page is taught from: a chapter or a project. An appendix is not."""
        return bool(self.number) or self.part == PROJECTS

    @cached_property
    def head(self) -> re.Match:
        """The `title` and `description` that open the first cell, and its `rest`."""
        opening = r"# (?P<title>.+)\n+> (?P<description>.+)(?P<rest>(?s:.*))"
        if not (head := re.match(opening, self.cells[0].source)):
            raise ValueError(f"nbs/{self.name} must begin with '# Title' and '> one line of description'.")
        return head

    @property
    def title(self) -> str:
        return f"{self.number} · {self.head['title']}" if self.number else self.head["title"]

    @property
    def prose(self) -> str:
        return "\n\n".join(cell.source for cell in self.cells if cell.cell_type == "markdown")

    @property
    def code(self) -> list[NotebookNode]:
        return [cell for cell in self.cells if cell.cell_type == "code"]

    @cached_property
    def module(self) -> str | None:
        targets = (re.search(r"^#\| *default_exp +(\S+)", cell.source, re.M) for cell in self.code)
        return next((target[1] for target in targets if target), None)

    def target(self, source: str) -> str | None:
        """The module that an exported cell goes to: the one named in its directive, or else the page's."""
        named = re.search(r"^#\| *export[si]? +(\S+)", source, re.M)
        return named[1] if named else self.module

    @cached_property
    def homes(self) -> dict[str, str]:
        """The module that each exported name goes to."""
        sources = (cell.source for cell in self.code if is_exported(cell))
        return {name: self.target(source) for source in sources for name in definitions(source)}

    @cached_property
    def exports(self) -> dict[str, ast.stmt]:
        """The definition of each name that goes into a module, private ones included."""
        return definitions("\n".join(cell.source for cell in self.code if is_exported(cell)))

    @cached_property
    def imports(self) -> set[tuple[str, str]]:
        """Each `(module, name)` imported from the package; the module is '' for the package itself."""
        found = set()
        for node in (node for cell in self.code for node in ast.walk(ast.parse(cell.source))):
            if isinstance(node, ast.ImportFrom) and (node.module or "").split(".")[0] == "ojsnmf_nb":
                found |= {(node.module.partition(".")[2], alias.name) for alias in node.names}
            elif isinstance(node, ast.Import):
                found |= {("", a.name.split(".")[1]) for a in node.names if a.name.startswith("ojsnmf_nb.")}
        return found

    def link(self, target: str) -> str:
        """The relative address, from this page, of `target` within nbs/."""
        return Path(os.path.relpath(target, Path(self.name).parent)).as_posix()

    def solution_cells(self) -> set[int]:
        """The positions of the cells in folded solutions, with the cells that open and close them."""
        inside, found = False, set()
        for position, cell in enumerate(self.cells):
            inside = inside or cell.source.startswith(SOLUTION_START)
            if inside:
                found.add(position)
                inside = cell.source.strip() != ":::"
        if inside:
            raise ValueError(f"A solution in nbs/{self.name} never ends. Close it with a cell of only ':::'.")
        return found


def pages(paths: list[str] | None = None) -> list[Page]:
    """Every notebook in course order, or only those at `paths`."""
    found: dict[Path, Page] = {}
    for part, patterns in PARTS.items():
        for path in (path for pattern in patterns for path in sorted(NBS.glob(pattern))):
            if path.suffix == ".ipynb":
                found.setdefault(path, Page(path.relative_to(NBS).as_posix(), part))
    for path in NBS.rglob("*.ipynb"):
        if path not in found and not NO_PAGES & set(path.relative_to(NBS).parts):
            raise ValueError(f"{path} is in no part of the course. Move it, or add to PARTS in {__file__}.")
    if unknown := [path for path in paths or [] if Path(path).resolve() not in found]:
        raise SystemExit(f"{unknown[0]} is not a notebook of the course. Give one like nbs/01_parts.ipynb.")
    return [found[Path(path).resolve()] for path in paths] if paths else list(found.values())


def origins(course: list[Page]) -> dict[tuple[str, str], Page]:
    """The page that defines each `(module, name)`, under every path by which the name can be imported."""
    found = {}
    for page in course:
        for name, module in page.homes.items():
            found[module, name] = page
            if ojsnmf_nb._HOMES.get(name) == (package := module.split(".")[0]):
                found[package, name] = found["", name] = page
    return found
