"""Writes _student/: the notebooks without solutions or outputs, in Markdown that Jupyter can show."""

import re
import sys
from collections import Counter
from pathlib import Path
from string import ascii_uppercase

import nbformat
from course import NBS, ROOT, Page, is_self_check, pages, without_directives
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from run_notebooks import KERNEL

KINDS = {
    "thm": "Theorem",
    "lem": "Lemma",
    "cor": "Corollary",
    "prp": "Proposition",
    "def": "Definition",
    "exm": "Example",
    "exr": "Exercise",
    "eq": "Equation",
}
LABEL = rf"(?:{'|'.join(KINDS)})-[\w-]+"


def sources() -> dict[str, tuple[str, str]]:
    """The authors and year of each entry in the bibliography."""
    found = {}
    for key, entry in re.findall(
        r"^@\w+\{(\w+),(.*?)^\}", (NBS / "references.bib").read_text("utf-8"), re.S | re.M
    ):
        fields = dict(re.findall(r"(\w+) = \{(.*)\}", entry))
        names = [author.split(",")[0].strip("{}") for author in fields["author"].split(" and ")]
        many = len(names) > 2 or "others" in names
        found[key] = (f"{names[0]} et al." if many else " and ".join(names), fields["year"])
    return found


def numbering(page: Page) -> dict[str, tuple[str, str]]:
    """The kind and number that the site gives each labelled theorem or exercise. Equations get letters."""
    counts, found = Counter(), {}
    for label in re.findall(rf"\{{#({LABEL})", page.prose):
        kind = KINDS[label.split("-")[0]]
        counts[kind] += 1
        found[label] = (kind, ascii_uppercase[counts[kind] - 1] if kind == "Equation" else str(counts[kind]))
    return found


def plain_markdown(text: str, numbers: dict[str, tuple[str, str]], works: dict[str, tuple[str, str]]) -> str:
    """`text` with Quarto's blocks, references and citations spelled out."""

    def opening(found: re.Match) -> str:
        name = f" ({found[2]})" if found[2] else ""
        return "**{} {}{}.**\n".format(*numbers[found[1]], name)

    def cite(text: str, form: str) -> str:
        return re.sub(r"@(\w+)", lambda key: form.format(*works[key[1]]) if key[1] in works else key[0], text)

    text = re.sub(rf"^:::+ *\{{#({LABEL})[^}}]*\}}\n(?:#+ (.*)\n)?", opening, text, flags=re.M)
    text = re.sub(r"^:::+ *\{\.proof\}", "*Proof.*", text, flags=re.M)
    text = re.sub(r'^:::+ *\{.*title="(.*?)".*', r"**\1.**", text, flags=re.M)
    text = re.sub(r"^:::.*", "", text, flags=re.M)
    text = re.sub(r"\$\$ *\{#(eq-[\w-]+)\}", lambda found: rf"\tag{{{numbers[found[1]][1]}}} $$", text)
    text = re.sub(rf"@({LABEL})", lambda found: "{} {}".format(*numbers[found[1]]), text)
    text = re.sub(r"\[([^][]*@\w+[^][]*)\](?!\()", lambda found: f"({cite(found[1], '{} {}')})", text)
    text = re.sub(r"^(#+ .*?) *\{[#.].*\}$", r"\1", text, flags=re.M)
    return cite(text, "{} ({})").strip()


def student_notebook(page: Page) -> nbformat.NotebookNode:
    solutions, numbers, works, cells = page.solution_cells(), numbering(page), sources(), []
    for position, cell in enumerate(page.cells):
        if position in solutions:
            if position + 1 not in solutions:
                checked = any(map(is_self_check, page.cells[position + 1 : position + 2]))
                cells.append(new_code_cell("# Your code") if checked else new_markdown_cell("*Your answer.*"))
        elif cell.cell_type == "markdown":
            cells.append(new_markdown_cell(plain_markdown(cell.source, numbers, works)))
        else:
            cells.append(new_code_cell(without_directives(cell.source)))
    return new_notebook(cells=[cell for cell in cells if cell.source], metadata={"kernelspec": KERNEL})


def write_all(folder: Path) -> None:
    """Write every page. A folder that exists may hold somebody's answers, so it is never written over."""
    if folder.exists():
        raise SystemExit(f"{folder} exists, and may hold answers. Move or delete it, then run this again.")
    notebooks = {folder / page.name: student_notebook(page) for page in pages()}
    for path, notebook in notebooks.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        nbformat.write(notebook, path)
    print(f"Wrote {len(notebooks)} notebooks in {folder}.")


if __name__ == "__main__":
    write_all(Path(sys.argv[1]) if sys.argv[1:] else ROOT / "_student")
