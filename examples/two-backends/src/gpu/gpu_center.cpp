#include "gpu/gpu_ops.hpp"

#include "common/helpers.hpp"

void gpu_center(Tensor& values) {
    const float middle = mean(values);
    for (float& value : values) value -= middle;
}
