"""Tables and figures in LaTeX, for one column or two. They need only booktabs and adjustbox."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass

from pylatexenc.latexencode import RULE_DICT, UnicodeToLatexConversionRule, UnicodeToLatexEncoder

from benchmark.report.tables import Bold, Table

SIGNS = {
    "[": "{[}",  # after a line break, it would open an optional argument
    "]": "{]}",  # in a short caption, it would close one
    "*": "{*}",  # after a line break, it would be part of the command
    "−": "$-$",
    "±": r"$\pm$",  # this and the rest, as authors write them
    "×": r"$\times$",
    "–": "--",
}
SIGNS |= {sign: f"$^{digit}$" for digit, sign in zip("0123456789+-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻", strict=True)}
SIGNS |= {sign: f"$_{digit}$" for digit, sign in zip("0123456789+-", "₀₁₂₃₄₅₆₇₈₉₊₋", strict=True)}
RULE = UnicodeToLatexConversionRule(RULE_DICT, {ord(sign): code for sign, code in SIGNS.items()})
escaped = UnicodeToLatexEncoder(
    conversion_rules=[RULE, "defaults"], unknown_char_warning=False
).unicode_to_latex

NUMBER = r"(−?\d[\d,]*)(\.\d+)?"
ESTIMATE = re.compile(rf"{NUMBER}(?:( ± | to ){NUMBER})?")
COLUMN_INCHES, COLUMN_CHARACTERS = 3.5, 52  # that fit one column of two
WRAPPED_AT = 48  # characters of a text, which then has a paragraph of its own
SHORTEST_HEADING = 12


def text(plain: str) -> str:
    return escaped(" ".join(plain.split()))


def floating(table: Table) -> str:
    """The table with its short caption and its label. A wide one spans both columns."""
    is_wide = sum(column.characters + 2 for column in columns_of(table)) > COLUMN_CHARACTERS
    kind = "table*" if is_wide else "table"
    notes = ["Needs the packages booktabs and adjustbox.", *textwrap.wrap(table.caption, 98)]
    return "".join(f"% {line}\n" for line in notes) + (
        f"\\begin{{{kind}}}\n\\centering\\small\n"
        f"\\caption[{text(table.title)}]{{{text(f'{table.title}. {table.short_caption}')}}}\n"
        f"\\label{{tab:{label(table.name)}}}\n\\smallskip\n"
        "\\adjustbox{max width=\\linewidth, max totalheight=0.85\\textheight}{%\n"
        f"{tabular(table)}}}\n\\end{{{kind}}}\n"
    )


def label(name: str) -> str:
    return name.encode("ascii", "backslashreplace").decode().replace("\\", "")


def tabular(table: Table) -> str:
    columns = columns_of(table)
    head = [column.heading_cell() for column in columns]
    body = zip(*(column.cells() for column in columns), strict=True)
    lines = [
        f"\\begin{{tabular}}{{{''.join(column.alignment for column in columns)}}}",
        r"\toprule",
        " & ".join(head) + r" \\",
        r"\midrule",
        *(" & ".join(row) + r" \\" for row in body),
        r"\bottomrule",
        r"\end{tabular}",
    ]
    return "\n".join(lines) + "\n"


@dataclass(frozen=True)
class Column:
    heading: str
    texts: list[str]

    @property
    def estimates(self) -> list[tuple[str, ...]]:
        """The parts of each number, or pair of numbers: whole, fraction, link, whole, fraction."""
        return [match.groups("") for match in map(ESTIMATE.fullmatch, self.texts) if match]

    @property
    def heading_lines(self) -> list[str]:
        width = max(SHORTEST_HEADING, *map(len, self.texts))
        return textwrap.wrap(self.heading, width, break_long_words=False, break_on_hyphens=False)

    @property
    def characters(self) -> int:
        return min(WRAPPED_AT, max(map(len, [*self.texts, *self.heading_lines])))

    @property
    def alignment(self) -> str:
        if self.estimates:
            return "r"
        return f"p{{{WRAPPED_AT // 2}em}}" if max(map(len, self.texts)) > WRAPPED_AT else "l"

    def heading_cell(self) -> str:
        lines = r"\\".join(map(text, self.heading_lines))
        if len(self.heading_lines) < 2:
            return lines
        return f"\\shortstack[{'r' if self.estimates else 'l'}]{{{lines}}}"

    def cells(self) -> Iterator[str]:
        estimates = self.estimates
        for plain in self.texts:
            match = ESTIMATE.fullmatch(plain)
            cell = padded(match.groups(""), estimates) if match else text(plain)
            # The usual bold digits are wider, and would move the decimal point.
            yield (
                rf"\textbf{{\fontseriesforce{{b}}\selectfont {cell}}}"
                if isinstance(plain, Bold)
                else cell
            )


def columns_of(table: Table) -> list[Column]:
    return [Column(heading, [row[heading] for row in table.rows]) for heading in table.rows[0]]


def padded(parts: tuple[str, ...], column: list[tuple[str, ...]]) -> str:
    """A number, with room for all that others have right of their first decimal point."""
    rooms = [phantom(own, others) for own, *others in zip(parts, *column, strict=True)]
    whole, fraction, link, second_whole, second_fraction = map(escaped, parts)
    first = whole + fraction + rooms[1]
    return first + link + rooms[2] + rooms[3] + second_whole + second_fraction + rooms[4]


def phantom(own: str, others: list[str]) -> str:
    """Blank space for the signs that others have and this part lacks. Digits are equally wide."""
    own, *others = (re.sub(r"\d", "0", part) for part in (own, *others))
    if link := next((each for each in others if each.startswith(" ")), ""):
        lacking = "" if own else link
    else:
        most = {sign: max(each.count(sign) for each in others) for sign in "−,.0"}
        lacking = "".join(sign * (count - own.count(sign)) for sign, count in most.items())
    return f"\\phantom{{{escaped(lacking)}}}" if lacking else ""


def figure(name: str, title: str, caption: str, inches: float) -> str:
    """The figure NAME.pdf at the size that it was drawn at. A wide one spans both columns."""
    kind = "figure*" if inches > COLUMN_INCHES else "figure"
    return (
        f"\\begin{{{kind}}}\n\\centering\n"
        f"\\adjustimage{{max width=\\linewidth, max totalheight=0.85\\textheight}}{{{name}.pdf}}\n"
        f"\\caption[{text(title)}]{{{text(f'{title}. {caption}')}}}\n"
        f"\\label{{fig:{label(name)}}}\n\\end{{{kind}}}\n"
    )


def page(name: str, suffixes: list[str]) -> str:
    """A whole document that shows these files of an experiment, and lists its sources."""
    inputs = "".join(f"\\input{{{name}{suffix}}}\n" for suffix in suffixes)
    return (
        "\\documentclass{article}\n\\usepackage[text={5.5in,9in}]{geometry}\n"
        "\\usepackage{booktabs,adjustbox}\n\\begin{document}\n"
        f"{inputs}\\clearpage\n\\nocite{{*}}\n\\bibliographystyle{{plain}}\n\\bibliography{{{name}}}\n"
        "\\end{document}\n"
    )
