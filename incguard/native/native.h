/* What __init__.py loads with ctypes. It is C99, and needs nothing but the C library. */

#ifndef INCGUARD_NATIVE_H
#define INCGUARD_NATIVE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef _WIN32
#define EXPORTED __declspec(dllexport)
#else
#define EXPORTED
#endif

typedef struct {
    unsigned char *bytes;
    size_t size;
    size_t capacity;
    bool failed; /* memory ran out */
} Buffer;

/* Three columns, with an entry for each directive. A file's last entry marks its end, and has its number of lines. */
typedef struct {
    Buffer kinds; /* a letter each */
    Buffer lines; /* a uint32_t each */
    Buffer texts; /* each ends in a newline */
} Output;

/* `watched` has the names of macros, with spaces between. `output` starts as zeros. False if memory ran out. */
EXPORTED bool incguard_lex(const unsigned char *const *files, const size_t *sizes, size_t count,
                           const unsigned char *watched, size_t watched_size, bool has_modules, Output *output);

EXPORTED void incguard_free_output(Output *output);

#endif
