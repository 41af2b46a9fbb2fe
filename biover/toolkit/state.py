"""The state of a component whose learning is a set of named arrays."""

from biover.storage.archive import State


class ArrayState:
    """Keeps the arrays as they are saved, so that a system scores the same before and after saving."""

    arrays: State = {}  # noqa: RUF012 (replaced whole, never changed)

    def state(self) -> State:
        return self.arrays

    def restore(self, state: State) -> None:
        self.arrays = state
        # A subclass may unpack the arrays on first use, in a cached property of this name.
        vars(self).pop("model", None)


def nest(prefix: object, state: State) -> State:
    return {f"{prefix}/{name}": array for name, array in state.items()}


def unnest(prefix: object, state: State) -> State:
    start = f"{prefix}/"
    return {name.removeprefix(start): array for name, array in state.items() if name.startswith(start)}
