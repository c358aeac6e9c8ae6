#pragma once

#include <vector>

using Tensor = std::vector<float>;
