/* Fills and copies. The driver's own need no program, but are several times slower on a GPU. */
#include "ocl/ocl.h"

enum { LEAST_KERNEL_BYTES = 4 << 20 };

static bool is_worth_a_kernel(const brt_region *region)
{
    return !brt_ocl_of(region->buffer)->gpu.limits.shares_memory &&
           brt_region_bytes(region) >= LEAST_KERNEL_BYTES;
}

bool brt_ocl_copy(const brt_region *target, const brt_region *source, brt_error *error)
{
    if ((brt_has_gaps(target) || brt_has_gaps(source)) && is_worth_a_kernel(target))
        return brt_gpu_copy(target, source, error);
    return brt_ocl_copy_by_driver(target, source, error);
}

static bool fill_by_driver(const brt_region *region, const void *element, brt_error *error)
{
    brt_ocl *ocl = brt_ocl_of(region->buffer);
    size_t size = region->element_size;
    if (!brt_ocl_enter(ocl, error))
        return false;
    ocl->unflushed_work += brt_region_bytes(region);
    cl_int status;
    do
        status =
            clEnqueueFillBuffer(ocl->queue, region->buffer->memory, element, size,
                                region->offset * size, brt_region_bytes(region), 0, NULL, NULL);
    while (brt_ocl_make_room(ocl, status));
    return brt_ocl_leave(ocl, brt_ocl_check(status, "filling a buffer", error), error);
}

/* Dense memory whose element repeats within a word. It is filled as words if it can be. */
static bool fill_periodic(const brt_region *region, const char *element, size_t period,
                          brt_error *error)
{
    size_t offset = region->offset * region->element_size;
    size_t bytes = brt_region_bytes(region);
    char word[sizeof(cl_uint)];
    for (size_t i = 0; i < sizeof word; i++)
        word[i] = element[i % period];
    size_t size = (offset | bytes) % sizeof word == 0 ? sizeof word : period;
    brt_region line = brt_dense_region(size, (size_t[]){bytes / size, 1, 1, 1});
    line.buffer = region->buffer;
    line.offset = offset / size;
    return is_worth_a_kernel(&line) ? brt_gpu_fill(&line, word, error)
                                    : fill_by_driver(&line, word, error);
}

bool brt_ocl_fill(const brt_region *region, const void *element, brt_error *error)
{
    for (size_t period = 1; !brt_has_gaps(region) && period <= sizeof(cl_uint); period *= 2)
        if (brt_has_period(element, region->element_size, period))
            return fill_periodic(region, element, period, error);
    return brt_gpu_fill(region, element, error);
}
