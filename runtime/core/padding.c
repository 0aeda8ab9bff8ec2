#include "core/padding.h"

size_t brt_padding_of_launch(const brt_request *request, int shaper)
{
    const size_t *extent = request->arguments[shaper].stream->box.extent;
    size_t padding = 0;
    for (int i = 0; !request->range && i < brt_argument_count(request->kernel); i++) {
        brt_window *stream = request->arguments[i].stream;
        if (brt_is_input(request->kernel->parameters[i].role) && stream->storage->padding > 0 &&
            brt_same(stream->box.extent, extent))
            padding = brt_max(padding, brt_padding_of(stream));
    }
    return padding;
}

void brt_cover_padding(brt_window *stream)
{
    brt_storage *storage = stream->storage;
    if (storage->padding == 0 || brt_volume(stream->box.extent) == 0)
        return;
    size_t end = brt_offset(stream->box.origin, storage->pitch) +
                 brt_reach(stream->box.extent, storage->pitch);
    if (end > brt_volume(storage->extent) - storage->padding)
        storage->padding = 0;
}

/* An output whose old value is read is computed from itself, and so keeps its own padding. */
void brt_pass_on_padding(const brt_request *request, size_t padding)
{
    for (int i = 0; i < brt_argument_count(request->kernel); i++) {
        const brt_parameter *parameter = &request->kernel->parameters[i];
        brt_window *stream = request->arguments[i].stream;
        if (!stream || !brt_is_written(parameter->role))
            continue;
        bool is_output = parameter->role == BRT_ROLE_OUTPUT;
        if (padding > 0 && (is_output || request->scans) && brt_stream_is_whole(stream))
            stream->storage->padding = padding;
        else if (!is_output || !(brt_keeps_old(parameter) || request->range))
            brt_cover_padding(stream);
    }
}

int brt_leading_boxes(brt_box boxes[BRT_RANK], const size_t extent[BRT_RANK], size_t count)
{
    size_t pitch[BRT_RANK];
    brt_dense_pitches(pitch, extent);
    brt_box rest = {0};
    memcpy(rest.extent, extent, sizeof rest.extent);
    int found = 0;
    for (int d = BRT_RANK; d-- > 0; count %= pitch[d]) {
        rest.extent[d] = count / pitch[d];
        if (rest.extent[d] > 0)
            boxes[found++] = rest;
        rest.origin[d] = rest.extent[d];
        rest.extent[d] = 1;
    }
    return found;
}
