/* The OpenCL backend's device, and what its files share. */
#ifndef BROOK_OCL_OCL_H
#define BROOK_OCL_OCL_H

#include "core/pool.h"
#include "gpu/gpu.h"

#include <CL/cl.h>
#include <pthread.h>

enum {
    BRT_MOST_WATCHED = 256,
    /* A driver need not start on a command before a flush, which can cost as much as a small one.
     */
    BRT_WORK_PER_FLUSH = 1 << 26,
};

typedef struct brt_staging {
    atomic_bool taken; /* by one transfer, which may then use the rest */
    brt_pool copiers;
    char *slots; /* pinned, one for each copier; NULL until enough has gone without them */
    size_t unstaged_bytes;
} brt_staging;

/* The events of launches whose end has not been seen, in a ring. */
typedef struct brt_watch {
    pthread_mutex_t lock;
    cl_event events[BRT_MOST_WATCHED];
    size_t first, end;
    cl_int failure;
} brt_watch;

typedef struct brt_ocl {
    brt_gpu gpu;
    cl_device_id id;
    cl_context context;
    cl_command_queue queue;
    bool forked; /* the driver's threads are gone, so any call into it could hang */

    brt_staging staging;
    brt_watch watch;
    atomic_size_t released_bytes; /* since `marker`; queued work may still hold them */

    /* Guards the rest, and each cl_kernel from its first argument until it is queued. */
    pthread_mutex_t lock;
    struct brt_sort_program *sorts;
    cl_event marker;
    unsigned commands;     /* queued since `marker` */
    size_t unflushed_work; /* roughly, in instructions */
    double attended_until; /* see launch.c */
    bool has_launched;
} brt_ocl;

static inline brt_ocl *brt_ocl_of(const brt_buffer *buffer)
{
    return (brt_ocl *)buffer->device;
}

/* select.c: the device that BRT_DEVICE names, or the default. */
bool brt_ocl_select(cl_device_id *, brt_error *);
void brt_ocl_name(cl_device_id, char *name, size_t size);
/* Whether kernels can run on it. */
bool brt_ocl_check_fitness(cl_device_id, brt_error *);

/* device.c */
bool brt_ocl_learn_limits(brt_gpu_limits *, cl_device_id, brt_error *);

/* driver.c */
extern const brt_gpu_driver brt_ocl_driver;

/* process.c: runs a task in which the driver may start threads or its compiler. */
bool brt_ocl_contain(brt_task *, void *context, brt_error *);

/* queue.c */
bool brt_ocl_check(cl_int status, const char *action, brt_error *);
/* Work that nobody waits for is queued between these two, which lock. Leaving passes `succeeded`
 * on, lets the device start, and keeps the queue from growing without bound. */
bool brt_ocl_enter(brt_ocl *, brt_error *);
bool brt_ocl_leave(brt_ocl *, bool succeeded, brt_error *);
/* Leaves without having queued anything. */
bool brt_ocl_unlock(brt_ocl *, bool succeeded);
bool brt_ocl_check_process(const brt_ocl *, brt_error *);
bool brt_ocl_finish(brt_device *, brt_error *);

/* watch.c. Watching takes the event over. Whoever has waited for the queue then checks. */
void brt_watch_launch(brt_watch *, cl_event);
bool brt_check_launches(brt_watch *, brt_error *);

/* build.c */
typedef struct brt_ocl_options {
    char text[160];
} brt_ocl_options;
brt_ocl_options brt_ocl_options_for(const brt_gpu_limits *);
/* Returns NULL after an error. */
cl_program brt_ocl_build(brt_ocl *, const char *source, brt_error *);
/* Sets all but the handle of `code`, and `kernel` unless that fails. */
bool brt_ocl_create_kernel(brt_ocl *, cl_program, const char *name, cl_kernel *kernel,
                           brt_gpu_code *code, brt_error *);

/* staging.c: a dense transfer, which is over on return. */
typedef struct brt_passage {
    bool to_device;
    char *host;
    cl_mem memory;
    size_t offset, bytes;
} brt_passage;
void brt_staging_init(brt_staging *, int threads);
cl_int brt_ocl_transfer(brt_ocl *, const brt_passage *);

/* memory.c */
void brt_ocl_init_buffer_pool(brt_ocl *);
/* Drivers allocate on first use, so any command may find memory short. Returns whether this one did
 * and is worth another try, now that the buffer pool is empty. */
bool brt_ocl_make_room(brt_ocl *, cl_int status);
bool brt_ocl_allocate(brt_buffer *, const void *contents, brt_error *);
void brt_ocl_release(brt_buffer *);
bool brt_ocl_upload(const brt_region *target, const void *source, brt_error *);
bool brt_ocl_download(void *target, const brt_region *source, brt_error *);
bool brt_ocl_copy_by_driver(const brt_region *target, const brt_region *source, brt_error *);
/* The same, for whoever holds the lock. */
bool brt_ocl_queue_copy(const brt_region *target, const brt_region *source, brt_error *);

/* move.c */
bool brt_ocl_copy(const brt_region *target, const brt_region *source, brt_error *);
bool brt_ocl_fill(const brt_region *target, const void *element, brt_error *);

/* sort.c */
bool brt_ocl_sort(const brt_sorting *, brt_error *);

#endif
