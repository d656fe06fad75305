"""Tables as LaTeX that pdflatex compiles alone, and that a paper can take in with \\input."""

import textwrap
import unicodedata
from collections.abc import Sequence

from orchestrator.report.table import Cell, Column, Table, one_line, rows_of

_LINE = 80  # characters of \footnotesize that fit the text width of the article class
_FLOAT_ROWS = 40  # a longer table would not fit a page, and so cannot float

# LaTeX sets \@nodocument to \relax at \begin{document}, which tells a file whether it has been \input.
_OPENING = r"""% Compile this file alone, or \input it after \usepackage{booktabs,longtable}.
\expandafter\ifx\csname @nodocument\endcsname\relax\def\mothlightend{}\else
\documentclass{article}\usepackage{booktabs,longtable}\def\mothlightend{\end{document}}\begin{document}\fi
"""
_SMALL = r"\footnotesize\setlength{\tabcolsep}{4pt}"

_GREEK = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi".split()  # noqa: SIM905
_GREEK += "pi rho sigma tau upsilon phi chi psi omega Gamma Delta Theta Lambda Pi Sigma Phi Psi Omega".split()  # noqa: SIM905
_MATHS = dict(zip("αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΠΣΦΨΩ", _GREEK, strict=True))
_MATHS |= {"µ": "mu", "±": "pm", "×": "times", "≤": "leq", "≥": "geq"}
_ESCAPES = {
    **{letter: f"\\{letter}" for letter in "&%$#_{}"},
    **{letter: f"{{{letter}}}" for letter in "[]*"},  # after \\ they would be read as its options
    **{letter: f"$\\{name}$" for letter, name in _MATHS.items()},
    **{letter: letter for letter in "ßæÆøØœŒłŁ°–—‘’“”"},  # these LaTeX's default fonts have
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}",
    "−": "$-$",
    "²": "$^2$",
}
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327", "`'^~=u.\"rHvc", strict=True)
)


def escape(text: object) -> str:
    """A letter that pdflatex cannot set is written as its code point, which keeps names distinct."""
    letters = unicodedata.normalize("NFC", one_line(text))
    return "".join(map(_letter, letters)).replace("--", "-{}-{}")


def _letter(letter: str) -> str:
    if letter in _ESCAPES or letter.isascii():
        return _ESCAPES.get(letter, letter)
    parts = unicodedata.normalize("NFD", letter)
    base, accent = parts[0], parts[1:]
    if base.isascii() and base.isalpha() and accent in _ACCENTS:
        return f"\\{_ACCENTS[accent]}{{{base}}}"
    return f"{{[}}U+{ord(letter):04X}{{]}}"


def latex(table: Table) -> str:
    blocks = table.blocks(_LINE, padding=2)
    parts = [_block(table, block, number, len(blocks)) for number, block in enumerate(blocks, start=1)]
    return _OPENING + "".join(parts) + "\\mothlightend\n"


def _block(table: Table, columns: Sequence[Column], number: int, total: int) -> str:
    part, suffix = (f" (part {number} of {total})", f"-{number}") if total > 1 else ("", "")
    caption = rf"\caption{{{escape(table.title)}{part}}}\label{{tab:{table.name}{suffix}}}"
    alignment = "@{}" + "".join(map(_alignment, columns)) + "@{}"
    head = [r"\toprule", _row([_heading(column) for column in columns]), r"\midrule"]
    body = _body(table, columns)
    notes = escape(" ".join(table.notes)) if number == total else ""
    if len(columns[0].values) <= _FLOAT_ROWS:
        lines = [
            rf"\begin{{table}}[htbp]\centering{_SMALL}",
            caption,
            rf"\begin{{tabular}}{{{alignment}}}",
            *head,
            *body,
        ]
        lines += [r"\end{tabular}", rf"\par\smallskip\parbox{{\linewidth}}{{{notes}}}", r"\end{table}"]
    else:
        lines = [rf"{{{_SMALL}", rf"\begin{{longtable}}{{{alignment}}}", caption + r"\\", *head, r"\endfirsthead"]
        lines += [*head, r"\endhead", *body, r"\end{longtable}", rf"\noindent {notes}\par}}"]
    return "\n".join(lines) + "\n"


def _alignment(column: Column) -> str:
    if column.style:
        return "r"
    wraps = any(len(cell.text) > column.width for cell in column.cells)
    return rf"p{{{column.width / _LINE:.2f}\linewidth}}" if wraps else "l"


def _body(table: Table, columns: Sequence[Column]) -> list[str]:
    groups = table.row_datasets if table.labels > 1 else None
    lines = []
    for at, row in enumerate(rows_of(columns)):
        cells = [_cell(cell, column) for cell, column in zip(row, columns, strict=True)]
        if groups and at and groups[at] != groups[at - 1]:
            lines.append(r"\addlinespace")
        lines.append(_row(cells))
    if table.has_foot:
        lines += [r"\midrule", _row([escape(column.foot) for column in columns])]
    return [*lines, r"\bottomrule"]


def _row(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"


def _heading(column: Column) -> str:
    lines = [escape(line) for line in textwrap.wrap(column.title, column.width, break_on_hyphens=False)]
    side = "l" if column.style is None else "r"
    return rf"\shortstack[{side}]{{" + r"\\".join(lines) + "}" if len(lines) > 1 else "".join(lines)


def _cell(cell: Cell, column: Column) -> str:
    text = escape(cell.text.replace("-", "−", 1) if column.style and cell.text.startswith("-") else cell.text)
    text = rf"\textbf{{{text}}}" if cell.best else text
    return text + (rf" $\pm$ {cell.spread}" if cell.spread else "") + (f" {escape(cell.mark)}" if cell.mark else "")
