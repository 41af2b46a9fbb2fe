"""A regression with one hidden layer: fitted by scikit-learn, and run from plain arrays."""

import warnings

import numpy as np

from biover.storage.archive import State
from biover.types.faces import Floats

_GAIN = 2  # on the inputs while fitting; the saved weights include it
_EPOCHS = 4  # at each learning rate


def fit_perceptron(
    inputs: Floats, targets: Floats, hidden: int, rng: np.random.Generator, penalty: float = 0.02
) -> State:
    """For true-or-false targets, the output is the log odds. For whole numbers, it is each class's logit."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPClassifier, MLPRegressor

    centre, mean, spread, kind = inputs.mean(axis=0), 0.0, 1.0, MLPClassifier
    if targets.dtype.kind == "f":
        mean, spread, kind = targets.mean(axis=0), targets.std() + 1e-6, MLPRegressor
        targets = ((targets - mean) / spread).astype(np.float32)
    inputs = (inputs - centre) * _GAIN
    network = kind(
        hidden_layer_sizes=(hidden,), alpha=penalty, batch_size=min(256, len(inputs)), max_iter=_EPOCHS,
        warm_start=True, random_state=int(rng.integers(1 << 31)),
    )  # fmt: skip
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        for rate in (2e-3, 6e-4, 1e-4):
            network.set_params(learning_rate_init=rate).fit(inputs, targets)
    first, second = (network.coefs_[0] * _GAIN).astype(np.float16), network.coefs_[1] * spread
    return {
        "first": first,
        "first_bias": np.float32(network.intercepts_[0] - centre @ first),
        "second": np.float32(second),
        "second_bias": np.float32(network.intercepts_[1] * spread + mean),
    }


class Perceptron:
    def __init__(self, state: State) -> None:
        self.arrays = {name: array.astype(np.float32) for name, array in state.items()}

    def __call__(self, inputs: Floats) -> Floats:
        hidden = np.maximum(inputs @ self.arrays["first"] + self.arrays["first_bias"], 0)
        return hidden @ self.arrays["second"] + self.arrays["second_bias"]
