/* Opens the CPU as a device. Its calls have all run by the time they return. */
#include "core/device.h"
#include "core/machine.h"
#include "core/thread.h"
#include "cpu/cpu.h"

#include <fenv.h>
#include <stdio.h>
#include <stdlib.h>
#ifdef __SSE__
#include <xmmintrin.h>
#endif

enum {
    SMALL_FRAME_BYTES = 16 << 10,
    RUNTIME_STACK_BYTES = 128 << 10, /* for scratch memory and the frames above a span function */
};

/* Every call asks, so this is one instruction. Other processors seldom have such traps. */
static bool are_traps_on(void)
{
#ifdef __SSE__
    return _MM_GET_EXCEPTION_MASK() != _MM_MASK_MASK;
#else
    return false;
#endif
}

/* A map, unless it has one of the other two. */
typedef struct launch {
    const brt_record *record;
    const brt_reduction_step *step;
    const brt_scan *scan;
} launch;

static inline bool run(const launch *self, brt_error *error)
{
    if (self->record->pushing)
        return brt_cpu_push(self->record, error);
    return self->step   ? brt_cpu_reduce(self->record, self->step, error)
           : self->scan ? brt_cpu_scan(self->record, self->scan, error)
                        : brt_cpu_map(self->record, error);
}

/* Lanes that a branch leaves out still compute, so the program's floating-point traps are held off
 * while a kernel runs. */
static inline bool run_without_traps(void *self, brt_error *error)
{
    if (!are_traps_on())
        return run(self, error);
    fenv_t environment;
    feholdexcept(&environment);
    bool done = run(self, error);
    fesetenv(&environment);
    return done;
}

/* Each lane of a gang has the kernel's arrays on the stack. */
static bool overflows_stack(const brt_record *record)
{
    size_t bytes = record->kernel->private_bytes * (size_t)brt_cpu_choose_form(record).gang;
    return bytes > SMALL_FRAME_BYTES && bytes + RUNTIME_STACK_BYTES > brt_free_stack_bytes();
}

static inline bool start(launch *self, brt_error *error)
{
    return self->record->kernel->private_bytes > 0 && overflows_stack(self->record)
               ? brt_run_apart(run_without_traps, self, error)
               : run_without_traps(self, error);
}

static bool map(const brt_record *record, brt_error *error)
{
    return start(&(launch){.record = record}, error);
}

static bool reduce(const brt_record *record, const brt_reduction_step *step, brt_error *error)
{
    return start(&(launch){record, .step = step}, error);
}

static bool scan(const brt_record *record, const brt_scan *work, brt_error *error)
{
    return start(&(launch){record, .scan = work}, error);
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
    .reduce = reduce,
    .scan = scan,
    .push = map,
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
    brt_cpu_init_buffer_pool(&cpu->device);
    cpu->isa = isa;
    cpu->cache_bytes = (size_t)threads * brt_core_cache_bytes();
    brt_pool_init(&cpu->pool, threads);
    return &cpu->device;
}
