/* Inside the runtime a stream is a window: a box within a storage, which all its views share. The
 * storage names the buffer that holds the elements at present; a call may give it another. */
#ifndef BROOK_CORE_STREAM_H
#define BROOK_CORE_STREAM_H

#include "core/buffer.h"
#include "core/leaves.h"

#include <stdint.h>
#include <string.h>

typedef struct brt_storage {
    atomic_size_t references;
    const char *name;
    brt_type type;
    int rank;
    bool is_iterator;
    size_t extent[BRT_RANK];
    size_t pitch[BRT_RANK];
    size_t padding; /* so many of its last elements are no data; see padding.h */
    brt_buffer *buffer;
    /* The program can reach the buffer's memory itself, so the storage keeps this buffer for good,
     * and calls that use it are not deferred. */
    bool pinned;
    atomic_int eager_writes; /* so many of the next calls that fill it are not deferred */
} brt_storage;

typedef struct brt_window {
    atomic_size_t references;
    brt_storage *storage;
    brt_box box;
    bool is_view;
    const char *leaves; /* of its struct, if they are known */
    /* Those that the runtime makes for itself have neither. */
    brt_stream handle;
    struct brt_slot *slot;
    /* While an expression holds it: the view held before, and how many there are with this. */
    struct brt_window *below;
    int height;
} brt_window;

brt_window *brt_window_retain(brt_window *);
/* Accepts NULL. */
void brt_window_release(brt_window *);

/* Checks a declaration, with its extents slowest first, and describes its storage. */
bool brt_storage_plan(brt_storage *, const char *name, brt_type, int rank, const long long *extents,
                      brt_error *);

/* A stream over new storage that holds `contents`, or zeros. Returns NULL after an error. */
brt_window *brt_stream_create(const brt_storage *plan, const void *contents, brt_error *);

/* The same over a buffer, whose count it takes over even on failure. */
brt_window *brt_stream_adopt(const brt_storage *plan, brt_buffer *, brt_error *);

/* Makes the stream of a plan from whatever `source` is to it. Returns NULL after an error. */
typedef brt_window *brt_stream_maker(brt_storage *plan, void *source, brt_error *);

/* Plans a declared stream, has it made, and reports a failure of either. */
brt_stream brt_declare_with(brt_site, const char *name, brt_type, int rank,
                            const long long *extents, brt_stream_maker *, void *source);

bool brt_stream_check_readable(brt_window *, brt_error *);
bool brt_stream_check_writable(brt_window *, brt_error *);

/* Readies `storage->buffer` for direct reading and writing: it has memory, all the work that fills
 * it has reached the backend, and no deferred call needs it. That holds until the next call that
 * uses the stream. */
bool brt_stream_realize(brt_window *, brt_error *);

/* The steps of that. These leave it to the caller to report late failures. */
void brt_stream_store(brt_window *);
bool brt_stream_unshare(brt_window *, brt_error *);

/* For reading only, which is safe while other threads read it. */
bool brt_stream_ready_for_reading(brt_window *, brt_error *);
/* These stand around giving each of its elements a new value, in the region that the first finds.
 * The second is needed even if the first fails, and passes `succeeded` on. */
bool brt_stream_begin_write(brt_window *, brt_region *, brt_error *);
bool brt_stream_end_write(brt_window *, bool succeeded, const char *writer, brt_site);

/* Both steps, for one value. */
bool brt_stream_fill(brt_window *, const void *element, const char *writer, brt_site, brt_error *);

/* Gives the storage a blank buffer, and leaves the old one to those who hold it. */
bool brt_storage_rename(brt_storage *, brt_error *);

/* After a failure: it cannot be read until it is rewritten. */
void brt_stream_spoil(brt_window *, const char *writer, brt_site);

/* streamRead and streamWrite, for callers that report errors themselves. */
bool brt_stream_upload(brt_site, brt_window *, const void *source, brt_error *);
bool brt_stream_download(brt_window *, void *target, brt_error *);

/* object.c: whether a program's pointer suits so many of these elements. */
bool brt_check_object(brt_object, brt_element, size_t count, brt_error *);

/* For a pointer of which nothing is known. */
#define BRT_ANY_OBJECT ((brt_object){BRT_STRUCT, SIZE_MAX})

static inline brt_element brt_element_in(const brt_window *stream)
{
    return (brt_element){stream->storage->type, stream->leaves};
}

static inline size_t brt_storage_bytes(const brt_storage *storage)
{
    return brt_volume(storage->extent) * storage->type.size;
}

static inline bool brt_stream_is_whole(brt_window *stream)
{
    return brt_same(stream->box.extent, stream->storage->extent);
}

static inline bool brt_streams_coincide(brt_window *a, brt_window *b)
{
    return a->storage == b->storage && brt_same(a->box.origin, b->box.origin) &&
           brt_same(a->box.extent, b->box.extent);
}

/* For pinned streams of two storages. It may be true of views that only interleave. */
bool brt_pinned_streams_overlap(brt_window *, brt_window *);

static inline bool brt_streams_overlap(brt_window *a, brt_window *b)
{
    if (!a || !b)
        return false;
    if (a->storage == b->storage)
        return brt_boxes_overlap(&a->box, &b->box);
    return a->storage->pinned && b->storage->pinned && brt_pinned_streams_overlap(a, b);
}

static inline brt_label brt_stream_label(brt_window *stream)
{
    return brt_shape_label(stream->storage->rank, stream->box.extent);
}

/* Where the elements are now. It takes no count on the buffer. */
static inline void brt_stream_locate(brt_window *stream, brt_region *region)
{
    const brt_storage *storage = stream->storage;
    region->buffer = storage->buffer;
    region->element_size = storage->type.size;
    region->offset = brt_offset(stream->box.origin, storage->pitch);
    memcpy(region->extent, stream->box.extent, sizeof region->extent);
    memcpy(region->pitch, storage->pitch, sizeof region->pitch);
}

#endif
