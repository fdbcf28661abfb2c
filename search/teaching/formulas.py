"""An explanation's arithmetic as MathML: each formula in symbols, then with its numbers."""

import ast
import math
from collections.abc import Callable
from functools import cache
from html import escape

from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext

from search.engine import Explanation
from search.templatetags.irlab import decimals

ADDENDS_SHOWN = 14
SIGNS = {ast.Add: "+", ast.Sub: "−", ast.Mult: "×"}
BARS = '<mrow><mo stretchy="false">|</mo><mi>{}</mi><mo stretchy="false">|</mo></mrow>'
SYMBOLS = {
    "V": BARS.format("V"),
    "norm_d": BARS.format("d"),
    "norm_q": BARS.format("q"),
    "d_q": "<mrow><mi>d</mi><mo>·</mo><mi>q</mi></mrow>",
    "Gq": "<msub><mrow><mo>(</mo><mi>G</mi><mi>q</mi><mo>)</mo></mrow><mi>t</mi></msub>",
    "dGq": '<mrow><mi>d</mi><mo lspace="0" rspace="0">′</mo><mi>G</mi><mi>q</mi></mrow>',
}


def number(value: float) -> str:
    """Three decimals, or more to show three digits. A whole number has none."""
    if not math.isfinite(value):
        return decimals(None)
    if abs(value - round(value)) < 5e-7:
        return decimals(value, 0)
    places = min(max(3, 2 - math.floor(math.log10(abs(value)))), 6)
    text = decimals(value, places)
    return text.rstrip("0") if abs(value - round(value, 2)) < 1e-7 else text


def label(node: Explanation) -> str:
    return node.description if node.term else gettext(node.description)


def equation(node: Explanation) -> SafeString:
    """Each side is a piece of its own, so that a narrow page can break the line between them."""
    sides = [[_symbol(node.symbol)]] if node.symbol else []
    if node.formula in ("sum", "norm"):
        sides += [_combination(node)] if len(node.children) > 1 else []
    elif node.formula:
        tree, values = _parsed(node.formula), {each.symbol: each.value for each in node.children}
        sides.append([_written(node.formula)])
        if not isinstance(tree, ast.Name):
            sides.append([_drawn(tree, lambda name: _operand(values[name]))])
    sides.append([f'<mn class="value">{number(node.value)}</mn>'])
    pieces = [
        f'<math displaystyle="true">{_infix("=") if place and not part else ""}{piece}</math>'
        for place, side in enumerate(sides)
        for part, piece in enumerate(side)
    ]
    return mark_safe(f'<span class="equation">{"".join(pieces)}</span>')


def working(node: Explanation, worked: set[int]) -> SafeString:
    """Every step below a node. A query weight is worked once, and noted in `worked`."""
    given, steps = [], []
    for child in node.children:
        if child.children and child.query_term not in worked:
            worked |= {child.query_term} - {-1}
            steps.append(f"<li>{_named(child)}{equation(child)}{working(child, worked)}</li>")
        else:
            shown = Explanation(child.value, "", symbol=child.symbol)
            given.append(f"<span>{equation(shown)} {_named(child)}</span>")
    legend = f'<p class="given">{"".join(given)}</p>' if given else ""
    return mark_safe(legend + (f'<ul class="steps">{"".join(steps)}</ul>' if steps else ""))


def _named(node: Explanation) -> str:
    return f'<span class="{"word" if node.term else "name"}">{escape(label(node))}</span>'


def _combination(node: Explanation) -> list[str]:
    addends = [_operand(child.value) for child in node.children[:ADDENDS_SHOWN]]
    if node.formula == "norm":
        addends = [f"<msup>{addend}<mn>2</mn></msup>" for addend in addends]
        return [f"<msqrt>{'<mo>+</mo>'.join(addends)}</msqrt>"]
    addends += ["<mi>⋯</mi>"] * (len(node.children) > ADDENDS_SHOWN)
    return [addends[0], *(_infix("+") + addend for addend in addends[1:])]


def _infix(sign: str) -> str:
    return f'<mo form="infix">{sign}</mo>'


def _operand(value: float) -> str:
    text = number(value)
    return _bracketed(f"<mn>{text}</mn>") if text.startswith("−") else f"<mn>{text}</mn>"


def _bracketed(content: str) -> str:
    return f"<mrow><mo>(</mo>{content}<mo>)</mo></mrow>"


def _symbol(name: str) -> str:
    base, _, index = name.partition("_")
    plain = f"<msub><mi>{base}</mi><mi>{index}</mi></msub>" if index else f"<mi>{base}</mi>"
    return SYMBOLS.get(name, plain)


@cache
def _parsed(formula: str) -> ast.expr:
    return ast.parse(formula, mode="eval").body


def _written(formula: str) -> str:
    return _drawn(_parsed(formula), _symbol)


def _drawn(tree: ast.expr, name: Callable[[str], str]) -> str:
    def inside(part: ast.expr, binds: bool = False) -> str:
        is_sum = isinstance(part, ast.BinOp) and isinstance(part.op, ast.Add | ast.Sub)
        return _bracketed(_drawn(part, name)) if binds and is_sum else _drawn(part, name)

    match tree:
        case ast.Name(symbol):
            return name(symbol)
        case ast.Constant(int() | float() as value):
            return _operand(value)
        case ast.Call(ast.Name(function), arguments):
            listed = '<mo separator="true">;</mo>'.join(map(inside, arguments))
            return f"<mrow><mi>{function}</mi>{_bracketed(listed)}</mrow>"
        case ast.BinOp(left, ast.Div(), right):
            return f"<mfrac>{inside(left)}{inside(right)}</mfrac>"
        case ast.BinOp(left, operator, right):
            sign = SIGNS[type(operator)]
            sides = inside(left, sign == "×"), inside(right, sign != "+")
            return f"<mrow>{sides[0]}<mo>{sign}</mo>{sides[1]}</mrow>"
    raise ValueError(f"A formula cannot hold {ast.unparse(tree)}")
