#include "core/record.h"

#include <stdlib.h>
#include <string.h>

size_t brt_record_size(const brt_kernel *kernel)
{
    int count = brt_argument_count(kernel);
    size_t size = sizeof(brt_record) + (size_t)count * sizeof(brt_binding);
    for (int i = 0; i < count; i++)
        if (kernel->parameters[i].role == BRT_ROLE_CONSTANT)
            size += brt_constant_room(&kernel->parameters[i]);
    return size;
}

brt_record *brt_record_copy(const brt_record *record)
{
    size_t size = brt_record_size(record->kernel);
    brt_record *copy = malloc(size);
    if (!copy)
        return NULL;
    memcpy(copy, record, size);
    for (int i = 0; i < copy->binding_count; i++) {
        brt_binding *binding = &copy->bindings[i];
        if (binding->region.buffer)
            brt_buffer_retain(binding->region.buffer);
        else if (record->kernel->parameters[i].role == BRT_ROLE_CONSTANT)
            binding->host = (char *)copy + ((const char *)binding->host - (const char *)record);
    }
    return copy;
}

void brt_record_release(brt_record *record)
{
    for (int i = 0; i < record->binding_count; i++)
        brt_buffer_release(record->bindings[i].region.buffer);
}

brt_ratio brt_resize_ratio(size_t input_extent, size_t launch_extent)
{
    if (input_extent == launch_extent)
        return (brt_ratio){1, 1};
    if (input_extent == 1)
        return (brt_ratio){0, 1};
    size_t divisor = input_extent;
    for (size_t rest = launch_extent; rest > 0;) {
        size_t remainder = divisor % rest;
        divisor = rest;
        rest = remainder;
    }
    return (brt_ratio){input_extent / divisor, launch_extent / divisor};
}

void brt_follow_launch(brt_record *record)
{
    size_t pitch[BRT_RANK];
    brt_dense_pitches(pitch, record->extent);
    record->first = brt_offset(record->range.origin, pitch);
    bool range_is_dense = brt_is_dense(record->range.extent, pitch);

    for (int i = 0; i < record->binding_count; i++) {
        brt_binding *binding = &record->bindings[i];
        binding->resized = false;
        if (!brt_is_streamed(record->kernel->parameters[i].role))
            continue;
        const brt_region *region = &binding->region;
        binding->resized = !brt_same(region->extent, record->extent);
        binding->contiguous = range_is_dense && !binding->resized && !brt_has_gaps(region);
        for (int d = 0; binding->resized && d < BRT_RANK; d++)
            binding->ratio[d] = brt_resize_ratio(region->extent[d], record->extent[d]);
    }
}

static int append_steps(const brt_record *record, const brt_record **steps, int count)
{
    for (int i = 0; i < record->binding_count; i++) {
        const brt_record *producer = record->bindings[i].producer;
        if (producer && brt_find_step(steps, count, producer) < 0)
            count = append_steps(producer, steps, count);
    }
    steps[count] = record;
    return count + 1;
}

int brt_list_steps(const brt_record *record, const brt_record *steps[BRT_MOST_STEPS])
{
    return append_steps(record, steps, 0);
}
