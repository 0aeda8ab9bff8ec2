/* Launches whose arguments exceed the device's room for them, which may be only 1024 bytes. Their
 * values spill into one buffer. If the pointers alone are too many, the streams are copied into one
 * pool as well, and those that are written are copied back. */
#include "ocl/operands.h"

#include <string.h>

enum {
    SKELETON_BYTES = 160, /* the most that a skeleton takes for itself */
    LEAST_BYTES = 8,      /* 1024 bytes are promised to hold only 128 arguments */
    MOST_ALIGNMENT = 32,
    MOST_STREAM_SLOTS = 4,
};

static size_t append(size_t used, size_t size)
{
    size_t alignment = brt_min(size & -size, MOST_ALIGNMENT);
    return brt_round_up(used, brt_max(alignment, LEAST_BYTES)) + size;
}

/* Follows brt_pass_values. */
static size_t append_operand(size_t used, const brt_parameter *parameter, brt_kind kind, bool wide)
{
    size_t index4 = wide ? sizeof(cl_ulong4) : sizeof(cl_uint4);
    if (kind == BRT_KIND_CONSTANT)
        return append(used, parameter->type.size);
    if (!brt_takes_pointer(kind))
        return used;
    used = append(used, sizeof(cl_ulong));
    if (!brt_is_in_memory(kind))
        return append(append(used, sizeof(cl_ulong)), sizeof(cl_uint4)) + sizeof(cl_uint4);
    return append(used, index4) + (kind == BRT_KIND_RESIZED ? 2 * index4 + sizeof(cl_uint4) : 0);
}

void brt_fit_arguments(brt_specialisation *spec, size_t room)
{
    size_t all = SKELETON_BYTES, pointers = SKELETON_BYTES + sizeof(cl_ulong);
    const brt_kind *kind = spec->kinds;
    for (int step = 0; step <= spec->producer_count; step++) {
        const brt_kernel *kernel = brt_spec_step(spec, step);
        for (int i = 0; i < kernel->parameter_count; i++, kind++) {
            all = append_operand(all, &kernel->parameters[i], *kind, spec->wide);
            pointers += brt_takes_pointer(*kind) ? sizeof(cl_ulong) : 0;
        }
    }
    spec->spills = all > room;
    spec->pools = spec->spills && pointers > room;
    spec->wide |= spec->pools;
}

typedef struct operand {
    const brt_parameter *parameter;
    brt_kind kind;
    const brt_region *home;
    brt_binding binding; /* whose region is `home`, or its copy in the pool */
} operand;

typedef struct spill {
    operand *first, *end;
    size_t value_bytes;
    brt_buffer *pool;
} spill;

static spill list_operands(operand *operands, const brt_steps *steps, const brt_kind *kinds)
{
    spill self = {operands, operands, 0, NULL};
    for (int step = 0; step < steps->count; step++) {
        const brt_record *record = steps->records[step];
        for (int i = 0; i < record->binding_count; i++) {
            const brt_parameter *parameter = &record->kernel->parameters[i];
            const brt_binding *binding = &record->bindings[i];
            if (kinds[i] == BRT_KIND_CONSTANT)
                self.value_bytes += brt_round_up(parameter->type.size, BRT_SPILL_SLOT);
            else if (brt_takes_pointer(kinds[i]))
                self.value_bytes += MOST_STREAM_SLOTS * BRT_SPILL_SLOT;
            else
                continue;
            *self.end++ = (operand){parameter, kinds[i], &binding->region, *binding};
        }
        kinds += record->kernel->parameter_count;
    }
    return self;
}

/* Outputs go in too, as a launch may leave some of their elements alone. */
static bool fill_pool(spill *self, brt_ocl *ocl, brt_error *error)
{
    size_t bytes = 0, streams = 0;
    for (operand *each = self->first; each < self->end; each++) {
        if (!brt_takes_pointer(each->kind))
            continue;
        size_t size = each->home->element_size;
        brt_region *copy = &each->binding.region;
        *copy = brt_dense_region(size, each->home->extent);
        copy->offset = brt_round_up(brt_divide_up(bytes, size), BRT_LOAD_BYTES);
        bytes = brt_round_up((copy->offset + brt_volume(copy->extent)) * size, sizeof(cl_uint));
        streams++;
    }
    if (bytes > ocl->gpu.limits.buffer_bytes)
        return BRT_FAIL(error,
                        "its %zu streams are too many for %s to take one by one, and together they "
                        "have %zu bytes, but its largest buffer has %zu",
                        streams, ocl->gpu.name, bytes, ocl->gpu.limits.buffer_bytes);
    self->pool = brt_buffer_create(&ocl->gpu.device, bytes, NULL, error);
    bool filled = self->pool;
    for (operand *each = self->first; filled && each < self->end; each++) {
        each->binding.region.buffer = self->pool;
        if (brt_takes_pointer(each->kind) && brt_volume(each->home->extent) > 0)
            filled = brt_ocl_queue_copy(&each->binding.region, each->home, error);
    }
    return filled;
}

static bool empty_pool(const spill *self, brt_error *error)
{
    for (const operand *each = self->first; each < self->end; each++)
        if (brt_is_written(each->parameter->role) && brt_volume(each->home->extent) > 0 &&
            !brt_ocl_queue_copy(each->home, &each->binding.region, error))
            return false;
    return true;
}

static bool queue(const spill *self, brt_ocl *ocl, brt_launch *launch, size_t groups,
                  brt_error *error)
{
    char values[self->value_bytes + 1];
    launch->spill = memset(values, 0, sizeof values);
    if (self->pool)
        brt_pass_memory(launch, self->pool);
    for (const operand *each = self->first; each < self->end; each++) {
        if (!self->pool && brt_takes_pointer(each->kind))
            brt_pass_memory(launch, each->home->buffer);
        brt_pass_values(launch, each->parameter, &each->binding, each->kind);
    }
    size_t bytes = (size_t)(launch->spill - values);
    launch->spill = NULL;
    brt_buffer *buffer = brt_buffer_create(&ocl->gpu.device, bytes, values, error);
    if (!buffer)
        return false;
    brt_pass_memory(launch, buffer);
    bool queued = brt_launch_queue(ocl, launch, groups, error);
    brt_buffer_release(buffer);
    return queued;
}

bool brt_launch_spilled(brt_ocl *ocl, brt_launch *launch, const brt_steps *steps, size_t groups,
                        brt_error *error)
{
    operand operands[steps->parameter_count];
    spill self = list_operands(operands, steps, launch->program->kinds);
    if (!launch->program->spec.pools)
        return queue(&self, ocl, launch, groups, error);
    bool done = fill_pool(&self, ocl, error) && queue(&self, ocl, launch, groups, error) &&
                empty_pool(&self, error);
    brt_buffer_release(self.pool);
    return done;
}
