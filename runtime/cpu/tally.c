#include "cpu/tally.h"

#include "core/tally.h"

#include <brook/private/atomic.h>

enum { MOST_COPY_BYTES = 1 << 20 };

/* A copy pays if the chunk has a few elements for each word that must be cleared and merged. */
static size_t copy_bytes(const brt_record *record, int parameter, size_t count)
{
    size_t bytes = brt_tally_bytes(record, parameter);
    return bytes <= brt_min(count, MOST_COPY_BYTES) ? brt_round_up(bytes, BRT_CACHE_LINE) : 0;
}

size_t brt_cpu_tally_room(const brt_record *record)
{
    size_t room = 0;
    for (int i = 0; record->kernel->tallies && i < record->binding_count; i++)
        room += copy_bytes(record, i, brt_volume(record->range.extent));
    return room;
}

void brt_cpu_open_tallies(const brt_record *record, size_t count, brt_operand *operands, char *room)
{
    for (int i = 0; i < record->binding_count; i++) {
        size_t bytes = copy_bytes(record, i, count);
        operands[i].is_shared = bytes == 0;
        if (bytes == 0)
            continue;
        uint32_t identity = brt_tally_identity(brt_tally_of(record->kernel, i));
        for (size_t word = 0; word < bytes / sizeof(brt_word); word++)
            ((brt_word *)(void *)room)[word] = identity;
        operands[i].data = room;
        room += bytes;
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

void brt_cpu_merge_tallies(const brt_record *record, const brt_operand *operands)
{
    for (int i = 0; i < record->binding_count; i++) {
        if (operands[i].is_shared)
            continue;
        brt_tally tally = brt_tally_of(record->kernel, i);
        char *target = brt_host_corner(&record->bindings[i].region);
        for (size_t at = 0, end = brt_tally_bytes(record, i); at < end; at += sizeof(brt_word))
            if (brt_load_i32(operands[i].data, 0, at, 0) != brt_tally_identity(tally))
                merge_word(tally, target + at, operands[i].data + at);
    }
}
