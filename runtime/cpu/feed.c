/* A reduction asks for short blocks, so that memory stays busy while it combines them. Most follow
 * the last ones along their rows, and then the same spans run again with their operands moved. */
#include "cpu/feed.h"

#include <stdint.h>

enum { PREFETCH_DISTANCE = 2 << 10, SECOND_LEVEL = 2 };

typedef struct brt_move {
    char **data;
    size_t bytes;
    bool is_far; /* else it is mostly a repeated row, which stays in the cache */
} move;

void brt_prefetch_after(const char *block, size_t bytes)
{
    if (bytes > PREFETCH_DISTANCE)
        return;
    uintptr_t start = (uintptr_t)block + PREFETCH_DISTANCE;
    for (size_t done = 0; done < bytes; done += BRT_CACHE_LINE)
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): no object need be there */
        __builtin_prefetch((const void *)(start + done), 0, SECOND_LEVEL);
}

/* Intel's own prefetchers stop at the end of each small page. AMD's do best if left alone. */
static bool wants_prefetching(void)
{
#ifdef __x86_64__
    return __builtin_cpu_is("intel");
#else
    return false;
#endif
}

size_t brt_feed_ways(const brt_walk *walk)
{
    size_t far = 0;
    for (int i = 0; walk && i < walk->track_count; i++)
        far += walk->tracks[i].binding->contiguous;
    return brt_divide_up(BRT_WAYS, brt_max(far, 1));
}

static size_t bytes_of_moves(const brt_walk *walk, size_t ways)
{
    return brt_round_up(ways * (size_t)walk->track_count * sizeof(move), BRT_CACHE_LINE);
}

size_t brt_feed_bytes(const brt_walk *walk, size_t ways, size_t most)
{
    if (!walk)
        return 0;
    size_t room = (most + BRT_MAX_GANG) * walk->steps[walk->step_count - 1].result_size;
    return ways * walk->scratch_bytes + bytes_of_moves(walk, ways) +
           brt_round_up(room, BRT_CACHE_LINE);
}

void brt_feed_start(brt_feed *self, const char *memory, size_t size, const brt_walk *walk,
                    size_t ways, char *scratch)
{
    self->memory = memory;
    self->size = size;
    self->prefetches = wants_prefetching();
    self->walk = walk;
    self->repeats = 0;
    self->add = NULL;
    if (!walk)
        return;
    for (size_t way = 0; way < ways; way++, scratch += walk->scratch_bytes)
        self->walkers[way] = brt_walker_start(walk, scratch);
    self->moves = (move *)scratch;
    self->room = scratch + bytes_of_moves(walk, ways);
}

const char *brt_fetch(brt_feed *self, size_t first, size_t count)
{
    if (self->memory)
        return self->memory + first * self->size;
    self->repeats = 0;
    brt_walker_run(self->walkers[0], first, count, self->room);
    return self->room;
}

static __attribute__((noinline)) void walk_blocks(brt_feed *self, const brt_block_set *blocks)
{
    const brt_walk *walk = self->walk;
    move *next = self->moves;
    self->next = *blocks;
    self->repeats = SIZE_MAX;
    for (size_t way = 0; way < blocks->ways; way++) {
        brt_walker *walker = self->walkers[way];
        brt_walker_run(walker, blocks->first + way * blocks->gap, blocks->width,
                       self->room + way * blocks->width * self->size);
        self->repeats = brt_min(self->repeats, brt_walker_repeats(walker, blocks->width));
        for (const brt_track *track = walk->tracks; track < walk->tracks + walk->track_count;
             track++)
            *next++ = (move){&walker->operands[track->operand].data, blocks->width * track->step[0],
                             track->binding->contiguous};
    }
}

static bool can_repeat(const brt_feed *self, const brt_block_set *blocks)
{
    const brt_block_set *next = &self->next;
    return self->repeats > 0 && blocks->first == next->first && blocks->width == next->width &&
           blocks->ways == next->ways && blocks->gap == next->gap;
}

/* `finish` runs as the last step, with `values` for its output. */
static void repeat_spans(brt_feed *self, void (*finish)(const brt_span *), char *values)
{
    const brt_walk *walk = self->walk;
    size_t ways = self->next.ways, bytes = self->next.width * self->size;
    const move *last_move = self->moves + ways * (size_t)walk->track_count;
    int last = walk->step_count - 1, result = walk->steps[last].result;
    self->repeats--;
    for (const move *each = self->moves; each < last_move; each++)
        *each->data += each->bytes;
    for (size_t way = 0; way < ways; way++) {
        brt_walker *walker = self->walkers[way];
        for (int i = 0; i < last; i++)
            walk->steps[i].form.run(&walker->spans[i]);
        walker->operands[result].data = values + way * bytes;
        finish(&walker->spans[last]);
    }
    for (const move *each = self->moves; self->prefetches && each < last_move; each++)
        if (each->is_far)
            brt_prefetch_after(*each->data, each->bytes);
}

const char *brt_fetch_blocks(brt_feed *self, const brt_block_set *blocks)
{
    if (can_repeat(self, blocks))
        repeat_spans(self, self->walk->steps[self->walk->step_count - 1].form.run, self->room);
    else
        walk_blocks(self, blocks);
    self->next.first += blocks->width;
    return self->room;
}

void brt_feed_allow_adding(brt_feed *self)
{
    const brt_record *record = self->walk->records[self->walk->step_count - 1];
    brt_cpu_form adder = record->kernel->adders[((const brt_cpu *)record->device)->isa];
    self->add = (size_t)adder.gang <= self->walk->gang ? adder.run : NULL;
}

bool brt_add_blocks(brt_feed *self, const brt_block_set *blocks, char *totals)
{
    if (!self->add || !can_repeat(self, blocks))
        return false;
    repeat_spans(self, self->add, totals);
    self->next.first += blocks->width;
    return true;
}
