/* The schedules of a map. */
#ifndef BROOK_GPU_MAP_H
#define BROOK_GPU_MAP_H

#include "gpu/draft.h"

/* For the tuner. The last ones differ only on a grid. */
enum { BRT_GRID_CHOICES = 9, BRT_LINE_CHOICES = BRT_GRID_CHOICES - 2 };

/* tiles.c: false, with nothing built, unless neighbours share enough operands to gain by it. */
bool brt_schedule_tiles(brt_draft *);
/* batches.c: suits any map. An item takes a few elements, and the items share nothing. */
void brt_schedule_batches(brt_draft *);

#endif
