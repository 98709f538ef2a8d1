"""The tutorial's fitness: the cross-validated accuracy of a linear discriminant, less a price."""

from functools import cache

import numpy as np
from sklearn.datasets import load_breast_cancer
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import StratifiedKFold, cross_val_score

X, y = load_breast_cancer(return_X_y=True)
N = X.shape[1]
PRICE = 0.001


def score(bits):
    if not bits.any():
        return -np.inf
    accuracy = cross_val_score(LinearDiscriminantAnalysis(), X[:, bits], y, cv=3).mean()
    return accuracy - PRICE * bits.sum()


def _fold(train, test):
    scaled = X / X[train].std(axis=0)
    means = np.array([scaled[train][y[train] == label].mean(axis=0) for label in (0, 1)])
    centred = scaled[train] - means[y[train]]
    odds = np.log(y[train].mean() / (1 - y[train].mean()))
    covariance = centred.T @ centred / len(train)
    return covariance, means[1] - means[0], scaled[test] - means.mean(axis=0), odds, y[test]


FOLDS = [_fold(*split) for split in StratifiedKFold(3).split(X, y)]


def quick_score(bits):
    """The same from each fold's moments, a hundred times as fast, so that many seeds are cheap."""
    return _quick_score(bits.tobytes())


@cache
def _quick_score(genome):
    if not (bits := np.frombuffer(genome, bool)).any():
        return -np.inf
    accuracies = [
        np.mean(
            (test[:, bits] @ np.linalg.solve(within[bits][:, bits], gap[bits]) + odds > 0) == labels
        )
        for within, gap, test, odds, labels in FOLDS
    ]
    return np.mean(accuracies) - PRICE * bits.sum()
