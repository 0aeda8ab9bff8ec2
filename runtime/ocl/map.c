/* Runs a map: chooses the variant of map.cl that fits the launch, and lays its groups out. */
#include "ocl/launch.h"

#include <stdint.h>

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

static bool is_one_row(const brt_record *record)
{
    const brt_box *range = &record->range;
    for (int d = 1; d < BRT_RANK; d++)
        if (range->origin[d] != 0 || range->extent[d] != 1)
            return false;
    return true;
}

static bool is_flat(const brt_record *record)
{
    if (record->kernel->flags & BRT_KERNEL_POSITION)
        return false;
    for (int i = 0; i < record->binding_count; i++)
        if (brt_is_streamed(record->kernel->parameters[i].role) && !record->bindings[i].contiguous)
            return false;
    return true;
}

/* Repeating or skipping whole rows takes only other pitches, unless indexof wants the extents. */
static bool needs_division(const brt_parameter *parameter, const brt_binding *binding)
{
    const brt_ratio *ratio = binding->ratio;
    return binding->resized &&
           (parameter->flags & BRT_PARAMETER_INDEXOF || ratio[0].numerator != 1 ||
            ratio[0].denominator != 1 || ratio[1].denominator != 1 || ratio[2].denominator != 1 ||
            ratio[3].denominator != 1);
}

static brt_kind kind_of(const brt_parameter *parameter, const brt_binding *binding)
{
    switch (parameter->role) {
    case BRT_ROLE_CONSTANT:
        return BRT_KIND_CONSTANT;
    case BRT_ROLE_GATHER:
        return BRT_KIND_GATHER;
    case BRT_ROLE_SCATTER:
        return BRT_KIND_SCATTER;
    case BRT_ROLE_OUTPUT:
        return brt_keeps_old(parameter) ? BRT_KIND_UPDATED : BRT_KIND_OUTPUT;
    default:
        return needs_division(parameter, binding) ? BRT_KIND_RESIZED : BRT_KIND_INPUT;
    }
}

static bool has_wide_indices(const brt_record *record, const brt_binding *binding)
{
    const brt_region *region = &binding->region;
    for (int d = 0; binding->resized && d < BRT_RANK; d++)
        if (record->extent[d] * binding->ratio[d].numerator > UINT32_MAX)
            return true;
    return brt_needs_wide(region->offset + brt_reach(region->extent, region->pitch));
}

static brt_variant choose_variant(const brt_record *record, brt_kind *kinds)
{
    const brt_kernel *kernel = record->kernel;
    brt_variant variant = {
        .kernel = kernel,
        .skeleton = is_one_row(record) || is_flat(record) ? BRT_MAP_LINE : BRT_MAP_GRID,
        .wide = brt_needs_wide(brt_volume(record->range.extent)),
        .kinds = kinds,
        .group = GROUP,
        .batch =
            kernel->flags & BRT_KERNEL_LOOPS || kernel->cost > MOST_BATCHED_COST ? 1 : MOST_BATCH,
    };
    size_t bytes = 0;
    for (int i = 0; i < kernel->parameter_count; i++) {
        const brt_parameter *parameter = &kernel->parameters[i];
        kinds[i] = kind_of(parameter, &record->bindings[i]);
        if (!brt_is_streamed(parameter->role))
            continue;
        variant.wide |= has_wide_indices(record, &record->bindings[i]);
        variant.batch = brt_min(variant.batch, brt_max(BATCH_BYTES / parameter->type.size, 1));
        bytes += parameter->type.size;
    }
    while (variant.group > 1 && variant.group * bytes > GROUP_BYTES)
        variant.group /= 2;
    return variant;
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
    return variant->skeleton == BRT_MAP_LINE ? tile_line(record, variant->group, batch)
                                             : tile_grid(&record->range, variant->group, batch);
}

static void pass_stream(brt_launch *launch, const brt_binding *binding, brt_kind kind)
{
    const brt_region *region = &binding->region;
    size_t place[BRT_RANK] = {region->offset};
    bool scales_pitches = binding->resized && kind != BRT_KIND_RESIZED;
    for (int d = 1; d < BRT_RANK; d++)
        place[d] = region->pitch[d] * (scales_pitches ? binding->ratio[d].numerator : 1);
    brt_pass_memory(launch, region->buffer);
    brt_pass_index4(launch, place);
    if (kind != BRT_KIND_RESIZED)
        return;

    size_t numerator[BRT_RANK], denominator[BRT_RANK];
    for (int d = 0; d < BRT_RANK; d++) {
        numerator[d] = binding->ratio[d].numerator;
        denominator[d] = binding->ratio[d].denominator;
    }
    brt_pass_index4(launch, numerator);
    brt_pass_index4(launch, denominator);
    brt_pass_uint4(launch, region->extent);
}

static bool queue_map(brt_ocl *ocl, const brt_record *record, brt_error *error)
{
    brt_kind kinds[record->binding_count];
    brt_variant variant = choose_variant(record, kinds);
    const brt_program *program = brt_ocl_program(ocl, &variant, error);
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
    for (int i = 0; i < record->binding_count; i++) {
        if (brt_is_streamed(record->kernel->parameters[i].role))
            pass_stream(&launch, &record->bindings[i], kinds[i]);
        else
            brt_pass_common(&launch, record, i);
    }
    return brt_launch_queue(ocl, &launch, brt_volume(tiles.groups), error);
}

bool brt_ocl_map(const brt_record *record, brt_error *error)
{
    brt_ocl *ocl = (brt_ocl *)record->device;
    return brt_ocl_enter(ocl, error) && brt_ocl_leave(ocl, queue_map(ocl, record, error), error);
}
