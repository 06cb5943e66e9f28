"""Runs the rules it is handed, and turns their problems into findings and fixes."""
