"""What a project's DEPS files, CMake targets and pragmas say of its architecture, as plain data. Nothing is run."""
