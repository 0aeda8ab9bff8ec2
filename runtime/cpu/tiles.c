#include "cpu/tiles.h"

#include "core/elements.h"

#include <stdint.h>
#include <string.h>

enum { MOST_LANES = 16 };

/* One thread's part. */
typedef struct worker {
    const brt_tile_plan *plan;
    brt_span span;
    brt_operand *operands;
    char *panels[BRT_SIDE_COUNT], *cells, *staging;
    unsigned *positions[BRT_RANK];

    /* The block at hand, in columns and rows. */
    size_t first[BRT_SIDE_COUNT], length[BRT_SIDE_COUNT];
    size_t corner[BRT_RANK]; /* along the axes of neither side; else 0 */
} worker;

/* Some rows of the block. */
typedef struct band {
    size_t first, height;
} band;

static size_t strip_length(const worker *self, brt_side side)
{
    return self->plan->tiling->strip_lengths[side];
}

static bool has_axis(const brt_tile_plan *plan, brt_side side, int axis)
{
    return plan->tiling->axes[side] >> axis & 1;
}

static size_t cell_rows(const brt_tile_plan *plan)
{
    return plan->keeps_cells ? plan->block[BRT_ROWS] : plan->band;
}

static size_t staging_bytes(const brt_tile_plan *plan, int parameter)
{
    const brt_parameter *declared = &plan->record->kernel->parameters[parameter];
    return brt_is_streamed(declared->role) ? plan->cell_pitch * declared->type.size : 0;
}

static char *take(char *scratch, size_t *used, size_t bytes)
{
    size_t start = *used;
    *used += brt_round_up(bytes, BRT_CACHE_LINE);
    return scratch ? scratch + start : NULL;
}

/* Returns the bytes that it takes, which is all that it does without scratch memory. */
static size_t divide_scratch(worker *self, char *scratch)
{
    const brt_tile_plan *plan = self->plan;
    size_t used = 0, staging = 0, cell_bytes = 0;
    for (brt_side side = 0; side < BRT_SIDE_COUNT; side++) {
        size_t strip_bytes = 0, length = side == BRT_ROWS ? plan->band : plan->block[side];
        for (int i = 0; i < plan->tiling->nest_count; i++)
            strip_bytes = brt_max(strip_bytes, plan->nests[i].strip_bytes[side]);
        self->panels[side] = take(scratch, &used, length / strip_length(self, side) * strip_bytes);
        for (int d = 0; d < BRT_RANK; d++)
            if (has_axis(plan, side, d))
                self->positions[d] = (unsigned *)take(
                    scratch, &used, (plan->block[side] + MOST_LANES) * sizeof(unsigned));
    }
    for (int i = 0; i < plan->tiling->cell_count; i++)
        cell_bytes += plan->tiling->cell_sizes[i];
    self->cells = take(scratch, &used, cell_rows(plan) * plan->cell_pitch * cell_bytes);
    for (int i = 0; i < plan->record->binding_count; i++)
        staging += staging_bytes(plan, i);
    self->staging = take(scratch, &used, staging);
    return used;
}

/* Past the block's end the last position repeats, so whole strips compute only what real positions
 * do. */
static void list_positions(worker *self, brt_side side)
{
    const brt_tile_plan *plan = self->plan;
    size_t at[BRT_RANK];
    brt_position_of(at, self->first[side], plan->extents[side]);
    for (int d = 0; d < BRT_RANK; d++) {
        if (!has_axis(plan, side, d))
            continue;
        size_t period = 1, extent = plan->extents[side][d], position = at[d];
        for (int lower = 0; lower < d; lower++)
            period *= plan->extents[side][lower];
        size_t left = period - self->first[side] % period;
        for (size_t i = 0; i < plan->block[side] + MOST_LANES; i++) {
            self->positions[d][i] = (unsigned)(plan->record->range.origin[d] + position);
            if (i + 1 < self->length[side] && --left == 0) {
                left = period;
                position = position + 1 < extent ? position + 1 : 0;
            }
        }
    }
}

static void enter_block(worker *self, size_t index)
{
    const brt_tile_plan *plan = self->plan;
    for (brt_side side = 0; side < BRT_SIDE_COUNT; side++) {
        size_t blocks = plan->blocks[side], place = index % blocks,
               strip = strip_length(self, side);
        size_t strips = brt_divide_up(plan->lengths[side], strip);
        size_t first = (place * (strips / blocks) + brt_min(place, strips % blocks)) * strip;
        size_t length = (strips / blocks + (place < strips % blocks)) * strip;
        index /= blocks;
        if (self->length[side] > 0 && first == self->first[side])
            continue;
        self->first[side] = first;
        self->length[side] = brt_min(length, plan->lengths[side] - first);
        list_positions(self, side);
    }
    brt_position_of(self->corner, index, plan->extents[BRT_SIDE_COUNT]);
    for (int d = 0; d < BRT_RANK; d++)
        if (!self->positions[d])
            self->span.position[d] = (unsigned)(self->corner[d] += plan->record->range.origin[d]);
}

static void point_at_cells(worker *self, size_t row, size_t column)
{
    const brt_tile_plan *plan = self->plan;
    size_t place = (plan->keeps_cells ? row : row % plan->band) * plan->cell_pitch + column;
    char *cells = self->cells;
    for (int i = 0; i < plan->tiling->cell_count; i++) {
        size_t size = plan->tiling->cell_sizes[i];
        self->operands[plan->record->binding_count + i].data = cells + place * size;
        cells += cell_rows(plan) * plan->cell_pitch * size;
    }
}

static char *element_at(const brt_binding *binding, const unsigned position[BRT_RANK], size_t x)
{
    size_t at[BRT_RANK] = {x};
    for (int d = 1; d < BRT_RANK; d++)
        at[d] = binding->resized
                    ? position[d] * binding->ratio[d].numerator / binding->ratio[d].denominator
                    : position[d];
    const brt_region *region = &binding->region;
    return brt_host_corner(region) + brt_offset(at, region->pitch) * region->element_size;
}

static void run_span(worker *self, brt_cpu_form map, size_t count, bool stores)
{
    const brt_record *record = self->plan->record;
    const brt_parameter *parameters = record->kernel->parameters;
    const unsigned *position = self->span.position;
    size_t gang = (size_t)map.gang;
    bool is_ragged = count & (gang - 1);
    char *staging = self->staging;
    for (int i = 0; i < record->binding_count; staging += staging_bytes(self->plan, i++)) {
        const brt_binding *binding = &record->bindings[i];
        size_t size = parameters[i].type.size;
        if (!brt_is_streamed(parameters[i].role))
            continue;
        self->operands[i].data =
            is_ragged || binding->resized ? staging : element_at(binding, position, position[0]);
        if (binding->resized) {
            brt_resample(staging, element_at(binding, position, 0), position[0], binding->ratio[0],
                         count, size);
            brt_pad(staging, count, gang, size);
        } else if (is_ragged && brt_is_loaded(&parameters[i])) {
            brt_stage(staging, element_at(binding, position, position[0]), count, gang, size);
        }
    }
    self->span.count = count;
    map.run(&self->span);
    for (int i = 0; stores && is_ragged && i < record->binding_count; i++)
        if (parameters[i].role == BRT_ROLE_OUTPUT)
            memcpy(element_at(&record->bindings[i], position, position[0]), self->operands[i].data,
                   count * parameters[i].type.size);
}

static void run_map(worker *self, brt_cpu_form map, band rows, bool stores)
{
    const brt_tile_plan *plan = self->plan;
    size_t end_of_x = plan->record->range.origin[0] + plan->record->range.extent[0];
    for (size_t row = rows.first; row < rows.first + rows.height; row++)
        for (size_t column = 0, count; column < self->length[BRT_COLUMNS]; column += count) {
            for (int d = 0; d < BRT_RANK; d++)
                if (self->positions[d])
                    self->span.position[d] =
                        self->positions[d][has_axis(plan, BRT_ROWS, d) ? row : column];
            count = brt_min(end_of_x - self->span.position[0], self->length[BRT_COLUMNS] - column);
            point_at_cells(self, row, column);
            run_span(self, map, count, stores);
        }
}

/* A cell may hold an index, so the spare rows and columns of the last strips need real values. */
static void begin_band(worker *self, brt_cpu_form before, band rows)
{
    const brt_tiling *tiling = self->plan->tiling;
    size_t strip = strip_length(self, BRT_ROWS);
    rows.height = brt_divide_up(rows.height, strip) * strip;
    run_map(self, before, rows, false);
    for (size_t row = rows.first; row < rows.first + rows.height; row++) {
        point_at_cells(self, row, 0);
        for (int i = 0; i < tiling->cell_count; i++) {
            char *cells = self->operands[self->plan->record->binding_count + i].data;
            size_t size = tiling->cell_sizes[i], width = self->length[BRT_COLUMNS];
            brt_repeat(cells + width * size, cells + (width - 1) * size,
                       self->plan->cell_pitch - width, size);
        }
    }
}

static void point_at_rows(const worker *self, brt_tile *tile, size_t row)
{
    for (int d = 1; d < BRT_RANK; d++)
        if (has_axis(self->plan, BRT_ROWS, d))
            tile->positions[d] = self->positions[d] + row;
}

static void sweep_band(worker *self, const brt_nest *nest, brt_tile tile, band rows)
{
    size_t strip = strip_length(self, BRT_ROWS);
    if (nest->pack[BRT_ROWS]) {
        brt_tile to_pack = tile;
        to_pack.strips = brt_divide_up(rows.height, strip);
        point_at_rows(self, &to_pack, rows.first);
        nest->pack[BRT_ROWS](&to_pack);
    }
    for (size_t row = rows.first; row < rows.first + rows.height; row += strip) {
        point_at_rows(self, &tile, row);
        point_at_cells(self, row, 0);
        nest->sweep(&tile);
        tile.panels[BRT_ROWS] += tile.strip_bytes[BRT_ROWS];
    }
}

static void run_nest(worker *self, int index)
{
    const brt_tile_plan *plan = self->plan;
    const brt_nest *nest = &plan->tiling->nests[index];
    const brt_nest_plan *sizes = &plan->nests[index];
    brt_tile tile = {
        .span = &self->span,
        .strips = brt_divide_up(self->length[BRT_COLUMNS], strip_length(self, BRT_COLUMNS)),
        .cell_pitch = plan->cell_pitch,
    };
    memcpy(tile.panels, self->panels, sizeof tile.panels);
    memcpy(tile.strip_bytes, sizes->strip_bytes, sizeof tile.strip_bytes);
    memcpy(tile.positions, self->positions, sizeof tile.positions);
    do {
        tile.trips = brt_min(sizes->depth, sizes->trips - tile.first_trip);
        bool finishes =
            index == plan->tiling->nest_count - 1 && tile.first_trip + tile.trips == sizes->trips;
        nest->pack[BRT_COLUMNS](&tile);
        for (size_t row = 0; row < self->length[BRT_ROWS]; row += plan->band) {
            band rows = {row, brt_min(plan->band, self->length[BRT_ROWS] - row)};
            if (tile.first_trip == 0 && nest->before.run)
                begin_band(self, nest->before, rows);
            sweep_band(self, nest, tile, rows);
            if (finishes)
                run_map(self, plan->tiling->after, rows, true);
        }
        tile.first_trip += tile.trips;
    } while (tile.first_trip < sizes->trips);
}

static void run_blocks(const void *context, size_t first, size_t end, char *scratch)
{
    const brt_tile_plan *plan = context;
    brt_operand operands[plan->record->binding_count + plan->tiling->cell_count];
    worker self = {.plan = plan, .operands = operands};
    divide_scratch(&self, scratch);
    brt_cpu_describe(plan->record, &self.span, operands);
    for (size_t index = first; index < end; index++) {
        enter_block(&self, index);
        for (int nest = 0; nest < plan->tiling->nest_count; nest++)
            run_nest(&self, nest);
    }
}

bool brt_run_tiles(const brt_tile_plan *plan, brt_error *error)
{
    /* A sweep takes about an instruction for each row and each 32 bytes of its panel. */
    size_t strips = plan->block[BRT_COLUMNS] / plan->tiling->strip_lengths[BRT_COLUMNS];
    brt_job job = {
        .run = run_blocks,
        .context = plan,
        .count = plan->planes * plan->blocks[BRT_COLUMNS] * plan->blocks[BRT_ROWS],
        .cost = strips * plan->block[BRT_ROWS] * brt_min(brt_divide_up(plan->work, 32), 1 << 20),
        .multiple = 1,
        .scratch_bytes = divide_scratch(&(worker){.plan = plan}, NULL),
    };
    return brt_pool_run(brt_cpu_pool(plan->record->device), &job, error);
}
