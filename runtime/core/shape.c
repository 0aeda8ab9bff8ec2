/* Shapes and element types as messages spell them, and the overlap of boxes. */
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

brt_label brt_type_label(brt_type type)
{
    static const struct {
        const char *name;
        unsigned size;
    } scalars[] = {
        [BRT_BOOL] = {"bool", 1},     [BRT_CHAR] = {"char", 1},
        [BRT_UCHAR] = {"uchar", 1},   [BRT_SHORT] = {"short", 2},
        [BRT_USHORT] = {"ushort", 2}, [BRT_INT] = {"int", 4},
        [BRT_UINT] = {"uint", 4},     [BRT_LONG] = {"long", 8},
        [BRT_ULONG] = {"ulong", 8},   [BRT_FIXED] = {"fixed", 1},
        [BRT_FLOAT] = {"float", 4},   [BRT_SHORTFIXED] = {"shortfixed", 2},
        [BRT_DOUBLE] = {"double", 8},
    };
    brt_label label;
    unsigned lane_size = scalars[type.scalar].size;
    if (lane_size == 0)
        snprintf(label.text, sizeof label.text, "a struct of %u bytes", type.size);
    else if (type.size == lane_size)
        snprintf(label.text, sizeof label.text, "%s", scalars[type.scalar].name);
    else
        snprintf(label.text, sizeof label.text, "%s%u", scalars[type.scalar].name,
                 type.size / lane_size);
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
