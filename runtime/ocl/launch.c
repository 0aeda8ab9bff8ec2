/* Kernel arguments and the launch itself. */
#include "ocl/launch.h"

#include "core/clock.h"
#include "core/device.h"

#include <string.h>

enum { LEAST_LONG_WORK = 1 << 20, MOST_ATTENDED_AT_ONCE = 8 };
static const double seconds_per_attended = 1e-3;

static void set_argument(brt_launch *launch, size_t size, const void *value)
{
    if (launch->status == CL_SUCCESS)
        launch->status = clSetKernelArg(launch->entry->kernel, launch->next++, size, value);
}

void brt_pass_value(brt_launch *launch, size_t size, const void *value)
{
    brt_entry *entry = launch->entry;
    size_t start = launch->value_bytes, end = launch->value_bytes += size;
    if (end <= entry->passed_bytes && memcmp(&entry->passed[start], value, size) == 0) {
        launch->next++;
        return;
    }
    set_argument(launch, size, value);
    if (launch->status != CL_SUCCESS) {
        entry->passed_bytes = 0;
    } else if (end <= sizeof entry->passed) {
        memcpy(&entry->passed[start], value, size);
        entry->passed_bytes = brt_max(entry->passed_bytes, end);
    }
}

/* Always set, since a new buffer can have the handle of a released one. */
void brt_pass_memory(brt_launch *launch, const brt_buffer *buffer)
{
    set_argument(launch, sizeof(cl_mem), &buffer->memory);
}

/* A driver's threads may still be compiling when exit destroys their compiler, so exit must wait
 * for the queue first. Handlers run last first, and the compiler registers its own as it goes:
 * ours is registered once a whole launch is over. */
static cl_int guard_exit(brt_ocl *ocl)
{
    ocl->has_launched = true;
    cl_int status = clFinish(ocl->queue);
    brt_finish_at_exit();
    return status;
}

typedef struct range {
    brt_ocl *ocl;
    const brt_launch *launch;
    size_t group, groups;
    bool is_watched;
} range;

/* Too many items go in several parts. The offset of each is the number of its first group, which
 * the kernel adds to its own. */
static bool enqueue(void *context, brt_error *error)
{
    const range *self = context;
    brt_ocl *ocl = self->ocl;
    size_t group = self->group, most = ocl->gpu.limits.launch_items / group;
    cl_int status = CL_SUCCESS;
    for (size_t first = 0; first < self->groups && status == CL_SUCCESS; first += most) {
        size_t items = brt_min(self->groups - first, most) * group;
        cl_event event = NULL;
        do
            status = clEnqueueNDRangeKernel(ocl->queue, self->launch->entry->kernel, 1,
                                            first ? &first : NULL, &items, &group, 0, NULL,
                                            self->is_watched ? &event : NULL);
        while (brt_ocl_make_room(ocl, status));
        if (status == CL_SUCCESS && event)
            brt_watch_launch(&ocl->watch, event);
    }
    return brt_ocl_check(status, "the launch", error);
}

/* Whether a launch is to be flushed and watched, which together can take as long as a small one.
 * That is worth it for a program's first, and for those that may run long; but in a long series of
 * those, only for one in each millisecond. */
static bool needs_attention(brt_ocl *ocl, const brt_entry *entry, const brt_dispatch *given)
{
    if (!entry->has_run)
        return true;
    if (!given->loops && given->work < LEAST_LONG_WORK)
        return false;
    double now = brt_seconds(), from = ocl->attended_until > now ? ocl->attended_until : now;
    if (from - now >= MOST_ATTENDED_AT_ONCE * seconds_per_attended)
        return false;
    ocl->attended_until = from + seconds_per_attended;
    return true;
}

bool brt_launch_queue(brt_ocl *ocl, const brt_launch *launch, const brt_dispatch *given,
                      brt_error *error)
{
    if (!brt_ocl_check(launch->status, "passing the arguments", error))
        return false;
    range self = {ocl, launch, given->group, given->groups,
                  needs_attention(ocl, launch->entry, given)};
    launch->entry->has_run = true;
    ocl->unflushed_work +=
        self.is_watched ? BRT_WORK_PER_FLUSH : brt_min(given->work, BRT_WORK_PER_FLUSH);
    if (ocl->has_launched)
        return enqueue(&self, error);
    return brt_ocl_contain(enqueue, &self, error) &&
           brt_ocl_check(guard_exit(ocl), "the launch", error);
}
