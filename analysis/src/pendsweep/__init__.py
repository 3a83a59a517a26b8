"""Plot, export and explore pendsweep maps."""
