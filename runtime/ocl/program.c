/* Builds programs, and keeps them in a hash table for the life of the process. */
#include "ocl/program.h"

#include "core/clock.h"
#include "core/observer.h"
#include "core/unload.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static bool compile(brt_ocl *ocl, const brt_specialisation *spec, cl_program *program,
                    brt_error *error)
{
    char *source = brt_ocl_source(spec, error);
    if (!source)
        return false;
    *program = brt_ocl_build(ocl, source, error);
    free(source);
    return *program;
}

static size_t size_of_kinds(const brt_specialisation *spec)
{
    size_t count = 0;
    for (int step = 0; step <= spec->producer_count; step++)
        count += (size_t)brt_spec_step(spec, step)->parameter_count;
    return count * sizeof(brt_kind);
}

/* Cuts the specialisation down to what the entry allows. A driver may take more local memory than
 * the text declares, but it shrinks with the group. */
static bool create_entry(brt_ocl *ocl, cl_program built, const char *name, brt_entry *entry,
                         brt_program *program, brt_error *error)
{
    size_t *group = &program->spec.group, room = ocl->gpu.limits.local_bytes;
    brt_gpu_code code;
    if (!brt_ocl_create_kernel(ocl, built, name, &entry->kernel, &code, error))
        return false;
    if (code.local_bytes > room && *group == 1)
        return BRT_FAIL(error, "it needs %zu bytes of local memory, but %s has %zu",
                        code.local_bytes, ocl->gpu.name, room);
    if (code.local_bytes > room)
        code.most_items = brt_min(code.most_items, *group * room / code.local_bytes);
    while (*group > brt_max(code.most_items, 1))
        *group /= 2;
    return true;
}

static bool create_entries(brt_ocl *ocl, cl_program built, brt_program *program, brt_error *error)
{
    static const char *const names[][BRT_MOST_ENTRIES] = {
        [BRT_REDUCE] = {"reduce_columns", "reduce_rows"},
        [BRT_SCAN] = {"scan"},
        [BRT_SORT] = {"sort_tiles", "merge_tiles", "count_digits", "sum_counts", "scatter"},
    };
    const brt_specialisation *spec = &program->spec;
    bool lacks_rows = spec->skeleton == BRT_REDUCE && spec->batch == 1;
    int most = lacks_rows ? BRT_ENTRY_ROWS : BRT_MOST_ENTRIES;
    for (int i = 0; i < most && names[spec->skeleton][i]; i++)
        if (!create_entry(ocl, built, names[spec->skeleton][i], &program->entries[i], program,
                          error))
            return false;
    return true;
}

static void release_entries(brt_program *program)
{
    for (int i = 0; i < BRT_MOST_ENTRIES; i++) {
        if (program->entries[i].kernel)
            clReleaseKernel(program->entries[i].kernel);
        program->entries[i].kernel = NULL;
    }
}

static bool check_abilities(const brt_ocl *ocl, const brt_kernel *kernel, brt_error *error)
{
    if (!brt_gpu_check_abilities(&ocl->gpu, kernel, error))
        return false;
    for (int i = 0; ocl->gpu.limits.needs_whole_words && i < kernel->parameter_count; i++) {
        const brt_parameter *parameter = &kernel->parameters[i];
        unsigned size = parameter->type.size;
        if (size > sizeof(cl_ushort) && size % sizeof(cl_uint) != 0 &&
            !brt_is_indexed(parameter->role))
            return BRT_FAIL(error,
                            "'%s' has elements of %u bytes, which the driver of %s garbles; pad "
                            "them to a multiple of 4, or use another device",
                            parameter->name, size, ocl->gpu.name);
    }
    return true;
}

typedef struct order {
    brt_ocl *ocl;
    brt_program *program;
} order;

/* The group size is part of the text, but only a built kernel tells the largest that it allows. */
static bool build(void *context, brt_error *error)
{
    brt_ocl *ocl = ((order *)context)->ocl;
    brt_program *program = ((order *)context)->program;
    for (int step = 0; step <= program->spec.producer_count; step++)
        if (!check_abilities(ocl, brt_spec_step(&program->spec, step), error))
            return false;
    for (;;) {
        brt_specialisation tried = program->spec;
        cl_program built = NULL;
        bool succeeded = compile(ocl, &program->spec, &built, error) &&
                         create_entries(ocl, built, program, error);
        if (built)
            clReleaseProgram(built);
        if (succeeded && program->spec.group == tried.group)
            return true;
        release_entries(program);
        if (!succeeded)
            return false;
    }
}

static bool is_built_for(const brt_program *program, const brt_specialisation *wanted)
{
    const brt_specialisation *own = &program->asked;
    return own->kernel == wanted->kernel && own->producer_count == wanted->producer_count &&
           own->skeleton == wanted->skeleton && own->wide == wanted->wide &&
           own->depth == wanted->depth && own->group == wanted->group &&
           own->batch == wanted->batch && own->pack == wanted->pack &&

           memcmp(&own->sort, &wanted->sort, sizeof own->sort) == 0 &&
           memcmp(own->producers, wanted->producers, sizeof own->producers) == 0 &&
           memcmp(own->kinds, wanted->kinds, size_of_kinds(wanted)) == 0;
}

/* Queued launches hold their own counts on the entries. */
void brt_ocl_drop_stale_programs(brt_ocl *ocl)
{
    unsigned unloads = brt_count_unloads();
    if (ocl->unloads == unloads)
        return;
    ocl->unloads = unloads;
    brt_gpu_drop_programs(&ocl->gpu);
    for (int i = 0; i < BRT_PROGRAM_BUCKETS; i++) {
        for (brt_program *program; (program = ocl->programs[i]);) {
            ocl->programs[i] = program->next;
            release_entries(program);
            free(program);
        }
    }
}

static size_t item_elements(const brt_specialisation *spec)
{
    return spec->batch * brt_max(spec->pack, 1);
}

/* The most that an item takes. Each call of an element function in the skeleton's text is inlined,
 * and may keep its own arrays. */
static size_t private_bytes(const brt_specialisation *spec)
{
    enum { OWN_BYTES = 256, REDUCTION_CALLS = 4 };
    size_t bytes = 0, calls = item_elements(spec) + (spec->batch > 1);
    for (int step = 0; step <= spec->producer_count; step++)
        bytes += brt_spec_step(spec, step)->private_bytes;
    return OWN_BYTES + bytes * calls * (brt_is_reduction(spec->kernel) ? REDUCTION_CALLS : 1);
}

static void estimate_work(brt_program *program)
{
    const brt_specialisation *spec = &program->spec;
    size_t cost = 1;
    for (int step = 0; step <= spec->producer_count; step++) {
        const brt_kernel *kernel = brt_spec_step(spec, step);
        program->loops |= kernel->flags & BRT_KERNEL_LOOPS;
        cost += (size_t)kernel->cost;
    }
    program->group_work =
        cost * (program->loops ? BRT_ASSUMED_TRIPS : 1) * spec->group * item_elements(spec);
}

brt_program *brt_ocl_program(brt_ocl *ocl, const brt_specialisation *spec, brt_error *error)
{
    brt_program **bucket =
        &ocl->programs[(uintptr_t)spec->kernel / sizeof(brt_kernel) % BRT_PROGRAM_BUCKETS];
    for (brt_program *known = *bucket; known; known = known->next)
        if (is_built_for(known, spec))
            return known;

    size_t kinds_size = size_of_kinds(spec);
    brt_program *program = calloc(1, sizeof *program + 2 * kinds_size);
    if (!program) {
        brt_describe(error, "out of memory");
        return NULL;
    }
    program->spec = program->asked = *spec;
    program->asked.kinds = memcpy((char *)program->kinds + kinds_size, spec->kinds, kinds_size);
    program->spec.kinds = memcpy(program->kinds, spec->kinds, kinds_size);
    size_t most =
        brt_min(ocl->gpu.limits.group, ocl->gpu.limits.private_bytes / private_bytes(spec));
    while (program->spec.group > brt_max(most, 1))
        program->spec.group /= 2;
    brt_fit_arguments(&program->spec, ocl->gpu.limits.argument_bytes);
    double start = brt_seconds();
    bool built = brt_ocl_contain(build, &(order){ocl, program}, error);
    brt_observe_build(start);
    if (!built) {
        free(program);
        return NULL;
    }
    estimate_work(program);
    program->next = *bucket;
    return *bucket = program;
}

size_t brt_fit_group(const brt_ocl *ocl, size_t group, size_t item_bytes)
{
    while (group > 1 &&
           group * item_bytes > brt_min(ocl->gpu.limits.local_bytes, BRT_PROMISED_LOCAL_BYTES))
        group /= 2;
    return group;
}
