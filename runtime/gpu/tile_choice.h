/* Searches the tilings of a kernel for those that the cost model likes best. */
#ifndef BROOK_GPU_TILE_CHOICE_H
#define BROOK_GPU_TILE_CHOICE_H

#include "gpu/survey.h"

typedef struct TiledPlan {
    Sharing sharing;
    Tiling tiling;
    double time; /* as estimated */
} TiledPlan;

/* The best has rank 0. Returns false if none gains enough over a position for each item. */
bool choose_tiling(const Kernel *element, const Occasion *occasion, int rank, TiledPlan *plan);

#endif
