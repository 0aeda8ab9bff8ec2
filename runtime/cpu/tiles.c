#include "cpu/tiles.h"

#include "core/elements.h"

#include <string.h>

enum { MOST_LANES = 16 };

static size_t strip_length(const brt_tiler *self, brt_side side)
{
    return self->plan->tiling->strip_lengths[side];
}

static size_t cell_rows(const brt_tile_plan *plan)
{
    return plan->keeps_cells ? plan->block[BRT_ROWS] : plan->band;
}

static size_t staging_bytes(const brt_tile_plan *plan, int parameter)
{
    const brt_parameter *declared = &plan->record->kernel->parameters[parameter];
    return brt_is_streamed(declared->role) ? plan->band * plan->cell_pitch * declared->type.size
                                           : 0;
}

static char *take(char *scratch, size_t *used, size_t bytes)
{
    size_t start = *used;
    *used += brt_round_up(bytes, BRT_CACHE_LINE);
    return scratch ? scratch + start : NULL;
}

/* Returns the bytes that it takes, which is all that it does without scratch memory. */
static size_t divide_scratch(brt_tiler *self, char *scratch)
{
    const brt_tile_plan *plan = self->plan;
    size_t used = 0, staging = 0, cell_bytes = 0;
    const size_t strips[] = {plan->block[BRT_COLUMNS] / strip_length(self, BRT_COLUMNS),
                             plan->band / strip_length(self, BRT_ROWS), 1};
    for (int panel = 0; panel < BRT_PANEL_COUNT; panel++) {
        size_t strip_bytes = 0;
        for (int i = 0; i < plan->tiling->nest_count; i++)
            strip_bytes = brt_max(strip_bytes, plan->nests[i].strip_bytes[panel]);
        self->panels[panel] = take(scratch, &used, strips[panel] * strip_bytes);
    }
    for (brt_side side = 0; side < BRT_SIDE_COUNT; side++)
        for (int d = 0; d < BRT_RANK; d++)
            if (brt_has_axis(plan, side, d))
                self->positions[d] = (unsigned *)take(
                    scratch, &used, (plan->block[side] + MOST_LANES) * sizeof(unsigned));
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
static void list_positions(brt_tiler *self, brt_side side)
{
    const brt_tile_plan *plan = self->plan;
    size_t at[BRT_RANK];
    brt_position_of(at, self->first[side], plan->extents[side]);
    for (int d = 0; d < BRT_RANK; d++) {
        if (!brt_has_axis(plan, side, d))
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

static void enter_side(brt_tiler *self, brt_side side, size_t place)
{
    const brt_tile_plan *plan = self->plan;
    size_t blocks = plan->blocks[side], strip = strip_length(self, side);
    size_t strips = brt_divide_up(plan->lengths[side], strip);
    self->first[side] = (place * (strips / blocks) + brt_min(place, strips % blocks)) * strip;
    self->length[side] = brt_min((strips / blocks + (place < strips % blocks)) * strip,
                                 plan->lengths[side] - self->first[side]);
    list_positions(self, side);
}

/* Small planes are one block each, and then only the plane changes. */
static void enter_block(brt_tiler *self, size_t index)
{
    const brt_tile_plan *plan = self->plan;
    for (brt_side side = 0; side < BRT_SIDE_COUNT; side++) {
        if (plan->blocks[side] == 1 && self->length[side] > 0)
            continue;
        enter_side(self, side, index % plan->blocks[side]);
        index /= plan->blocks[side];
    }
    size_t plane[BRT_RANK];
    brt_position_of(plane, index, plan->extents[BRT_PLANE]);
    for (int d = 0; d < BRT_RANK; d++)
        self->span.position[d] = (unsigned)(plan->record->range.origin[d] + plane[d]);
}

void brt_point_at_cells(brt_tiler *self, size_t row, size_t column)
{
    const brt_tile_plan *plan = self->plan;
    size_t place = (row - self->first_cell_row) * plan->cell_pitch + column;
    brt_operand *operands = &self->operands[plan->record->binding_count];
    char *cells = self->cells;
    for (int i = 0; i < plan->tiling->cell_count; i++) {
        size_t size = plan->tiling->cell_sizes[i];
        operands[i].data = cells + place * size;
        operands[i].row_bytes = plan->cell_pitch * size;
        cells += cell_rows(plan) * operands[i].row_bytes;
    }
}

/* A cell may hold an index, so the spare rows and columns of the last strips need real values. */
static void pad_cells(brt_tiler *self, brt_band rows)
{
    const brt_tile_plan *plan = self->plan;
    size_t strip = strip_length(self, BRT_ROWS), width = self->length[BRT_COLUMNS];
    brt_point_at_cells(self, rows.first, 0);
    for (int i = 0; i < plan->tiling->cell_count; i++) {
        const brt_operand *cells = &self->operands[plan->record->binding_count + i];
        size_t size = plan->tiling->cell_sizes[i];
        char *line = cells->data;
        for (size_t row = 0; row < rows.height; row++, line += cells->row_bytes)
            brt_repeat(line + width * size, line + (width - 1) * size, plan->cell_pitch - width,
                       size);
        for (size_t row = rows.height; row % strip != 0; row++, line += cells->row_bytes)
            memcpy(line, line - cells->row_bytes, cells->row_bytes);
    }
}

static void point_at_rows(const brt_tiler *self, brt_tile *tile, size_t row)
{
    for (int d = 1; d < BRT_RANK; d++)
        if (brt_has_axis(self->plan, BRT_ROWS, d))
            tile->positions[d] = self->positions[d] + row;
}

/* Each strip of rows does its share. */
static void fetch_next_plane(const brt_tiler *self, size_t row)
{
    const brt_tile_plan *plan = self->plan;
    size_t strip = strip_length(self, BRT_ROWS), next = self->span.position[plan->slab_axis] + 1;
    if (next + 1 >= plan->record->extent[plan->slab_axis]) /* a view's last slab may be short */
        return;
    for (const brt_slab *slab = plan->slabs; slab < plan->slabs + plan->slab_count; slab++) {
        size_t share = slab->bytes_per_row;
        size_t at = (self->first[BRT_ROWS] + row) * share;
        for (size_t end = brt_min(at + strip * share, slab->bytes); at < end; at += BRT_CACHE_LINE)
            __builtin_prefetch(slab->first + next * slab->bytes + at);
    }
}

static void sweep_band(brt_tiler *self, const brt_nest *nest, brt_tile tile, brt_band rows)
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
        brt_point_at_cells(self, row, 0);
        if (self->plan->slab_count)
            fetch_next_plane(self, row);
        nest->sweep(&tile);
        tile.panels[BRT_ROWS] += tile.strip_bytes[BRT_ROWS];
    }
}

static void run_nest(brt_tiler *self, int index)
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
        if (nest->pack[BRT_PLANE])
            nest->pack[BRT_PLANE](&tile);
        for (size_t row = 0; row < self->length[BRT_ROWS]; row += plan->band) {
            brt_band rows = {row, brt_min(plan->band, self->length[BRT_ROWS] - row)};
            self->first_cell_row = plan->keeps_cells ? 0 : row;
            if (tile.first_trip == 0 && nest->before.form.run) {
                brt_run_tile_map(self, &nest->before, rows, false);
                pad_cells(self, rows);
            }
            sweep_band(self, nest, tile, rows);
            if (finishes)
                brt_run_tile_map(self, &plan->tiling->after, rows, true);
        }
        tile.first_trip += tile.trips;
    } while (tile.first_trip < sizes->trips);
}

static void run_blocks(const void *context, size_t first, size_t end, char *scratch)
{
    const brt_tile_plan *plan = context;
    brt_operand operands[plan->record->binding_count + plan->tiling->cell_count];
    brt_tiler self = {.plan = plan, .operands = operands};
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
        .scratch_bytes = divide_scratch(&(brt_tiler){.plan = plan}, NULL),
    };
    return brt_pool_run(brt_cpu_pool(plan->record->device), &job, error);
}
