/* Cuts a tiled launch into pieces that fit the caches, and that the threads can share evenly. */
#include "core/machine.h"
#include "cpu/tiles.h"

enum {
    LEAST_ROWS = 3,
    LEAST_COLUMNS = 2,
    LEAST_VALUES = 4, /* that a column shares */
    MOST_STRIP_BYTES = 16 << 20,

    LEAST_PANEL_BYTES = 256 << 10,
    LEAST_WIDTH = 128, /* that a panel has room for, if the trips can be cut so */
    MOST_WIDTH = 512,
    MOST_STRIPS_OF_ROWS = 512,
    BAND_BYTES = 16 << 10,
    PACKED_BAND_STRIPS = 4,
    CELL_BYTES = 1 << 20,

    LEAST_SLAB_BYTES = 4 << 10,
    MOST_SLAB_BYTES = 64 << 10,
    CACHED_BYTES = 8 << 20,

    /* What it costs to bring in a block's column or row, as a number of its positions. */
    COLUMN_COST = 24,
    ROW_COST = 8,
};

static size_t panel_bytes(void)
{
    return brt_max(brt_core_cache_bytes() / 4, LEAST_PANEL_BYTES);
}

static void deal_axes(brt_tile_plan *self)
{
    const unsigned *axes = self->tiling->axes;
    const unsigned groups[] = {axes[BRT_COLUMNS], axes[BRT_ROWS],
                               ~(axes[BRT_COLUMNS] | axes[BRT_ROWS])};
    for (int group = 0; group < BRT_PANEL_COUNT; group++)
        for (int d = 0; d < BRT_RANK; d++)
            self->extents[group][d] = groups[group] >> d & 1 ? self->record->range.extent[d] : 1;
    for (int side = 0; side < BRT_SIDE_COUNT; side++)
        self->lengths[side] = brt_volume(self->extents[side]);
    self->row_axis = 1;
    while (self->row_axis < BRT_RANK - 1 && self->extents[BRT_ROWS][self->row_axis] == 1)
        self->row_axis++;
    self->planes = brt_volume(self->extents[BRT_PLANE]);
}

/* How many trips go into a panel, if each takes so many bytes of a strip. */
static size_t choose_depth(const brt_tile_plan *self, const brt_nest *nest, size_t trips,
                           size_t bytes)
{
    /* Rows are packed again for each block of columns, so those should then be few. */
    size_t width = nest->pack[BRT_ROWS] ? MOST_WIDTH : LEAST_WIDTH;
    width = brt_min(width, brt_max(self->lengths[BRT_COLUMNS], LEAST_WIDTH));
    size_t room = panel_bytes() / (width / self->tiling->strip_lengths[BRT_COLUMNS]);
    /* A little more than fits is better than a second panel. */
    size_t panels = brt_min((trips * bytes + room * 3 / 4) / room, trips);
    return brt_divide_up(trips, brt_max(panels, 1));
}

/* Returns false if what a panel must hold is too long, or if too few trips stand for rows. */
static bool plan_nest(brt_tile_plan *self, int index, const brt_span *span)
{
    const brt_nest *nest = &self->tiling->nests[index];
    brt_nest_size size;
    nest->measure(&(brt_tile){.span = span, .size = &size});
    if (size.trips > SIZE_MAX / MOST_STRIP_BYTES / BRT_MOST_NESTS ||
        (!self->tiling->axes[BRT_ROWS] && size.trips < LEAST_ROWS))
        return false;
    self->work += size.trips * size.trip_bytes[BRT_COLUMNS];
    size_t longest = 0;
    for (int panel = 0; panel < BRT_PANEL_COUNT; panel++) {
        if (size.trip_bytes[panel] > MOST_STRIP_BYTES)
            return false;
        if (!self->tiling->axes[BRT_ROWS]) {
            size.head_bytes[panel] += size.trip_bytes[panel];
            size.trip_bytes[panel] = 0;
        }
        longest = brt_max(longest, size.trip_bytes[panel]);
    }

    brt_nest_plan *plan = &self->nests[index];
    plan->trips = size.trips;
    plan->depth = nest->resumes ? choose_depth(self, nest, size.trips, longest) : size.trips;
    if (plan->depth * longest > MOST_STRIP_BYTES)
        return false;
    for (int panel = 0; panel < BRT_PANEL_COUNT; panel++)
        plan->strip_bytes[panel] = brt_round_up(
            size.head_bytes[panel] + plan->depth * size.trip_bytes[panel], BRT_CACHE_LINE);
    self->keeps_cells |= index > 0 || plan->depth < plan->trips;
    return true;
}

static size_t strips_of(const brt_tile_plan *self, brt_side side)
{
    return brt_divide_up(self->lengths[side], self->tiling->strip_lengths[side]);
}

static size_t block_length(const brt_tile_plan *self, brt_side side, size_t blocks)
{
    return brt_divide_up(strips_of(self, side), blocks) * self->tiling->strip_lengths[side];
}

/* How many strips of rows have cells that fit in so many bytes; at least one. */
static size_t strips_with_cells_in(const brt_tile_plan *self, size_t bytes, size_t width)
{
    size_t position_bytes = 0;
    for (int i = 0; i < self->tiling->cell_count; i++)
        position_bytes += self->tiling->cell_sizes[i];
    return brt_max(
        bytes / brt_max(position_bytes * width * self->tiling->strip_lengths[BRT_ROWS], 1), 1);
}

static void fit_blocks_to_cache(brt_tile_plan *self)
{
    size_t strips = MOST_WIDTH / self->tiling->strip_lengths[BRT_COLUMNS];
    for (int i = 0; i < self->tiling->nest_count; i++)
        strips =
            brt_min(strips, brt_divide_up(panel_bytes(),
                                          brt_max(self->nests[i].strip_bytes[BRT_COLUMNS], 1)));
    self->blocks[BRT_COLUMNS] = brt_divide_up(strips_of(self, BRT_COLUMNS), strips);
    size_t width = block_length(self, BRT_COLUMNS, self->blocks[BRT_COLUMNS]);
    strips =
        self->keeps_cells ? strips_with_cells_in(self, CELL_BYTES, width) : MOST_STRIPS_OF_ROWS;
    self->blocks[BRT_ROWS] = brt_divide_up(strips_of(self, BRT_ROWS), strips);
}

/* Cuts the longer side of the blocks finer and finer, and keeps the cut that would finish first. */
static void fit_blocks_to_threads(brt_tile_plan *self, size_t threads)
{
    size_t across = self->blocks[BRT_COLUMNS], down = self->blocks[BRT_ROWS], least = SIZE_MAX;
    while (threads > 1 && self->planes * across * down <= 8 * threads) {
        size_t width = block_length(self, BRT_COLUMNS, across);
        size_t height = block_length(self, BRT_ROWS, down);
        size_t time = brt_divide_up(self->planes * across * down, threads) *
                      (width * height + COLUMN_COST * width + ROW_COST * height);
        if (time < least) {
            least = time;
            self->blocks[BRT_COLUMNS] = across;
            self->blocks[BRT_ROWS] = down;
        }
        bool can_narrow = across < strips_of(self, BRT_COLUMNS);
        bool can_shorten = down < strips_of(self, BRT_ROWS);
        if (can_narrow && (COLUMN_COST * width >= ROW_COST * height || !can_shorten))
            across++;
        else if (can_shorten)
            down++;
        else
            break;
    }
}

static void plan_bands(brt_tile_plan *self)
{
    size_t strips = strips_with_cells_in(self, BAND_BYTES, self->block[BRT_COLUMNS]);
    for (int i = 0; i < self->tiling->nest_count; i++)
        if (self->tiling->nests[i].pack[BRT_ROWS])
            strips = PACKED_BAND_STRIPS;
    self->band = brt_min(strips * self->tiling->strip_lengths[BRT_ROWS], self->block[BRT_ROWS]);
    /* The gap has room for a map's last vector, and spreads the rows over the cache's sets. */
    self->cell_pitch = self->block[BRT_COLUMNS] + 16;
}

/* A small plane is over before the processor has learnt to fetch ahead in it. A stream that is as
 * long as the launch along the planes' axis probably has a slab for each. */
static void plan_slabs(brt_tile_plan *self)
{
    const brt_record *record = self->record;
    int axis = 1;
    while (axis < BRT_RANK && self->extents[BRT_PLANE][axis] == 1)
        axis++;
    size_t bytes = 0;
    for (int i = 0; axis < BRT_RANK && i < record->binding_count; i++) {
        const brt_region *region = &record->bindings[i].region;
        if (!region->buffer || region->extent[axis] != record->extent[axis] ||
            self->slab_count == BRT_MOST_SLABS)
            continue;
        size_t size = region->pitch[axis] * region->element_size;
        self->slabs[self->slab_count++] =
            (brt_slab){brt_host_corner(region), size, brt_divide_up(size, self->lengths[BRT_ROWS])};
        bytes += size;
    }
    self->slab_axis = axis;
    if (bytes < LEAST_SLAB_BYTES || bytes > MOST_SLAB_BYTES || bytes * self->planes < CACHED_BYTES)
        self->slab_count = 0;
}

bool brt_plan_tiles(brt_tile_plan *self, const brt_record *record)
{
    const brt_cpu *cpu = (const brt_cpu *)record->device;
    const brt_tiling *tilings = record->kernel->tilings;
    if (!tilings || tilings[cpu->isa].nest_count == 0)
        return false;
    *self = (brt_tile_plan){.record = record, .tiling = &tilings[cpu->isa]};
    deal_axes(self);
    bool fills_tiles =
        self->tiling->axes[BRT_ROWS]
            ? self->lengths[BRT_ROWS] >= LEAST_ROWS && self->lengths[BRT_COLUMNS] >= LEAST_COLUMNS
            : self->lengths[BRT_COLUMNS] >= self->tiling->strip_lengths[BRT_COLUMNS] / 4;
    if (!fills_tiles)
        return false;

    brt_span span;
    brt_operand operands[record->binding_count];
    brt_cpu_describe(record, &span, operands);
    for (int i = 0; i < self->tiling->nest_count; i++)
        if (!plan_nest(self, i, &span))
            return false;
    if (self->work < LEAST_VALUES * sizeof(float) * self->tiling->strip_lengths[BRT_COLUMNS])
        return false;

    fit_blocks_to_cache(self);
    fit_blocks_to_threads(self, (size_t)cpu->pool.threads);
    for (brt_side side = 0; side < BRT_SIDE_COUNT; side++)
        self->block[side] = block_length(self, side, self->blocks[side]);
    plan_bands(self);
    plan_slabs(self);
    return true;
}
