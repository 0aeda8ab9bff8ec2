/* Runs a blocked gather loop: chooses the tile that blocked.cl gives to a group, and launches it.
 */
#include "ocl/blocked.h"

#include "core/blocking.h"
#include "core/tuning.h"
#include "ocl/operands.h"

enum {
    SQUARE_SIDE = 16, /* of a group whose rows and columns both share, in items */
    SQUARE_STAGED_PASSES = 8,
    LEAST_LINE = 128,
    STATE_BYTES = 256, /* of all of an item's elements */
    UNROLLED_COST = 2048,
};

/* A group's items, and an item's elements in x and in y. */
typedef struct shape {
    size_t group, xs, ys;
} shape;

/* Each list goes from most to fewest elements. Only tuning tries those after the last default. */
enum { SHAPES = 6, DEFAULT_SHAPES = 4 };
static const shape squares[SHAPES] = {{256, 8, 8}, {256, 8, 4},  {256, 4, 4},
                                      {256, 2, 2}, {128, 8, 16}, {128, 8, 8}};
static const shape lines[SHAPES] = {{256, 4, 1}, {256, 2, 1}, {256, 1, 1},
                                    {128, 1, 1}, {128, 2, 1}, {128, 4, 1}};

typedef struct blocked_call {
    const brt_record *record;
    size_t passes;
    int default_shape;
} blocked_call;

static const unsigned char blocked_text[] = {
#include "ocl/blocked.inc"
};

static bool has_columns(const brt_kernel *kernel)
{
    return kernel->blocking->sizes[BRT_BUNDLE_COLUMN] > 0;
}

static shape shape_of(const brt_specialisation *spec)
{
    return (shape){spec->group, spec->pack, spec->batch};
}

static size_t items_across(const brt_kernel *kernel, shape tile)
{
    return has_columns(kernel) ? brt_min(tile.group, SQUARE_SIDE) : tile.group;
}

static size_t tile_width(const brt_kernel *kernel, shape tile)
{
    return items_across(kernel, tile) * tile.xs;
}

static size_t tile_height(const brt_kernel *kernel, shape tile)
{
    return tile.group / items_across(kernel, tile) * tile.ys;
}

static size_t staged_passes(const brt_kernel *kernel, shape tile)
{
    const unsigned *sizes = kernel->blocking->sizes;
    size_t passes = tile.group, bytes = sizes[BRT_BUNDLE_ROW] + 1;
    if (has_columns(kernel)) {
        passes = SQUARE_STAGED_PASSES;
        bytes = (tile_height(kernel, tile) + 4) * sizes[BRT_BUNDLE_ROW] +
                (tile_width(kernel, tile) + 4) * sizes[BRT_BUNDLE_COLUMN];
    }
    while (2 * passes * bytes > BRT_PROMISED_LOCAL_BYTES)
        passes /= 2;
    return passes;
}

void brt_ocl_print_blocked(FILE *text, const brt_specialisation *spec)
{
    static const char *const bundles[] = {"ROW", "COLUMN", "STATE"};
    const brt_kernel *kernel = spec->kernel;
    const brt_blocking *blocking = kernel->blocking;
    shape tile = shape_of(spec);
    size_t staged = staged_passes(kernel, tile), unrolled = brt_min(staged, 32);
    while (unrolled > 1 &&
           unrolled * tile.xs * tile.ys * (size_t)blocking->step_cost > UNROLLED_COST)
        unrolled /= 2;

    for (const char *const *line = blocking->opencl; *line; line++)
        fputs(*line, text);
    fprintf(text, "#define ACROSS %zu\n#define XS %zu\n#define YS %zu\n",
            items_across(kernel, tile), tile.xs, tile.ys);
    fprintf(text, "#define STAGED %zu\n#define UNROLLED %zu\n#define HAS_COLUMNS %d\n", staged,
            unrolled, has_columns(kernel));
    for (int bundle = 0; bundle < BRT_BUNDLE_COUNT; bundle++)
        fprintf(text, "#define %s_TYPE BRT_SELF(type%d)\n", bundles[bundle],
                kernel->parameter_count + bundle);
    for (int bundle = 0; bundle < BRT_BUNDLE_STATE; bundle++)
        fprintf(text, "#define %s_FOLLOWS_PASSES %d\n", bundles[bundle],
                blocking->follows_passes[bundle]);
    fwrite(blocked_text, 1, sizeof blocked_text, text);
}

static void count_tiles(size_t tiles[BRT_RANK], const brt_record *record, shape tile)
{
    const size_t *extent = record->range.extent;
    tiles[0] = brt_divide_up(extent[0], tile_width(record->kernel, tile));
    tiles[1] = brt_divide_up(extent[1], tile_height(record->kernel, tile));
    tiles[2] = extent[2];
    tiles[3] = extent[3];
}

static const shape *shapes_for(const brt_kernel *kernel)
{
    return has_columns(kernel) ? squares : lines;
}

/* The states must fit in registers, and the tiles fill the device. A line has little to gain from
 * more elements an item, so it wants several groups for each unit first. */
static bool suits(const brt_record *record, shape tile)
{
    const brt_kernel *kernel = record->kernel;
    size_t units = ((const brt_ocl *)record->device)->gpu.limits.compute_units, tiles[BRT_RANK];
    size_t wanted = has_columns(kernel) || tile.xs == 1 ? units * 3 / 4 : units * 8;
    count_tiles(tiles, record, tile);
    return tile.xs * tile.ys * kernel->blocking->sizes[BRT_BUNDLE_STATE] <= STATE_BYTES &&
           brt_volume(tiles) >= wanted && tile_width(kernel, tile) < 2 * record->range.extent[0] &&
           tile_height(kernel, tile) < 2 * record->range.extent[1];
}

static brt_program *find_program(const blocked_call *call, int choice, brt_error *error)
{
    const brt_record *record = call->record;
    shape tile = shapes_for(record->kernel)[(call->default_shape + choice) % SHAPES];
    brt_steps steps = brt_steps_of(record);
    brt_kind kinds[steps.parameter_count];
    brt_specialisation spec = brt_spec_of(&steps, BRT_BLOCKED, 1, kinds);
    spec.depth = BRT_RANK;
    spec.group = tile.group;
    spec.pack = tile.xs;
    spec.batch = tile.ys;
    return brt_ocl_program((brt_ocl *)record->device, &spec, error);
}

static bool queue_blocked(brt_ocl *ocl, const blocked_call *call, int choice, brt_error *error)
{
    const brt_record *record = call->record;
    const brt_box *range = &record->range;
    brt_steps steps = brt_steps_of(record);
    brt_program *program = find_program(call, choice, error);
    if (!program)
        return false;

    size_t end[BRT_RANK], tiles[BRT_RANK];
    for (int d = 0; d < BRT_RANK; d++)
        end[d] = range->origin[d] + range->extent[d];
    count_tiles(tiles, record, shape_of(&program->spec));
    brt_launch launch = brt_launch_begin(program, BRT_ENTRY_MAP);
    brt_pass_uint4(&launch, range->origin);
    brt_pass_uint4(&launch, end);
    brt_pass_uint4(&launch, tiles);
    brt_pass_uint4(&launch, record->extent);
    brt_pass_uint(&launch, call->passes);
    return brt_launch_steps(ocl, &launch, &steps, brt_volume(tiles), error);
}

static bool attempt(void *context, int choice, brt_error *error)
{
    const blocked_call *call = context;
    brt_ocl *ocl = (brt_ocl *)call->record->device;
    return brt_ocl_enter(ocl, error) &&
           brt_ocl_leave(ocl, queue_blocked(ocl, call, choice, error), error);
}

static bool prepare(void *context, int choice)
{
    const blocked_call *call = context;
    brt_ocl *ocl = (brt_ocl *)call->record->device;
    brt_error ignored;
    return brt_ocl_enter(ocl, &ignored) &&
           brt_ocl_unlock(ocl, find_program(call, choice, &ignored));
}

static size_t brt_ocl_blocked_passes(const brt_record *record)
{
    const brt_kernel *kernel = record->kernel;
    if (!kernel->blocking ||
        ((const brt_ocl *)record->device)->gpu.limits.local_bytes < BRT_PROMISED_LOCAL_BYTES)
        return 0;
    bool fills_group = has_columns(kernel) ? record->range.extent[1] >= SQUARE_SIDE
                                           : record->range.extent[0] >= LEAST_LINE;
    return fills_group ? brt_blocked_passes(record) : 0;
}

static bool brt_ocl_map_blocked(const brt_record *record, size_t passes, brt_error *error)
{
    blocked_call call = {record, passes, 0};
    while (call.default_shape < DEFAULT_SHAPES - 1 &&
           !suits(record, shapes_for(record->kernel)[call.default_shape]))
        call.default_shape++;
    brt_question question = {
        .topic = "tile",
        .record = record,
        .kind = (uint64_t)call.default_shape,
        .work = brt_volume(record->range.extent) * passes,
        .candidates = SHAPES,
        .prepare = prepare,
    };
    return brt_tune(&question, attempt, &call, error);
}

bool brt_ocl_map(const brt_record *record, brt_error *error)
{
    size_t trips = brt_ocl_blocked_passes(record);
    return trips ? brt_ocl_map_blocked(record, trips, error) : brt_gpu_map(record, error);
}
