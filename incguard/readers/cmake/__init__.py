"""What CMake's File API says of a configured build."""
