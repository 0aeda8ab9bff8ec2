/* The device's buffers, and copies to, from and between them. The host keeps no copy. */
#include "ocl/ocl.h"

enum { MEMORY_PER_POOLED_BYTE = 8 };

static void discard(void *owner, brt_block block)
{
    brt_ocl *ocl = owner;
    atomic_fetch_add(&ocl->released_bytes, block.bytes);
    clReleaseMemObject(block.memory);
}

/* The queue is in order, so a spare may be taken while queued work still uses it. */
void brt_ocl_init_buffer_pool(brt_ocl *ocl)
{
    brt_buffer_pool_init(&ocl->gpu.device.buffer_pool,
                         ocl->gpu.limits.memory_bytes / MEMORY_PER_POOLED_BYTE, discard, ocl);
}

bool brt_ocl_make_room(brt_ocl *ocl, cl_int status)
{
    bool is_short = status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_RESOURCES ||
                    status == CL_OUT_OF_HOST_MEMORY;
    return is_short && brt_buffer_pool_drain(&ocl->gpu.device.buffer_pool) &&
           clFinish(ocl->queue) == CL_SUCCESS;
}

/* Filling a spare would wait for the queue, so a buffer with contents is always a new one. */
bool brt_ocl_allocate(brt_buffer *buffer, const void *contents, brt_error *error)
{
    brt_ocl *ocl = brt_ocl_of(buffer);
    if (!brt_ocl_check_process(ocl, error))
        return false;
    if (buffer->bytes > ocl->gpu.limits.buffer_bytes)
        return BRT_FAIL(error, "cannot allocate %zu bytes: the largest buffer of %s has %zu",
                        buffer->bytes, ocl->gpu.name, ocl->gpu.limits.buffer_bytes);
    buffer->memory = brt_buffer_pool_take(&ocl->gpu.device.buffer_pool, buffer->bytes);
    if (buffer->memory && !contents)
        return true;
    if (buffer->memory)
        discard(ocl, (brt_block){buffer->memory, buffer->bytes});

    cl_int status;
    cl_mem_flags flags = CL_MEM_READ_WRITE | (contents ? CL_MEM_COPY_HOST_PTR : 0);
    do
        buffer->memory =
            clCreateBuffer(ocl->context, flags, buffer->bytes, (void *)contents, &status);
    while (brt_ocl_make_room(ocl, status));
    return brt_ocl_check(status, "creating a buffer", error);
}

void brt_ocl_release(brt_buffer *buffer)
{
    brt_ocl *ocl = brt_ocl_of(buffer);
    if (ocl->forked)
        return;
    brt_block block = {buffer->memory, buffer->bytes};
    if (buffer->foreign)
        discard(ocl, block);
    else
        brt_buffer_pool_keep(&ocl->gpu.device.buffer_pool, block);
}

/* One side of a copy, in bytes. OpenCL copies three dimensions at most, so w is a loop. */
typedef struct side {
    cl_mem memory; /* NULL for the host */
    size_t offset;
    size_t pitch[BRT_RANK];
} side;

static side side_of(const brt_region *region)
{
    side result = {
        region->buffer ? region->buffer->memory : NULL, region->offset * region->element_size, {0}};
    for (int d = 0; d < BRT_RANK; d++)
        result.pitch[d] = region->pitch[d] * region->element_size;
    return result;
}

static cl_int move_bytes(brt_ocl *ocl, const side *to, const side *from, void *host, size_t bytes)
{
    if (!from->memory)
        return brt_ocl_transfer(ocl, &(brt_passage){true, host, to->memory, to->offset, bytes});
    if (!to->memory)
        return brt_ocl_transfer(ocl,
                                &(brt_passage){false, host, from->memory, from->offset, bytes});
    return clEnqueueCopyBuffer(ocl->queue, from->memory, to->memory, from->offset, to->offset,
                               bytes, 0, NULL, NULL);
}

static void find_origin(size_t origin[3], const side *place, size_t w)
{
    size_t offset = place->offset + w * place->pitch[3];
    origin[0] = offset % place->pitch[1];
    origin[1] = offset % place->pitch[2] / place->pitch[1];
    origin[2] = offset / place->pitch[2];
}

static cl_int move_box(cl_command_queue queue, const side *to, const side *from, void *host,
                       const size_t box[3], size_t w)
{
    size_t target[3], source[3];
    find_origin(target, to, w);
    find_origin(source, from, w);
    if (!from->memory)
        return clEnqueueWriteBufferRect(queue, to->memory, CL_TRUE, target, source, box,
                                        to->pitch[1], to->pitch[2], from->pitch[1], from->pitch[2],
                                        host, 0, NULL, NULL);
    if (!to->memory)
        return clEnqueueReadBufferRect(queue, from->memory, CL_TRUE, source, target, box,
                                       from->pitch[1], from->pitch[2], to->pitch[1], to->pitch[2],
                                       host, 0, NULL, NULL);
    return clEnqueueCopyBufferRect(queue, from->memory, to->memory, source, target, box,
                                   from->pitch[1], from->pitch[2], to->pitch[1], to->pitch[2], 0,
                                   NULL, NULL);
}

static cl_int try_move(brt_ocl *ocl, const brt_region *target, const brt_region *source, void *host)
{
    const size_t *extent = target->extent;
    size_t size = target->element_size, box[3] = {extent[0] * size, extent[1], extent[2]};
    side to = side_of(target), from = side_of(source);
    if (!brt_has_gaps(target) && !brt_has_gaps(source))
        return move_bytes(ocl, &to, &from, host, brt_region_bytes(target));
    cl_int status = CL_SUCCESS;
    for (size_t w = 0; w < extent[3] && status == CL_SUCCESS; w++)
        status = move_box(ocl->queue, &to, &from, host, box, w);
    return status;
}

/* A region without a buffer describes the memory at `host`. */
static bool move(brt_ocl *ocl, const brt_region *target, const brt_region *source, void *host,
                 const char *action, brt_error *error)
{
    cl_int status;
    do
        status = try_move(ocl, target, source, host);
    while (brt_ocl_make_room(ocl, status));
    return brt_ocl_check(status, action, error);
}

bool brt_ocl_upload(const brt_region *target, const void *source, brt_error *error)
{
    brt_ocl *ocl = brt_ocl_of(target->buffer);
    brt_region host = brt_dense_region(target->element_size, target->extent);
    return brt_ocl_check_process(ocl, error) &&
           move(ocl, target, &host, (void *)source, "copying to the device", error);
}

bool brt_ocl_download(void *target, const brt_region *source, brt_error *error)
{
    brt_ocl *ocl = brt_ocl_of(source->buffer);
    brt_region host = brt_dense_region(source->element_size, source->extent);
    return brt_ocl_check_process(ocl, error) &&
           move(ocl, &host, source, target, "copying from the device", error) &&
           brt_check_launches(&ocl->watch, error);
}

bool brt_ocl_queue_copy(const brt_region *target, const brt_region *source, brt_error *error)
{
    brt_ocl *ocl = brt_ocl_of(target->buffer);
    ocl->unflushed_work += brt_region_bytes(target);
    return move(ocl, target, source, NULL, "copying on the device", error);
}

bool brt_ocl_copy_by_driver(const brt_region *target, const brt_region *source, brt_error *error)
{
    brt_ocl *ocl = brt_ocl_of(target->buffer);
    return brt_ocl_enter(ocl, error) &&
           brt_ocl_leave(ocl, brt_ocl_queue_copy(target, source, error), error);
}
