/* Opens the CPU as a device. Its calls have all run by the time they return. */
#include "core/device.h"
#include "core/machine.h"
#include "cpu/cpu.h"

#include <fenv.h>
#include <stdio.h>
#include <stdlib.h>
#ifdef __SSE__
#include <xmmintrin.h>
#endif

/* Every call asks, so this is one instruction. Other processors seldom have such traps. */
static bool are_traps_on(void)
{
#ifdef __SSE__
    return _MM_GET_EXCEPTION_MASK() != _MM_MASK_MASK;
#else
    return false;
#endif
}

/* Lanes that a branch leaves out still compute, so the program's floating-point traps are held off
 * while a kernel runs. */
#define RETURN_WITHOUT_TRAPS(call)                                                                 \
    if (!are_traps_on())                                                                           \
        return call;                                                                               \
    fenv_t environment;                                                                            \
    feholdexcept(&environment);                                                                    \
    bool done = call;                                                                              \
    fesetenv(&environment);                                                                        \
    return done

static bool map(const brt_record *record, brt_error *error)
{
    RETURN_WITHOUT_TRAPS(brt_cpu_map(record, error));
}

static bool fold(const brt_record *record, const brt_fold *step, brt_error *error)
{
    RETURN_WITHOUT_TRAPS(brt_cpu_fold(record, step, error));
}

static bool scan(const brt_record *record, const brt_scan *work, brt_error *error)
{
    RETURN_WITHOUT_TRAPS(brt_cpu_scan(record, work, error));
}

static bool finish(brt_device *device, brt_error *error)
{
    (void)device;
    (void)error;
    return true;
}

static bool can_fuse(const brt_record *record)
{
    (void)record;
    return true;
}

static void forked(brt_device *device)
{
    brt_pool_forked(brt_cpu_pool(device));
}

static const brt_backend backend = {
    .name = "cpu",
    .allocate = brt_cpu_allocate,
    .release = brt_cpu_release,
    .upload = brt_cpu_upload,
    .download = brt_cpu_download,
    .copy = brt_cpu_copy,
    .fill = brt_cpu_fill,
    .can_fuse = can_fuse,
    .map = map,
    .fold = fold,
    .scan = scan,
    .sort = brt_cpu_sort,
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
    if (!brt_device_init(&cpu->device, &backend, error)) {
        free(cpu);
        return NULL;
    }
    snprintf(cpu->device.identity, BRT_IDENTITY_SIZE, "%s\n%d %d", brt_cpu_model().text, (int)isa,
             threads);
    brt_cpu_init_spares(&cpu->device);
    cpu->isa = isa;
    cpu->cache_bytes = (size_t)threads * brt_core_cache_bytes();
    brt_pool_init(&cpu->pool, threads);
    return &cpu->device;
}
