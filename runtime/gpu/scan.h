/* One launch of a scan. The values are cut into stretches of whole rows, and each of those into
 * parts of `share` values, one for a group. Unless it `stores`, a group only leaves its part's
 * total among the carries; otherwise those have been scanned. */
#ifndef BROOK_GPU_SCAN_H
#define BROOK_GPU_SCAN_H

#include "gpu/group.h"

/* The job's added slots. */
enum {
    BRT_SCAN_NUMBERS,
    BRT_SCAN_FIRST,
    BRT_SCAN_SOURCE,
    BRT_SCAN_TARGET,
    BRT_SCAN_CARRIES,
    BRT_SCAN_SLOTS
};

enum {
    BRT_SCAN_COUNT,
    BRT_SCAN_STRETCH,
    BRT_SCAN_PARTS,
    BRT_SCAN_SHARE,
    BRT_SCAN_LENGTH, /* of a row, or of a tile if that is less */
    BRT_SCAN_STORES,
    BRT_SCAN_IS_EXCLUSIVE,
    BRT_SCAN_NUMBER_COUNT
};

/* The job's way. Each item holds a run of neighbours, whose length is odd so that the runs start in
 * different banks of local memory. */
enum { BRT_SCAN_GROUP, BRT_SCAN_RUN, BRT_SCAN_MAY_BE_EXCLUSIVE, BRT_SCAN_IS_ONE_ROW };

void brt_schedule_scan(brt_draft *);

#endif
