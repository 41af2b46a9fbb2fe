"""A network's copy for small probes, made of its downloaded weights and a learnt difference from them."""

import dataclasses
import hashlib
from dataclasses import dataclass, field
from typing import Any, Self

from biover import State
from biover.inference import Recipe
from biover.toolkit import unnest


@dataclass(frozen=True)
class AdaptedRecipe(Recipe):
    difference: State = field(default_factory=dict, repr=False, compare=False)
    digest: str = ""  # stands for the difference in the cache of compiled networks

    @classmethod
    def of(cls, plain: Recipe, difference: State) -> Self:
        digest = hashlib.sha256()
        for _, array in sorted(difference.items()):
            digest.update(array.tobytes())
        settings: dict[str, Any] = dataclasses.asdict(plain) | {"shape": (int(difference["side"]),) * 2}
        return cls(**settings, difference=difference, digest=digest.hexdigest())

    def edit(self, graph: Any) -> None:
        from onnx import numpy_helper  # a start from the cache needs no ONNX

        added, steps, strides = (unnest(kind, self.difference) for kind in ("add", "step", "stride"))
        for tensor in graph.initializer:
            if tensor.name in added:
                weights = numpy_helper.to_array(tensor) + added[tensor.name] * steps.get(tensor.name, 1)
                tensor.CopyFrom(numpy_helper.from_array(weights, tensor.name))
        for dimension, side in zip(graph.input[0].type.tensor_type.shape.dim[2:], self.shape, strict=True):
            dimension.dim_value = side
        for node in graph.node:
            for attribute in node.attribute:
                if attribute.name == "strides" and node.output[0] in strides:
                    attribute.ints[:] = [int(strides[node.output[0]])] * 2
