/* Runs a scan, a tile at a time. Threads take whole rows if there are enough. Otherwise they first
 * find the total of each tile, and scan the tiles once the totals have become carries. Either way
 * the same values are combined, so no result depends on the threads. */
#include "cpu/scan_tile.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum {
    ROWS_FOR_THREAD = 2,
    LEAST_SHARED_COST = 1 << 19, /* of rows that are worth reading twice */
    MOST_LEVELS = CHAR_BIT * sizeof(size_t),
};

typedef struct plan {
    const brt_scan *scan;
    brt_tiling tiling;
    const char *source;
    char *target;
    size_t cost;       /* of one value */
    size_t tiles;      /* in a row */
    size_t tile_bytes; /* of scratch memory, which a chain's follows */
    char *carries;     /* for each tile of each row: first its total, then what comes before it */
} plan;

/* The carries along a row. The tiles so far fall into blocks, one for each bit of their number, and
 * merging those as a binary counter does keeps the rounding errors a tree's. */
typedef struct chain {
    const char *first;
    char *blocks; /* each has its total, then the row's prefix up to its end */
    size_t count, tiles;
} chain;

static size_t chain_bytes(const plan *self)
{
    size_t levels = MOST_LEVELS - (size_t)__builtin_clzl(self->tiles);
    return 2 * (levels + 1) * self->tiling.size;
}

static chain start_chain(const plan *self, char *scratch)
{
    return (chain){.first = self->scan->first, .blocks = scratch + self->tile_bytes};
}

/* NULL at the start of an inclusive scan. */
static const char *carry_of(const chain *self, size_t size)
{
    return self->count > 0 ? self->blocks + (2 * self->count - 1) * size : self->first;
}

static char *next_total(const chain *self, size_t size)
{
    return self->blocks + 2 * self->count * size;
}

/* Takes in the tile whose total has been put at next_total. */
static void extend(chain *self, brt_tile *tile)
{
    size_t size = tile->tiling->size;
    char *total = next_total(self, size);
    for (size_t bits = self->tiles++; bits & 1; bits >>= 1, self->count--) {
        total -= 2 * size;
        brt_tile_combine(tile, total, total, total + 2 * size);
    }
    const char *before = carry_of(self, size);
    if (before)
        brt_tile_combine(tile, total + size, before, total);
    else
        memcpy(total + size, total, size);
    self->count++;
}

static bool ends_row(const plan *self, size_t index)
{
    return (index + 1) % self->tiles == 0;
}

/* Of long rows, whose tiles are counted through them all. Returns its total. */
static const char *scan_tile(const plan *self, brt_tile *tile, size_t index, bool stores,
                             const char *carry)
{
    size_t most = self->tiling.most, length = self->scan->length,
           start = index % self->tiles * most;
    size_t offset = (index / self->tiles * length + start) * self->tiling.size;
    return brt_tile_scan(tile, stores ? self->target + offset : NULL, self->source + offset, 1,
                         brt_min(most, length - start), carry);
}

/* The jobs. This one counts tiles of whole rows. */
static void scan_short_rows(const void *context, size_t first, size_t end, char *scratch)
{
    const plan *self = context;
    size_t length = self->scan->length, rows = brt_tile_rows(&self->tiling, length);
    brt_tile tile;
    brt_tile_init(&tile, &self->tiling, scratch);
    for (size_t row = first * rows; row < end * rows; row += rows) {
        size_t offset = row * length * self->tiling.size;
        brt_tile_scan(&tile, self->target + offset, self->source + offset,
                      brt_min(rows, self->scan->rows - row), length, self->scan->first);
    }
}

static void scan_long_rows(const void *context, size_t first, size_t end, char *scratch)
{
    const plan *self = context;
    size_t size = self->tiling.size;
    chain carries = start_chain(self, scratch);
    brt_tile tile;
    brt_tile_init(&tile, &self->tiling, scratch);
    for (size_t index = first * self->tiles; index < end * self->tiles; index++) {
        const char *total = scan_tile(self, &tile, index, true, carry_of(&carries, size));
        if (ends_row(self, index)) {
            carries = start_chain(self, scratch);
        } else {
            memcpy(next_total(&carries, size), total, size);
            extend(&carries, &tile);
        }
    }
}

static void total_tiles(const void *context, size_t first, size_t end, char *scratch)
{
    const plan *self = context;
    size_t size = self->tiling.size;
    brt_tile tile;
    brt_tile_init(&tile, &self->tiling, scratch);
    for (size_t index = first; index < end; index++)
        if (!ends_row(self, index))
            memcpy(self->carries + (index + 1) * size, scan_tile(self, &tile, index, false, NULL),
                   size);
}

/* Each total lies one place on, where the next tile's carry belongs. */
static void chain_rows(const void *context, size_t first, size_t end, char *scratch)
{
    const plan *self = context;
    size_t size = self->tiling.size;
    brt_tile tile;
    brt_tile_init(&tile, &self->tiling, scratch);
    for (size_t row = first; row < end; row++) {
        chain carries = start_chain(self, scratch);
        for (size_t i = 1; i < self->tiles; i++) {
            char *place = self->carries + (row * self->tiles + i) * size;
            memcpy(next_total(&carries, size), place, size);
            extend(&carries, &tile);
            memcpy(place, carry_of(&carries, size), size);
        }
    }
}

static void scan_tiles(const void *context, size_t first, size_t end, char *scratch)
{
    const plan *self = context;
    brt_tile tile;
    brt_tile_init(&tile, &self->tiling, scratch);
    for (size_t index = first; index < end; index++)
        scan_tile(self, &tile, index, true,
                  index % self->tiles > 0 ? self->carries + index * self->tiling.size
                                          : self->scan->first);
}

static bool share_out(const plan *self, void (*run)(const void *, size_t, size_t, char *),
                      size_t count, size_t values, brt_error *error)
{
    brt_job job = {.run = run,
                   .context = self,
                   .count = count,
                   .cost = values * self->cost,
                   .multiple = 1,
                   .scratch_bytes = self->tile_bytes + chain_bytes(self)};
    return brt_pool_run(brt_cpu_pool(self->scan->target->device), &job, error);
}

static bool scan_in_two_rounds(plan *self, brt_error *error)
{
    size_t rows = self->scan->rows, count = rows * self->tiles, most = self->tiling.most;
    self->carries = malloc(count * self->tiling.size);
    if (!self->carries)
        return BRT_FAIL(error, "out of memory");
    bool done = share_out(self, total_tiles, count, most, error) &&
                share_out(self, chain_rows, rows, self->tiles, error) &&
                share_out(self, scan_tiles, count, most, error);
    free(self->carries);
    return done;
}

bool brt_cpu_scan(const brt_record *record, const brt_scan *scan, brt_error *error)
{
    size_t size = scan->element_size, rows = scan->rows, length = scan->length;
    plan self = {
        .scan = scan,
        .tiling = brt_tiling_of(record, scan),
        .source = (const char *)scan->source->memory + scan->source_offset * size,
        .target = (char *)scan->target->memory + scan->target_offset * size,
        .cost = brt_cpu_cost(record->kernel) + size / 2,
    };
    self.tiles = brt_divide_up(length, self.tiling.most);
    self.tile_bytes = brt_tile_scratch_bytes(&self.tiling, length);
    if (self.tiles == 1) {
        size_t tile_rows = brt_tile_rows(&self.tiling, length);
        return share_out(&self, scan_short_rows, brt_divide_up(rows, tile_rows), tile_rows * length,
                         error);
    }
    size_t threads = (size_t)brt_cpu_pool(record->device)->threads;
    if (threads == 1 || rows >= ROWS_FOR_THREAD * threads || rows % threads == 0 ||
        rows * length < LEAST_SHARED_COST / self.cost)
        return share_out(&self, scan_long_rows, rows, length, error);
    return scan_in_two_rounds(&self, error);
}
