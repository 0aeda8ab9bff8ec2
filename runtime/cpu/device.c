/* Opens the CPU as a device. Its calls have all run by the time they return. */
#include "cpu/cpu.h"
#include "cpu/machine.h"

#include <stdlib.h>

static bool finish(brt_device *device, brt_error *error)
{
    (void)device;
    (void)error;
    return true;
}

/* The workers stayed with the parent. */
static void forked(brt_device *device)
{
    brt_pool *pool = brt_cpu_pool(device);
    brt_pool_init(pool, pool->threads);
}

static const brt_backend backend = {
    .name = "cpu",
    .allocate = brt_cpu_allocate,
    .release = brt_cpu_release,
    .clear = brt_cpu_clear,
    .upload = brt_cpu_upload,
    .download = brt_cpu_download,
    .copy = brt_cpu_copy,
    .map = brt_cpu_map,
    .fold = brt_cpu_fold,
    .scan = brt_cpu_scan,
    .finish = finish,
    .forked = forked,
};

brt_device *brt_cpu_open(brt_error *error)
{
    brt_isa isa;
    int threads;
    if (!brt_choose_isa(&isa, error) || !brt_choose_threads(&threads, error))
        return NULL;
    brt_cpu *cpu = malloc(sizeof *cpu);
    if (!cpu) {
        brt_describe(error, "out of memory");
        return NULL;
    }
    cpu->device.backend = &backend;
    cpu->isa = isa;
    brt_pool_init(&cpu->pool, threads);
    return &cpu->device;
}
