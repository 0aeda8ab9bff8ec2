/* Runs a map's loop nests as libraries run a matrix product; <brook/private/tiles.h> has the terms.
 *
 * A thread takes a block of a plane's rows and columns. For some trips at a time it packs the
 * block's columns into a panel that stays in the second-level cache, and sweeps that with each
 * strip of rows. Rows are begun, packed and finished in bands, which stay in the first. */
#ifndef BROOK_CPU_TILES_H
#define BROOK_CPU_TILES_H

#include "cpu/cpu.h"

#include <brook/private/tiles.h>

typedef struct brt_nest_plan {
    size_t trips, depth; /* in all, and in one panel */
    size_t strip_bytes[BRT_PANEL_COUNT];
} brt_nest_plan;

/* The part of a stream that goes with one plane. */
typedef struct brt_slab {
    const char *first;
    size_t bytes, bytes_per_row;
} brt_slab;

enum { BRT_MOST_SLABS = 4 };

typedef struct brt_tile_plan {
    const brt_record *record;
    const brt_tiling *tiling;
    /* The range's extents along the axes of each side, and then of neither; 1 along the others. */
    size_t extents[BRT_PANEL_COUNT][BRT_RANK];
    size_t lengths[BRT_SIDE_COUNT], planes;
    int row_axis; /* the first along which rows differ */
    brt_nest_plan nests[BRT_MOST_NESTS];
    size_t work; /* the bytes of panel that a strip of columns has in all */

    /* Blocks differ by a strip at most. `block` is the size of the largest. */
    size_t blocks[BRT_SIDE_COUNT], block[BRT_SIDE_COUNT], band;
    bool keeps_cells; /* of the whole block, since it comes back to each band */
    size_t cell_pitch;

    /* What is fetched for the next plane, while the sweeps of one run. */
    brt_slab slabs[BRT_MOST_SLABS];
    int slab_count, slab_axis;
} brt_tile_plan;

static inline bool brt_has_axis(const brt_tile_plan *plan, brt_side side, int axis)
{
    return plan->tiling->axes[side] >> axis & 1;
}

/* tile_plan.c: returns whether the map has tiles that pay. That depends on nothing but the kernel,
 * the sizes and the instruction set. */
bool brt_plan_tiles(brt_tile_plan *, const brt_record *);

/* A thread's block, and the scratch memory that goes with it. */
typedef struct brt_tiler {
    const brt_tile_plan *plan;
    size_t first[BRT_SIDE_COUNT], length[BRT_SIDE_COUNT]; /* in columns and rows */
    brt_span span;
    brt_operand *operands;
    unsigned *positions[BRT_RANK]; /* NULL along an axis of neither side */
    char *panels[BRT_PANEL_COUNT], *cells;
    size_t first_cell_row;
    char *staging; /* for a band of each input and output */
} brt_tiler;

/* Some rows of a block. */
typedef struct brt_band {
    size_t first, height;
} brt_band;

/* tiles.c */
bool brt_run_tiles(const brt_tile_plan *, brt_error *);
void brt_point_at_cells(brt_tiler *, size_t row, size_t column);

/* tile_maps.c. Unless it `stores`, the map writes only cells. */
void brt_run_tile_map(brt_tiler *, const brt_tile_map *, brt_band, bool stores);

#endif
