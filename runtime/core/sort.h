/* A stable sort in place, as a backend is given it. */
#ifndef BROOK_CORE_SORT_H
#define BROOK_CORE_SORT_H

#include "core/buffer.h"

#include <stdint.h>

#define BRT_FLOAT_INFINITY UINT64_C(0x7f800000)
#define BRT_DOUBLE_INFINITY UINT64_C(0x7ff0000000000000)

/* The arguments of BRT_ORDINAL, in ordinal.cl. */
typedef struct brt_key_order {
    uint64_t sign, infinity;
} brt_key_order;

/* The regions are rows of one length, at least 2, and no two overlap. Without values, theirs have
 * no buffer and elements of size 0. The spares are for the backend to work in. */
typedef struct brt_sorting {
    brt_site site;
    brt_key_order order;
    brt_region keys, values;
    brt_region spare_keys, spare_values;
} brt_sorting;

static inline const char *brt_sort_name(bool has_values)
{
    return has_values ? "streamSortBy" : "streamSort";
}

#endif
