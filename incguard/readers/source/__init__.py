"""Reads C and C++ sources the way a preprocessor would, for all build configurations at once."""
