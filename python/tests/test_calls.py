import inspect
import json
import math
import os
import pickle
import re
import signal
import subprocess
import sys
import time
from decimal import Decimal
from fractions import Fraction
from html import unescape
from pathlib import Path

import numpy as np
import onnx
import pandas as pd
import pytest

import epsnet
from epsnet._command import executable

BOX = {"x": (-3, 3), "y": (0, 2)}
POINTS = np.random.default_rng(0).uniform([-3, 0], [3, 2], (1000, 2))
ENDLESS = dict(formula="sin(9*x*y*z)", box=dict.fromkeys("xyz", (-2, 2)), eps=1e-6, activation="tanh", method="fit", timeout=0)


def command(*arguments, stdin=None):
    return subprocess.run([executable(), *arguments], input=stdin, check=True, capture_output=True, text=True).stdout


@pytest.mark.parametrize(
    ("name", "function", "others"),
    [("compile", epsnet.compile, set()), ("verify", epsnet.verify, set()), ("export", epsnet.Network.save, {"output"})],
)
def test_each_flag_has_its_keyword(name, function, others):
    flags = {flag.replace("-", "_") for flag in re.findall(r"^ +(?:-\w, )?--([\w-]+)", command(name, "--help"), re.MULTILINE)}
    keywords = set(inspect.signature(function).parameters) - {"self", "network", "example", "path"}
    assert flags - {"help", "json", "formula"} - others == keywords - {"formula"}


def test_a_network_keeps_its_bound(net):
    values = net(POINTS)
    assert values.shape == (1000, 1)
    assert 0 < np.abs(values[:, 0] - np.sin(POINTS[:, 0]) * POINTS[:, 1]).max() <= net.bound <= net.run_bound <= 1e-4
    assert (net.inputs, net.outputs, net.formula, net.box) == (("x", "y"), ("f",), "sin(x)*y", "x=-3:3,y=0:2")
    assert net.neurons == sum(net.info["widths"][1:-1])


@pytest.mark.parametrize("precision", ["float64", "float32", "float16", "int16"])
def test_values_are_the_commands(precision):
    net = epsnet.compile(["sin(x)+y", "x-y^2"], BOX, 0.1, precision=precision, method="structural", output="net.json")
    table = "x,y\n" + "".join(f"{x},{y}\n" for x, y in POINTS)
    assert np.array_equal(net(POINTS), json.loads(command("eval", "net.json", "--json", stdin=table))["rows"])


def test_shapes_of_points(net):
    want = net(POINTS)
    assert np.array_equal(net(POINTS[0]), want[0])
    assert np.array_equal(net(POINTS.reshape(10, 100, 2)), want.reshape(10, 100, 1))
    assert np.array_equal(net(np.asfortranarray(POINTS).astype(">f8")[::2]), want[::2])
    assert np.array_equal(net(pd.DataFrame({"note": "a", "y": POINTS[:, 1], "x": POINTS[:, 0]})), want)
    assert np.array_equal(net({"y": 1, "x": [0, 2]}), net([[0, 1], [2, 1]]))
    assert net(np.empty((0, 2))).shape == (0, 1)
    curve = epsnet.compile("x^2", {"x": (0, 1)}, 0.01)
    assert [curve(x).shape for x in (0.5, [0, 1, 1], [[0], [1]])] == [(), (3,), (2, 1)]


@pytest.mark.parametrize("points", [np.zeros((2, 3)), 1, [[1j, 0]], [["a", "b"]], [[1], [1, 2]], pd.DataFrame({"x": [0], "z": [0]})])
def test_bad_points(net, points):
    with pytest.raises(epsnet.InputError, match="the points"):
        net(points)


def test_points_outside_warn_at_the_callers_line(net):
    with pytest.warns(epsnet.EpsnetWarning, match="input y: 2 rows outside the box's range 0:2") as caught:
        assert np.isnan(net([[0, 3], [0, math.nan]])).tolist() == [[False], [True]]
    assert caught[0].filename == __file__


def test_requests_reach_the_command():
    net = epsnet.compile(
        {"a": "-x*y  # a comment", "b": "exp(x)"},
        {"x": (Fraction(-1, 3), "pi/4"), "y": np.array([0, 0.5])},
        eps=[Fraction(1, 30), Decimal("0.02")],
        rel="1%",
        where=["x+y<=1", "x>=-0.25"],
        range=[(None, 1), (0, math.inf)],
        through={"x": 0, "y": 0},
        max_depth=np.int64(9),
        ideal=True,
        method="structural",
    )
    fields = net.proof.fields
    assert (net.box, net.outputs, fields["where"]) == ("x=-1/3:pi/4,y=0.0:0.5", ("a", "b"), ["x+y<=1", "x>=-0.25"])
    assert [(o["eps"], o["rel"], o["range"]) for o in fields["outputs"]] == [(pytest.approx(1 / 30), 0.01, ":1"), (0.02, 0.01, "0:")]
    assert (fields["through"][0]["at"], fields["ideal"]) == ("x=0,y=0", True)


def test_an_output_that_cannot_be_read_back():
    Path("f.txt").write_text("n*x")
    net = epsnet.compile(formula_file="f.txt", box="n=0:3,x=0:1", eps=0.1, output=Path("t.lp"), maximize=True, integer=["n"], prefix="t_")
    assert re.search(r"Maximize\n t_objective.*Generals\n n\n", Path("t.lp").read_text(), re.DOTALL)
    assert abs(net([2, 0.5])[0] - 1) <= net.run_bound


@pytest.mark.parametrize("path", ["net.json", "-net.onnx"])
def test_save_load_and_pickle(net, path):
    net.save(path)
    loaded = epsnet.load(path)
    os.remove(path)
    for copy in loaded, pickle.loads(pickle.dumps(loaded)):
        assert (copy.bound, copy.run_bound, copy.neurons) == (net.bound, net.run_bound, net.neurons)
        assert np.array_equal(copy(POINTS), net(POINTS))


def test_weights_in_a_second_file(net):
    net.save("net.onnx")
    onnx.save(onnx.load("net.onnx"), "split.onnx", save_as_external_data=True, location="weights", size_threshold=0)
    assert np.array_equal(epsnet.load("split.onnx")(POINTS), net(POINTS))


def test_a_false_claim_gives_no_bound(net):
    net.save("net.json")
    file = json.loads(Path("net.json").read_text())
    file["layers"][-1]["neurons"][0]["bias"] += 1
    Path("net.json").write_text(json.dumps(file))
    damaged = epsnet.load("net.json")
    assert "bound" not in repr(damaged)
    with pytest.raises(epsnet.UnmetError, match="claim is refuted"):
        _ = damaged.bound
    with pytest.raises(epsnet.UnmetError, match="was not written"):
        damaged.save("net.c")
    assert epsnet.verify("net.json").verdict == "refuted"


def test_combining_and_ranges():
    square = epsnet.compile("x^2", {"x": (0, 1)}, 0.01, output="square.json")
    root = epsnet.compile("sqrt(x)", {"x": (0, 1)}, 0.01, range=(0, 1))
    x = np.linspace(0, 1, 11)
    both = np.stack([square(x), root(x)], axis=1)
    np.testing.assert_allclose(epsnet.combine("concatenate", "square.json", root, sparse=True)(x), square(root(x)), atol=1e-12)
    np.testing.assert_allclose(epsnet.combine("parallel", square, root, shared=True)(x), both, atol=1e-12)
    leaky = epsnet.combine("convert", square, activation="leaky-relu:0.5")
    assert (leaky.activation, leaky.bound) == ("leaky-relu:0.5", math.inf)
    assert epsnet.verify(leaky, "x^2", eps=0.011)
    total = epsnet.combine("sum", square, root)
    (found,) = epsnet.verify(total, box={"x": (0.25, 1)}).ranges.values()
    assert 0.5 < found.run_lo <= found.lo <= total(0.25) <= found.least + 1e-12 < 0.6
    assert 1.9 < found.greatest <= found.hi <= found.run_hi < 2.1
    assert found.greatest_at == {"x": 1}
    assert epsnet.verify(total, box={"x": (0.25, 1)}, range=(None, 1.5)).verdict == "refuted"
    for operation, message in ("sum", "takes 2 network files$"), ("--help", "no operation"):
        with pytest.raises(epsnet.InputError, match=message):
            epsnet.combine(operation, square)


def test_verdicts(net):
    assert epsnet.verify(net)
    refuted = epsnet.verify(net, "sin(x)*y + x/100", eps=1e-3)
    assert (refuted.verdict, bool(refuted)) == ("refuted", False)
    x, y = refuted.at["x"], refuted.at["y"]
    assert 1e-3 < refuted.attained <= abs(net([x, y])[0] - math.sin(x) * y - x / 100) + 1e-12
    net.save("net.nnet")
    assert epsnet.load("net.nnet").bound == math.inf
    undecided = epsnet.verify("net.nnet", eps=1e-4, timeout=1e-6)
    assert (undecided.verdict, bool(undecided), bool(undecided.reason)) == ("undecided", False, True)


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        (dict(formula="sin(--x"), r"never closed.*\n  sin\(--x\n +\^"),
        (dict(formula="log(x)"), r"log\(x\)"),
        (dict(formula=" "), "the formula is empty"),
        (dict(eps=None), "as in eps=1e-4"),
        (dict(max_depth=0), "^max_depth must be positive"),
        (dict(neurons=2.5), "whole number$"),
        (dict(eps=1j), "^eps: 1j is not a real number"),
        (dict(box=[(0, 1)]), "^box: give a range for each input by its name"),
        (dict(box={"x": (0, 1, 2)}), "^box: the range of x is"),
        (dict(box={"x y": (0, 1)}), "cannot be a name"),
        (dict(box={"x": (0, math.inf)}), "box"),
        (dict(activation="re\0lu"), "cannot pass"),
        (dict(output="missing/net.onnx"), "missing"),
    ],
)
def test_bad_requests(request_, message):
    with pytest.raises(epsnet.InputError, match=message):
        epsnet.compile(**{"formula": "x", "box": BOX, "eps": 0.1, **request_})


def test_other_errors(monkeypatch):
    with pytest.raises(epsnet.UnmetError) as unmet:
        epsnet.compile("x^2", {"x": (0, 1)}, 1e-4, neurons=2, method="structural")
    assert pickle.loads(pickle.dumps(unmet.value)).result.fields["neurons"] > 2
    with pytest.raises(epsnet.UndecidedError, match="raise timeout or eps"):
        epsnet.compile(**{**ENDLESS, "timeout": 1e-6})
    with pytest.raises(epsnet.InputError, match=r"absent\.onnx"):
        epsnet.load("absent.onnx")
    with pytest.raises(epsnet.InputError, match="from a list"):
        epsnet.verify([])
    monkeypatch.setenv("EPSNET", "absent")
    with pytest.raises(epsnet.Error, match="cannot run absent"):
        epsnet.compile("x", BOX, 1)


def test_progress_shows_and_an_interrupt_stops_the_command(tmp_path):
    script = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"  # a background job inherits none
    script += f"import epsnet; epsnet.compile(**{ENDLESS}, output='net.json', progress=True)"
    environment = {**os.environ, "PYTHONPATH": str(Path(epsnet.__file__).parent.parent), "TMPDIR": str(tmp_path)}
    with subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.PIPE, env=environment, start_new_session=True) as python:
        try:
            assert re.match(rb"\r.+ \(\d+ s\)", python.stderr.read1())
            python.send_signal(signal.SIGINT)  # to Python alone, as a notebook may send it
            assert python.stderr.read().endswith(b"KeyboardInterrupt\n")
            python.wait()
            with pytest.raises(ProcessLookupError):
                os.killpg(python.pid, 0)
        finally:
            python.kill()
    assert os.listdir(tmp_path) == []


def test_progress_goes_to_a_function_that_can_stop_the_work(capsys):
    def stop(line):
        raise TimeoutError(line)

    with pytest.raises(TimeoutError, match=r"\(\d+ s\)$"):
        epsnet.compile(**ENDLESS, progress=stop)
    assert capsys.readouterr().err == ""


def test_notebooks_show_the_report(net):
    def page(value):
        return unescape(re.fullmatch(r'<iframe sandbox [^<>]* srcdoc="([^"<>]*)"></iframe>', value._repr_html_())[1])

    assert 'class="claim proved"' in page(net)
    assert 'class="claim refuted"' in page(epsnet.verify(net, "x", eps=0.1))
    net.report("plot.svg")
    assert "<svg" in Path("plot.svg").read_text()


def test_a_million_points_take_under_half_a_cpu_second(net):
    points = np.tile(POINTS, (1000, 1))

    def cpu():
        return time.process_time() + os.times().children_user + os.times().children_system

    times = []
    for _ in range(3):
        start = cpu()
        values = net(points)
        times.append(cpu() - start)
    assert np.array_equal(values, np.tile(net(POINTS), (1000, 1)))
    print(f"a million points take {min(times):.2f} CPU-s")
    assert min(times) < 0.5


def test_int8_needs_no_tolerance(tmp_path):
    net, points = epsnet.compile("tanh(x)", {"x": (-4, 4)}, precision="int8"), np.linspace(-4, 4, 5000)
    assert np.abs(net(points) - np.tanh(points)).max() <= net.run_bound < 0.02
    net.save(tmp_path / "net.onnx")
    assert np.array_equal(epsnet.load(tmp_path / "net.onnx")(points), net(points))
    with pytest.raises(epsnet.UnmetError, match="under the floor of int8"):
        epsnet.compile("tanh(x)", {"x": (-4, 4)}, 1e-3, precision="int8")
