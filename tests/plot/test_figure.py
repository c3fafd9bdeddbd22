import sys
from xml.etree import ElementTree

import numpy as np
import pytest

import gpucd
from gpucd.plot.convergence import draw_convergence
from gpucd.plot.figure import add_legend, add_title, check_plot, new_figure, save

AWKWARD = r"_$\nonsense{$ <b>&"


def test_convergence_shows_the_median_the_middle_half_and_all_runs():
    _, (axes,) = new_figure()
    draw_convergence(axes, np.array([[0, 10], [1, 30], [2, 20], [3, 50], [9, 40]]), 0, "red")
    assert axes.lines[0].get_xydata().tolist() == [[0, 2], [1, 30]]
    every, half = ({tuple(point) for point in band.get_paths()[0].vertices} for band in axes.collections)
    assert every == {(0, 0), (0, 9), (1, 10), (1, 50)}
    assert half == {(0, 1), (0, 3), (1, 20), (1, 40)}


def test_users_text_stays_text(tmp_path):
    figure, (axes,) = new_figure()
    add_legend(axes, [(axes.plot([0, 1])[0], AWKWARD)])
    add_title(axes, AWKWARD)
    axes.set_xlabel(AWKWARD)
    save(figure, tmp_path / "plot.svg")
    assert list(ElementTree.parse(tmp_path / "plot.svg").getroot().itertext()).count(AWKWARD) == 3


@pytest.mark.parametrize(("name", "start"), [("a.png", b"\x89PNG"), ("a.PDF", b"%PDF"), ("a.svg", b"<?xml")])
def test_a_file_is_replaced_whole_or_not_at_all(tmp_path, name, start):
    figure, (axes,) = new_figure(size=(1, 1))
    save(figure, tmp_path / name)
    before = (tmp_path / name).read_bytes()
    assert before.startswith(start)
    axes.text(0, 0, AWKWARD)
    with pytest.raises(ValueError, match="nonsense"):
        save(figure, tmp_path / name)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]


def test_what_cannot_be_saved_is_known_at_once(tmp_path, monkeypatch):
    (source := tmp_path / "graph.svg").touch()
    for path, cause in (("a.txt", "ends in .png"), ("no/a.png", "does not exist"), ("graph.svg", "an input file")):
        with pytest.raises(gpucd.OutputError, match=cause):
            check_plot(tmp_path / path, source)
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    for call in (new_figure, lambda: check_plot(tmp_path / "a.png")):
        with pytest.raises(gpucd.GpucdError, match=r"gpucd\[plot\]"):
            call()
