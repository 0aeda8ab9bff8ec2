/* A launch of a stager, which packs its pushes. Each group takes a tile of positions, and each item
 * a run of neighbours. For each outlet a tile has a word of *news*, which tells later tiles first
 * how many it pushes, and then how many all tiles up to it push. */
#ifndef BROOK_GPU_PUSH_H
#define BROOK_GPU_PUSH_H

#include "core/pushing.h"
#include "gpu/group.h"

/* The job's added slots; a target follows for each outlet. */
enum { BRT_PUSH_POSITIONS, BRT_PUSH_NEWS, BRT_PUSH_TARGETS };
/* Its way. */
enum { BRT_PUSH_GROUP, BRT_PUSH_RUN, BRT_PUSH_STAYS_IN_ROW, BRT_PUSH_ONLY_COUNTS };

/* News is 0 at first, then the tile's own count plus 1, and at last this bit with the whole count.
 * That sticks at its highest, as it does if a shelf overflows. */
#define BRT_IS_WHOLE_COUNT 0x80000000U

void brt_schedule_pushes(brt_draft *);

#endif
