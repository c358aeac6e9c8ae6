/* The loops over a whole graph. graph/components.py does the same in Python.
 *
 * Each exported function checks the graph once, and after that every file number is a valid index. Nothing recurses.
 */

#include "native.h"

#include <stdlib.h>
#include <string.h>

#define UNVISITED 0
#define FINISHED UINT32_MAX

/* Closures are bitsets over one block of files at a time, which keeps memory linear in the size of the graph. */
#define BLOCK_WORDS 16
#define BLOCK_BITS (64 * BLOCK_WORDS)
#define WIDELY_INCLUDED 12

typedef struct {
    uint32_t file;
    uint32_t number;    /* its place among the open files, from 1 */
    uint32_t next_edge; /* the first that has yet to be followed */
} Frame;

typedef struct {
    uint64_t words[BLOCK_WORDS];
} Bits;

/* The total weight of a `Bits` is the sum of one entry for each of its bytes. */
typedef struct {
    uint64_t of_byte[BLOCK_BITS / 8][256];
} BitWeights;

/* Zeroed. It has one item more, since a request for none may give NULL. */
static void *allocate(uint32_t count, size_t size)
{
    return calloc((size_t)count + 1, size);
}

static bool are_below(const uint32_t *numbers, uint32_t count, uint32_t limit)
{
    for (uint32_t index = 0; index < count; index++) {
        if (numbers[index] >= limit) {
            return false;
        }
    }
    return true;
}

static bool is_valid(const Graph *graph)
{
    if (graph->file_count >= UINT32_MAX - BLOCK_BITS || graph->offsets[graph->file_count] != graph->edge_count) {
        return false;
    }
    for (uint32_t file = 0; file < graph->file_count; file++) {
        if (graph->offsets[file] > graph->offsets[file + 1]) {
            return false;
        }
    }
    return are_below(graph->targets, graph->edge_count, graph->file_count);
}

/* Strongly connected components */

typedef struct {
    uint32_t *low_links; /* for an open file, the lowest number of an open file that it is known to reach */
    uint32_t *open_files;
    Frame *frames;
} Search;

/* Tarjan's algorithm. Each file is opened once, so no array of `search` or `found` gets more than one item for it. */
static void search_from(const Graph *graph, uint32_t root, Search search, Components *found)
{
    uint32_t open_count = 0;
    uint32_t depth = 0;
    search.open_files[open_count++] = root;
    search.low_links[root] = open_count;
    search.frames[depth++] = (Frame){root, open_count, graph->offsets[root]};
    while (depth > 0) {
        Frame *frame = &search.frames[depth - 1];
        if (frame->next_edge < graph->offsets[frame->file + 1]) {
            uint32_t target = graph->targets[frame->next_edge];
            if (search.low_links[target] == UNVISITED) {
                /* The edge is looked at again when the search comes back. */
                search.open_files[open_count++] = target;
                search.low_links[target] = open_count;
                search.frames[depth++] = (Frame){target, open_count, graph->offsets[target]};
                continue;
            }
            if (search.low_links[target] < search.low_links[frame->file]) {
                search.low_links[frame->file] = search.low_links[target];
            }
            frame->next_edge++;
            continue;
        }
        depth--;
        if (search.low_links[frame->file] == frame->number) {
            /* It reaches no earlier open file, so it leads a component of all that were opened since. */
            for (uint32_t index = frame->number - 1; index < open_count; index++) {
                uint32_t member = search.open_files[index];
                search.low_links[member] = FINISHED;
                found->leaders[member] = frame->file;
                found->members[found->member_count++] = member;
            }
            open_count = frame->number - 1;
        }
    }
}

bool incguard_components(const Graph *graph, const uint32_t *roots, uint32_t root_count, Components *found)
{
    uint32_t count = graph->file_count;
    if (!is_valid(graph) || (roots && !are_below(roots, root_count, count))) {
        return false;
    }
    Search search = {allocate(count, sizeof(uint32_t)), allocate(count, sizeof(uint32_t)),
                     allocate(count, sizeof(Frame))};
    bool has_memory = search.low_links && search.open_files && search.frames;
    found->member_count = 0;
    for (uint32_t file = 0; file < count; file++) {
        found->leaders[file] = file;
    }
    for (uint32_t index = 0; has_memory && index < root_count; index++) {
        uint32_t root = roots ? roots[index] : index;
        if (root < count && search.low_links[root] == UNVISITED) {
            search_from(graph, root, search, found);
        }
    }
    free(search.low_links);
    free(search.open_files);
    free(search.frames);
    return has_memory;
}

/* Of all the files. The caller frees both arrays, whatever it gives. */
static bool find_all_components(const Graph *graph, Components *found)
{
    found->leaders = allocate(graph->file_count, sizeof(uint32_t));
    found->members = allocate(graph->file_count, sizeof(uint32_t));
    return found->leaders && found->members && incguard_components(graph, NULL, graph->file_count, found);
}

/* Depths */

bool incguard_depths(const Graph *graph, uint32_t *depths)
{
    Components found;
    bool is_found = find_all_components(graph, &found);
    if (is_found) {
        for (uint32_t file = 0; file < graph->file_count; file++) {
            depths[file] = 0;
        }
        /* A component's depth gathers at its leader, and is final before any component above it is looked at. */
        for (uint32_t index = 0; index < found.member_count; index++) {
            uint32_t file = found.members[index];
            uint32_t leader = found.leaders[file];
            for (uint32_t edge = graph->offsets[file]; edge < graph->offsets[file + 1]; edge++) {
                uint32_t below = found.leaders[graph->targets[edge]];
                if (below != leader && depths[below] >= depths[leader]) {
                    depths[leader] = depths[below] + 1;
                }
            }
        }
        for (uint32_t file = 0; file < graph->file_count; file++) {
            depths[file] = depths[found.leaders[file]];
        }
    }
    free(found.leaders);
    free(found.members);
    return is_found;
}

/* Closure sizes */

typedef struct {
    Components found;
    const uint64_t *weights;
    uint64_t *sizes;     /* while they are counted, only a leader's holds anything */
    uint32_t *includers; /* how many times each file is included */
    uint32_t *numbered;  /* the files that have a bit */
    uint32_t *slots;     /* for a leader that something includes, its place in `closures`, and otherwise 0 */
    Bits *closures;      /* of the current block. Slot 0 serves each of the other leaders in turn. */
    bool *is_in_use;     /* by slot: whether the closure has any bit */
    BitWeights bit_weights;
} Counter;

static void add_bits(Counter *counter, uint32_t slot, const Bits *bits)
{
    Bits *closure = &counter->closures[slot];
    if (!counter->is_in_use[slot]) {
        counter->is_in_use[slot] = true;
        *closure = *bits;
        return;
    }
    for (size_t word = 0; word < BLOCK_WORDS; word++) {
        closure->words[word] |= bits->words[word];
    }
}

static uint64_t weight_of(const Counter *counter, const Bits *bits)
{
    uint64_t total = 0;
    for (size_t word = 0; word < BLOCK_WORDS; word++) {
        size_t byte = word * 8;
        for (uint64_t rest = bits->words[word]; rest != 0; rest >>= 8) {
            total += counter->bit_weights.of_byte[byte++][rest & 0xff];
        }
    }
    return total;
}

/* Gives each file of the block its own bit, and that bit its weight. */
static void start_block(Counter *counter, const uint32_t *files, uint32_t count)
{
    for (uint32_t bit = 0; bit < count; bit++) {
        Bits own = {{0}};
        own.words[bit / 64] = (uint64_t)1 << bit % 64;
        add_bits(counter, counter->slots[counter->found.leaders[files[bit]]], &own);

        uint64_t *of_byte = counter->bit_weights.of_byte[bit / 8];
        uint32_t value = 1u << bit % 8;
        for (uint32_t lower = 0; lower < value; lower++) {
            of_byte[value + lower] = of_byte[lower] + counter->weights[files[bit]];
        }
    }
}

/* Adds to each leader's size the weight of the files in the block that it reaches. */
static void count_block(const Graph *graph, Counter *counter)
{
    const Components *found = &counter->found;
    for (uint32_t index = 0; index < found->member_count; index++) {
        uint32_t file = found->members[index];
        uint32_t leader = found->leaders[file];
        uint32_t slot = counter->slots[leader];
        for (uint32_t edge = graph->offsets[file]; edge < graph->offsets[file + 1]; edge++) {
            uint32_t below = counter->slots[graph->targets[edge]];
            if (counter->is_in_use[below] && below != slot) {
                add_bits(counter, slot, &counter->closures[below]);
            }
        }
        bool is_last_member = index + 1 == found->member_count || found->leaders[found->members[index + 1]] != leader;
        if (is_last_member && counter->is_in_use[slot]) {
            counter->sizes[leader] += weight_of(counter, &counter->closures[slot]);
            counter->is_in_use[0] = false;
        }
    }
}

static void count_closures(const Graph *graph, Counter *counter)
{
    const Components *found = &counter->found;
    for (uint32_t edge = 0; edge < graph->edge_count; edge++) {
        counter->includers[graph->targets[edge]]++;
    }
    /* A file that nothing includes is in no closure but its own, so it is counted here and needs no bit. */
    uint32_t slot_count = 1;
    for (uint32_t index = 0; index < found->member_count; index++) {
        uint32_t file = found->members[index];
        counter->sizes[file] = counter->includers[file] == 0 ? counter->weights[file] : 0;
        if (counter->includers[file] > 0) {
            /* A leader comes before the other members, which share its slot. */
            counter->slots[file] = found->leaders[file] == file ? slot_count++ : counter->slots[found->leaders[file]];
        }
    }
    /* A block costs as much as there are files above it. So the widely included go together, and depth-first order
     * keeps the other blocks local. */
    uint32_t bit_count = 0;
    for (int is_wide = 1; is_wide >= 0; is_wide--) {
        for (uint32_t index = 0; index < found->member_count; index++) {
            uint32_t includers = counter->includers[found->members[index]];
            if (includers > 0 && (includers >= WIDELY_INCLUDED) == is_wide) {
                counter->numbered[bit_count++] = found->members[index];
            }
        }
    }
    for (uint32_t first = 0; first < bit_count; first += BLOCK_BITS) {
        memset(counter->is_in_use, 0, slot_count * sizeof(bool));
        uint32_t bits_in_block = bit_count - first < BLOCK_BITS ? bit_count - first : BLOCK_BITS;
        start_block(counter, counter->numbered + first, bits_in_block);
        count_block(graph, counter);
    }
    for (uint32_t file = 0; file < graph->file_count; file++) {
        counter->sizes[file] = counter->sizes[found->leaders[file]];
    }
}

bool incguard_closure_sizes(const Graph *graph, const uint64_t *weights, uint64_t *sizes)
{
    uint32_t count = graph->file_count;
    Counter *counter = calloc(1, sizeof *counter);
    if (counter == NULL) {
        return false;
    }
    counter->weights = weights;
    counter->sizes = sizes;
    counter->includers = allocate(count, sizeof(uint32_t));
    counter->numbered = allocate(count, sizeof(uint32_t));
    counter->slots = allocate(count, sizeof(uint32_t));
    counter->closures = allocate(count, sizeof(Bits));
    counter->is_in_use = allocate(count, sizeof(bool));
    bool can_count = find_all_components(graph, &counter->found) && counter->includers && counter->numbered &&
                     counter->slots && counter->closures && counter->is_in_use;
    if (can_count) {
        count_closures(graph, counter);
    }
    free(counter->found.leaders);
    free(counter->found.members);
    free(counter->includers);
    free(counter->numbered);
    free(counter->slots);
    free(counter->closures);
    free(counter->is_in_use);
    free(counter);
    return can_count;
}
