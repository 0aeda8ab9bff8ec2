/* The CPU backend's device, and what its files share. */
#ifndef BROOK_CPU_CPU_H
#define BROOK_CPU_CPU_H

#include "core/backend.h"
#include "core/pool.h"
#include "core/span.h"

typedef struct brt_cpu {
    brt_device device;
    brt_isa isa;
    size_t cache_bytes; /* that its threads have to themselves, in all; 0 if unknown */
    brt_pool pool;
} brt_cpu;

static inline brt_pool *brt_cpu_pool(brt_device *device)
{
    return &((brt_cpu *)device)->pool;
}

/* Whether so many bytes are better stored past the cache. */
static inline bool brt_outgrows_cache(const brt_cpu *cpu, size_t bytes)
{
    return bytes >= brt_max(8 << 20, cpu->cache_bytes / 2);
}

static inline void brt_fence_streaming_stores(void)
{
#ifdef __x86_64__
    __builtin_ia32_sfence();
#else
    atomic_thread_fence(memory_order_seq_cst);
#endif
}

/* memory.c */
void brt_cpu_init_buffer_pool(brt_device *);
bool brt_cpu_allocate(brt_buffer *, const void *contents, brt_error *);
void brt_cpu_release(brt_buffer *);
bool brt_cpu_upload(const brt_region *target, const void *source, brt_error *);
bool brt_cpu_download(void *target, const brt_region *source, brt_error *);
bool brt_cpu_copy(const brt_region *target, const brt_region *source, brt_error *);
bool brt_cpu_fill(const brt_region *target, const void *element, brt_error *);

/* span.c: the form of the kernel to run, its cost for the pool, and its constants, gathers and
 * scatters as a span function sees them. */
brt_cpu_form brt_cpu_choose_form(const brt_record *);
size_t brt_cpu_cost(const brt_kernel *);
void brt_cpu_describe(const brt_record *, brt_span *, brt_operand *operands);

/* map.c, reduce.c and scan.c */
bool brt_cpu_map(const brt_record *, brt_error *);
bool brt_cpu_reduce(const brt_record *, const brt_reduction_step *, brt_error *);
bool brt_cpu_scan(const brt_record *, const brt_scan *, brt_error *);

/* push.c */
bool brt_cpu_push(const brt_record *, brt_error *);

/* sort.c */
bool brt_cpu_sort(const brt_sorting *, brt_error *);

/* short.c: returns whether it ran the map. */
bool brt_cpu_map_if_short(const brt_record *);

#endif
