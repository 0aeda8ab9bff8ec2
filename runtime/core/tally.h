/* What both backends need in order to give a thread or group its own copy of a tally. */
#ifndef BROOK_CORE_TALLY_H
#define BROOK_CORE_TALLY_H

#include "core/record.h"

#include <stdint.h>

static inline brt_tally brt_tally_of(const brt_kernel *kernel, int parameter)
{
    return kernel->tallies ? kernel->tallies[parameter] : BRT_NO_TALLY;
}

static inline uint64_t brt_tally_identity(brt_tally tally)
{
#define IDENTITY(operation, type, identity) identity,
    static const uint64_t identities[] = {0, BRT_TALLIES(IDENTITY)};
#undef IDENTITY
    return identities[tally];
}

static inline size_t brt_tally_leaf_bytes(brt_tally tally)
{
    return tally == BRT_TALLY_atomic_add_i64 || tally == BRT_TALLY_atomic_add_f64 ? 8 : 4;
}

static inline bool brt_takes_sums(const brt_kernel *kernel, int parameter)
{
    return kernel->parameters[parameter].flags & BRT_PARAMETER_SUMS;
}

/* From a scatter's first element to its last. A copy has the gaps of a view too, where the
 * identities stay and so are never merged. */
static inline size_t brt_scatter_bytes(const brt_record *record, int parameter)
{
    const brt_region *region = &record->bindings[parameter].region;
    if (brt_volume(region->extent) == 0)
        return 0;
    return brt_reach(region->extent, region->pitch) * region->element_size;
}

/* 0 if the parameter is no tally. */
static inline size_t brt_tally_bytes(const brt_record *record, int parameter)
{
    return brt_tally_of(record->kernel, parameter) ? brt_scatter_bytes(record, parameter) : 0;
}

#endif
