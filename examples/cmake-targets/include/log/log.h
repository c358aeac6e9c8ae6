#pragma once

void write_log(const char* text);
