#pragma once

#include "common/tensor.hpp"
#include "cpu/cpu_sum.hpp"

inline float mean(const Tensor& values) { return cpu_sum(values) / values.size(); }
