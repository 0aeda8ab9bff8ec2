/* Sorts parameters into kinds, the cheapest that can reach a binding's elements. */
#include "ocl/operands.h"

#include <stdint.h>

enum { MOST_PACK_BYTES = 64 };

static bool has_rows_aligned(const brt_binding *binding, size_t pack)
{
    return binding->region.extent[0] % pack == 0 && binding->region.pitch[1] % pack == 0;
}

/* A resized input whose positions only scale needs no division, unless indexof wants its extents.
 */
static brt_kind kind_of_input(const brt_parameter *parameter, const brt_binding *binding,
                              size_t pack)
{
    if (binding->resized) {
        brt_binding rows = *binding;
        rows.ratio[0] = (brt_ratio){1, 1};
        if (parameter->flags & BRT_PARAMETER_INDEXOF || !brt_resizes_by_pitch(&rows))
            return BRT_KIND_RESIZED;
        if (!brt_resizes_by_pitch(binding))
            return binding->ratio[0].numerator == 0 ? BRT_KIND_COLUMN : BRT_KIND_RESIZED;
    }
    size_t bytes = pack * parameter->type.size;
    if (pack == 1 || bytes % BRT_LOAD_BYTES != 0 || bytes > MOST_PACK_BYTES ||
        binding->region.offset * parameter->type.size % BRT_LOAD_BYTES != 0)
        return BRT_KIND_INPUT;
    if (binding->contiguous)
        return BRT_KIND_PACKED;
    return has_rows_aligned(binding, pack) ? BRT_KIND_PACKED_ROWS : BRT_KIND_INPUT;
}

static brt_kind kind_of(const brt_steps *steps, int step, int index, size_t pack)
{
    const brt_record *record = steps->records[step];
    const brt_parameter *parameter = &record->kernel->parameters[index];
    bool reduces = brt_is_reduction(record->kernel);
    switch (parameter->role) {
    case BRT_ROLE_CONSTANT:
        return BRT_KIND_CONSTANT;
    case BRT_ROLE_GATHER:
        return BRT_KIND_GATHER;
    case BRT_ROLE_REDUCE:
        return BRT_KIND_EARLIER;
    case BRT_ROLE_OUTPUT:
        if (step < steps->count - 1)
            return BRT_KIND_TEMPORARY;
        return reduces                    ? BRT_KIND_RESULT
               : brt_keeps_old(parameter) ? BRT_KIND_UPDATED
                                          : BRT_KIND_OUTPUT;
    default:
        break;
    }
    if (reduces)
        return BRT_KIND_LATER;
    const brt_binding *binding = &record->bindings[index];
    if (binding->producer)
        return BRT_KIND_FED + brt_find_step(steps->records, step, binding->producer);
    return kind_of_input(parameter, binding, pack);
}

static bool has_wide_indices(const brt_record *record, const brt_binding *binding)
{
    const brt_region *region = &binding->region;
    for (int d = 0; binding->resized && d < BRT_RANK; d++)
        if (record->extent[d] * binding->ratio[d].numerator > UINT32_MAX)
            return true;
    return brt_needs_wide(region->offset + brt_reach(region->extent, region->pitch));
}

static int depth_of(const brt_box *range)
{
    int depth = 1;
    for (int d = 1; d < BRT_RANK; d++)
        if (range->origin[d] != 0 || range->extent[d] != 1)
            depth = d == 1 ? 2 : BRT_RANK;
    return depth;
}

brt_specialisation brt_spec_of(const brt_steps *steps, brt_skeleton skeleton, size_t pack,
                               brt_kind *kinds)
{
    const brt_record *last = brt_last_step(steps);
    brt_specialisation spec = {
        .kernel = last->kernel,
        .producer_count = steps->count - 1,
        .skeleton = skeleton,
        .wide = brt_needs_wide(brt_volume(last->range.extent)),
        .kinds = kinds,
        .pack = pack,
    };
    bool is_flat = true;
    for (int step = 0; step < steps->count; step++) {
        const brt_record *record = steps->records[step];
        if (record != last)
            spec.producers[step] = record->kernel;
        is_flat &=
            brt_is_reduction(record->kernel) || !(record->kernel->flags & BRT_KERNEL_POSITION);
        for (int i = 0; i < record->kernel->parameter_count; i++, kinds++) {
            *kinds = kind_of(steps, step, i, pack);
            if (brt_is_in_memory(*kinds)) {
                is_flat &= record->bindings[i].contiguous;
                spec.wide |= has_wide_indices(record, &record->bindings[i]);
            }
        }
    }
    spec.depth = is_flat ? 1 : depth_of(&last->range);
    return spec;
}

static void pass_stream(brt_launch *launch, const brt_binding *binding, brt_kind kind)
{
    const brt_region *region = &binding->region;
    size_t place[BRT_RANK] = {region->offset};
    bool scales_pitches = binding->resized && kind != BRT_KIND_RESIZED;
    for (int d = 1; d < BRT_RANK; d++)
        place[d] = region->pitch[d] * (scales_pitches ? binding->ratio[d].numerator : 1);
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

void brt_pass_values(brt_launch *launch, const brt_parameter *parameter, const brt_binding *binding,
                     brt_kind kind)
{
    if (kind == BRT_KIND_CONSTANT) {
        brt_pass_value(launch, parameter->type.size, binding->host);
    } else if (brt_is_in_memory(kind)) {
        pass_stream(launch, binding, kind);
    } else if (brt_takes_pointer(kind)) {
        brt_pass_ulong(launch, binding->region.offset);
        brt_pass_uint4(launch, binding->region.extent);
        brt_pass_uint4(launch, binding->region.pitch);
    }
}

bool brt_launch_steps(brt_ocl *ocl, brt_launch *launch, const brt_steps *steps, size_t groups,
                      brt_error *error)
{
    if (launch->program->spec.spills)
        return brt_launch_spilled(ocl, launch, steps, groups, error);
    const brt_kind *kinds = launch->program->kinds;
    for (int step = 0; step < steps->count; step++) {
        const brt_record *record = steps->records[step];
        for (int i = 0; i < record->binding_count; i++) {
            if (brt_takes_pointer(kinds[i]))
                brt_pass_memory(launch, record->bindings[i].region.buffer);
            brt_pass_values(launch, &record->kernel->parameters[i], &record->bindings[i], kinds[i]);
        }
        kinds += record->kernel->parameter_count;
    }
    return brt_launch_queue(ocl, launch, groups, error);
}
