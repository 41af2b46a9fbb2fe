"""What a component must do, and how one is found and built. Importing this package loads nothing heavy."""
