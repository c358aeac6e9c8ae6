#include "log/log.h"

#include <cstdio>

void write_log(const char* text) { std::puts(text); }
