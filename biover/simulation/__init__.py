"""What cameras, copiers and clothing do to a clean photo."""
