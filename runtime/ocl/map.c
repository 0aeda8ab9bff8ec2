/* Runs a map: chooses the variant of map.cl that fits the launch, and lays its groups out. */
#include "ocl/operands.h"

enum {
    GROUP = 256,
    GROUP_BYTES = 64 << 10, /* the most that the elements of a group should take in registers */
    BATCH_BYTES = 16,       /* of each stream, in flight for each item */
    MOST_BATCH = 4,
    MOST_BATCHED_COST = 256,
    GROUPS_TO_FILL_UNIT = 8,
    GRID_SHIFT = 6, /* a grid's groups are 64 items wide, where the range allows */
};

/* The range as the skeleton walks it. */
typedef struct tiling {
    size_t origin[BRT_RANK], end[BRT_RANK], groups[BRT_RANK];
    size_t shift, batch;
} tiling;

static const brt_program *find_program(const brt_steps *steps, brt_error *error)
{
    brt_kind kinds[steps->parameter_count];
    brt_variant variant = brt_variant_of(steps, BRT_MAP, 1, kinds);
    variant.group = GROUP;
    variant.batch = MOST_BATCH;
    size_t bytes = 0, cost = 0;
    for (int step = 0; step < steps->count; step++) {
        const brt_kernel *kernel = steps->records[step]->kernel;
        cost += (size_t)kernel->cost;
        if (kernel->flags & BRT_KERNEL_LOOPS || cost > MOST_BATCHED_COST)
            variant.batch = 1;
        for (int i = 0; i < kernel->parameter_count; i++) {
            const brt_parameter *parameter = &kernel->parameters[i];
            if (!brt_is_streamed(parameter->role))
                continue;
            variant.batch = brt_min(variant.batch, brt_max(BATCH_BYTES / parameter->type.size, 1));
            bytes += parameter->type.size;
        }
    }
    while (variant.group > 1 && variant.group * bytes > GROUP_BYTES)
        variant.group /= 2;
    return brt_ocl_program((brt_ocl *)steps->records[0]->device, &variant, error);
}

bool brt_ocl_builds_map(const brt_record *record)
{
    brt_steps steps = brt_steps_of(record);
    brt_error ignored;
    return find_program(&steps, &ignored);
}

static tiling tile_line(const brt_record *record, size_t group, size_t batch)
{
    size_t count = brt_volume(record->range.extent);
    return (tiling){
        .origin = {record->first},
        .end = {record->first + count},
        .groups = {brt_divide_up(count, group * batch), 1, 1, 1},
        .batch = batch,
    };
}

static tiling tile_grid(const brt_box *range, size_t group, size_t batch)
{
    const size_t *extent = range->extent;
    tiling tiles = {.batch = extent[1] < batch ? 1 : batch};
    size_t width = 1;
    while (width < brt_min(group, extent[0]) &&
           (tiles.shift < GRID_SHIFT || group / width * tiles.batch > extent[1])) {
        width *= 2;
        tiles.shift++;
    }
    size_t group_extent[BRT_RANK] = {width, group / width * tiles.batch, 1, 1};
    for (int d = 0; d < BRT_RANK; d++) {
        tiles.origin[d] = range->origin[d];
        tiles.end[d] = range->origin[d] + extent[d];
        tiles.groups[d] = brt_divide_up(extent[d], group_extent[d]);
    }
    return tiles;
}

static tiling tile(const brt_ocl *ocl, const brt_record *record, const brt_variant *variant)
{
    size_t full = ocl->limits.compute_units * GROUPS_TO_FILL_UNIT * variant->group * variant->batch;
    size_t batch = brt_volume(record->range.extent) < full ? 1 : variant->batch;
    return variant->depth == 1 ? tile_line(record, variant->group, batch)
                               : tile_grid(&record->range, variant->group, batch);
}

static bool queue_map(brt_ocl *ocl, const brt_record *record, brt_error *error)
{
    brt_steps steps = brt_steps_of(record);
    const brt_program *program = find_program(&steps, error);
    if (!program)
        return false;

    tiling tiles = tile(ocl, record, &program->variant);
    brt_launch launch = brt_launch_begin(program, BRT_ENTRY_MAP);
    brt_pass_index4(&launch, tiles.origin);
    brt_pass_index4(&launch, tiles.end);
    brt_pass_index4(&launch, tiles.groups);
    brt_pass_uint4(&launch, record->extent);
    brt_pass_uint(&launch, tiles.shift);
    brt_pass_uint(&launch, tiles.batch);
    brt_pass_operands(&launch, &steps);
    return brt_launch_queue(ocl, &launch, brt_volume(tiles.groups), error);
}

bool brt_ocl_map(const brt_record *record, brt_error *error)
{
    brt_ocl *ocl = (brt_ocl *)record->device;
    return brt_ocl_enter(ocl, error) && brt_ocl_leave(ocl, queue_map(ocl, record, error), error);
}
