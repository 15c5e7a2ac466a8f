import copy
import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import check_dataframe_column_names_consistency, parametrize_with_checks

import epsnet
import epsnet.sklearn
from epsnet.sklearn import Classifier, Regressor
from test_calls import command

pytestmark = pytest.mark.filterwarnings("ignore::epsnet.EpsnetWarning")
QUICK = dict(activation="relu", max_nonzeros=200)  # the defaults pass too, in more than twice the time
FITS = {}


@pytest.fixture
def remembered_fits(monkeypatch):
    """Runs the command once for each table. Many checks fit the same one, and the command would write the same bytes again."""
    run = epsnet.sklearn.run

    def run_once(*arguments, stdin, progress):
        (output,) = (argument for argument in arguments if argument.startswith("-o"))
        key, path = (stdin, frozenset(arguments) - {output}), Path(output.removeprefix("-o"))
        if key not in FITS:
            FITS[key] = run(*arguments, stdin=stdin, progress=progress), path.read_bytes() if path.exists() else b""
        path.write_bytes(FITS[key][1])
        return copy.copy(FITS[key][0])

    monkeypatch.setattr(epsnet.sklearn, "run", run_once)


@parametrize_with_checks([Regressor(**QUICK), Classifier(**QUICK)])
def test_scikit_learns_checks(estimator, check, request):
    if "idempotent" not in request.node.name:  # which tests the very thing that remembering assumes
        request.getfixturevalue("remembered_fits")
    check(estimator)


@pytest.mark.parametrize("kind", [Regressor, Classifier])
def test_column_names(kind):
    check_dataframe_column_names_consistency(kind.__name__, kind(**QUICK))


def test_each_flag_of_fit_has_its_parameter():
    flags = {flag.replace("-", "_") for flag in re.findall(r"^ +(?:-\w, )?--([\w-]+)", command("fit", "--help"), re.MULTILINE)}
    of_files = {"help", "json", "target", "output", "task", "test", "ignore", "categories", "decimal"}
    assert flags - of_files - {"seed"} == {*Regressor().get_params(), *Classifier().get_params()} - {"random_state"}


def table(rows=120):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "floor area": random.uniform(20, 90, rows),
            "town": random.choice(["Ay, north", 'Bee "b"', "Sea;\nside", None], rows),
            "zone": pd.Categorical(random.choice([10, 20, 30], rows)),
            "code": random.choice(["1", "2", "B"], rows),
            "lift": random.random(rows) < 0.5,
            "rooms": pd.array(random.choice([1, 2, None], rows), "Int64"),
        }
    )
    price = frame["floor area"] + 40 * (frame["town"] == "Ay, north") + 30 * (frame["zone"] == 20)
    return frame, price.rename("price")


def test_a_frame_of_mixed_columns_gives_a_file_that_the_command_reads():
    frame, price = table()
    with pytest.warns(epsnet.EpsnetWarning, match='"rooms": filled'):
        model = Regressor(**QUICK).fit(frame[:100], price[:100])
    assert model.score(frame[100:], price[100:]) > 0.9
    assert {"floor area", "zone=20", "code=B", "lift", "rooms"} < set(model.network_.inputs)
    low, high = model.predict_interval(frame).T
    assert np.all((low < model.predict(frame)) & (model.predict(frame) < high))
    assert np.mean((low <= price) & (price <= high)) > 0.8
    model.network_.save("model.json")
    result = json.loads(command("eval", "model.json", "--json", stdin=frame.astype({"lift": int}).to_csv(index=False, na_rep="NA")))
    assert result["columns"] == ["price"]
    assert np.array_equal(np.ravel(result["rows"]), model.predict(frame))


@pytest.mark.parametrize("labels", [["low", "middle", "high"], ["a", "A", ""], [10, 9, -1], [False, True], ["none", "some"]], ids=str)
def test_labels_and_names_that_a_table_would_mangle(labels):
    x = np.linspace(0, 1, 60, endpoint=False)
    frame = pd.DataFrame({"y": x, "Y": np.cos(40 * x), "#": np.nan})
    y = np.array(labels)[(x * len(labels)).astype(int)]
    model = Classifier(**QUICK).fit(frame, y)
    assert model.score(frame, y) > 0.9
    assert np.array_equal(model.classes_[model.predict_proba(frame).argmax(1)], model.predict(frame))
    assert model.predict(frame * np.nan).shape == (60,)


def test_errors_are_the_commands():
    with pytest.raises(epsnet.InputError, match=r"^the table: the target.* nothing to learn"):
        Regressor().fit(np.eye(5), np.ones(5))
    with pytest.raises(TypeError, match="column when"):
        Regressor().fit(pd.DataFrame({"when": pd.date_range("2020", periods=5)}), range(5))
