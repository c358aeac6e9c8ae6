"""From a file's bytes to its directives, conditions and macros. Nothing here does I/O."""
