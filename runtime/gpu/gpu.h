/* A GPU, whichever interface drives it: what it can do, and what its driver must provide. */
#ifndef BROOK_GPU_GPU_H
#define BROOK_GPU_GPU_H

#include "base/text.h"
#include "core/backend.h"
#include "core/thread.h"
#include "schedule/signature.h"

enum {
    BRT_PROGRAM_BUCKETS = 256,
    BRT_PROMISED_LOCAL_BYTES = 32 << 10,
    BRT_LOAD_BYTES = 16, /* the most that an item loads at once; each buffer is aligned so */
    BRT_WARP = 32,       /* neighbouring items, whose accesses should lie together */
    BRT_GROUPS_TO_FILL_UNIT = 8,
};

typedef struct brt_gpu_limits {
    size_t group;          /* items */
    size_t local_bytes;    /* for one group */
    size_t buffer_bytes;   /* for one buffer */
    size_t memory_bytes;   /* for all buffers */
    size_t argument_bytes; /* for one launch */
    size_t private_bytes;  /* for one group */
    size_t launch_items;
    size_t compute_units;
    bool shares_memory; /* with the host */
    bool has_doubles;
    bool has_long_atomics;
    bool adds_doubles;                /* atomically, with an instruction of NVIDIA's */
    bool groups_may_wait;             /* for those with lower numbers, which are sure to go on */
    bool cuts_loops;                  /* once an item has made 65,535 trips in all */
    bool fuses_floats, fuses_doubles; /* in hardware */
    bool rounds_correctly;            /* float division and square root, on request */
} brt_gpu_limits;

typedef struct brt_gpu brt_gpu;

/* A whole kernel as the driver has built it. */
typedef struct brt_gpu_code {
    void *handle;
    size_t most_items;  /* that its groups may have */
    size_t local_bytes; /* which may be more than its text declares */
} brt_gpu_code;

/* A launch, with its arguments as the kernel's Signature has them. */
typedef struct brt_dispatch {
    void *handle;
    const brt_buffer *const *buffers;
    int buffer_count;
    const void *arguments;
    size_t argument_bytes; /* 0 if it takes no struct by value */
    size_t group, groups;
    size_t work; /* roughly, in instructions */
    bool loops;  /* so that `work` is a guess */
} brt_dispatch;

typedef struct brt_gpu_driver {
    /* Work that nobody waits for is queued between the first two, which lock. Leaving passes
     * `succeeded` on. The third leaves with nothing queued, or just before a download. */
    bool (*enter)(brt_gpu *, brt_error *);
    bool (*leave)(brt_gpu *, bool succeeded, brt_error *);
    bool (*unlock)(brt_gpu *, bool succeeded);

    /* The rest need the lock. This runs a task in which kernels may be built. */
    bool (*contain)(brt_task *, void *context, brt_error *);
    void (*print)(Text *, const Kernel *whole, const Signature *);
    bool (*build)(brt_gpu *, const char *source, brt_gpu_code *, brt_error *);
    void (*release)(void *handle);
    bool (*dispatch)(brt_gpu *, const brt_dispatch *, brt_error *);
    bool (*copy)(const brt_region *target, const brt_region *source, brt_error *);

    /* This needs no lock, and waits for all that is queued. */
    bool (*download)(void *target, const brt_region *source, brt_error *);
} brt_gpu_driver;

/* The first member of each driver's own device. */
struct brt_gpu {
    brt_device device;
    const brt_gpu_driver *driver;
    char name[256];
    brt_gpu_limits limits;

    /* Under the driver's lock: */
    struct brt_family *families[BRT_PROGRAM_BUCKETS];
    unsigned unloads; /* of libraries, that came before all of their programs */
};

static inline size_t brt_groups_to_fill(const brt_gpu *gpu)
{
    return gpu->limits.compute_units * BRT_GROUPS_TO_FILL_UNIT;
}

/* programs.c: for whoever has just taken the lock, and so holds no program yet. */
void brt_gpu_drop_stale_programs(brt_gpu *);

/* map.c. The last needs the lock. */
bool brt_gpu_map(const brt_record *, brt_error *);
bool brt_gpu_may_fuse(const brt_record *);
bool brt_gpu_builds_map(const brt_record *);

/* reduce.c, scan.c and push.c. Those that ask whether a record builds need the lock. */
bool brt_gpu_reduce(const brt_record *, const brt_reduction_step *, brt_error *);
bool brt_gpu_builds_reduction(const brt_record *);
bool brt_gpu_scan(const brt_record *, const brt_scan *, brt_error *);
bool brt_gpu_push(const brt_record *, brt_error *);
bool brt_gpu_builds_pushes(const brt_record *);

/* move.c: as kernels, for any region. */
bool brt_gpu_copy(const brt_region *target, const brt_region *source, brt_error *);
bool brt_gpu_fill(const brt_region *target, const void *element, brt_error *);
/* The same, for whoever holds the lock. */
bool brt_gpu_queue_fill(const brt_region *target, const void *element, brt_error *);

#endif
