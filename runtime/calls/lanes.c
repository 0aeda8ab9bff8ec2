/* Reads the numbers in an argument of any type, one after the other. */
#include "calls/debug.h"

#include <stdlib.h>

bool brt_copy_lanes(brt_lanes *lanes, const brt_request *request, int argument, brt_error *error)
{
    brt_element element = brt_element_for(request->kernel, argument);
    brt_window *stream = request->arguments[argument].stream;
    *lanes = (brt_lanes){NULL, 1, element.type, element.leaves};
    if (stream) {
        lanes->count = brt_volume(stream->box.extent);
        lanes->bytes = brt_host_copy(stream, error);
        return lanes->bytes;
    }
    lanes->bytes = malloc(lanes->type.size);
    if (!lanes->bytes)
        return BRT_FAIL(error, "out of memory");
    memcpy(lanes->bytes, request->arguments[argument].host, lanes->type.size);
    return true;
}

bool brt_next_lane(const brt_lanes *lanes, brt_lane *lane)
{
    size_t size = lanes->type.size;
    if (lane->end == lanes->count * size)
        return false;
    lane->offset = lane->end;
    lane->element = lane->offset / size;
    lane->index = lane->offset % size == 0 ? 0 : lane->index + 1;
    lane->scalar = lanes->type.scalar;
    if (lanes->leaves)
        lane->scalar = brt_leaf_scalar(lanes->leaves[lane->index]);
    if (lane->scalar == BRT_STRUCT)
        lane->scalar = BRT_UCHAR;
    lane->end += brt_scalar_size(lane->scalar);
    lane->value = brt_lane_value(lane->scalar, lanes->bytes + lane->offset, 0);
    return true;
}
