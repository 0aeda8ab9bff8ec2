/* What the core asks of a backend. Any thread may call any of these. No region or launch that a
 * backend is given is empty, and work takes effect in the order in which it was given. */
#ifndef BROOK_CORE_BACKEND_H
#define BROOK_CORE_BACKEND_H

#include "core/buffer_pool.h"
#include "core/cache.h"
#include "core/record.h"
#include "core/sort.h"
#include "core/tuning.h"

/* One step of a reduction, over dense memory: [outer][length][inner] becomes [outer][inner], by
 * combining the `length` values, of which there are at least two. Offsets count elements. */
typedef struct brt_reduction_step {
    size_t outer, length, inner;
    size_t element_size;
    const brt_buffer *source;
    size_t source_offset;
    const brt_record *producer; /* if set, the source is this map's output, which is never stored */
    const brt_buffer *target;   /* NULL if the result goes to `host` */
    size_t target_offset;
    void *host;
} brt_reduction_step;

/* Its shape and its producer, without any buffer. */
brt_reduction_step brt_first_reduction_step(const brt_record *);

/* The prefixes of each row of dense memory, under a reduction that has no further parameters. The
 * target is the source itself, or apart from it. Offsets count elements. */
typedef struct brt_scan {
    size_t rows, length;
    size_t element_size;
    const brt_buffer *source, *target;
    size_t source_offset, target_offset;
    const void *first; /* if set, each prefix starts with this and leaves out its own element */
} brt_scan;

typedef struct brt_backend {
    const char *name;    /* as in BRT_RUNTIME */
    bool builds_kernels; /* from their text, instead of running their machine code */

    /* Sets `memory`, and unsets `blank` if that memory happens to hold zeros. */
    bool (*allocate)(brt_buffer *, const void *contents, brt_error *);
    void (*release)(brt_buffer *);

    /* Host memory is dense, and free for other uses on return. */
    bool (*upload)(const brt_region *target, const void *source, brt_error *);
    bool (*download)(void *target, const brt_region *source, brt_error *);
    /* Between regions of one shape that are apart. */
    bool (*copy)(const brt_region *target, const brt_region *source, brt_error *);
    bool (*fill)(const brt_region *target, const void *element, brt_error *);

    /* Whether it can run the record and its producers as one. It changes no buffer. */
    bool (*can_fuse)(const brt_record *);
    bool (*map)(const brt_record *, brt_error *);
    bool (*reduce)(const brt_record *, const brt_reduction_step *, brt_error *);
    bool (*scan)(const brt_record *, const brt_scan *, brt_error *);
    bool (*push)(const brt_record *, brt_error *); /* runs a stager */
    bool (*sort)(const brt_sorting *, brt_error *);
    bool (*finish)(brt_device *, brt_error *);

    /* Runs in the child of a fork, where no other thread exists. */
    void (*forked)(brt_device *);
} brt_backend;

enum { BRT_IDENTITY_SIZE = 1024 };

/* The first member of each backend's own device. */
struct brt_device {
    const brt_backend *backend;
    char identity[BRT_IDENTITY_SIZE]; /* its model and driver, for the keys of the cache */
    brt_cache cache;
    brt_buffer_pool buffer_pool;
    brt_tuner tuner;
};

/* These return NULL after an error. */
brt_device *brt_cpu_open(brt_error *);
/* On the program's cl_command_queue, or on one of its own if that is NULL. */
brt_device *brt_ocl_open(void *queue, brt_error *);

/* What the environment can choose from, as indented lines on stdout. */
void brt_cpu_print_choices(void);
void brt_ocl_print_choices(void);

#endif
