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

/* The targets of a file are those from `offsets[file]` up to `offsets[file + 1]`. */
typedef struct {
    uint32_t file_count;
    uint32_t edge_count;
    const uint32_t *offsets;
    const uint32_t *targets;
} Graph;

/* Both arrays have room for all the files. */
typedef struct {
    uint32_t *leaders; /* of each file's component */
    uint32_t *members; /* of each component in turn, with its leader first, and after all that it leads to */
    uint32_t member_count;
} Components;

/* These three give false if memory ran out, or if the graph is not valid. Their arrays have an item for each file. */

/* `members` gets only what the roots reach. With no `roots`, they are the first files. */
EXPORTED bool incguard_components(const Graph *graph, const uint32_t *roots, uint32_t root_count, Components *found);

/* Each file's longest chain. Includes within a component count as none. */
EXPORTED bool incguard_depths(const Graph *graph, uint32_t *depths);

/* The total weight of the files that each reaches, itself included. */
EXPORTED bool incguard_closure_sizes(const Graph *graph, const uint64_t *weights, uint64_t *sizes);

#endif
