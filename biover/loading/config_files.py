"""Reading a config's YAML strictly."""

import io
import re
from collections.abc import Hashable
from pathlib import Path
from typing import Any

import yaml

from biover.components.spec import Text
from biover.components.stages import PIPELINE
from biover.errors import ConfigError

MAX_CONFIG_BYTES = 1 << 20

#: Plain words for the commonest of PyYAML's complaints.
_ADVICE = {
    "'\\t'": "YAML takes no tabs here; use spaces",
    "mapping values are not allowed": "check the indentation up to here, and that a space follows each colon",
    "escape": "a backslash is special in double quotes; use / or single quotes",
}


class _Loader(yaml.SafeLoader):
    def __init__(self, data: bytes, folder: Path) -> None:
        super().__init__(io.BytesIO(data))
        self.folder = folder

    def construct_text(self, node: yaml.ScalarNode) -> Text:
        text = Text(self.construct_scalar(node))
        text.folder = self.folder
        return text

    def construct_integer(self, node: yaml.ScalarNode) -> int:
        # PyYAML alone would read 045 as octal.
        return int(node.value) if re.fullmatch(r"[-+]?\d+", node.value) else self.construct_yaml_int(node)

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        # PyYAML alone would keep the last of two equal keys.
        seen = set()
        for key in (key for key, _ in node.value if isinstance(key, yaml.ScalarNode)):
            if key.value in seen:
                problem = f"the key {key.value!r} is given twice; keep one"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            seen.add(key.value)
        return super().construct_mapping(node, deep)


_Loader.add_constructor("tag:yaml.org,2002:str", _Loader.construct_text)
_Loader.add_constructor("tag:yaml.org,2002:int", _Loader.construct_integer)


def parse_yaml(data: bytes, path: Path) -> dict[str, Any]:
    if len(data) > MAX_CONFIG_BYTES:
        raise ConfigError(f"{path} is not a trained system, and is over a config's limit of 1 MB")
    try:
        content = _Loader(data, path.parent).get_single_data()
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        problem = ", ".join(filter(None, [error.context, error.problem]))
        advice = next((advice for sign, advice in _ADVICE.items() if sign in problem), problem)
        raise ConfigError(f"{path}{line}: {advice}") from None
    except (yaml.YAMLError, RecursionError):
        raise ConfigError(f"{path} is neither YAML saved as UTF-8 nor a trained system") from None
    except ValueError as error:
        raise ConfigError(f"{path}: a value is not the date or number that it looks like ({error})") from None
    if not isinstance(content, dict):
        raise ConfigError(f"{path} is not a config: it needs `extends`, or preprocess, extract and score")
    return _without_blanks(content)


def _without_blanks(content: dict[str, Any]) -> dict[str, Any]:
    """Commenting out a section's lines leaves it null. That means no augmenters, and elsewhere no change."""
    for info in PIPELINE.values():
        if info.many and not info.cumulative and content.get(info.place[-1], []) is None:
            content[info.place[-1]] = []
    if isinstance(content.get("preprocess"), dict):
        content["preprocess"] = _without_blanks(content["preprocess"])
    sections = {"extends", *(key for info in PIPELINE.values() for key in info.place)}
    return {key: value for key, value in content.items() if value is not None or key not in sections}
