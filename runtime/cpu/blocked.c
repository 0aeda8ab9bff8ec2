/* Runs a blocked gather loop as libraries run a matrix product. A thread takes a tile of the launch
 * and keeps its elements' states in scratch memory. For each run of passes it packs the tile's
 * column values into a panel that stays in the second-level cache, and sweeps that with a few rows
 * at a time, whose states stay in registers. */
#include "core/blocking.h"
#include "core/elements.h"
#include "core/machine.h"
#include "cpu/cpu.h"

#include <string.h>

enum {
    MOST_WIDTH = 512,
    LEAST_PANEL_BYTES = 256 << 10,
    STATE_BYTES = 1 << 20,
    LEAST_HEIGHT = 48, /* below this, packing the panel takes much of the time */
};

typedef struct launch {
    const brt_record *record;
    const brt_blocking *blocking;
    const brt_cpu_form *forms;
    size_t passes;
    size_t width, height, depth; /* of a tile, and the passes in a panel */
    size_t tiles[BRT_RANK];
    /* Of each bundle's lines in scratch memory, in bytes. Staged streams come last. */
    size_t offsets[BRT_BUNDLE_COUNT + 1], pitches[BRT_BUNDLE_COUNT];
} launch;

typedef struct tile {
    const launch *launch;
    size_t corner[BRT_RANK];
    size_t width, height;
    char *scratch;
    brt_span span;
    brt_operand *operands;
} tile;

static char *line_of(const tile *self, brt_bundle bundle, size_t line)
{
    return self->scratch + self->launch->offsets[bundle] + line * self->launch->pitches[bundle];
}

static brt_operand *bundle_operand(const tile *self, brt_bundle bundle, size_t row)
{
    return &self->operands[(size_t)self->launch->record->binding_count + BRT_BUNDLE_COUNT * row +
                           bundle];
}

static size_t gang_of(const tile *self, brt_slice slice)
{
    return (size_t)self->launch->forms[slice].gang;
}

static void run_slice(tile *self, brt_slice slice, size_t x, size_t y, size_t count)
{
    self->span.position[0] = (unsigned)x;
    self->span.position[1] = (unsigned)y;
    self->span.count = count;
    self->launch->forms[slice].run(&self->span);
}

/* Where a sweep reaches below the tile, it repeats the last row. */
static size_t y_of(const tile *self, size_t row)
{
    return self->corner[1] + brt_min(row, self->height - 1);
}

static char *stream_row(const tile *self, int parameter, size_t row)
{
    const brt_region *region = &self->launch->record->bindings[parameter].region;
    size_t position[BRT_RANK] = {self->corner[0], y_of(self, row), self->corner[2],
                                 self->corner[3]};
    return brt_host_corner(region) + brt_offset(position, region->pitch) * region->element_size;
}

/* Begins or finishes a row. Its streams pass through scratch memory, which has room for a tail. */
static void run_ends(tile *self, brt_slice slice, size_t row)
{
    const brt_record *record = self->launch->record;
    const brt_parameter *parameters = record->kernel->parameters;
    for (int i = 0; i < record->binding_count; i++)
        if (brt_is_loaded(&parameters[i]))
            brt_stage(self->operands[i].data, stream_row(self, i, row), self->width,
                      gang_of(self, slice), parameters[i].type.size);
    bundle_operand(self, BRT_BUNDLE_STATE, 0)->data = line_of(self, BRT_BUNDLE_STATE, row);
    run_slice(self, slice, self->corner[0], y_of(self, row), self->width);
    for (int i = 0; slice == BRT_SLICE_FINISH && i < record->binding_count; i++)
        if (parameters[i].role == BRT_ROLE_OUTPUT)
            memcpy(stream_row(self, i, row), self->operands[i].data,
                   self->width * parameters[i].type.size);
}

static void pack_columns(tile *self, size_t first_pass, size_t passes)
{
    brt_operand *column = bundle_operand(self, BRT_BUNDLE_COLUMN, 0);
    for (size_t pass = 0; pass < passes; pass++) {
        column->data = line_of(self, BRT_BUNDLE_COLUMN, pass);
        run_slice(self, BRT_SLICE_COLUMN, self->corner[0], first_pass + pass,
                  brt_round_up(self->width, gang_of(self, BRT_SLICE_SWEEP)));
    }
    column->data = line_of(self, BRT_BUNDLE_COLUMN, 0);
    column->extent[1] = (unsigned)passes;
    column->pitch[1] = (unsigned)(self->launch->pitches[BRT_BUNDLE_COLUMN] /
                                  self->launch->blocking->sizes[BRT_BUNDLE_COLUMN]);
}

static void sweep(tile *self, size_t first_row, size_t first_pass, size_t passes)
{
    for (size_t row = (size_t)self->launch->blocking->sweep_rows; row-- > 0;) {
        char *values = line_of(self, BRT_BUNDLE_ROW, row);
        bundle_operand(self, BRT_BUNDLE_ROW, 0)->data = values;
        run_slice(self, BRT_SLICE_ROW, first_pass, y_of(self, first_row + row), passes);
        bundle_operand(self, BRT_BUNDLE_ROW, row)->data = values;
        bundle_operand(self, BRT_BUNDLE_STATE, row)->data =
            line_of(self, BRT_BUNDLE_STATE, first_row + row);
    }
    run_slice(self, BRT_SLICE_SWEEP, 0, first_pass, self->width);
}

static void run_tile(tile *self)
{
    const launch *plan = self->launch;
    size_t rows = (size_t)plan->blocking->sweep_rows;
    for (size_t row = 0; row < brt_divide_up(self->height, rows) * rows; row++) {
        run_ends(self, BRT_SLICE_BEGIN, row);
        brt_pad(line_of(self, BRT_BUNDLE_STATE, row), self->width, gang_of(self, BRT_SLICE_SWEEP),
                plan->blocking->sizes[BRT_BUNDLE_STATE]);
    }
    for (size_t pass = 0; pass < plan->passes; pass += plan->depth) {
        size_t passes = brt_min(plan->depth, plan->passes - pass);
        pack_columns(self, pass, passes);
        for (size_t row = 0; row < self->height; row += rows)
            sweep(self, row, pass, passes);
    }
    for (size_t row = 0; row < self->height; row++)
        run_ends(self, BRT_SLICE_FINISH, row);
}

static size_t staging_bytes(const launch *plan, int parameter)
{
    const brt_parameter *declared = &plan->record->kernel->parameters[parameter];
    return brt_is_streamed(declared->role) ? plan->width * declared->type.size : 0;
}

static void run_tiles(const void *context, size_t first, size_t end, char *scratch)
{
    const launch *plan = context;
    const brt_record *record = plan->record;
    const brt_box *range = &record->range;
    brt_operand operands[record->binding_count + BRT_BUNDLE_COUNT * plan->blocking->sweep_rows];
    tile self = {.launch = plan, .scratch = scratch, .operands = operands};
    brt_cpu_describe(record, &self.span, operands);
    char *staging = scratch + plan->offsets[BRT_BUNDLE_COUNT];
    for (int i = 0; i < record->binding_count; staging += staging_bytes(plan, i++))
        if (staging_bytes(plan, i))
            operands[i].data = staging;

    for (size_t index = first; index < end; index++) {
        size_t at[BRT_RANK];
        brt_position_of(at, index, plan->tiles);
        at[0] *= plan->width;
        at[1] *= plan->height;
        self.width = brt_min(plan->width, range->extent[0] - at[0]);
        self.height = brt_min(plan->height, range->extent[1] - at[1]);
        for (int d = 0; d < BRT_RANK; d++)
            self.span.position[d] = (unsigned)(self.corner[d] = range->origin[d] + at[d]);
        run_tile(&self);
    }
}

/* The least part, in whole multiples, that cuts a length into no more pieces than `most` would. */
static size_t even_part(size_t length, size_t most, size_t multiple)
{
    size_t part = brt_divide_up(length, brt_divide_up(length, most));
    return brt_divide_up(part, multiple) * multiple;
}

/* Tiles are as tall as the cache allows, and then cut until the threads get equal shares. */
static void plan_tiles(launch *self, size_t threads)
{
    const size_t *extent = self->record->range.extent;
    const unsigned *sizes = self->blocking->sizes;
    bool has_wide_shares = brt_volume(extent) / threads >= MOST_WIDTH * MOST_WIDTH / 2;
    size_t width = has_wide_shares ? MOST_WIDTH : MOST_WIDTH / 2;
    size_t panel_bytes = brt_max(brt_core_cache_bytes() / 4, LEAST_PANEL_BYTES);
    self->width = even_part(extent[0], width, BRT_MAX_GANG);
    self->depth = even_part(self->passes, panel_bytes / MOST_WIDTH / sizes[BRT_BUNDLE_COLUMN], 16);
    size_t across = brt_divide_up(extent[0], self->width), others = across * extent[2] * extent[3];
    size_t down = brt_divide_up(extent[1], STATE_BYTES / width / sizes[BRT_BUNDLE_STATE]);
    while (down * others % threads != 0 && down * others < 8 * threads &&
           extent[1] / (down + 1) >= LEAST_HEIGHT)
        down++;
    self->height =
        even_part(extent[1], brt_divide_up(extent[1], down), (size_t)self->blocking->sweep_rows);
    self->tiles[0] = across;
    self->tiles[1] = brt_divide_up(extent[1], self->height);
    self->tiles[2] = extent[2];
    self->tiles[3] = extent[3];
}

/* Lines are padded, so that those in use together fall into different sets of the cache. Returns
 * the bytes that a tile takes. */
static size_t plan_scratch(launch *self)
{
    const size_t lengths[] = {self->depth, self->width, self->width};
    const size_t lines[] = {(size_t)self->blocking->sweep_rows, self->depth, self->height};
    size_t bytes = 0;
    for (int bundle = 0; bundle < BRT_BUNDLE_COUNT; bundle++) {
        self->offsets[bundle] = bytes;
        self->pitches[bundle] = (lengths[bundle] + 16) * self->blocking->sizes[bundle];
        bytes += lines[bundle] * self->pitches[bundle];
    }
    self->offsets[BRT_BUNDLE_COUNT] = bytes;
    for (int i = 0; i < self->record->binding_count; i++)
        bytes += staging_bytes(self, i);
    return bytes;
}

size_t brt_cpu_blocked_passes(const brt_record *record)
{
    const brt_blocking *blocking = record->kernel->blocking;
    brt_isa isa = ((const brt_cpu *)record->device)->isa;
    bool sweeps = blocking && blocking->cpu[isa][BRT_SLICE_SWEEP].run &&
                  record->range.extent[1] >= (size_t)blocking->sweep_rows;
    return sweeps ? brt_blocked_passes(record) : 0;
}

bool brt_cpu_map_blocked(const brt_record *record, size_t passes, brt_error *error)
{
    brt_cpu *cpu = (brt_cpu *)record->device;
    const brt_blocking *blocking = record->kernel->blocking;
    launch self = {
        .record = record, .blocking = blocking, .forms = blocking->cpu[cpu->isa], .passes = passes};
    plan_tiles(&self, (size_t)cpu->pool.threads);
    brt_job job = {
        .run = run_tiles,
        .context = &self,
        .count = brt_volume(self.tiles),
        .cost = self.width * self.height * passes / 8,
        .multiple = 1,
        .scratch_bytes = plan_scratch(&self),
    };
    return brt_pool_run(&cpu->pool, &job, error);
}
