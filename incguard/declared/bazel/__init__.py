"""Bazel's targets, in the model of `declared.targets`."""
