"""The built-in plugins. Each subpackage registers itself as an outside package would."""
