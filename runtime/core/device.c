/* Start-up: reads BRT_RUNTIME, opens the device, and sees it through fork and exit. */
#include "core/device.h"

#include "core/checking.h"
#include "core/observer.h"
#include "core/request.h"
#include "core/setting.h"
#include "core/unload.h"

#include <brook/private/cxx.h>
#include <brook/private/devices.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static pthread_once_t started = PTHREAD_ONCE_INIT;
static _Atomic(brt_device *) default_device;
static brt_error start_error;

/* The argument of `start`, which pthread_once cannot pass. NULL leaves it to the environment. */
static _Thread_local const brt_device_choice *choice;

bool brt_device_init(brt_device *device, const brt_backend *backend, brt_error *error)
{
    device->backend = backend;
    brt_cache_init(&device->cache);
    return brt_tuner_init(&device->tuner, error);
}

static bool is_old_gpu_name(const char *name)
{
    static const char *const old_names[] = {"ogl", "dx9", "ctm", "cal"};
    for (size_t i = 0; i < sizeof old_names / sizeof *old_names; i++)
        if (strcasecmp(name, old_names[i]) == 0)
            return true;
    return false;
}

/* The backend's own name, or NULL. */
static const char *backend_name(const char *name)
{
    if (!name || strcasecmp(name, "cpu") == 0)
        return "cpu";
    return strcasecmp(name, "ocl") == 0 || is_old_gpu_name(name) ? "ocl" : NULL;
}

/* `source` says where the name came from. */
static brt_device *open_device(const char *source, brt_device_choice wanted, brt_error *error)
{
    const char *backend = backend_name(wanted.runtime);
    if (!backend) {
        brt_describe(error, "unknown %s '%s'; the runtimes are cpu and ocl", source,
                     wanted.runtime);
        return NULL;
    }
    if (strcmp(backend, "cpu") == 0)
        return brt_cpu_open(error);
    if (is_old_gpu_name(wanted.runtime))
        fprintf(stderr, "brook: note: %s=%s now means ocl\n", source, wanted.runtime);
#ifdef HAVE_OPENCL
    return brt_ocl_open(wanted.queue, error);
#else
    brt_describe(error, "%s is '%s', but libbrook was built without OpenCL", source,
                 wanted.runtime);
    return NULL;
#endif
}

brt_device *brt_open_backend(const char *name, brt_error *error)
{
    return open_device("the backend", (brt_device_choice){.runtime = name}, error);
}

void brt_device_forked(brt_device *device)
{
    if (!device)
        return;
    brt_buffer_pool_forked(&device->buffer_pool);
    brt_tuner_forked(&device->tuner);
    device->backend->forked(device);
}

static void enter_child(void)
{
    brt_buffers_unlock();
    brt_device_forked(atomic_load(&default_device));
}

static void start(void)
{
    pthread_atfork(brt_buffers_lock, brt_buffers_unlock, enter_child);
    brt_watch_for_exit();
    if (!brt_choose_checking(&start_error) || !brt_choose_fusion(&start_error) ||
        !brt_choose_observers(&start_error))
        return;
    brt_device_choice environment = {.runtime = brt_setting("BRT_RUNTIME")};
    brt_device *device = choice ? open_device("runtime", *choice, &start_error)
                                : open_device("BRT_RUNTIME", environment, &start_error);
    if (device)
        brt_observe(device);
    atomic_store(&default_device, device);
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

brt_device *brt_started_device(void)
{
    return atomic_load(&default_device);
}

brt_device *brt_choose_device(brt_device_choice wanted, brt_error *error)
{
    choice = &wanted;
    brt_device *device = brt_default_device(error);
    choice = NULL;
    const char *backend = backend_name(wanted.runtime);
    if (!device || (backend && strcmp(backend, device->backend->name) == 0))
        return device;
    brt_describe(error, "the runtime has already started on %s", device->backend->name);
    return NULL;
}

void brt_start(brt_site site, const char *runtime)
{
    brt_error error;
    if (!(runtime ? brt_choose_device((brt_device_choice){.runtime = runtime}, &error)
                  : brt_default_device(&error)))
        brt_report(site, &error, "initialize");
}

const char *brt_runtime_name(void)
{
    brt_error ignored;
    const brt_device *device = brt_default_device(&ignored);
    return device ? device->backend->name : NULL;
}

void brt_print_devices(void)
{
    puts("BRT_RUNTIME=cpu (default)");
    brt_cpu_print_choices();
    puts("BRT_RUNTIME=ocl");
#ifdef HAVE_OPENCL
    brt_ocl_print_choices();
#else
    puts("  libbrook was built without OpenCL. Install OpenCL's headers and loader (on Debian and\n"
         "  Ubuntu, ocl-icd-opencl-dev) and a driver, then configure and build Brook again.");
#endif
}

static bool finish(brt_error *error)
{
    brt_device *device = atomic_load(&default_device);
    return !device || device->backend->finish(device, error);
}

void brt_finish(void)
{
    brt_flush_recipes();
    brt_report_late_failures();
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
