#include "cpu/tally.h"

#include "core/tally.h"

#include <brook/private/atomic.h>

enum {
    MOST_COPY_BYTES = 4 << 20,
    LINE_WORDS = BRT_CACHE_LINE / sizeof(brt_word),
    MOST_LISTED = 256,
    /* Clearing and searching this much of a copy takes as long as a shared atomic, */
    BYTES_PER_ATOMIC = 16,
    /* and this much as long as an instruction of the kernel. */
    BYTES_PER_INSTRUCTION = 2,
};

/* Only the last of the fused calls can have atomics. */
static const brt_record *last_record(const brt_walk *walk)
{
    return walk->records[walk->step_count - 1];
}

/* 0 unless a copy costs a thread less than its share of the map would without one. */
static size_t copy_bytes(const brt_walk *walk, int parameter)
{
    const brt_record *record = last_record(walk);
    size_t bytes = brt_round_up(brt_tally_bytes(record, parameter), BRT_CACHE_LINE);
    size_t threads = (size_t)brt_cpu_pool(record->device)->threads;
    size_t per_element = BYTES_PER_ATOMIC + BYTES_PER_INSTRUCTION * walk->cost;
    bool pays = bytes / per_element < brt_volume(record->range.extent) / threads;
    return pays && threads > 1 && bytes <= MOST_COPY_BYTES ? bytes : 0;
}

size_t brt_cpu_tally_room(const brt_walk *walk)
{
    const brt_record *record = last_record(walk);
    size_t room = 0;
    for (int i = 0; record->kernel->tallies && i < record->binding_count; i++)
        room += copy_bytes(walk, i);
    return room;
}

void brt_cpu_open_tallies(const void *context, char *scratch)
{
    const brt_walk *walk = context;
    const brt_record *record = last_record(walk);
    brt_word *line = (void *)(scratch + walk->scratch_bytes);
    for (int i = 0; record->kernel->tallies && i < record->binding_count; i++) {
        uint32_t identity = brt_tally_identity(brt_tally_of(record->kernel, i));
        for (size_t left = copy_bytes(walk, i); left; left -= BRT_CACHE_LINE, line += LINE_WORDS)
            for (int word = 0; word < LINE_WORDS; word++)
                line[word] = identity;
    }
}

void brt_cpu_share_scatters(const brt_walk *walk, brt_walker *walker, char *scratch)
{
    const brt_record *record = last_record(walk);
    brt_operand *operands = &walker->operands[walk->steps[walk->step_count - 1].first_operand];
    char *copy = scratch + walk->scratch_bytes;
    for (int i = 0; record->kernel->flags & BRT_KERNEL_ATOMICS && i < record->binding_count; i++) {
        size_t bytes = copy_bytes(walk, i);
        operands[i].is_shared = bytes == 0;
        if (bytes)
            operands[i].data = copy;
        copy += bytes;
    }
}

static void merge_word(brt_tally tally, char *target, const char *copy)
{
    switch (tally) {
#define MERGE(operation, type, identity)                                                           \
    case BRT_TALLY_##operation##_##type:                                                           \
        brt_##operation##_##type(target, 0, 0, true, 0, brt_load_##type(copy, 0, 0, 0), true);     \
        break;
        BRT_TALLIES(MERGE)
#undef MERGE
    case BRT_NO_TALLY:
        break;
    }
}

static bool has_changed(const brt_word *line, uint32_t identity)
{
    uint32_t changes = 0;
    for (int word = 0; word < LINE_WORDS; word++)
        changes |= line[word] ^ identity;
    return changes != 0;
}

/* The changed words are listed first, since a branch on each would often be mispredicted. */
static void merge_copy(brt_tally tally, brt_word *target, const brt_word *copy, size_t words)
{
    uint32_t identity = brt_tally_identity(tally);
    for (size_t word = 0; word < words;) {
        size_t changed[MOST_LISTED + LINE_WORDS], count = 0;
        for (; word < words && count < MOST_LISTED; word += LINE_WORDS)
            if (has_changed(copy + word, identity))
                for (size_t i = 0; i < LINE_WORDS; i++) {
                    changed[count] = word + i;
                    count += copy[word + i] != identity;
                }
        for (size_t i = 0; i < count; i++)
            merge_word(tally, (char *)&target[changed[i]], (const char *)&copy[changed[i]]);
    }
}

void brt_cpu_merge_tallies(const void *context, char *scratch)
{
    const brt_walk *walk = context;
    const brt_record *record = last_record(walk);
    const brt_word *copy = (void *)(scratch + walk->scratch_bytes);
    for (int i = 0; record->kernel->tallies && i < record->binding_count; i++) {
        size_t words = copy_bytes(walk, i) / sizeof *copy;
        if (words)
            merge_copy(brt_tally_of(record->kernel, i),
                       (void *)brt_host_corner(&record->bindings[i].region), copy, words);
        copy += words;
    }
}
