/* A sort runs through sort.cl, the one text that is not printed from the IR. */
#ifndef BROOK_OCL_SORT_H
#define BROOK_OCL_SORT_H

#include "ocl/launch.h"

/* What that is specialised for. Without values, their size is 0. */
typedef struct brt_sort_kind {
    brt_key_order order;
    size_t key_size, value_size, index_size;
} brt_sort_kind;

enum { BRT_ENTRY_TILE, BRT_ENTRY_MERGE, BRT_ENTRY_COUNT, BRT_ENTRY_SUM, BRT_ENTRY_SCATTER };
enum { BRT_SORT_ENTRIES = BRT_ENTRY_SCATTER + 1 };

typedef struct brt_sort_program {
    struct brt_sort_program *next;
    brt_sort_kind kind;
    size_t group, batch; /* the items of a group, and the keys of an item */
    size_t digit_bits;
    brt_entry entries[BRT_SORT_ENTRIES];
} brt_sort_program;

/* Builds it on first use, under the device's lock. Returns NULL after an error. */
brt_sort_program *brt_ocl_sort_program(brt_ocl *, const brt_sort_kind *, brt_error *);

/* A value is moved in the largest pieces that are aligned wherever it lies. */
static inline size_t brt_sort_word(size_t value_size)
{
    return (size_t)1 << __builtin_ctzll(value_size | BRT_LOAD_BYTES);
}

#endif
