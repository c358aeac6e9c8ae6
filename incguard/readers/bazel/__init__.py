"""What Bazel's BUILD files declare, read with no Bazel or from the output of `bazel query`."""
