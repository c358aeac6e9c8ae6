/* What __init__.py loads with ctypes. It is C99, and needs nothing but the system's C library. */

#ifndef INCGUARD_NATIVE_H
#define INCGUARD_NATIVE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#ifdef _WIN32
#define EXPORTED __declspec(dllexport)
typedef wchar_t PathCharacter;
#else
#define EXPORTED
typedef char PathCharacter;
#endif

typedef struct {
    unsigned char *bytes;
    size_t size;
    size_t capacity;
    bool failed; /* memory ran out */
} Buffer;

/* Makes room for `size` more bytes. Once that has failed, the buffer takes nothing more. */
static inline bool reserve(Buffer *buffer, size_t size)
{
    if (buffer->failed || size <= buffer->capacity - buffer->size) {
        return !buffer->failed;
    }
    bool fits = size <= SIZE_MAX / 4 && buffer->size <= SIZE_MAX / 4;
    unsigned char *grown = fits ? realloc(buffer->bytes, 2 * buffer->size + size) : NULL;
    buffer->failed = grown == NULL;
    if (grown != NULL) {
        buffer->bytes = grown;
        buffer->capacity = 2 * buffer->size + size;
    }
    return grown != NULL;
}

/* False for anything but a regular file that one read gives in full. `changed_at` is from after that, in seconds. */
bool read_whole_file(const PathCharacter *path, Buffer *content, int64_t *changed_at);

typedef struct {
    const char *watched; /* the names of the macros that a build sets, with spaces between */
    bool has_modules;
} Language;

/* Three columns, with an entry for each directive. A file's last entry marks its end, and has its number of lines. */
typedef struct {
    Buffer kinds; /* a letter each */
    Buffer lines; /* a uint32_t each */
    Buffer texts; /* each ends in a newline */
} Output;

/* For both, `output` starts as zeros. They give false if memory ran out. */
EXPORTED bool incguard_lex(const unsigned char *bytes, size_t size, const Language *language, Output *output);

/* `changed_at` has an item for each file. One that cannot be read is left to Python, which says why. */
EXPORTED bool incguard_lex_files(const PathCharacter *const *paths, size_t count, const Language *language,
                                 Output *output, int64_t *changed_at);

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
