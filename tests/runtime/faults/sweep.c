/* sweep SOURCE [STEP...]: for each step and every n, fails the nth call of the source, which is
 * `heap` or `driver`. Then the step must run cleanly, and leave nothing more behind than without a
 * fault. With the source `none`, each step just runs. */
#include "core/device.h"
#include "core/recipe.h"
#include "heap.h"
#include "trial.h"

#ifdef HAVE_OPENCL
#include "driver.h"
#include "ocl/ocl.h"
#include "ocl/sort.h"
#endif

#include <brook/private/call.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct census {
    size_t blocks, mapped, objects;
} census;

/* A trial that starts the runtime takes a process of its own, so this is shared memory. */
static struct {
    census clean;
    outcome last;
} * shared;

#ifdef HAVE_OPENCL
static brt_ocl *started_ocl(void)
{
    brt_device *device = brt_started_device();
    return device && device->backend->builds_kernels ? (brt_ocl *)device : NULL;
}

void hasten(void)
{
    brt_ocl *ocl = started_ocl();
    if (!ocl)
        return;
    ocl->staging.unstaged_bytes = (size_t)1 << 30;
    ocl->released_bytes = (size_t)1 << 30;
}

static void limit_launches(void)
{
    brt_error ignored;
    const char *items = getenv("LIMIT_ITEMS");
    if (items && brt_default_device(&ignored))
        started_ocl()->gpu.limits.launch_items = strtoul(items, NULL, 10);
}

static void empty_ocl(void)
{
    brt_ocl *ocl = started_ocl();
    if (!ocl)
        return;
    brt_gpu_drop_stale_programs(&ocl->gpu);
    while (ocl->sorts) {
        brt_sort_program *program = ocl->sorts;
        ocl->sorts = program->next;
        for (int entry = 0; entry < BRT_SORT_ENTRIES; entry++)
            clReleaseKernel(program->entries[entry].kernel);
        free(program);
    }
    if (ocl->marker)
        clReleaseEvent(ocl->marker);
    ocl->marker = NULL;
    ocl->commands = 0;
    ocl->unflushed_work = 0;
    ocl->has_launched = false;
}
#else
void hasten(void)
{
}
static void limit_launches(void)
{
}
static void empty_ocl(void)
{
}
static size_t driver_count_objects(void)
{
    return 0;
}
#endif

void forget_programs(void)
{
    brt_unload();
}

static census take_census(void)
{
    return (census){heap_count_blocks(), heap_count_mapped(), driver_count_objects()};
}

/* Gives up all that the runtime keeps for later, but for one spare buffer: with that it retries. */
static census purge(void)
{
    forget_programs();
    empty_ocl();
    brt_buffer_pool_drain(&brt_started_device()->buffer_pool);
    brt_error ignored;
    brt_buffer_release(brt_buffer_create(brt_started_device(), 1, NULL, &ignored));
    glob_t entries;
    if (glob("cache/*", 0, NULL, &entries) == 0) {
        for (size_t i = 0; i < entries.gl_pathc; i++)
            unlink(entries.gl_pathv[i]);
        globfree(&entries);
    }
    return take_census();
}

static void attempt(const step *which, fault plan)
{
    census wanted = take_census(), left;
    shared->last = run_trial(which, plan);
    if (brt_started_device()) {
        run_trial(which, (fault){0});
        left = purge();
        if (plan.nth == 0)
            shared->clean = left;
        wanted = shared->clean;
    } else {
        left = take_census();
    }
    if (left.blocks > wanted.blocks || left.mapped > wanted.mapped || left.objects > wanted.objects)
        stop("failing call %d has leaked %zd blocks, %zd mapped bytes and %zd objects", plan.nth,
             left.blocks - wanted.blocks, left.mapped - wanted.mapped,
             left.objects - wanted.objects);
}

static void attempt_in_child(const step *which, fault plan)
{
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        attempt(which, plan);
        exit(0);
    }
    int status;
    if (waitpid(child, &status, 0) != child || status != 0) {
        fprintf(stderr, "step '%s' ended badly after call %d failed\n", which->name, plan.nth);
        exit(1);
    }
}

static void sweep(const step *which, const fault *kinds)
{
    void (*try)(const step *, fault) = which == steps ? attempt_in_child : attempt;
    int faults = 0, reported = 0;
    try(which, (fault){0});
    for (; kinds->status != 0; kinds++) {
        for (fault plan = *kinds; try(which, plan), shared->last.struck; plan.nth++) {
            faults++;
            reported += shared->last.reported;
        }
    }
    printf("%s: %d faults, %d reported\n", which->name, faults, reported);
}

/* The list ends with a status of 0. */
static const fault *choose_source(const char *name)
{
    static const fault of_heap[] = {{1, 1, false}, {1, 1, true}, {0}}, none[] = {{0}};
    if (strcmp(name, "heap") == 0) {
        heap_set_hook(next_status);
        return of_heap;
    }
#ifdef HAVE_OPENCL
    static const fault of_driver[] = {{1, CL_OUT_OF_RESOURCES, false},
                                      {1, CL_OUT_OF_HOST_MEMORY, false},
                                      {1, CL_OUT_OF_HOST_MEMORY, true},
                                      {0}};
    if (strcmp(name, "driver") == 0) {
        driver_set_hook(next_status);
        return of_driver;
    }
#endif
    return strcmp(name, "none") == 0 ? none : NULL;
}

int main(int count, char **words)
{
    shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    const fault *kinds = count > 1 ? choose_source(words[1]) : NULL;
    if (!kinds || shared == MAP_FAILED)
        return 2;
    setenv("BRT_CACHE_DIR", "cache", 1);
    limit_launches();
    int found = 0;
    for (const step *each = steps; each->name; each++) {
        bool is_wanted = count == 2;
        for (int i = 2; i < count; i++)
            is_wanted |= strcmp(words[i], each->name) == 0;
        if (is_wanted)
            sweep(each, kinds);
        found += is_wanted;
    }
    return found < count - 2 ? 2 : 0;
}
