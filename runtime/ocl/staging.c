/* Large transfers, by way of pinned memory. A discrete GPU reads and writes only that at the speed
 * of its bus, and one thread cannot fill it so fast. So several threads each have a slot, and while
 * the bus serves one of them the others copy. */
#include "ocl/ocl.h"

#include <string.h>

enum {
    SLOT_BYTES = 2 << 20,
    MOST_SLOTS = 16,
    LEAST_CHUNK_BYTES = 256 << 10,
    LEAST_STAGED_BYTES = 2 << 20,
    BYTES_TO_REPAY_PINNING = 64 << 20,
};

typedef struct transfer {
    const brt_ocl *ocl;
    const brt_passage *passage;
    size_t chunk;
    atomic_size_t *next;
    atomic_int *status;
} transfer;

void brt_staging_init(brt_staging *staging, int threads)
{
    brt_pool_init(&staging->copiers, (int)brt_min((size_t)threads, MOST_SLOTS));
}

/* The slots stay mapped for the life of the process. */
static char *pin_slots(const brt_ocl *ocl)
{
    size_t bytes = (size_t)ocl->staging.copiers.threads * SLOT_BYTES;
    cl_mem memory = clCreateBuffer(ocl->context, CL_MEM_ALLOC_HOST_PTR, bytes, NULL, NULL);
    if (!memory)
        return NULL;
    char *slots = clEnqueueMapBuffer(ocl->queue, memory, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                     bytes, 0, NULL, NULL, NULL);
    if (!slots)
        clReleaseMemObject(memory);
    return slots;
}

static bool has_slots(brt_ocl *ocl, size_t bytes)
{
    brt_staging *staging = &ocl->staging;
    if (!staging->slots && (staging->unstaged_bytes += bytes) >= BYTES_TO_REPAY_PINNING) {
        staging->slots = pin_slots(ocl);
        staging->unstaged_bytes = 0;
    }
    return staging->slots;
}

/* Between a slot and the device. */
static cl_int carry(const transfer *self, char *slot, size_t first, size_t bytes)
{
    const brt_passage *passage = self->passage;
    cl_command_queue queue = self->ocl->queue;
    size_t offset = passage->offset + first;
    cl_event done;
    cl_int status = passage->to_device ? clEnqueueWriteBuffer(queue, passage->memory, CL_FALSE,
                                                              offset, bytes, slot, 0, NULL, &done)
                                       : clEnqueueReadBuffer(queue, passage->memory, CL_FALSE,
                                                             offset, bytes, slot, 0, NULL, &done);
    if (status != CL_SUCCESS)
        return status;
    status = clWaitForEvents(1, &done);
    clReleaseEvent(done);
    return status;
}

/* A job's index is a slot. One call takes every chunk that is left, so it needs only its first.
 * NOLINTNEXTLINE(readability-non-const-parameter): the signature is that of a job */
static void move_chunks(const void *context, size_t index, size_t end, char *scratch)
{
    (void)end;
    (void)scratch;
    const transfer *self = context;
    const brt_passage *passage = self->passage;
    char *slot = self->ocl->staging.slots + index * SLOT_BYTES;
    for (size_t first; atomic_load(self->status) == CL_SUCCESS &&
                       (first = atomic_fetch_add(self->next, self->chunk)) < passage->bytes;) {
        size_t bytes = brt_min(self->chunk, passage->bytes - first);
        if (passage->to_device)
            memcpy(slot, passage->host + first, bytes);
        cl_int status = carry(self, slot, first, bytes);
        if (status != CL_SUCCESS)
            atomic_store(self->status, status);
        else if (!passage->to_device)
            memcpy(passage->host + first, slot, bytes);
    }
}

static cl_int move_staged(brt_ocl *ocl, const brt_passage *passage)
{
    brt_pool *copiers = &ocl->staging.copiers;
    size_t share = brt_round_up(passage->bytes / (size_t)copiers->threads + 1, LEAST_CHUNK_BYTES);
    atomic_size_t next = 0;
    atomic_int status = CL_SUCCESS;
    transfer self = {ocl, passage, brt_min(share, SLOT_BYTES), &next, &status};
    brt_job job = {
        .run = move_chunks,
        .context = &self,
        .count = brt_divide_up(passage->bytes, share),
        .cost = share,
        .multiple = 1,
    };
    brt_error unused; /* the job needs no scratch memory */
    brt_pool_run(copiers, &job, &unused);
    return status;
}

static cl_int move_directly(const brt_ocl *ocl, const brt_passage *passage)
{
    if (passage->to_device)
        return clEnqueueWriteBuffer(ocl->queue, passage->memory, CL_TRUE, passage->offset,
                                    passage->bytes, passage->host, 0, NULL, NULL);
    return clEnqueueReadBuffer(ocl->queue, passage->memory, CL_TRUE, passage->offset,
                               passage->bytes, passage->host, 0, NULL, NULL);
}

cl_int brt_ocl_transfer(brt_ocl *ocl, const brt_passage *passage)
{
    brt_staging *staging = &ocl->staging;
    if (passage->bytes < LEAST_STAGED_BYTES || ocl->gpu.limits.shares_memory ||
        staging->copiers.threads < 2 || atomic_exchange(&staging->taken, true))
        return move_directly(ocl, passage);
    cl_int status =
        has_slots(ocl, passage->bytes) ? move_staged(ocl, passage) : move_directly(ocl, passage);
    atomic_store(&staging->taken, false);
    return status;
}
