/* Fills a region. The driver can repeat a word through dense memory; anything else is a map. */
#include "ocl/ocl.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const unsigned char fill_text[] = {
#include "ocl/fill.inc"
    0};

enum { VALUE, TARGET, PARAMETERS };

/* The map for one size of element. It is kept, since programs are found by its address. */
typedef struct brt_filler {
    struct brt_filler *next;
    brt_kernel kernel;
    brt_parameter parameters[PARAMETERS];
    const char *lines[3];
    char definition[32];
} filler;

static filler *create_filler(size_t size, filler *next)
{
    filler *self = malloc(sizeof *self);
    if (!self)
        return NULL;
    brt_type type = {BRT_STRUCT, (unsigned)size};
    *self = (filler){
        .next = next,
        .kernel = {"streamFill", self->parameters, PARAMETERS, .cost = 1, .opencl = self->lines},
        .parameters = {{.name = "value", .role = BRT_ROLE_INPUT, .type = type},
                       {.name = "target", .role = BRT_ROLE_OUTPUT, .type = type}},
        .lines = {self->definition, (const char *)fill_text},
    };
    snprintf(self->definition, sizeof self->definition, "#define SIZE %zu", size);
    return self;
}

static const brt_kernel *find_filler(brt_ocl *ocl, size_t size, brt_error *error)
{
    if (!brt_ocl_enter(ocl, error))
        return NULL;
    filler *found = ocl->fillers;
    while (found && found->parameters[VALUE].type.size != size)
        found = found->next;
    if (!found && (found = create_filler(size, ocl->fillers)))
        ocl->fillers = found;
    pthread_mutex_unlock(&ocl->lock);
    if (!found)
        brt_describe(error, "out of memory");
    return found ? &found->kernel : NULL;
}

static bool fill_by_map(const brt_region *region, const void *element, brt_error *error)
{
    const brt_kernel *kernel = find_filler(brt_ocl_of(region->buffer), region->element_size, error);
    if (!kernel)
        return false;
    brt_record *record = __builtin_alloca(brt_record_size(kernel));
    *record = (brt_record){
        .kernel = kernel, .device = region->buffer->device, .binding_count = PARAMETERS};
    memcpy(record->extent, region->extent, sizeof record->extent);
    memcpy(record->range.extent, region->extent, sizeof record->extent);
    record->bindings[TARGET] = (brt_binding){.region = *region};
    record->bindings[VALUE] =
        (brt_binding){.region = brt_dense_region(region->element_size, (size_t[]){1, 1, 1, 1})};
    brt_follow_launch(record);

    brt_region *value = &record->bindings[VALUE].region;
    bool done =
        brt_region_allocate(value, record->device, element, error) && brt_ocl_map(record, error);
    brt_buffer_release(value->buffer);
    return done;
}

static bool fill_by_driver(const brt_region *region, const char *element, size_t period,
                           brt_error *error)
{
    brt_ocl *ocl = brt_ocl_of(region->buffer);
    size_t offset = region->offset * region->element_size;
    size_t bytes = brt_volume(region->extent) * region->element_size;
    char word[sizeof(cl_uint)];
    for (size_t i = 0; i < sizeof word; i++)
        word[i] = element[i % period];
    if ((offset | bytes) % sizeof word == 0)
        period = sizeof word;
    if (!brt_ocl_enter(ocl, error))
        return false;
    cl_int status;
    do
        status = clEnqueueFillBuffer(ocl->queue, region->buffer->memory, word, period, offset,
                                     bytes, 0, NULL, NULL);
    while (brt_ocl_make_room(ocl, status));
    return brt_ocl_leave(ocl, brt_ocl_check(status, "filling a buffer", error), error);
}

bool brt_ocl_fill(const brt_region *region, const void *element, brt_error *error)
{
    if (brt_is_dense(region->extent, region->pitch))
        for (size_t period = 1; period <= sizeof(cl_uint); period *= 2)
            if (brt_has_period(element, region->element_size, period))
                return fill_by_driver(region, element, period, error);
    return fill_by_map(region, element, error);
}
