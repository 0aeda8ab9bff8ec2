/* The life of a buffer. Its zeros are stored only if something could see them. */
#include "core/buffer.h"

#include "core/backend.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* Threads that only read a stream need no lock of their own, yet each may be the first. */
static pthread_mutex_t settling = PTHREAD_MUTEX_INITIALIZER;

void brt_buffers_lock(void)
{
    pthread_mutex_lock(&settling);
}

void brt_buffers_unlock(void)
{
    pthread_mutex_unlock(&settling);
}

brt_buffer *brt_buffer_create(brt_device *device, size_t bytes, const void *contents,
                              brt_error *error)
{
    brt_buffer *buffer = malloc(sizeof *buffer);
    if (!buffer) {
        brt_describe(error, "out of memory");
        return NULL;
    }
    atomic_init(&buffer->references, 1);
    atomic_init(&buffer->blank, contents == NULL);
    buffer->device = device;
    buffer->borrowed = buffer->foreign = false;
    buffer->bytes = brt_max(bytes, 1);
    if (!device->backend->allocate(buffer, bytes ? contents : NULL, error)) {
        free(buffer);
        return NULL;
    }
    return buffer;
}

brt_buffer *brt_buffer_adopt(brt_device *device, size_t bytes, void *memory, brt_error *error)
{
    brt_buffer *buffer = malloc(sizeof *buffer);
    if (!buffer) {
        brt_describe(error, "out of memory");
        return NULL;
    }
    *buffer = (brt_buffer){.references = 1,
                           .device = device,
                           .bytes = brt_max(bytes, 1),
                           .memory = memory,
                           .foreign = true};
    return buffer;
}

void brt_buffer_release(brt_buffer *buffer)
{
    if (!buffer || atomic_fetch_sub_explicit(&buffer->references, 1, memory_order_acq_rel) != 1)
        return;
    if (!buffer->borrowed)
        buffer->device->backend->release(buffer);
    free(buffer);
}

bool brt_buffer_settle(brt_buffer *buffer, brt_error *error)
{
    if (!atomic_load_explicit(&buffer->blank, memory_order_acquire))
        return true;
    brt_buffers_lock();
    bool settled = !atomic_load(&buffer->blank) || buffer->device->backend->clear(buffer, error);
    if (settled)
        brt_buffer_overwrite(buffer);
    brt_buffers_unlock();
    return settled;
}

brt_region brt_dense_region(size_t element_size, const size_t extent[BRT_RANK])
{
    brt_region region = {.element_size = element_size};
    memcpy(region.extent, extent, sizeof region.extent);
    brt_dense_pitches(region.pitch, extent);
    return region;
}

bool brt_region_allocate(brt_region *region, brt_device *device, const void *contents,
                         brt_error *error)
{
    size_t bytes = brt_volume(region->extent) * region->element_size;
    region->buffer = brt_buffer_create(device, bytes, contents, error);
    if (!region->buffer)
        return false;
    brt_buffer_overwrite(region->buffer);
    return true;
}

bool brt_region_snapshot(brt_region *region, brt_error *error)
{
    brt_device *device = region->buffer->device;
    brt_region copy = brt_dense_region(region->element_size, region->extent);
    if (!brt_region_allocate(&copy, device, NULL, error) ||
        !device->backend->copy(&copy, region, error)) {
        brt_buffer_release(copy.buffer);
        return false;
    }
    brt_buffer_release(region->buffer);
    *region = copy;
    return true;
}
