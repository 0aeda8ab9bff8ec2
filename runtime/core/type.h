/* The types of elements, and the numbers in them. */
#ifndef BROOK_CORE_TYPE_H
#define BROOK_CORE_TYPE_H

#include "core/shape.h"

/* As a program writes it: "float4". */
brt_label brt_type_label(brt_type);

/* 0 for a struct. */
size_t brt_scalar_size(brt_scalar);

/* Of a type that is not a struct: its lanes, and lane `index` of an array of it, as a kernel would
 * see that. */
size_t brt_lane_count(brt_type);
long double brt_lane_value(brt_scalar, const void *lanes, size_t index);

static inline bool brt_same_type(brt_type a, brt_type b)
{
    return a.scalar == b.scalar && a.size == b.size;
}

#endif
