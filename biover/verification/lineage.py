"""Retrained components whose templates are interchangeable with those of a released one."""

import json
from importlib import resources

FILE = resources.files("biover.configs") / "same_templates.json"

#: The digest of each, and that of the released one. The fingerprint goes on using the second, so that stored
#: templates and galleries stay valid. It is only for a change that keeps what a template means.
SAME_TEMPLATES: dict[str, str] = json.loads(FILE.read_text())
