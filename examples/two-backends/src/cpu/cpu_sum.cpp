#include "cpu/cpu_sum.hpp"

#include <numeric>

float cpu_sum(const Tensor& values) { return std::accumulate(values.begin(), values.end(), 0.0f); }
