/* Turns a checked call into a record: binds each argument to memory, and keeps what the call reads
 * apart from what it writes. */
#include "core/request.h"

#include <string.h>

bool brt_overwrites(const brt_request *request, int argument)
{
    brt_window *stream = request->arguments[argument].stream;
    return !brt_keeps_old(&request->kernel->parameters[argument]) && brt_stream_is_whole(stream) &&
           (!request->range || brt_same(request->range->extent, stream->box.extent));
}

static bool bind_host_array(brt_record *record, int index, const void *array, brt_error *error)
{
    const brt_parameter *parameter = &record->kernel->parameters[index];
    size_t extent[BRT_RANK];
    for (int d = 0; d < BRT_RANK; d++)
        extent[d] = brt_max((size_t)parameter->extents[d], 1);
    brt_region *region = &record->bindings[index].region;
    *region = brt_dense_region(parameter->type.size, extent);
    return brt_region_allocate(region, record->device, array, error);
}

static brt_buffer *bind_stream(brt_binding *binding, brt_window *stream)
{
    brt_stream_locate(stream, &binding->region);
    return brt_buffer_retain(binding->region.buffer);
}

/* A stream that is written in part may move to a copy, so this comes before any binding. */
static bool unshare_targets(const brt_request *request, brt_error *error)
{
    for (int i = 0; i < brt_argument_count(request->kernel); i++) {
        brt_window *stream = request->arguments[i].stream;
        if (stream && brt_is_held(stream->storage->buffer) &&
            brt_is_written(request->kernel->parameters[i].role) && !brt_overwrites(request, i) &&
            !brt_stream_unshare(stream, error))
            return false;
    }
    return true;
}

/* These come before the targets, so that they hold the buffers as they were before the call. */
static bool bind_sources(brt_record *record, const brt_request *request, brt_error *error)
{
    char *constants = (char *)&record->bindings[record->binding_count];
    for (int i = 0; i < record->binding_count; i++) {
        const brt_parameter *parameter = &record->kernel->parameters[i];
        const brt_given *argument = &request->arguments[i];
        if (brt_is_written(parameter->role))
            continue;
        if (parameter->role == BRT_ROLE_CONSTANT) {
            record->bindings[i].host = memcpy(constants, argument->host, parameter->type.size);
            constants += brt_constant_room(parameter);
        } else if (!(argument->stream
                         ? brt_buffer_settle(bind_stream(&record->bindings[i], argument->stream),
                                             error)
                         : bind_host_array(record, i, argument->host, error))) {
            return false;
        }
    }
    return true;
}

/* Whether writing `target` could change what the call reads of `source`. */
static bool disturbs(const brt_record *record, const brt_request *request, int target, int source,
                     bool defers)
{
    const brt_parameter *parameters = record->kernel->parameters;
    brt_window *written = request->arguments[target].stream,
               *read = request->arguments[source].stream;
    if (!read || record->bindings[source].region.buffer != read->storage->buffer ||
        brt_is_written(parameters[source].role) || !brt_streams_overlap(written, read))
        return false;
    bool in_place = !defers && !record->kernel->overlaid &&
                    (parameters[target].role == BRT_ROLE_OUTPUT || request->scans) &&
                    brt_is_input(parameters[source].role) && brt_streams_coincide(written, read);
    return !in_place;
}

/* What is overwritten whole gets its memory only when the record runs. */
static bool bind_target(brt_record *record, const brt_request *request, int target, bool defers,
                        brt_error *error)
{
    brt_window *stream = request->arguments[target].stream;
    if (!stream) {
        record->bindings[target].host = request->arguments[target].host;
        return true;
    }
    brt_storage *storage = stream->storage;
    bool overwrites = brt_overwrites(request, target), renames = overwrites && !storage->pinned;
    if (renames && brt_is_held(storage->buffer) && !brt_storage_rename(storage, error))
        return false;
    for (int source = 0; source < record->binding_count; source++)
        if (disturbs(record, request, target, source, defers) &&
            !(renames ? brt_storage_rename(storage, error)
                      : brt_region_snapshot(&record->bindings[source].region, error)))
            return false;
    brt_buffer *buffer = bind_stream(&record->bindings[target], stream);
    if (overwrites)
        *buffer->spoiled.text = '\0';
    return overwrites || brt_buffer_settle(buffer, error);
}

bool brt_resolve(brt_record *record, const brt_request *request, int shaper, bool defers,
                 brt_error *error)
{
    brt_window *shape = request->arguments[shaper].stream;
    record->site = request->site;
    record->pushing = request->pushing;
    record->kernel = brt_form_for(request);
    record->device = shape->storage->buffer->device;
    for (int d = 0; d < BRT_RANK; d++) {
        record->extent[d] = record->range.extent[d] = shape->box.extent[d];
        record->range.origin[d] = 0;
    }
    if (request->range)
        record->range = *request->range;
    record->binding_count = brt_argument_count(request->kernel);
    for (int i = 0; i < record->binding_count; i++) {
        record->bindings[i].region.buffer = NULL;
        record->bindings[i].host = NULL;
        record->bindings[i].producer = NULL;
    }

    if (!unshare_targets(request, error) || !bind_sources(record, request, error))
        return false;
    for (int i = 0; i < record->binding_count; i++)
        if (brt_is_written(record->kernel->parameters[i].role) &&
            !bind_target(record, request, i, defers, error))
            return false;
    brt_follow_launch(record);
    return true;
}
