/* Hands a record to the backend, once its outputs have memory. */
#include "core/backend.h"

/* Whether the record has every count on the buffer, and reads it element for element. */
static bool consumes(const brt_record *record, const brt_buffer *buffer)
{
    size_t counts = 0;
    for (int i = 0; i < record->binding_count; i++) {
        const brt_binding *binding = &record->bindings[i];
        counts += binding->region.buffer == buffer &&
                  brt_is_input(record->kernel->parameters[i].role) && binding->contiguous &&
                  brt_volume(record->extent) * binding->region.element_size == buffer->bytes;
    }
    return counts == atomic_load(&buffer->references);
}

/* A source that nothing needs after this launch, so that the output can take its place. */
static brt_buffer *find_donor(const brt_record *record, size_t bytes)
{
    for (int i = 0; i < record->binding_count; i++) {
        const brt_binding *binding = &record->bindings[i];
        brt_buffer *source = binding->region.buffer;
        if (!source || !source->abandoned)
            continue;
        if (binding->producer)
            source = find_donor(binding->producer, bytes);
        else if (source->bytes != bytes || !consumes(record, source))
            source = NULL;
        if (source)
            return source;
    }
    return NULL;
}

/* An output that has no memory yet is one that the call overwrites whole. */
static bool provide_outputs(const brt_record *record, brt_buffer **donor, brt_error *error)
{
    for (int i = 0; i < record->binding_count; i++) {
        brt_buffer *output = record->bindings[i].region.buffer;
        if (!output || !brt_is_written(record->kernel->parameters[i].role))
            continue;
        bool is_exact = brt_region_bytes(&record->bindings[i].region) == output->bytes;
        if (!output->memory && is_exact && !*donor && !brt_is_reduction(record->kernel)) {
            *donor = find_donor(record, output->bytes);
            output->memory = *donor ? (*donor)->memory : NULL;
        }
        if (!brt_buffer_overwrite(output, error))
            return false;
    }
    return true;
}

bool brt_run(const brt_record *record, brt_error *error)
{
    if (record->kernel->overlaid)
        return brt_run_overlaid(record, error);
    if (record->pushing)
        return record->device->backend->push(record, error);
    brt_buffer *donor = NULL;
    bool succeeded =
        provide_outputs(record, &donor, error) &&
        (brt_is_reduction(record->kernel) ? brt_reduce(record, error)
                                          : record->device->backend->map(record, error));
    if (donor)
        donor->memory = NULL;
    return succeeded;
}
