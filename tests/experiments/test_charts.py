import pytest

from experiments import charts


def drawn(suffix, *names):
    with charts.plot("Recall", "Precision") as axes:
        for number, name in enumerate(names):
            axes.plot([0, 1], [1, number], label=name, **charts.line(number))
        axes.axhline(0.5)
        charts.legend(axes)
        legend = [text.get_text() for text in axes.figure.legends[0].texts]
        return charts.save(axes, suffix), legend


@pytest.mark.parametrize("suffix", charts.CONTENT_TYPES)
def test_the_same_figure_gives_the_same_bytes(suffix):
    assert drawn(suffix, "a", "b") == drawn(suffix, "a", "b") != drawn(suffix, "a", "c")


def test_names_stay_text():
    names = [r"$\nonsense{$", "_mine", "<script>", "Русский"]
    svg, legend = drawn("svg", *names)
    assert legend == names
    assert b"<script>" not in svg
