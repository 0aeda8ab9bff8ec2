/* The short way for the commonest small call: a map over whole streams of one shape, all of them
 * stored. Such a call has no error and nothing to fuse or keep apart, and for a few elements the
 * general steps would take many times longer than the kernel. */
#include "core/request.h"

#include <string.h>

enum { MOST_GATHERED = 1 << 24 }; /* within every limit on indices */

static bool is_plain(brt_window *stream, brt_element wanted)
{
    if (!stream || stream->is_view)
        return false;
    const brt_buffer *buffer = stream->storage->buffer;
    return brt_same_element(brt_element_in(stream), wanted) && !brt_has_recipe(buffer) &&
           !atomic_load_explicit(&buffer->blank, memory_order_acquire) && !*buffer->spoiled.text &&
           stream->storage->padding == 0;
}

static bool is_plain_gather(const brt_storage *storage, const brt_parameter *parameter)
{
    size_t count = brt_volume(storage->extent);
    return storage->rank <= parameter->rank && count > 0 && count <= MOST_GATHERED;
}

/* It may be an input too, but nothing else. */
static bool is_plain_output(const brt_request *request, int output)
{
    brt_window *stream = request->arguments[output].stream;
    const brt_storage *storage = stream->storage;
    for (int i = 0; i < request->kernel->parameter_count; i++) {
        brt_window *other = request->arguments[i].stream;
        if (!other || i == output)
            continue;
        if (other->storage == storage ? request->kernel->parameters[i].role != BRT_ROLE_INPUT
                                      : storage->pinned && brt_streams_overlap(stream, other))
            return false;
    }
    return !storage->is_iterator && !brt_is_held(storage->buffer);
}

static bool bind(brt_binding *binding, const brt_request *request, int index, const size_t *extent)
{
    const brt_parameter *parameter = &request->kernel->parameters[index];
    brt_window *stream = request->arguments[index].stream;
    binding->region.buffer = NULL;
    binding->host = request->arguments[index].host;
    binding->producer = NULL;
    if (parameter->role == BRT_ROLE_CONSTANT)
        return !stream && binding->host;
    if (!is_plain(stream, brt_element_for(request->kernel, index)))
        return false;
    brt_stream_locate(stream, &binding->region);
    binding->resized = false;
    binding->contiguous = true;
    if (parameter->role == BRT_ROLE_GATHER)
        return is_plain_gather(stream->storage, parameter);
    return brt_same(stream->box.extent, extent) &&
           (parameter->role == BRT_ROLE_INPUT ||
            (parameter->role == BRT_ROLE_OUTPUT && is_plain_output(request, index)));
}

bool brt_resolve_plain(brt_record *record, const brt_request *request)
{
    const brt_kernel *kernel = request->kernel;
    if (request->range || brt_is_reduction(kernel) || kernel->overlaid)
        return false;
    int shaper = brt_find_role(kernel, BRT_ROLE_OUTPUT);
    brt_window *shape = shaper < 0 ? NULL : request->arguments[shaper].stream;
    size_t count = shape ? brt_volume(shape->box.extent) : 0;
    if (count == 0 || count >= BRT_LEAST_DEFERRED)
        return false;
    for (int i = 0; i < kernel->parameter_count; i++)
        if (!bind(&record->bindings[i], request, i, shape->box.extent))
            return false;
    record->site = request->site;
    record->pushing = NULL;
    record->kernel = kernel;
    record->device = shape->storage->buffer->device;
    memcpy(record->extent, shape->box.extent, sizeof record->extent);
    record->range = shape->box;
    record->first = 0;
    record->binding_count = kernel->parameter_count;
    return true;
}
