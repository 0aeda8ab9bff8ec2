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
    /* A float that grows loses what is added to it, so a copy of sums is emptied this often. */
    LEAST_SUM_ELEMENTS = 1 << 16,
    MOST_SUM_ELEMENTS = 1 << 23,
};

typedef struct copy {
    brt_tally tally;
    brt_word *words, *target;
    size_t count;    /* of the words; 0 if the parameter has no copy */
    size_t elements; /* that have run since it was cleared */
} copy;

/* It follows the walk's part of the scratch memory, and the copies' words follow it. */
typedef struct thread_state {
    bool is_shared;
    copy copies[]; /* by parameter */
} thread_state;

/* Only the last of the fused calls can have atomics. */
static const brt_record *last_record(const brt_walk *walk)
{
    return walk->records[walk->step_count - 1];
}

static thread_state *state_in(const brt_walk *walk, char *scratch)
{
    return (void *)(scratch + walk->scratch_bytes);
}

static size_t state_bytes(const brt_record *record)
{
    return brt_round_up(sizeof(thread_state) + (size_t)record->binding_count * sizeof(copy),
                        BRT_CACHE_LINE);
}

/* A large copy waits longer, so that merging it stays a small part of the work. */
static bool is_due(brt_tally tally, size_t bytes, size_t elements)
{
    size_t interval = brt_min(brt_max(4 * bytes, LEAST_SUM_ELEMENTS), MOST_SUM_ELEMENTS);
    return tally == BRT_TALLY_atomic_add_f32 && elements >= interval;
}

/* 0 unless a copy is more accurate, or costs a thread less than its share of the map would. */
static size_t copy_bytes(const brt_walk *walk, int parameter, bool is_shared)
{
    const brt_record *record = last_record(walk);
    size_t bytes = brt_round_up(brt_tally_bytes(record, parameter), BRT_CACHE_LINE);
    size_t elements = brt_volume(record->range.extent);
    size_t share = elements / (size_t)brt_cpu_pool(record->device)->threads;
    bool pays = bytes / (BYTES_PER_ATOMIC + BYTES_PER_INSTRUCTION * walk->cost) < share;
    bool is_wanted =
        (is_shared && pays) || is_due(brt_tally_of(record->kernel, parameter), bytes, elements);
    return is_wanted && bytes <= MOST_COPY_BYTES ? bytes : 0;
}

size_t brt_cpu_tally_room(const brt_walk *walk)
{
    const brt_record *record = last_record(walk);
    size_t room = state_bytes(record);
    for (int i = 0; i < record->binding_count; i++)
        room += copy_bytes(walk, i, brt_cpu_pool(record->device)->threads > 1);
    return room;
}

static void clear(copy *self)
{
    uint32_t identity = brt_tally_identity(self->tally);
    for (brt_word *line = self->words, *end = line + self->count; line < end; line += LINE_WORDS)
        for (int word = 0; word < LINE_WORDS; word++)
            line[word] = identity;
    self->elements = 0;
}

static void merge_word(brt_tally tally, char *target, const char *change)
{
    switch (tally) {
#define MERGE(operation, type, identity)                                                           \
    case BRT_TALLY_##operation##_##type:                                                           \
        brt_##operation##_##type(target, 0, 0, true, 0, brt_load_##type(change, 0, 0, 0), true);   \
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
static void merge(const copy *self)
{
    const brt_word *words = self->words;
    uint32_t identity = brt_tally_identity(self->tally);
    for (size_t word = 0; word < self->count;) {
        size_t changed[MOST_LISTED + LINE_WORDS], count = 0;
        for (; word < self->count && count < MOST_LISTED; word += LINE_WORDS)
            if (has_changed(words + word, identity))
                for (size_t i = 0; i < LINE_WORDS; i++) {
                    changed[count] = word + i;
                    count += words[word + i] != identity;
                }
        for (size_t i = 0; i < count; i++)
            merge_word(self->tally, (char *)&self->target[changed[i]],
                       (const char *)&words[changed[i]]);
    }
}

void brt_cpu_open_tallies(const void *walk, char *scratch, bool is_shared)
{
    const brt_record *record = last_record(walk);
    thread_state *state = state_in(walk, scratch);
    state->is_shared = is_shared;
    brt_word *words = (void *)((char *)state + state_bytes(record));
    for (int i = 0; i < record->binding_count; i++) {
        size_t count = copy_bytes(walk, i, is_shared) / sizeof *words;
        void *target = count ? brt_host_corner(&record->bindings[i].region) : NULL;
        state->copies[i] = (copy){brt_tally_of(record->kernel, i), words, target, count, 0};
        clear(&state->copies[i]);
        words += count;
    }
}

size_t brt_cpu_aim_atomics(brt_walker *walker, char *scratch, size_t most)
{
    const brt_walk *walk = walker->walk;
    brt_operand *operands = &walker->operands[walk->steps[walk->step_count - 1].first_operand];
    thread_state *state = state_in(walk, scratch);
    size_t count = brt_min(most, LEAST_SUM_ELEMENTS);
    for (int i = 0; i < last_record(walk)->binding_count; i++) {
        copy *own = &state->copies[i];
        operands[i].is_shared = state->is_shared && own->count == 0;
        if (own->count == 0)
            continue;
        if (is_due(own->tally, own->count * sizeof(brt_word), own->elements)) {
            merge(own);
            clear(own);
        }
        operands[i].data = (char *)own->words;
        own->elements += count;
    }
    return count;
}

void brt_cpu_merge_tallies(const void *walk, char *scratch)
{
    for (int i = 0; i < last_record(walk)->binding_count; i++)
        merge(&state_in(walk, scratch)->copies[i]);
}
