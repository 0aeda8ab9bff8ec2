/* Searches the tilings of a kernel for those that the cost model likes best. */
#ifndef BROOK_GPU_TILE_CHOICE_H
#define BROOK_GPU_TILE_CHOICE_H

#include "gpu/map.h"
#include "gpu/survey.h"

typedef struct TiledPlan {
    const Survey *survey; /* of the kernel to tile, which may be the interior's */
    Sharing anywhere;     /* the same, or the kernel for the edge */
    Tiling tiling;
    double time; /* as estimated */
} TiledPlan;

/* The best, or a later one for the tuner. Returns false if none gains enough over batches. */
bool choose_tiles(brt_draft *draft, const Kernel *element, const brt_interior *interior,
                  TiledPlan *plan);

#endif
