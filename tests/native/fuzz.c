/* For libFuzzer: each input is taken as a source, and as a graph. `make fuzz-c` runs it. */

#include "native.h"

#include <assert.h>
#include <string.h>

#define MAX_FILES 64

static size_t count_of(const Buffer *buffer, unsigned char byte)
{
    size_t count = 0;
    for (size_t index = 0; index < buffer->size; index++) {
        count += buffer->bytes[index] == byte;
    }
    return count;
}

/* Python takes the three columns to be equally long, and the last entry to be the file's end. */
static void lex(const uint8_t *data, size_t size, Language language)
{
    Output output = {0};
    assert(incguard_lex(data, size, &language, &output));
    assert(output.lines.size == output.kinds.size * sizeof(uint32_t));
    assert(count_of(&output.texts, '\n') == output.kinds.size);
    assert(count_of(&output.kinds, '$') == 1 && output.kinds.bytes[output.kinds.size - 1] == '$');
    incguard_free_output(&output);
}

/* A byte with its top bit set starts the next file, and any other is an edge. A target may be out of range. */
static void walk(const uint8_t *data, size_t size)
{
    uint32_t offsets[MAX_FILES + 1] = {0};
    uint32_t *targets = calloc(size + 1, sizeof *targets);
    Graph graph = {1, 0, offsets, targets};
    for (size_t index = 0; index < size; index++) {
        if (data[index] < 0x80) {
            targets[graph.edge_count++] = data[index] % MAX_FILES;
        } else if (graph.file_count < MAX_FILES) {
            offsets[graph.file_count++] = graph.edge_count;
        }
    }
    offsets[graph.file_count] = graph.edge_count;

    /* These are exactly as long as they must be, so that the sanitizer sees a step past the end. */
    uint32_t *depths = calloc(graph.file_count, sizeof *depths);
    uint64_t *weights = calloc(graph.file_count, sizeof *weights);
    uint64_t *sizes = calloc(graph.file_count, sizeof *sizes);
    for (uint32_t file = 0; file < graph.file_count; file++) {
        weights[file] = 1;
    }
    if (incguard_depths(&graph, depths)) {
        assert(incguard_closure_sizes(&graph, weights, sizes));
        for (uint32_t file = 0; file < graph.file_count; file++) {
            assert(depths[file] < sizes[file] && sizes[file] <= graph.file_count);
        }
    }
    free(targets);
    free(depths);
    free(weights);
    free(sizes);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    lex(data, size, (Language){"", false});
    lex(data, size, (Language){"W G", true});
    walk(data, size);
    return 0;
}
