"""A notebook's code, with its cell magics taken as Jupyter takes them."""

import json
import re
import shlex
from textwrap import dedent

from theory_checks.grading.loading.script import Script, plain_text

_CELL_MAGIC = re.compile(r"\s*%%(\S+)(.*)\n?")
_NOT_RUN_HERE = {
    *("script", "bash", "sh", "sx", "system", "!", "perl", "ruby", "pypy", "R", "sql"),
    *("python", "python2", "python3", "timeit"),
    *("html", "HTML", "javascript", "js", "latex", "markdown", "svg", "SVG"),
}
"""Their cells are text or run elsewhere, and so define nothing in the notebook."""
_RUN_AS_PYTHON = {"time", "capture", "prun", "debug"}
_WRITE_A_FILE = {"writefile", "file"}


def notebook_scripts(name: str, text: str) -> list[Script]:
    """The notebook as one script, and then the modules that its cells write."""
    try:
        cells = _code_cells(text)
    except Exception as error:  # nbformat has a kind of its own for each way of being damaged
        return [Script(name, "", damage=f"it is not a readable notebook ({error})"[:200])]
    sources, written, damage = [], dict[str, str](), ""
    for cell in map(plain_text, cells):
        magic = _CELL_MAGIC.match(cell)
        if magic and magic[1] in _WRITE_A_FILE:
            _write(written, magic[2], cell[magic.end() :])
        if magic and magic[1] in _NOT_RUN_HERE | _WRITE_A_FILE:
            cell = "\n" * cell.count("\n")
        elif magic and magic[1] not in _RUN_AS_PYTHON:
            damage = f"it has a %%{magic[1][:30]} cell, which was read as plain Python"
        sources.append(dedent(cell))
    starts = [1]
    for source in sources:
        starts.append(starts[-1] + source.count("\n") + 1)
    folder = name[: name.rfind("/") + 1]
    modules = [
        Script(folder + file, code) for file, code in written.items() if file.endswith(".py")
    ]
    return [Script(name, "\n".join(sources), tuple(starts[:-1]), damage), *modules]


def _code_cells(text: str) -> list[str]:
    import nbformat  # it takes as long to import as a student takes to mark

    fields = json.loads(text)
    # Validation is left out: it is slow, and Jupyter itself opens notebooks that fail it.
    version = fields.get("nbformat", nbformat.current_nbformat)
    for cell in fields.get("cells", ()):
        cell.setdefault("metadata", {})
    notebook = nbformat.versions[version].to_notebook_json({"metadata": {}} | fields)
    if version != nbformat.current_nbformat:
        notebook = nbformat.convert(notebook, nbformat.current_nbformat)
    return [cell.get("source", "") for cell in notebook.cells if cell.cell_type == "code"]


def _write(written: dict[str, str], line: str, body: str) -> None:
    try:
        words = shlex.split(line)
    except ValueError:
        return
    for file in [word.removeprefix("./") for word in words if not word.startswith("-")][:1]:
        before = written.get(file, "") if {"-a", "--append"} & {*words} else ""
        written[file] = f"{before}{body}\n"
