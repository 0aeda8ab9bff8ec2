/* Private: how brcc describes a kernel whose loop nests the CPU runs in tiles. Only generated code
 * may use it.
 *
 * Some axes of the launch, x among them, are counted through as its columns, and some as its rows.
 * Both come in strips of a fixed length. A nest's pack routines run it for strips of one side, and
 * leave in a panel the values that these share. Its sweep then runs it for one strip of rows by
 * some strips of columns.
 *
 * A position keeps its state in cells, which are operands that follow the kernel's own. The code
 * between the nests is made of ordinary maps, for which the cells are inputs and outputs. */
#ifndef BROOK_PRIVATE_TILES_H
#define BROOK_PRIVATE_TILES_H

#include <brook/private/kernel.h>

typedef enum brt_side { BRT_COLUMNS, BRT_ROWS, BRT_SIDE_COUNT } brt_side;

/* Each side has a panel. A third holds what the whole plane shares, as if it were one strip. */
enum { BRT_PLANE = BRT_SIDE_COUNT, BRT_PANEL_COUNT };

/* A strip's part of a panel has a head, and then something for each trip of the outermost loop. */
typedef struct brt_nest_size {
    unsigned long long trip_bytes[BRT_PANEL_COUNT]; /* at most */
    unsigned long long trips;
    unsigned long long head_bytes[BRT_PANEL_COUNT];
} brt_nest_size;

/* Panels, positions and cells start at the first strip, and all hold whole strips. */
typedef struct brt_tile {
    const brt_span *span; /* with the position along the axes of neither side */
    __SIZE_TYPE__ strips;
    __SIZE_TYPE__ first_trip, trips; /* past the first, a sweep resumes from the cells */
    char *panels[BRT_PANEL_COUNT];   /* aligned to 64 bytes */
    __SIZE_TYPE__ strip_bytes[BRT_PANEL_COUNT];
    /* By axis: of each column or row. The rows' are followed by a vector's worth of any others. */
    const unsigned *positions[4];
    __SIZE_TYPE__ cell_pitch; /* from row to row, in elements */
    brt_nest_size *size;
} brt_tile;

typedef void brt_routine(const brt_tile *);

/* Its form takes spans of several rows. */
typedef struct brt_tile_map {
    brt_cpu_form form;
    unsigned axes; /* along which it asks for its position */
} brt_tile_map;

typedef struct brt_nest {
    brt_tile_map before;                /* may have no function */
    brt_routine *pack[BRT_PANEL_COUNT]; /* only the columns' is never NULL */
    brt_routine *sweep;
    brt_routine *measure; /* needs only `span`, and fills in `size` */
    int resumes;          /* else a tile must make all the trips */
} brt_nest;

enum { BRT_MOST_NESTS = 4 };

typedef struct brt_tiling {
    /* Bit 0 is x. Where the rows have none, all trips use what was packed for the first. */
    unsigned axes[BRT_SIDE_COUNT];
    unsigned strip_lengths[BRT_SIDE_COUNT];
    int cell_count;
    const unsigned char *cell_sizes;
    int nest_count; /* 0 for an instruction set that has no tiles */
    brt_nest nests[BRT_MOST_NESTS];
    brt_tile_map after;
} brt_tiling;

#endif
