"""The objects that say where jobs will run: what `--cluster` names."""
