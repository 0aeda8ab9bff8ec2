/* The scan of a tile: as many values as stay in the first-level cache, in rows of one length. */
#ifndef BROOK_CPU_SCAN_TILE_H
#define BROOK_CPU_SCAN_TILE_H

#include "cpu/cpu.h"

#include <stdint.h>

/* What all tiles of a scan have in common. */
typedef struct brt_tiling {
    const brt_kernel *kernel;
    brt_cpu_form form;
    size_t size;
    size_t lanes; /* the most runs in a tile */
    size_t most;  /* values in a tile of one row */
    bool is_exclusive;
    bool prefetches;
    brt_cpu_form scanner; /* takes the place of the grid, if it has a function */
} brt_tiling;

brt_tiling brt_tiling_of(const brt_record *, const brt_scan *);
/* The rows that a tile takes, if they are no longer than `most`. */
size_t brt_tile_rows(const brt_tiling *, size_t length);
size_t brt_tile_scratch_bytes(const brt_tiling *, size_t length);

typedef struct brt_tile {
    const brt_tiling *tiling;
    brt_pairing pairing;
    brt_operand operands[BRT_OPERATOR_PARAMETERS];
    char *scratch;

    size_t rows, length, run, runs;
    size_t pitch; /* of the grid, in bytes */
    char *grid, *totals, *spare;
    uintptr_t ahead[2]; /* what is to be prefetched next, of the source and the target */
} brt_tile;

void brt_tile_init(brt_tile *, const brt_tiling *, char *scratch);

/* One value from two. The result may be either. */
void brt_tile_combine(brt_tile *, char *result, const char *earlier, const char *later);

/* Each row goes on from the carry, unless that is NULL. Returns the total of the values without the
 * carry, if they are one row of `most`; with a null target it finds only that. */
const char *brt_tile_scan(brt_tile *, char *target, const char *source, size_t rows, size_t length,
                          const char *carry);

#endif
