/* Start-up: reads BRT_RUNTIME, opens the device, and sees it through fork and exit. */
#include "core/device.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

static pthread_once_t started = PTHREAD_ONCE_INIT;
static _Atomic(brt_device *) default_device;
static brt_error start_error;

const char *brt_setting(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static bool is_old_gpu_name(const char *name)
{
    static const char *const old_names[] = {"ogl", "dx9", "ctm", "cal"};
    for (size_t i = 0; i < sizeof old_names / sizeof *old_names; i++)
        if (strcasecmp(name, old_names[i]) == 0)
            return true;
    return false;
}

static brt_device *open_device(const char *name, brt_error *error)
{
    if (!name || strcasecmp(name, "cpu") == 0)
        return brt_cpu_open(error);
    if (is_old_gpu_name(name)) {
        fprintf(stderr, "brook: note: BRT_RUNTIME=%s now means ocl\n", name);
    } else if (strcasecmp(name, "ocl") != 0) {
        brt_describe(error, "unknown BRT_RUNTIME '%s'; the runtimes are cpu and ocl", name);
        return NULL;
    }
#ifdef HAVE_OPENCL
    return brt_ocl_open(error);
#else
    brt_describe(error, "BRT_RUNTIME is '%s', but libbrook was built without OpenCL", name);
    return NULL;
#endif
}

static void enter_child(void)
{
    brt_buffers_unlock();
    brt_device *device = atomic_load(&default_device);
    if (device)
        device->backend->forked(device);
}

static void start(void)
{
    pthread_atfork(brt_buffers_lock, brt_buffers_unlock, enter_child);
    atomic_store(&default_device, open_device(brt_setting("BRT_RUNTIME"), &start_error));
}

brt_device *brt_default_device(brt_error *error)
{
    brt_device *device = atomic_load_explicit(&default_device, memory_order_acquire);
    if (device)
        return device;
    pthread_once(&started, start);
    device = atomic_load(&default_device);
    if (!device)
        *error = start_error;
    return device;
}

static bool finish(brt_error *error)
{
    brt_device *device = atomic_load(&default_device);
    return !device || device->backend->finish(device, error);
}

void brt_finish(void)
{
    brt_error error;
    if (!finish(&error))
        brt_report((brt_site){0}, &error, "brt_finish");
}

/* Nobody is left to read the results, so their failure is of no interest. */
static void finish_quietly(void)
{
    brt_error ignored;
    finish(&ignored);
}

void brt_finish_at_exit(void)
{
    atexit(finish_quietly);
}
