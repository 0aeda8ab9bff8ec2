/* Counted blocks of a device's memory, and rectangles within them. */
#ifndef BROOK_CORE_BUFFER_H
#define BROOK_CORE_BUFFER_H

#include "core/error.h"
#include "core/shape.h"

#include <stdatomic.h>

typedef struct brt_device brt_device;

/* What failed while writing a buffer, or no text if nothing did. It points nowhere, as the writer's
 * library may be closed before the buffer is read. */
typedef struct brt_spoiling {
    char text[200];
} brt_spoiling;

brt_spoiling brt_blame(const char *writer, brt_site);

/* Where foreign memory starts: so many bytes into a cl_mem, or into the host's address space. */
typedef struct brt_origin {
    const void *within; /* NULL for the host */
    size_t offset;
} brt_origin;

/* Without memory, a buffer either is blank or has a recipe. */
typedef struct brt_buffer {
    atomic_size_t references;
    brt_device *device;
    size_t bytes;      /* never 0 */
    void *memory;      /* the backend's: an address or a cl_mem; NULL until something is stored */
    atomic_bool blank; /* stands for zeros that have not been stored yet */
    bool borrowed;     /* `memory` is the program's, and never reaches the backend's `release` */
    bool foreign;      /* the program can reach `memory`, so no other buffer may reuse it */
    brt_origin origin; /* of foreign memory, which several buffers may share */
    brt_spoiling spoiled;

    _Atomic(struct brt_recipe *) recipe; /* the call that has yet to fill it */
    atomic_uint holds;                   /* the references that are recipes' */
    atomic_bool abandoned;               /* no stream names it any more */
} brt_buffer;

/* Offset and pitches count elements. */
typedef struct brt_region {
    brt_buffer *buffer;
    size_t element_size;
    size_t offset;
    size_t extent[BRT_RANK];
    size_t pitch[BRT_RANK];
} brt_region;

/* Holds a copy of `contents`, or stands for zeros if that is NULL. Returns NULL after an error. */
brt_buffer *brt_buffer_create(brt_device *, size_t bytes, const void *contents, brt_error *);
/* Stands for zeros, and gets its memory only when that is needed. */
brt_buffer *brt_buffer_promise(brt_device *, size_t bytes, brt_error *);
/* A foreign buffer over memory that the program gave. */
brt_buffer *brt_buffer_adopt(brt_device *, size_t bytes, void *memory, brt_origin, brt_error *);
void brt_buffer_release(brt_buffer *);

static inline brt_buffer *brt_buffer_retain(brt_buffer *buffer)
{
    atomic_fetch_add_explicit(&buffer->references, 1, memory_order_relaxed);
    return buffer;
}

/* Stores the zeros that a blank buffer stands for. */
bool brt_buffer_settle(brt_buffer *, brt_error *);

/* Gives it memory of which every byte is about to be written, so that no zeros need be. */
bool brt_buffer_overwrite(brt_buffer *, brt_error *);

/* Gives up the memory of a buffer whose contents are out of date. */
void brt_buffer_vacate(brt_buffer *);

/* It cannot be read until it is rewritten. */
void brt_buffer_spoil(brt_buffer *, brt_spoiling);

static inline bool brt_has_recipe(const brt_buffer *buffer)
{
    return atomic_load_explicit(&buffer->recipe, memory_order_acquire) != NULL;
}

static inline bool brt_is_held(const brt_buffer *buffer)
{
    return atomic_load_explicit(&buffer->holds, memory_order_acquire) > 0;
}

static inline bool brt_is_spoiled(const brt_buffer *buffer)
{
    return !brt_has_recipe(buffer) && *buffer->spoiled.text;
}

/* The message calls the buffer by a noun and a name. */
bool brt_check_unspoiled(const brt_buffer *, const char *noun, const char *name, brt_error *);

/* Keep fork from copying a buffer that is half settled. */
void brt_buffers_lock(void);
void brt_buffers_unlock(void);

/* A dense region without a buffer. */
brt_region brt_dense_region(size_t element_size, const size_t extent[BRT_RANK]);

/* Of its elements, without the gaps. */
static inline size_t brt_region_bytes(const brt_region *region)
{
    return brt_volume(region->extent) * region->element_size;
}

/* Its first element, if its buffer's memory is an address. */
static inline char *brt_host_corner(const brt_region *region)
{
    return (char *)region->buffer->memory + region->offset * region->element_size;
}

static inline bool brt_has_gaps(const brt_region *region)
{
    return !brt_is_dense(region->extent, region->pitch);
}

/* Whether no memory from the first element of one to its last belongs to the other. */
bool brt_regions_are_apart(const brt_region *, const brt_region *);

/* Whether an element is its first `period` bytes over and over. */
bool brt_has_period(const void *element, size_t size, size_t period);

/* Gives a dense region a buffer of its own: a copy of `contents`, or else undefined. */
bool brt_region_allocate(brt_region *, brt_device *, const void *contents, brt_error *);

/* Moves a region, with its count, to a dense copy of its elements. */
bool brt_region_snapshot(brt_region *, brt_error *);

#endif
