/* Fills and copies as maps. The driver has its own for some of them, which need no program but are
 * several times slower on a GPU. */
#include "ocl/ocl.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const unsigned char move_text[] = {
#include "ocl/move.inc"
    0};

enum { SOURCE, TARGET, PARAMETERS };
enum { LEAST_MAPPED_BYTES = 4 << 20 };

/* The map for one size of element, from a constant or an input. It is kept, since programs are
 * found by its address. */
typedef struct brt_mover {
    struct brt_mover *next;
    brt_kernel kernel;
    brt_parameter parameters[PARAMETERS];
    const char *lines[3];
    char definitions[64];
} mover;

static mover *create_mover(size_t size, brt_role role, mover *next)
{
    mover *self = malloc(sizeof *self);
    if (!self)
        return NULL;
    brt_type type = {BRT_STRUCT, (unsigned)size};
    *self = (mover){
        .next = next,
        .kernel = {"move", self->parameters, PARAMETERS, .cost = 1, .opencl = self->lines},
        .parameters = {{.name = "source", .role = role, .type = type},
                       {.name = "target", .role = BRT_ROLE_OUTPUT, .type = type}},
        .lines = {self->definitions, (const char *)move_text},
    };
    snprintf(self->definitions, sizeof self->definitions, "#define SIZE %zu\n#define COPIES %d",
             size, role == BRT_ROLE_INPUT);
    return self;
}

static const brt_kernel *find_mover(brt_ocl *ocl, size_t size, brt_role role, brt_error *error)
{
    if (!brt_ocl_enter(ocl, error))
        return NULL;
    mover *found = ocl->movers;
    while (found &&
           (found->parameters[SOURCE].type.size != size || found->parameters[SOURCE].role != role))
        found = found->next;
    if (!found && (found = create_mover(size, role, ocl->movers)))
        ocl->movers = found;
    if (brt_ocl_unlock(ocl, found))
        return &found->kernel;
    brt_describe(error, "out of memory");
    return NULL;
}

static bool move_by_map(const brt_region *target, brt_binding source, brt_error *error)
{
    const brt_kernel *kernel = find_mover(brt_ocl_of(target->buffer), target->element_size,
                                          source.host ? BRT_ROLE_CONSTANT : BRT_ROLE_INPUT, error);
    if (!kernel)
        return false;
    brt_record *record = __builtin_alloca(sizeof *record + PARAMETERS * sizeof source);
    *record = (brt_record){
        .kernel = kernel, .device = target->buffer->device, .binding_count = PARAMETERS};
    memcpy(record->extent, target->extent, sizeof record->extent);
    memcpy(record->range.extent, target->extent, sizeof record->extent);
    record->bindings[SOURCE] = source;
    record->bindings[TARGET] = (brt_binding){.region = *target};
    brt_follow_launch(record);
    return brt_ocl_map(record, error);
}

static bool is_worth_a_map(const brt_region *region)
{
    return !brt_ocl_of(region->buffer)->limits.shares_memory &&
           brt_region_bytes(region) >= LEAST_MAPPED_BYTES;
}

bool brt_ocl_copy(const brt_region *target, const brt_region *source, brt_error *error)
{
    if ((brt_has_gaps(target) || brt_has_gaps(source)) && is_worth_a_map(target))
        return move_by_map(target, (brt_binding){.region = *source}, error);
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
    return is_worth_a_map(&line) ? move_by_map(&line, (brt_binding){.host = word}, error)
                                 : fill_by_driver(&line, word, error);
}

bool brt_ocl_fill(const brt_region *region, const void *element, brt_error *error)
{
    for (size_t period = 1; !brt_has_gaps(region) && period <= sizeof(cl_uint); period *= 2)
        if (brt_has_period(element, region->element_size, period))
            return fill_periodic(region, element, period, error);
    return move_by_map(region, (brt_binding){.host = (void *)element}, error);
}
