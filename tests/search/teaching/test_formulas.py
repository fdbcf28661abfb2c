import pytest
from selectolax.lexbor import LexborHTMLParser

from search.engine.explanation import figure
from search.teaching.formulas import equation, number


@pytest.mark.parametrize(
    ("value", "shown"),
    [(3, "3"), (0.5, "0.5"), (0.94868, "0.949"), (0.062469, "0.0625"), (0.8004, "0.800"),
     (-0.39794, "−0.398"), (1e-6, "0.000001"), (-1e-12, "0"), (10.00002, "10.000")],
)  # fmt: skip
def test_a_number_keeps_three_digits(value, shown):
    assert number(value) == shown


def test_a_formula_keeps_its_brackets_and_those_of_negative_numbers():
    inputs = figure("a", 2, ""), figure("b", -3, "")
    drawn = equation(figure("x", 3, "", "a * (a + b) - (b - a)", *inputs))
    assert LexborHTMLParser(drawn).text() == "x=a×(a+b)−(b−a)=2×(2+(−3))−((−3)−2)=3"
