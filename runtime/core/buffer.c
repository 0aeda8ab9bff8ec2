/* The life of a buffer. Its zeros are stored only if something could see them. */
#include "core/buffer.h"

#include "core/backend.h"

#include <pthread.h>
#include <stdio.h>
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

brt_buffer *brt_buffer_promise(brt_device *device, size_t bytes, brt_error *error)
{
    brt_buffer *buffer = malloc(sizeof *buffer);
    if (!buffer) {
        brt_describe(error, "out of memory");
        return NULL;
    }
    *buffer =
        (brt_buffer){.references = 1, .device = device, .bytes = brt_max(bytes, 1), .blank = true};
    return buffer;
}

static bool allocate(brt_buffer *buffer, const void *contents, brt_error *error)
{
    if (buffer->memory || buffer->device->backend->allocate(buffer, contents, error))
        return true;
    buffer->memory = NULL;
    return false;
}

brt_buffer *brt_buffer_create(brt_device *device, size_t bytes, const void *contents,
                              brt_error *error)
{
    brt_buffer *buffer = brt_buffer_promise(device, bytes, error);
    if (!buffer)
        return NULL;
    buffer->blank = contents == NULL;
    if (!allocate(buffer, bytes ? contents : NULL, error)) {
        free(buffer);
        return NULL;
    }
    return buffer;
}

brt_buffer *brt_buffer_adopt(brt_device *device, size_t bytes, void *memory, brt_origin origin,
                             brt_error *error)
{
    brt_buffer *buffer = brt_buffer_promise(device, bytes, error);
    if (buffer) {
        buffer->memory = memory;
        buffer->blank = false;
        buffer->foreign = true;
        buffer->origin = origin;
    }
    return buffer;
}

void brt_buffer_vacate(brt_buffer *buffer)
{
    if (buffer->memory && !buffer->borrowed)
        buffer->device->backend->release(buffer);
    buffer->memory = NULL;
}

void brt_buffer_release(brt_buffer *buffer)
{
    if (!buffer || atomic_fetch_sub_explicit(&buffer->references, 1, memory_order_acq_rel) != 1)
        return;
    brt_buffer_vacate(buffer);
    free(buffer);
}

static bool clear(brt_buffer *buffer, brt_error *error)
{
    brt_region bytes = brt_dense_region(1, (size_t[]){buffer->bytes, 1, 1, 1});
    bytes.buffer = buffer;
    return buffer->device->backend->fill(&bytes, "", error);
}

bool brt_buffer_settle(brt_buffer *buffer, brt_error *error)
{
    if (!atomic_load_explicit(&buffer->blank, memory_order_acquire))
        return true;
    brt_buffers_lock();
    bool settled = allocate(buffer, NULL, error) && (!buffer->blank || clear(buffer, error));
    if (settled)
        buffer->blank = false;
    brt_buffers_unlock();
    return settled;
}

bool brt_buffer_overwrite(brt_buffer *buffer, brt_error *error)
{
    if (!allocate(buffer, NULL, error))
        return false;
    atomic_store_explicit(&buffer->blank, false, memory_order_release);
    return true;
}

/* Of a long path it keeps the end. */
brt_spoiling brt_blame(const char *writer, brt_site site)
{
    enum { LONGEST_PATH = 100 };
    brt_spoiling cause;
    size_t length = site.file ? strlen(site.file) : 0, cut = length - brt_min(length, LONGEST_PATH);
    if (site.file)
        snprintf(cause.text, sizeof cause.text, "'%.64s' failed at %s%s:%d", writer,
                 cut ? "..." : "", site.file + cut, site.line);
    else
        snprintf(cause.text, sizeof cause.text, "'%.64s' failed", writer);
    return cause;
}

void brt_buffer_spoil(brt_buffer *buffer, brt_spoiling cause)
{
    buffer->spoiled = cause;
    if (!buffer->memory)
        buffer->blank = true;
}

bool brt_check_unspoiled(const brt_buffer *buffer, const char *noun, const char *name,
                         brt_error *error)
{
    return !brt_is_spoiled(buffer) ||
           BRT_FAIL(error, "%s '%s' has no contents, since %s", noun, name, buffer->spoiled.text);
}

brt_region brt_dense_region(size_t element_size, const size_t extent[BRT_RANK])
{
    brt_region region = {.element_size = element_size};
    memcpy(region.extent, extent, sizeof region.extent);
    brt_dense_pitches(region.pitch, extent);
    return region;
}

bool brt_has_period(const void *element, size_t size, size_t period)
{
    return size % period == 0 &&
           memcmp(element, (const char *)element + period, size - period) == 0;
}

bool brt_region_allocate(brt_region *region, brt_device *device, const void *contents,
                         brt_error *error)
{
    region->buffer = brt_buffer_create(device, brt_region_bytes(region), contents, error);
    return region->buffer && brt_buffer_overwrite(region->buffer, error);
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

static brt_box bytes_spanned(const brt_region *region)
{
    size_t size = region->element_size;
    size_t reach = brt_volume(region->extent) > 0 ? brt_reach(region->extent, region->pitch) : 0;
    return (brt_box){{region->buffer->origin.offset + region->offset * size},
                     {reach * size, 1, 1, 1}};
}

bool brt_regions_are_apart(const brt_region *a, const brt_region *b)
{
    const brt_buffer *x = a->buffer, *y = b->buffer;
    if (x != y && !(x->foreign && y->foreign && x->origin.within == y->origin.within))
        return true;
    brt_box first = bytes_spanned(a), second = bytes_spanned(b);
    return !brt_boxes_overlap(&first, &second);
}
