"""Typed views of the objects that rules visit."""
