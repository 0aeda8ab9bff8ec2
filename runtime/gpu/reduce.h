/* One launch of a reduction. It cuts the length of [outer][length][inner] into segments, and writes
 * [outer][segments][inner].
 *
 * A team of `columns` by `lanes` items takes so many columns of one segment, and a group holds
 * several teams. Along the length, neighbours make up packs. A lane combines its `run` of packs a
 * batch at a time, and then the lanes meet in local memory. If the order is strict a lane's packs
 * follow each other; otherwise the lanes take turns, so that their loads lie together. */
#ifndef BROOK_GPU_REDUCE_H
#define BROOK_GPU_REDUCE_H

#include "gpu/group.h"

/* The job's added slots. The source is there only if no map computes it. */
enum { BRT_REDUCE_NUMBERS, BRT_REDUCE_TARGET, BRT_REDUCE_SOURCE, BRT_REDUCE_SLOTS };

enum {
    BRT_REDUCE_OUTER,
    BRT_REDUCE_LENGTH,
    BRT_REDUCE_INNER,
    BRT_REDUCE_SEGMENTS,
    BRT_REDUCE_STRIPS, /* of columns */
    BRT_REDUCE_TEAMS,  /* in a group */
    BRT_REDUCE_COLUMNS,
    BRT_REDUCE_LANES,
    BRT_REDUCE_RUN,
    BRT_REDUCE_NUMBER_COUNT
};

/* The job's way. A pack is longer than 1 only if `inner` is 1, and each row starts with one. */
enum { BRT_REDUCE_GROUP, BRT_REDUCE_PACK, BRT_REDUCE_BATCH, BRT_REDUCE_STAYS_IN_ROW };

void brt_schedule_reduction(brt_draft *);

#endif
