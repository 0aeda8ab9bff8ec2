/* Shapes as messages spell them, and the overlap of boxes. */
#include "core/shape.h"

#include <stdio.h>

brt_label brt_shape_label(int rank, const size_t extent[BRT_RANK])
{
    brt_label label = {"<"};
    size_t used = 1;
    for (int d = rank - 1; d >= 0; d--)
        used += (size_t)snprintf(label.text + used, sizeof label.text - used, "%zu%c", extent[d],
                                 d ? ',' : '>');
    return label;
}

bool brt_boxes_overlap(const brt_box *a, const brt_box *b)
{
    for (int d = 0; d < BRT_RANK; d++) {
        size_t end = brt_min(a->origin[d] + a->extent[d], b->origin[d] + b->extent[d]);
        if (brt_max(a->origin[d], b->origin[d]) >= end)
            return false;
    }
    return true;
}
