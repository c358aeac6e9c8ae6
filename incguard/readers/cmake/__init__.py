"""What CMake says of its targets, and what the CMake files say."""
