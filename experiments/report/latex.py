"""The report's tables for a paper. They need the booktabs and graphicx packages."""

from experiments.models import Experiment
from experiments.report import prose
from experiments.report.data import PLACES, Report, Row

ROWS_PER_TABLE = 32  # a float cannot break across pages
_SPECIAL = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {character: "{" + character + "}" for character in "[]*"}  # after \\ they are arguments
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
    }
)
_ARROWS = {1: r"\rlap{$^\uparrow$}", -1: r"\rlap{$^\downarrow$}", 0: ""}

Rows = list[list[str]]


def escape(text: str) -> str:
    return " ".join(text.split()).translate(_SPECIAL)


def means(experiment: Experiment, report: Report) -> str:
    def cell(row: Row, measure: int) -> str:
        text = f"{row.means[measure]:.{PLACES}f}"
        text = rf"\textbf{{{text}}}" if report.is_best(row, measure) else text
        return text + _ARROWS[row.tests[measure].verdict if row.tests else 0]

    measures = range(len(report.measures))
    baseline, *others = ([escape(r.name), *(cell(r, at) for at in measures)] for r in report.rows)
    if others:
        baseline[0] += " (baseline)"
    caption = f"Effectiveness on {prose.conditions(experiment, report)}. {prose.marks(report)}"
    header = ["System", *map(escape, report.measures)]
    return _table(escape(caption), f"means-{experiment.pk}", header, others, [baseline])


def tests(experiment: Experiment, report: Report, measure: int) -> str:
    def cells(row: Row) -> list[str]:
        test = row.tests[measure]
        return [
            escape(row.name),
            f"${test.difference:+.{PLACES}f}$",
            "$[{:+.3f}, {:+.3f}]$".format(*test.interval) if test.interval else "--",
            "--" if test.effect_size is None else f"${test.effect_size:.2f}$",
            f"${prose.p_value(test.p_t_holm)}$",
            f"${prose.p_value(test.p_randomisation_holm)}$",
            f"{test.wins}/{test.ties}/{test.losses}",
        ]

    name = escape(report.measures[measure])
    caption = (
        f"Differences in {name} from {escape(report.rows[0].name)} on "
        f"{escape(prose.conditions(experiment, report))}. The $p$-values of the paired $t$ and "
        "randomisation tests are Holm-corrected; the intervals are not. $d_z$ is the effect size, "
        "and W/T/L counts wins, ties and losses."
    )
    header = ["System", rf"$\Delta${name}", r"95\% CI", "$d_z$", "$p_t$", "$p_r$", "W/T/L"]
    rows = [cells(row) for row in report.rows[1:]]
    return _table(caption, f"tests-{experiment.pk}-{measure}", header, rows, [])


def _table(caption: str, label: str, header: list[str], rows: Rows, baseline: Rows) -> str:
    """A long table goes on in further floats, each with the header and the baseline."""
    floats, caption = [], f"\\caption{{{caption.strip()}}}\n  \\label{{tab:{label}}}"
    for first in range(0, len(rows) or 1, ROWS_PER_TABLE):
        floats.append(_float(caption, [[header], baseline, rows[first : first + ROWS_PER_TABLE]]))
        caption = rf"\caption{{Table~\ref{{tab:{label}}}, continued.}}"
    return "% Needs \\usepackage{booktabs,graphicx}\n" + "".join(floats)


def _float(caption: str, groups: list[Rows]) -> str:
    body = "    \\midrule\n".join(
        "".join(f"    {' & '.join(row)} \\\\\n" for row in rows) for rows in groups if rows
    )
    return (
        "\\begin{table}\n"
        "  \\centering\\small\n"
        f"  {caption}\n"
        "  \\resizebox{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}{!}{%\n"
        f"  \\begin{{tabular}}{{l{'r' * (len(groups[0][0]) - 1)}}}\n"
        f"    \\toprule\n{body}    \\bottomrule\n"
        "  \\end{tabular}}\n"
        "\\end{table}\n"
    )
