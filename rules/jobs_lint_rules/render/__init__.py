"""Faults that show only when a chart or an overlay is rendered. They need `--render`."""
