/* Decides which recipes a call absorbs, and whether it becomes one itself. Either way it computes
 * the same values, so these are only matters of speed and memory. */
#include "core/checking.h"
#include "core/request.h"
#include "core/setting.h"

#include <stdint.h>

enum {
    /* Beyond this the stores hardly show, and computing a result twice would. */
    MOST_DEFERRED_COST = 256,
    /* OpenCL promises 1024 bytes of arguments, and a launch needs some of its own. */
    MOST_ARGUMENT_BYTES = 768,
    STREAM_BYTES = 48,
    RESIZED_BYTES = 128,
    ARGUMENT_ALIGNMENT = 16,
};

static bool enabled = true;

bool brt_choose_fusion(brt_error *error)
{
    bool is_valid = brt_read_switch("BRT_FUSION", &enabled, error);
    enabled &= !brt_checking;
    return is_valid;
}

/* The stream that the call reads through an argument, or NULL. */
static brt_window *source_of(const brt_request *request, int index)
{
    bool is_written = brt_is_written(request->kernel->parameters[index].role);
    return is_written ? NULL : request->arguments[index].stream;
}

static bool has_recipe(brt_window *stream)
{
    return stream && brt_has_recipe(stream->storage->buffer);
}

/* The call by itself, with its arguments as OpenCL would pass them. */
static brt_weight weigh(const brt_request *request, const size_t extent[BRT_RANK])
{
    const brt_kernel *kernel = request->kernel;
    brt_weight weight = {.steps = 1, .cost = (size_t)kernel->cost};
    for (int i = 0; i < brt_argument_count(kernel); i++) {
        const brt_parameter *parameter = &kernel->parameters[i];
        brt_window *stream = request->arguments[i].stream;
        if (parameter->role == BRT_ROLE_CONSTANT)
            weight.argument_bytes += brt_round_up(parameter->type.size, ARGUMENT_ALIGNMENT);
        else if (stream && brt_is_input(parameter->role) && !brt_same(stream->box.extent, extent))
            weight.argument_bytes += RESIZED_BYTES;
        else
            weight.argument_bytes += STREAM_BYTES;
    }
    return weight;
}

/* Whether every element that the call reads of the storage is the one at its own position. */
static bool reads_in_step(const brt_request *request, const brt_storage *storage,
                          const size_t extent[BRT_RANK])
{
    for (int i = 0; i < brt_argument_count(request->kernel); i++) {
        brt_window *stream = source_of(request, i);
        if (stream && stream->storage == storage &&
            !(brt_is_input(request->kernel->parameters[i].role) && brt_stream_is_whole(stream) &&
              brt_same(stream->box.extent, extent)))
            return false;
    }
    return true;
}

static bool can_absorb(const brt_request *request, const size_t extent[BRT_RANK])
{
    if (request->kernel->overlaid)
        return false;
    if (request->range || request->kernel->tilings)
        return false;
    if (!brt_is_reduction(request->kernel))
        return true;
    /* A reduction to its own shape is a copy or a scan. */
    brt_window *target = request->arguments[brt_find_role(request->kernel, BRT_ROLE_REDUCE)].stream;
    return !target || !brt_same(target->box.extent, extent);
}

static bool is_first_use(const brt_request *request, int index)
{
    for (int i = 0; i < index; i++)
        if (source_of(request, i) &&
            source_of(request, i)->storage == source_of(request, index)->storage)
            return false;
    return true;
}

static bool take_sources(const brt_request *request, const size_t extent[BRT_RANK], brt_plan *plan,
                         brt_error *error)
{
    static const brt_weight most = {BRT_MOST_STEPS, SIZE_MAX, MOST_ARGUMENT_BYTES};
    for (int i = 0; i < brt_argument_count(request->kernel); i++) {
        brt_window *stream = source_of(request, i);
        if (!stream || !is_first_use(request, i))
            continue;
        if (has_recipe(stream) && can_absorb(request, extent) &&
            reads_in_step(request, stream->storage, extent) &&
            brt_absorb(stream->storage->buffer, &plan->weight, most)) {
            plan->absorbs = true;
            plan->weight.argument_bytes -= 2 * STREAM_BYTES; /* neither end is passed */
        } else {
            brt_stream_store(stream);
        }
        if (!brt_stream_check_readable(stream, error))
            return false;
    }
    return true;
}

/* A recipe has one effect: it fills one whole stream. */
static bool can_defer(const brt_request *request, int shaper)
{
    const brt_kernel *kernel = request->kernel;
    if (kernel->parameters[shaper].role != BRT_ROLE_OUTPUT || request->range ||
        (kernel->flags & BRT_KERNEL_LOOPS && !request->feeds_next) || kernel->tilings ||
        kernel->reporter || kernel->overlaid || !brt_overwrites(request, shaper))
        return false;
    for (int i = 0; i < brt_argument_count(kernel); i++) {
        brt_window *stream = request->arguments[i].stream;
        if ((i != shaper && brt_is_written(kernel->parameters[i].role)) ||
            (stream && stream->storage->pinned && !request->feeds_next))
            return false;
    }
    return true;
}

static bool should_defer(const brt_request *request, brt_storage *output, brt_weight weight)
{
    if (output->eager_writes > 0) {
        output->eager_writes--;
        return false;
    }
    return weight.steps < BRT_MOST_STEPS &&
           (weight.cost <= MOST_DEFERRED_COST || request->feeds_next);
}

static bool touches_recipe(const brt_request *request)
{
    for (int i = 0; i < brt_argument_count(request->kernel); i++)
        if (has_recipe(request->arguments[i].stream))
            return true;
    return false;
}

/* What the call keeps of an output's old value has to be stored too. */
static bool take_targets(const brt_request *request, brt_error *error)
{
    for (int i = 0; i < brt_argument_count(request->kernel); i++) {
        const brt_parameter *parameter = &request->kernel->parameters[i];
        brt_window *stream = request->arguments[i].stream;
        if (!stream || !brt_is_written(parameter->role) || brt_overwrites(request, i))
            continue;
        brt_stream_store(stream);
        if (brt_keeps_old(parameter) && !brt_stream_check_readable(stream, error))
            return false;
    }
    return true;
}

bool brt_plan_fusion(const brt_request *request, int shaper, brt_plan *plan, brt_error *error)
{
    brt_window *shape = request->arguments[shaper].stream;
    const size_t *extent = shape->box.extent;
    bool is_large = enabled && brt_volume(extent) >= BRT_LEAST_DEFERRED;
    *plan = (brt_plan){0};
    if (!is_large && !touches_recipe(request))
        return true;
    plan->weight = weigh(request, extent);
    if (!take_targets(request, error) || !take_sources(request, extent, plan, error))
        return false;
    plan->defers = is_large && !request->pushing && can_defer(request, shaper) &&
                   should_defer(request, shape->storage, plan->weight);
    return true;
}
