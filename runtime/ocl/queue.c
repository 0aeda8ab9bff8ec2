/* Access to the queue: its lock, its bound, and the errors that it returns. */
#include "ocl/ocl.h"

enum { COMMANDS_PER_MARKER = 256, BYTES_PER_MARKER = 64 << 20 };

static const char *explain(cl_int status)
{
    switch (status) {
    case CL_DEVICE_NOT_AVAILABLE:
        return "the device is not available";
    case CL_COMPILER_NOT_AVAILABLE:
        return "the device has no compiler";
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
        return "the device is out of memory";
    case CL_OUT_OF_RESOURCES:
        return "the device is out of resources";
    case CL_OUT_OF_HOST_MEMORY:
        return "out of memory";
    default:
        return "the driver refused";
    }
}

bool brt_ocl_check(cl_int status, const char *action, brt_error *error)
{
    return status == CL_SUCCESS ||
           BRT_FAIL(error, "%s failed: %s (OpenCL error %d)", action, explain(status), status);
}

bool brt_ocl_check_process(const brt_ocl *ocl, brt_error *error)
{
    return !ocl->forked ||
           BRT_FAIL(error, "OpenCL was started before fork, so the child cannot use it");
}

/* The C library's support for C++'s thread_local, where it has any. */
int __cxa_thread_atexit_impl(void (*destructor)(void *), void *object, void *in_this_library)
    __attribute__((weak));

/* The thread is ending and has waited for its work. A driver's own thread-local state may be gone
 * by now, so the exit handler must not call it again. */
static _Thread_local bool has_waited_at_end;

static void finish_quietly(void *device)
{
    brt_error ignored;
    brt_ocl_finish(device, &ignored);
    has_waited_at_end = true;
}

/* A driver may first use its compiler for any launch, as earlier ones can come from a cache. The
 * compiler's exit handlers are then younger than ours, and destroy it while it works. Only a
 * thread's destructors run before them all. */
static void finish_when_thread_ends(brt_ocl *ocl)
{
    static _Thread_local bool arranged;
    static char in_this_library;
    if (!arranged && __cxa_thread_atexit_impl)
        __cxa_thread_atexit_impl(finish_quietly, &ocl->gpu.device, &in_this_library);
    arranged = true;
    has_waited_at_end = false;
}

bool brt_ocl_enter(brt_ocl *ocl, brt_error *error)
{
    if (!brt_ocl_check_process(ocl, error))
        return false;
    finish_when_thread_ends(ocl);
    pthread_mutex_lock(&ocl->lock);
    brt_gpu_drop_stale_programs(&ocl->gpu);
    return true;
}

static cl_int flush(brt_ocl *ocl)
{
    ocl->unflushed_work = 0;
    return clFlush(ocl->queue);
}

/* Sets a marker and waits for the one before it, so the device never runs dry. */
static bool catch_up(brt_ocl *ocl, brt_error *error)
{
    cl_event previous = ocl->marker;
    ocl->marker = NULL;
    ocl->commands = 0;
    atomic_store(&ocl->released_bytes, 0);
    cl_int status = clEnqueueMarkerWithWaitList(ocl->queue, 0, NULL, &ocl->marker);
    if (status == CL_SUCCESS)
        status = flush(ocl);
    if (previous) {
        if (status == CL_SUCCESS)
            status = clWaitForEvents(1, &previous);
        clReleaseEvent(previous);
    }
    return brt_ocl_check(status, "running earlier calls", error);
}

bool brt_ocl_unlock(brt_ocl *ocl, bool succeeded)
{
    pthread_mutex_unlock(&ocl->lock);
    return succeeded;
}

bool brt_ocl_leave(brt_ocl *ocl, bool succeeded, brt_error *error)
{
    if (succeeded && (++ocl->commands >= COMMANDS_PER_MARKER ||
                      atomic_load(&ocl->released_bytes) >= BYTES_PER_MARKER))
        succeeded = catch_up(ocl, error);
    else if (succeeded && ocl->unflushed_work >= BRT_WORK_PER_FLUSH)
        succeeded = brt_ocl_check(flush(ocl), "starting the device", error);
    return brt_ocl_unlock(ocl, succeeded);
}

bool brt_ocl_finish(brt_device *device, brt_error *error)
{
    brt_ocl *ocl = (brt_ocl *)device;
    if (has_waited_at_end)
        return true;
    return brt_ocl_check_process(ocl, error) &&
           brt_ocl_check(clFinish(ocl->queue), "running earlier calls", error) &&
           brt_check_launches(&ocl->watch, error);
}
