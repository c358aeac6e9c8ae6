#pragma once

#include "common/tensor.hpp"

float cpu_sum(const Tensor& values);
