/* The errors that a call can have before it does anything: of kind, type, shape and size. */
#include "core/request.h"

#include <stdarg.h>
#include <stdio.h>

static const size_t most_for_floats = (size_t)1 << 24;
static const size_t most_for_ints = (size_t)1 << 31;

static const char *const role_names[] = {
    [BRT_ROLE_CONSTANT] = "constant", [BRT_ROLE_INPUT] = "input",   [BRT_ROLE_ITERATOR] = "input",
    [BRT_ROLE_OUTPUT] = "output",     [BRT_ROLE_GATHER] = "gather", [BRT_ROLE_SCATTER] = "scatter",
    [BRT_ROLE_REDUCE] = "target",     [BRT_ROLE_VOUT] = "vout",
};

typedef struct mention {
    char text[512];
} mention;

/* "input 'a' (stream 's' <3,4>)" */
static mention mention_of(const brt_request *request, int index)
{
    const brt_parameter *parameter = &request->kernel->parameters[index];
    brt_window *stream = request->arguments[index].stream;
    mention result;
    if (stream)
        snprintf(result.text, sizeof result.text, "%s '%s' (stream '%s' %s)",
                 role_names[parameter->role], parameter->name, stream->storage->name,
                 brt_stream_label(stream).text);
    else
        snprintf(result.text, sizeof result.text, "%s '%s'", role_names[parameter->role],
                 parameter->name);
    return result;
}

typedef struct checker {
    const brt_request *request;
    const brt_kernel *kernel;
    const brt_given *arguments;
    int count;
    brt_error *error;
} checker;

BRT_PRINTF(3)
static __attribute__((cold)) bool reject(const checker *self, int index, const char *format, ...)
{
    char complaint[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(complaint, sizeof complaint, format, arguments);
    va_end(arguments);
    return BRT_FAIL(self->error, "%s %s", mention_of(self->request, index).text, complaint);
}

static __attribute__((cold)) bool reject_pair(const checker *self, int index, const char *relation,
                                              int other)
{
    return BRT_FAIL(self->error, "%s %s %s", mention_of(self->request, index).text, relation,
                    mention_of(self->request, other).text);
}

static const size_t *extent_of(const checker *self, int index)
{
    return self->arguments[index].stream->box.extent;
}

static size_t largest(const size_t extent[BRT_RANK])
{
    return brt_max(brt_max(extent[0], extent[1]), brt_max(extent[2], extent[3]));
}

static bool takes_host_memory(const brt_parameter *parameter)
{
    return parameter->role == BRT_ROLE_CONSTANT || parameter->role == BRT_ROLE_REDUCE ||
           (parameter->role == BRT_ROLE_GATHER && parameter->extents[0] > 0);
}

static bool check_kind(const checker *self, int index)
{
    const brt_parameter *parameter = &self->kernel->parameters[index];
    const brt_given *argument = &self->arguments[index];
    if (!argument->stream) {
        if (!argument->host)
            return reject(self, index, "is null");
        return takes_host_memory(parameter) || reject(self, index, "must be a stream");
    }
    if (parameter->role == BRT_ROLE_CONSTANT)
        return reject(self, index, "must not be a stream");

    const brt_storage *storage = argument->stream->storage;
    brt_element held = brt_element_in(argument->stream),
                wanted = brt_element_for(self->kernel, index);
    if (!brt_same_element(held, wanted))
        return reject(self, index, "holds %s, but must hold %s",
                      brt_element_contrast(held, wanted).text,
                      brt_element_contrast(wanted, held).text);
    if (parameter->role == BRT_ROLE_ITERATOR && !storage->is_iterator)
        return reject(self, index, "must be an iterator stream");
    if (brt_is_written(parameter->role) && storage->is_iterator)
        return reject(self, index, "is an iterator stream, which cannot be written");
    if (brt_is_spoiled(storage->buffer) &&
        (!brt_is_written(parameter->role) || brt_keeps_old(parameter)))
        return brt_stream_check_readable(argument->stream, self->error);
    return true;
}

int brt_find_shaper(const brt_kernel *kernel)
{
    int shaper = brt_is_reduction(kernel) ? -1 : brt_find_role(kernel, BRT_ROLE_OUTPUT);
    if (shaper < 0)
        shaper = brt_find_input(kernel);
    return shaper < 0 ? brt_find_role(kernel, BRT_ROLE_SCATTER) : shaper;
}

static bool check_indexed(const checker *self, int index)
{
    brt_window *stream = self->arguments[index].stream;
    const size_t *extent = stream->box.extent;
    int rank = self->kernel->parameters[index].rank;
    for (int d = rank; rank > 0 && d < BRT_RANK; d++)
        if (extent[d] != 1)
            return reject(self, index, "has rank %d, but is indexed in only %d dimension%s",
                          stream->storage->rank, rank, rank == 1 ? "" : "s");
    if (largest(extent) >= most_for_ints)
        return reject(self, index, "is too large to index: each extent must be under 2^31");
    if (brt_volume(extent) > 0 && brt_reach(extent, stream->storage->pitch) / 2 >= most_for_ints)
        return reject(self, index, "is too large to index: it must span under 2^32 elements");
    return true;
}

static bool check_resizing(const checker *self, int index, int shaper)
{
    const size_t *extent = extent_of(self, index), *launch = extent_of(self, shaper);
    for (int d = 0; d < BRT_RANK; d++) {
        size_t product;
        if (__builtin_mul_overflow(brt_resize_ratio(extent[d], launch[d]).numerator, launch[d],
                                   &product))
            return reject_pair(self, index, "is too large to resize to", shaper);
    }
    return true;
}

/* A reduction that thinned an input would leave some of it out. */
static bool check_stretching(const checker *self, int index, int shaper)
{
    const size_t *extent = extent_of(self, index), *launch = extent_of(self, shaper);
    for (int d = 0; d < BRT_RANK; d++)
        if (extent[d] > brt_max(launch[d], 1))
            return reject_pair(self, index, "cannot be stretched to", shaper);
    return true;
}

static bool check_tiling(const checker *self, int target, int input)
{
    const size_t *tiles = extent_of(self, target), *whole = extent_of(self, input);
    for (int d = 0; d < BRT_RANK; d++)
        if (tiles[d] == 0 ? whole[d] != 0 : whole[d] % tiles[d] != 0)
            return reject_pair(self, target, "does not evenly divide", input);
    return true;
}

static bool check_shape(const checker *self, int index, int shaper, bool runs)
{
    const brt_parameter *parameter = &self->kernel->parameters[index];
    const size_t *extent = extent_of(self, index);
    if (parameter->flags & BRT_PARAMETER_INDEXOF && largest(extent) > most_for_floats)
        return reject(self, index,
                      "has an extent above 2^24, where the floats of indexof skip positions; "
                      "use instance()");
    if (runs && !brt_is_written(parameter->role) && brt_volume(extent) == 0)
        return reject_pair(self, index, "is empty, unlike", shaper);
    if (brt_is_indexed(parameter->role))
        return check_indexed(self, index);
    if (parameter->role == BRT_ROLE_VOUT || brt_same(extent, extent_of(self, shaper)))
        return true;
    if (parameter->role == BRT_ROLE_OUTPUT)
        return reject_pair(self, index, "differs in shape from", shaper);
    if (parameter->role == BRT_ROLE_REDUCE)
        return check_tiling(self, index, shaper);
    if (brt_is_reduction(self->kernel) && !check_stretching(self, index, shaper))
        return false;
    return !runs || check_resizing(self, index, shaper);
}

static bool check_overlap(const checker *self, int index)
{
    if (!brt_is_written(self->kernel->parameters[index].role))
        return true;
    for (int earlier = 0; earlier < index; earlier++)
        if (brt_is_written(self->kernel->parameters[earlier].role) &&
            brt_streams_overlap(self->arguments[index].stream, self->arguments[earlier].stream))
            return reject_pair(self, index, "overlaps", earlier);
    return true;
}

static bool check_range(const checker *self, int shaper)
{
    const brt_box *range = self->request->range;
    bool unbounded = self->kernel->parameters[shaper].role == BRT_ROLE_SCATTER;
    size_t volume = 1;
    for (int d = 0; d < BRT_RANK; d++) {
        size_t limit = unbounded ? most_for_ints : extent_of(self, shaper)[d];
        if (range->origin[d] > limit || range->extent[d] > limit - range->origin[d] ||
            __builtin_mul_overflow(volume, range->extent[d], &volume))
            return reject(self, shaper, "cannot run %zu positions from %zu in %c", range->extent[d],
                          range->origin[d], "xyzw"[d]);
    }
    return true;
}

static bool check_reduction(const checker *self, int shaper)
{
    if (self->kernel->flags & BRT_KERNEL_UNASSOCIATIVE)
        return BRT_FAIL(self->error, "it is not associative, so only streamScatterOp and "
                                     "streamGatherOp can use it");
    brt_window *target = self->arguments[brt_find_role(self->kernel, BRT_ROLE_REDUCE)].stream;
    bool needs_identity =
        brt_volume(extent_of(self, shaper)) == 0 && (!target || brt_volume(target->box.extent) > 0);
    return !needs_identity || self->kernel->identity ||
           reject(self, shaper,
                  "is empty, so there is nothing to reduce; only + * & | ^ && and || have a result "
                  "for that");
}

/* A reduction runs over its largest input, or over an empty one, whose last index wraps round. */
static int find_largest_input(const checker *self, int first)
{
    int found = first;
    for (int i = first + 1; i < self->count; i++)
        if (brt_is_input(self->kernel->parameters[i].role) &&
            brt_volume(extent_of(self, i)) - 1 > brt_volume(extent_of(self, found)) - 1)
            found = i;
    return found;
}

static bool check_launch(const checker *self, int shaper)
{
    const size_t *extent = extent_of(self, shaper);
    const brt_box *range = self->request->range;
    if (brt_is_reduction(self->kernel) && !check_reduction(self, shaper))
        return false;
    if (range && !check_range(self, shaper))
        return false;

    bool runs = brt_volume(range ? range->extent : extent) > 0;
    for (int i = 0; i < self->count; i++)
        if (self->arguments[i].stream &&
            !(check_shape(self, i, shaper, runs) && check_overlap(self, i)))
            return false;
    if (self->kernel->flags & BRT_KERNEL_POSITION && largest(extent) > most_for_ints)
        return reject(self, shaper, "has an extent above 2^31, too large for instance()");
    return true;
}

int brt_check(const brt_request *request, brt_error *error)
{
    const brt_kernel *kernel = request->kernel;
    checker self = {request, kernel, request->arguments, brt_argument_count(kernel), error};
    for (int i = 0; i < self.count; i++)
        if (!check_kind(&self, i))
            return -1;
    int shaper = brt_find_shaper(kernel);
    if (shaper < 0) {
        brt_describe(error, "it has no input or output stream to run over");
        return -1;
    }
    if (kernel->terms)
        shaper = find_largest_input(&self, shaper);
    return check_launch(&self, shaper) ? shaper : -1;
}
