"""The file is not the YAML that its author thinks it is."""
