"""scikit-learn estimators that run `epsnet fit`. Their errors are measured on rows; nothing about them is proved."""

from __future__ import annotations

import csv
import io
import numbers
import re
import unicodedata
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, check_X_y, validate_data

from ._command import Reply, run, scratch
from ._flags import Number, flags
from ._network import Network
from ._progress import Progress

if TYPE_CHECKING:
    from typing_extensions import Self

__all__ = ["Classifier", "Regressor"]

LEAST_ROWS = 5  # one for each fold of the validation
MISSING = "NA"  # a row of empty cells would be skipped
ROUTINE = re.compile(r": read as \d+ categories|outside the training range")  # warnings that nearly every use would draw


class _Estimator(BaseEstimator):
    network_: Network
    summary_: dict[str, Any]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _read(self, X: ArrayLike, y: ArrayLike) -> tuple[NDArray[Any], NDArray[Any]]:
        validate_data(self, X, y, skip_check_array=True)
        table, target = check_X_y(
            as_objects(X),
            y,
            dtype=None,
            ensure_all_finite=False,
            ensure_min_samples=LEAST_ROWS,
            y_numeric=not self._classifies,
            estimator=self,
        )
        return table, target

    def _fit(self, X: ArrayLike, table: NDArray[Any], target: list[Any], target_name: object) -> Self:
        names = [str(name) for name in getattr(self, "feature_names_in_", ())]
        self._names = names if names and are_plain(names) else [f"x{j}" for j in range(table.shape[1])]
        wishes = (target_name, "y", *(f"y{k}" for k in range(len(self._names))))
        target_name = next(name for name in wishes if isinstance(name, str) and are_plain([*self._names, name]))
        rows = cells(table, self._names)
        options = self.get_params()
        progress, chance = options.pop("progress"), options.pop("random_state")
        options.update(
            task="classification" if self._classifies else "regression",
            target=target_name,
            categories=",".join(self._names[j] for j in coded_columns(X, table)) or None,
            seed=chance if chance is None or isinstance(chance, numbers.Integral) else check_random_state(chance).randint(2**31 - 1),
        )
        data = as_csv([*self._names, target_name], [[*row, y] for row, y in zip(rows, target, strict=True)])
        with scratch() as folder:
            path = folder / "model.json"
            self.summary_ = heard(run("fit", "-", "--json", "--decimal=point", f"-o{path}", *flags(options), stdin=data, progress=progress))
            self.network_ = Network(path)
        del self.summary_["output"]
        return self

    def _evaluate(self, X: ArrayLike, *arguments: str) -> dict[str, Any]:
        check_is_fitted(self, "network_")
        table = validate_data(self, as_objects(X), reset=False, dtype=None, ensure_all_finite=False)
        data = as_csv(self._names, cells(table, self._names))
        return heard(self.network_._run("eval", "--json", "--decimal=point", *arguments, stdin=data))


class Regressor(RegressorMixin, _Estimator):
    """A sparse, bounded network that is fitted by least squares, and needs no tuning.

    X may be an array or a data frame, with missing values, and with columns of text or of categories.

    The parameters are the flags of `epsnet fit`, with `random_state` for --seed: see docs/estimators.md. After `fit`, `network_` is
    the epsnet.Network, and `summary_` is the command's JSON, which has the validated error.
    """

    _classifies = False

    def __init__(
        self,
        *,
        alpha: float | None = None,
        activation: str | None = None,
        max_nonzeros: int | None = None,
        level: float = 0.9,
        random_state: int | np.random.RandomState | None = 0,
        timeout: Number | None = None,
        progress: Progress = None,
    ) -> None:
        self.alpha = alpha
        self.activation = activation
        self.max_nonzeros = max_nonzeros
        self.level = level
        self.random_state = random_state
        self.timeout = timeout
        self.progress = progress

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        table, target = self._read(X, y)
        return self._fit(X, table, target.astype(float).tolist(), getattr(y, "name", None))

    def predict(self, X: ArrayLike) -> NDArray[np.float64]:
        return np.array(self._evaluate(X)["rows"], float)[:, 0]

    def predict_interval(self, X: ArrayLike) -> NDArray[np.float64]:
        """Returns two ends for each row, which are meant to hold the target of a share `level` of new rows."""
        return np.array(self._evaluate(X, "--intervals")["rows"], float)[:, 1:]


class Classifier(ClassifierMixin, _Estimator):
    """A sparse network that predicts any number of classes, with calibrated probabilities. See Regressor for the rest.

    By default `loss` is "hinge" for two classes, and "logistic" for more. To rank rows by their risk, choose "logistic".
    """

    _classifies = True

    def __init__(
        self,
        *,
        loss: Literal["hinge", "logistic"] | None = None,
        alpha: float | None = None,
        activation: str | None = None,
        max_nonzeros: int | None = None,
        random_state: int | np.random.RandomState | None = 0,
        timeout: Number | None = None,
        progress: Progress = None,
    ) -> None:
        self.loss = loss
        self.alpha = alpha
        self.activation = activation
        self.max_nonzeros = max_nonzeros
        self.random_state = random_state
        self.timeout = timeout
        self.progress = progress

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        table, target = self._read(X, y)
        check_classification_targets(target)
        self.classes_, places = np.unique(target, return_inverse=True)
        labels = [str(label) for label in self.classes_]
        self._labels = labels if are_plain(labels) else [f"class{k}" for k in range(len(labels))]
        return self._fit(X, table, [self._labels[k] for k in places], getattr(y, "name", None))

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        rows = self._evaluate(X)["rows"]
        places = {label: k for k, label in enumerate(self._labels)}
        return self.classes_[[places[row[0]] for row in rows]]

    def predict_proba(self, X: ArrayLike) -> NDArray[np.float64]:
        """Returns a row's probability of each class, in the order of `classes_`."""
        rows = self._evaluate(X, "--probabilities")["rows"]
        order = [self.summary_["labels"].index(label) for label in self._labels]
        return np.array([row[1:] for row in rows], float)[:, order]


def heard(reply: Reply) -> dict[str, Any]:
    reply.error = re.sub(r"^standard input(?=[ ,:])", "the table", reply.error)
    reply.warnings = [warning for warning in reply.warnings if not ROUTINE.search(warning)]
    return reply.check().warn().fields()


def are_plain(names: Sequence[str]) -> bool:
    """Reports whether the command's reader, which forgives much, would keep these names as they are and apart."""
    word_or_number = r"[^\W\d_]([\w ./()-]*[\w)])?|(0|-?[1-9][0-9]{0,14})(\.0)?"
    keys = {re.sub(r"[ _]|\.0$", "", unicodedata.normalize("NFKC", name).lower()) for name in names}
    is_misread = keys & {"na", "n/a", "nan", "null", "none", "inf", "infinity"}
    return len(keys) == len(names) and not is_misread and all(re.fullmatch(word_or_number, name) for name in names)


def as_objects(X: Any) -> Any:
    """Keeps scikit-learn from turning a frame that holds more than numbers into one of numbers, or a list into text."""
    if hasattr(X, "iloc") and X.ndim == 2 and not all(isinstance(dtype, np.dtype) and dtype.kind in "biuf" for dtype in X.dtypes):
        return X.astype(object).where(X.notna(), None)
    return np.array(X, object) if isinstance(X, list) and np.array(X).dtype.kind == "U" else X


def cells(table: NDArray[Any], names: Sequence[str]) -> list[list[Any]]:
    if table.dtype.kind in "biuf":
        return table.astype(float).tolist()  # type: ignore[no-any-return]
    return [[cell(value, name) for value, name in zip(row, names, strict=True)] for row in table.astype(object)]


def cell(value: Any, column: str) -> float | str:
    if value is None or isinstance(value, str):
        return str(value) if value and value.strip() else MISSING
    if isinstance(value, numbers.Integral):  # so that a category keeps its spelling
        return int(value)
    try:
        number = float(value)
    except TypeError as cause:
        raise TypeError(f"column {column}: {cause}") from None
    return MISSING if np.isnan(number) else number


def coded_columns(X: Any, table: NDArray[Any]) -> list[int]:
    """Finds the categories that might pass for numbers: columns of that type, and those with text that starts as a number does."""
    declared = [str(dtype) == "category" for dtype in X.dtypes] if hasattr(X, "iloc") else [False] * table.shape[1]
    has_text = table.dtype.kind not in "biuf"

    def is_code(value: object) -> bool:
        return isinstance(value, str) and re.match(r"\W*\d", value) is not None

    return [j for j, column in enumerate(table.T) if declared[j] or (has_text and any(map(is_code, column)))]


def as_csv(header: Sequence[str], rows: Sequence[Sequence[Any]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows([header, *rows])
    return text.getvalue().encode()
