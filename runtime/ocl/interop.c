/* A program's own OpenCL queue and buffers. Both sides use one in-order queue and pinned streams
 * are never deferred, so work takes effect in the order in which the program gave it. */
#include "ocl/ocl.h"

#include "core/device.h"
#include "core/handle.h"

#include <brook/opencl.h>
#include <stdint.h>
#include <string.h>

static brt_ocl *as_ocl(brt_device *device, brt_error *error)
{
    if (strcmp(device->backend->name, "ocl") == 0)
        return (brt_ocl *)device;
    brt_describe(error, "it needs the ocl runtime, but the runtime is %s", device->backend->name);
    return NULL;
}

static bool use_queue(cl_command_queue queue, brt_error *error)
{
    if (!queue)
        return BRT_FAIL(error, "the queue is null");
    const brt_ocl *ocl = (brt_ocl *)brt_choose_device((brt_device_choice){"ocl", queue}, error);
    return ocl && (ocl->queue == queue ||
                   BRT_FAIL(error, "the runtime has already started on another queue"));
}

void brt_use_queue(cl_command_queue queue)
{
    brt_error error;
    if (!use_queue(queue, &error))
        brt_report((brt_site){0}, &error, "brt_use_queue");
}

cl_command_queue brt_queue(void)
{
    brt_error error;
    brt_device *device = brt_default_device(&error);
    if (!device) {
        brt_report((brt_site){0}, &error, "brt_queue");
        return NULL;
    }
    const brt_ocl *ocl = as_ocl(device, &error);
    return ocl ? ocl->queue : NULL;
}

#define QUERY(name, Type, result)                                                                  \
    brt_ocl_check(clGetMemObjectInfo(memory, name, sizeof(Type), &(result), NULL),                 \
                  "asking " #name, error)

static bool check_memory(const brt_ocl *ocl, cl_mem memory, size_t bytes, brt_error *error)
{
    static const cl_mem_flags restrictions = CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY |
                                             CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY |
                                             CL_MEM_HOST_NO_ACCESS;
    cl_mem_object_type type;
    cl_context context;
    cl_mem_flags flags;
    size_t size;
    void *host;
    if (!memory)
        return BRT_FAIL(error, "the buffer is null");
    if (!brt_ocl_check_process(ocl, error) || !QUERY(CL_MEM_TYPE, cl_mem_object_type, type) ||
        !QUERY(CL_MEM_CONTEXT, cl_context, context) || !QUERY(CL_MEM_FLAGS, cl_mem_flags, flags) ||
        !QUERY(CL_MEM_SIZE, size_t, size) || !QUERY(CL_MEM_HOST_PTR, void *, host))
        return false;
    if (type != CL_MEM_OBJECT_BUFFER)
        return BRT_FAIL(error, "the memory object is not a buffer");
    if (context != ocl->context)
        return BRT_FAIL(error, "the buffer belongs to another context than the runtime's queue");
    if (flags & restrictions)
        return BRT_FAIL(error, "the buffer must allow reading and writing, by kernels and host");
    if (ocl->gpu.limits.shares_memory && (uintptr_t)host % BRT_LOAD_BYTES != 0)
        return BRT_FAIL(error,
                        "the buffer's host pointer must be aligned to %d bytes, as malloc's are",
                        BRT_LOAD_BYTES);
    return size >= bytes ||
           BRT_FAIL(error, "it needs %zu bytes, but the buffer has %zu", bytes, size);
}

static bool find_origin(cl_mem memory, brt_origin *origin, brt_error *error)
{
    cl_mem parent;
    if (!QUERY(CL_MEM_ASSOCIATED_MEMOBJECT, cl_mem, parent) ||
        !QUERY(CL_MEM_OFFSET, size_t, origin->offset))
        return false;
    origin->within = parent ? parent : memory;
    return true;
}

static brt_window *wrap(brt_storage *plan, void *memory, brt_error *error)
{
    size_t bytes = brt_storage_bytes(plan);
    brt_device *device = brt_default_device(error);
    const brt_ocl *ocl = device ? as_ocl(device, error) : NULL;
    brt_origin origin;
    if (!ocl || !check_memory(ocl, memory, bytes, error) || !find_origin(memory, &origin, error))
        return NULL;
    brt_buffer *buffer = brt_buffer_adopt(device, bytes, memory, origin, error);
    if (!buffer)
        return NULL;
    clRetainMemObject(memory);
    plan->pinned = true;
    return brt_stream_adopt(plan, buffer, error);
}

brt_stream brt_wrap_buffer(brt_site site, const char *name, brt_type type, int rank,
                           const long long *extents, cl_mem memory)
{
    return brt_declare_with(site, name, type, rank, extents, wrap, memory);
}

static bool pin(brt_window *stream, brt_error *error)
{
    brt_storage *storage = stream->storage;
    if (!as_ocl(storage->buffer->device, error))
        return false;
    if (!brt_stream_is_whole(stream))
        return BRT_FAIL(error, "a domain has no buffer of its own");
    if (!brt_stream_realize(stream, error) || !brt_stream_check_readable(stream, error))
        return false;
    if (!storage->pinned)
        storage->buffer->origin = (brt_origin){storage->buffer->memory, 0};
    storage->pinned = storage->buffer->foreign = true;
    return true;
}

cl_mem brt_buffer_of(brt_site site, brt_stream handle)
{
    brt_window *stream BRT_BORROWED = brt_borrow(site, handle, "streamBuffer", "stream");
    brt_error error;
    if (!stream)
        return NULL;
    if (pin(stream, &error))
        return stream->storage->buffer->memory;
    brt_report(site, &error, "streamBuffer of '%s'", stream->storage->name);
    return NULL;
}
