"""From a name, a YAML file or a saved file to a built system."""
