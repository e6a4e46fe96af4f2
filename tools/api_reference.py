"""Writes the API reference from the exported cells, and links it both ways with the notebooks."""

import ast
import re
import textwrap
from importlib import import_module
from itertools import groupby

from course import Page, definitions

import ojsnmf_nb

MAIN, LESSONS, TOOLBOX = "reference/api.ipynb", "reference/api_lessons.md", "reference/api_toolbox.md"
TITLES = {LESSONS: "API: the lessons' modules", TOOLBOX: "API: the toolbox"}


def public(names: dict[str, ast.stmt]) -> list[str]:
    return [name for name in names if not name.startswith("_")]


def parameters(function: ast.FunctionDef, module: str) -> str:
    """The list of parameters, in which a default that is a named number shows its value."""
    numbers = vars(import_module(f"ojsnmf_nb.{module}"))
    listed = re.sub(r"^(self|cls)(, |$)", "", ast.unparse(function.args))
    return re.sub(
        r"(?<==)[A-Z_]+\b",
        lambda name: str(numbers[name[0]]) if isinstance(numbers.get(name[0]), int | float) else name[0],
        listed,
    )


def signature(name: str, listed: str, returns: ast.expr | None = None) -> str:
    ending = f" -> {ast.unparse(returns)}" if returns else ""
    glued = re.sub(r"(?<!,) ", "\0", f"{name}({listed}){ending}")  # so that lines break only after commas
    lines = textwrap.wrap(glued, 90, subsequent_indent="    ", break_long_words=False, break_on_hyphens=False)
    return "```python\n" + "\n".join(lines).replace("\0", " ") + "\n```"


def escaped(text: str) -> str:
    """Plain text, safe as Markdown; code in backticks stays code."""
    return re.sub(r"(`[^`]*`)|([*_$@<>\[\]|~^\\])", lambda found: found[1] or "\\" + found[2], text)


def docstring(node: ast.FunctionDef | ast.ClassDef) -> str:
    """The docstring as Markdown, with NumPy's sections as lists of definitions."""
    summary, *sections = re.split(r"^(\w[\w ]*)\n-{3,}\n", ast.get_docstring(node) or "", flags=re.M)
    blocks = [escaped(summary)]
    for title, body in zip(sections[::2], sections[1::2]):
        blocks.append(f"**{title}**")
        entries = re.findall(r"^(\S.*)\n((?: +\S.*\n?)+)", body, re.M)
        for term, meaning in entries:
            names, _, kind = term.partition(" : ")
            blocks.append(f"`{names}` {escaped(kind)}\n:   {escaped(' '.join(meaning.split()))}")
        if not entries:
            blocks.append(f"```\n{body.strip()}\n```")
    return "\n\n".join(blocks)


class Reference:
    """Every public name of the package: where it is defined, described and used."""

    def __init__(self, pages: list[Page]) -> None:
        self.pages = pages
        self.homes = {page.module: page for page in pages if page.module}
        self.known = {page.name: self.known_to(page) for page in pages}

    def resolve(self, module: str, name: str) -> tuple[str, str] | None:
        """Where an imported public name is defined; `None` for a module or a private name."""
        module = module or ojsnmf_nb._HOMES.get(name, "")
        return (module, name) if module in self.homes and name in public(self.homes[module].exports) else None

    def known_to(self, page: Page) -> dict[str, str]:
        """The module of each public name that a page imports or exports."""
        places = filter(None, (self.resolve(*item) for item in sorted(page.imports)))
        return {name: module for module, name in places} | dict.fromkeys(public(page.exports), page.module)

    def page_of(self, module: str, name: str) -> str:
        if module == "datasets" or ojsnmf_nb._HOMES.get(name) == module:
            return MAIN
        return LESSONS if self.homes[module].number else TOOLBOX

    def link(self, page: Page, module: str, name: str) -> str:
        return f"[`{name}`]({page.link(self.page_of(module, name))}#{module}-{name})"

    def linked_prose(self, page: Page, text: str) -> str:
        """`text` with each known name in backticks linked to its entry; headings and links are left alone."""
        known = ojsnmf_nb._HOMES | self.known[page.name]
        return re.sub(
            r"^#.*$|```(?s:.*?)```|\[[^]]*\]\(|`([^`]+)`",
            lambda found: self.link(page, known[found[1]], found[1]) if found[1] in known else found[0],
            text,
            flags=re.M,
        )

    def heading_of_cell(self, page: Page, source: str) -> str:
        """The line above an exported cell: the reference links to it, and it links back."""
        names = public(definitions(source))
        links = ", ".join(f"[{self.link(page, page.module, name)}]{{#source-{name}}}" for name in names)
        return f"::: {{.exported}}\nIn `ojsnmf_nb.{page.module}`: {links}\n:::" if names else ""

    def methods(self, page: Page, node: ast.ClassDef) -> dict[str, ast.FunctionDef]:
        """The methods of a class, with those that it inherits within the package."""
        found, imported = {}, {name: module for module, name in page.imports}
        for base in reversed([ast.unparse(base) for base in node.bases]):
            home = page if base in page.exports else self.homes.get(imported.get(base))
            if home and isinstance(parent := home.exports.get(base), ast.ClassDef):
                found |= self.methods(home, parent)
        return found | {item.name: item for item in node.body if isinstance(item, ast.FunctionDef)}

    def describe_class(self, page: Page, node: ast.ClassDef) -> list[str]:
        methods = self.methods(page, node)
        fields = [ast.unparse(item) for item in node.body if isinstance(item, ast.AnnAssign)]
        listed = parameters(methods["__init__"], page.module) if "__init__" in methods else ", ".join(fields)
        blocks = [signature(f"class {node.name}", listed), docstring(node)]
        for position, name in enumerate(public(methods)):
            method = methods[name]
            is_property = any("property" in ast.unparse(line) for line in method.decorator_list)
            call = name if is_property else f"{name}({parameters(method, page.module)})"
            text = " ".join(docstring(method).split()) or "As in scikit-learn."
            blocks += ["**Methods**"] * (position == 0) + [f"`{call}`\n:   {text}"]
        return blocks

    def entry(self, page: Page, name: str) -> str:
        node = page.exports[name]
        if isinstance(node, ast.ClassDef):
            blocks = self.describe_class(page, node)
        elif isinstance(node, ast.FunctionDef):
            blocks = [signature(name, parameters(node, page.module), node.returns), docstring(node)]
        else:
            blocks = [f"```python\n{textwrap.shorten(ast.unparse(node), 160, placeholder=' …')}\n```"]
        places = f"Defined in [{page.title}](../{page.name}#source-{name})."
        users = [
            f"[{other.number or other.title}](../{other.name})"
            for other in self.pages
            if other is not page
            and other.part != "Toolbox"
            and self.known[other.name].get(name) == page.module
        ]
        places += f" Used in {', '.join(users)}." if users else ""
        return "\n\n".join([f"### `{name}` {{#{page.module}-{name}}}", *blocks, f"[{places}]{{.places}}"])

    def text(self, target: str) -> str:
        """The entries that belong on the page `target`, module by module."""
        names = [(module, name) for module, page in self.homes.items() for name in public(page.exports)]
        blocks = []
        for module, group in groupby((n for n in names if self.page_of(*n) == target), lambda n: n[0]):
            page = self.homes[module]
            blocks += [f"## `ojsnmf_nb.{module}` {{#{module}}}", page.head["description"] + "."]
            blocks += [self.entry(page, name) for _, name in group]
        return "\n\n".join(blocks) + "\n"
