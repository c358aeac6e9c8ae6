#pragma once

#include "common/tensor.hpp"

void gpu_center(Tensor& values);
void gpu_scale(Tensor& values);
