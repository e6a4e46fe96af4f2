"""Writes README.md from nbs/index.ipynb, with links that work from the top of the repository."""

import posixpath
import re
from collections.abc import Iterator

from course import ROOT, Page, has_directive, without_directives

NOTICE = "<!-- Written by `make readme` from nbs/index.ipynb. Edit that notebook. -->"
RELATIVE_LINK = re.compile(r"(?<=\]\()(?!\w+:|#)[^)]+")


def blocks(page: Page) -> Iterator[str]:
    for cell in page.cells:
        if cell.cell_type == "markdown":
            yield RELATIVE_LINK.sub(lambda link: posixpath.normpath(f"nbs/{link[0]}"), cell.source)
        elif not has_directive(cell, "hide"):
            if not has_directive(cell, "echo"):
                yield f"```python\n{without_directives(cell.source)}\n```"
            for output in cell.outputs:
                data = output.get("data") or {"text/plain": output.text}
                yield data.get("text/markdown") or f"```text\n{data['text/plain'].rstrip()}\n```"


def readme() -> str:
    return "\n\n".join([NOTICE, *blocks(Page("index.ipynb", "Start"))]) + "\n"


if __name__ == "__main__":
    (ROOT / "README.md").write_text(readme(), "utf-8")
