"""The peers of `go run ./bench tables`.

tables.py write DIR        saves tables that scikit-learn ships or generates, split 80/20
tables.py grades DIR       saves a noisy table of 4,000 training rows, on which the choice among candidates is close
tables.py score STEM...    fits the peers to STEM.train.csv; prints their errors on STEM.test.csv as JSON
"""
import json
import sys
import time
import warnings

import lightgbm
import numpy as np
from sklearn import datasets
from sklearn.compose import TransformedTargetRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

FEW_CLASSES = 10  # a target with no more values than this holds classes


def write(directory):
    digits, wine = datasets.load_digits(), datasets.load_wine()
    tables = {
        "diabetes": datasets.load_diabetes(return_X_y=True, scaled=False),
        "friedman1": datasets.make_friedman1(1000, noise=1, random_state=0),
        "friedman3": datasets.make_friedman3(500, noise=0.1, random_state=0),
        "wine-alcohol": (wine.data[:, 1:], wine.data[:, 0]),
        "cancer": datasets.load_breast_cancer(return_X_y=True),
        "digits-odd": (digits.data, digits.target % 2),
        "digits": (digits.data, digits.target),
        "hastie": datasets.make_hastie_10_2(2500, random_state=0),
    }
    for name, (x, y) in tables.items():
        save(f"{directory}/{name}", np.random.default_rng(0).permutation(np.column_stack([x, y])))


def save(stem, rows):
    header = ",".join([f"x{j + 1}" for j in range(rows.shape[1] - 1)] + ["y"])
    for part, values in zip(["train", "test"], np.split(rows, [len(rows) * 4 // 5])):
        np.savetxt(f"{stem}.{part}.csv", values, "%.10g", ",", header=header, comments="")


def grades(directory):
    """Whole grades from a smooth trend, a rough ripple and much noise. A quarter of the rows repeat others, as in tables of tastings."""
    rng = np.random.default_rng(1)
    distinct, repeats, waves = 3750, 1250, 40
    z = rng.normal(size=(distinct, 6))
    correlated = z[:, :5] @ rng.normal(size=(5, 5)) * 0.4 + 0.5 * rng.normal(size=(distinct, 5))
    x = np.hstack([z, correlated])
    x[:, ::3] = np.exp(0.5 * x[:, ::3])
    trend = 5.9 + 0.4 * z[:, 0] - 0.25 * np.tanh(z[:, 1]) + 0.15 * z[:, 2] * z[:, 3] - 0.1 * z[:, 4] ** 2
    ripple = np.sqrt(2 / waves) * np.cos(z @ rng.normal(size=(6, waves)) * 1.2 + rng.uniform(0, 7, waves)).sum(axis=1)
    rows = np.column_stack([x.round(2), np.round(trend + 0.22 * ripple + 0.6 * rng.normal(size=distinct))])
    save(f"{directory}/grades", rng.permutation(np.vstack([rows, rows[rng.integers(distinct, size=repeats)]])))


def score(stem):
    train, test = (np.loadtxt(f"{stem}.{part}.csv", delimiter=",", skiprows=1) for part in ["train", "test"])
    classify = len(np.unique(train[:, -1])) <= FEW_CLASSES

    def mlp(**options):
        if classify:
            return make_pipeline(StandardScaler(), MLPClassifier(random_state=0, **options))
        pipeline = make_pipeline(StandardScaler(), MLPRegressor(random_state=0, **options))
        return TransformedTargetRegressor(pipeline, transformer=StandardScaler())

    def measure(model):
        start = time.process_time()
        predicted = model.fit(train[:, :-1], train[:, -1]).predict(test[:, :-1])
        actual = test[:, -1]
        error = np.mean(predicted != actual) if classify else np.sqrt(np.mean((predicted - actual) ** 2))
        result = {"error": float(error), "seconds": time.process_time() - start}
        if classify:
            p = model.predict_proba(test[:, :-1])
            own = p[np.arange(len(actual)), np.searchsorted(model.classes_, actual)]
            result["logloss"] = float(-np.log(np.maximum(own, 1e-15)).mean())
        return result

    boosting = lightgbm.LGBMClassifier if classify else lightgbm.LGBMRegressor
    return {
        "mlp": measure(mlp()),
        "long_mlp": measure(mlp(hidden_layer_sizes=(64, 64), max_iter=1000, tol=1e-6, n_iter_no_change=30)),
        "lightgbm": measure(boosting(n_jobs=1, random_state=0, verbose=-1)),
        "long_lightgbm": measure(
            boosting(n_estimators=1000, learning_rate=0.03, min_child_samples=5, n_jobs=1, random_state=0, verbose=-1)
        ),
    }


if __name__ == "__main__":
    warnings.simplefilter("ignore", ConvergenceWarning)
    if sys.argv[1] == "write":
        write(sys.argv[2])
    elif sys.argv[1] == "grades":
        grades(sys.argv[2])
    else:
        with threadpool_limits(1):
            print(json.dumps([score(stem) for stem in sys.argv[2:]]))
