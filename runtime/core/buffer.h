/* Counted blocks of a device's memory, and rectangles within them. */
#ifndef BROOK_CORE_BUFFER_H
#define BROOK_CORE_BUFFER_H

#include "core/error.h"
#include "core/shape.h"

#include <stdatomic.h>

typedef struct brt_device brt_device;

typedef struct brt_buffer {
    atomic_size_t references;
    brt_device *device;
    size_t bytes;      /* never 0 */
    void *memory;      /* the backend's: an address or a cl_mem */
    atomic_bool blank; /* stands for zeros that have not been stored yet */
    bool borrowed;     /* `memory` is the program's, and never reaches the backend's `release` */
    bool foreign;      /* the program can reach `memory`, so no other buffer may reuse it */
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
/* A foreign buffer over memory that the program gave. */
brt_buffer *brt_buffer_adopt(brt_device *, size_t bytes, void *memory, brt_error *);
void brt_buffer_release(brt_buffer *);

static inline brt_buffer *brt_buffer_retain(brt_buffer *buffer)
{
    atomic_fetch_add_explicit(&buffer->references, 1, memory_order_relaxed);
    return buffer;
}

/* Stores the zeros that a blank buffer stands for. */
bool brt_buffer_settle(brt_buffer *, brt_error *);

/* Promises that every byte is about to be written, so that no zeros need be. */
static inline void brt_buffer_overwrite(brt_buffer *buffer)
{
    atomic_store_explicit(&buffer->blank, false, memory_order_release);
}

/* Keep fork from copying a buffer that is half settled. */
void brt_buffers_lock(void);
void brt_buffers_unlock(void);

/* A dense region without a buffer. */
brt_region brt_dense_region(size_t element_size, const size_t extent[BRT_RANK]);

/* Gives a dense region a buffer of its own: a copy of `contents`, or else undefined. */
bool brt_region_allocate(brt_region *, brt_device *, const void *contents, brt_error *);

/* Moves a region, with its count, to a dense copy of its elements. */
bool brt_region_snapshot(brt_region *, brt_error *);

#endif
