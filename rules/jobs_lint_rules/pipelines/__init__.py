"""Components, TaskSpecs and compiled pipelines."""
