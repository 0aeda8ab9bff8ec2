/* The CPU's schedule for loop nests in which neighbours share operands.
 *
 * In `t += a[y][k] * b[k][x]` a row of the launch shares one factor, and a column the other. In a
 * convolution layer the same holds if each output channel is a row, and each pixel of each image a
 * column. So the axes are dealt to two sides, and the nest is run for a few rows by a few vectors
 * of columns at once, with their states in registers. Whatever a column shares is computed once
 * beforehand, and packed into a panel in the order in which the nest needs it.
 *
 * No choice looks at the operators, and each position's operations keep their order.
 * <brook/private/tiles.h> has the runtime's view. */
#ifndef BRCC_TILES_TILES_H
#define BRCC_TILES_TILES_H

#include "ir/rewrite.h"
#include "schedule/dependence.h"

typedef enum Side { SIDE_COLUMNS, SIDE_ROWS, SIDE_COUNT } Side;

/* The axes of each side. x is among the columns'. Each of the rest picks a plane of its own. */
typedef struct Sides {
    Dependence axes[SIDE_COUNT];
    /* Whether the outermost loop can stop when a panel is full, and go on with the next. Only cells
     * are kept meanwhile, so whatever needs earlier trips is then a position's own. */
    bool resumes;
} Sides;

static inline Dependence own_dependence(Sides sides)
{
    return ON_ELEMENT | (sides.resumes ? on_history(0) : 0);
}

/* Without a second axis, as in a search for each point's nearest centre, the trips of the outermost
 * loop can stand for the rows. All of them then use what was packed for the first. */
static inline bool rows_are_trips(Sides sides)
{
    return sides.axes[SIDE_ROWS] == on_trips(0);
}

/* Who computes the same value of a nest. */
typedef enum Sharers {
    SHARERS_COLUMN = SIDE_COLUMNS,
    SHARERS_ROW = SIDE_ROWS,
    SHARERS_PLANE,
    SHARERS_NONE,
    SHARERS_COUNT
} Sharers;

/* What is shared has a panel for each kind of sharers. */
enum { PANEL_COUNT = SHARERS_NONE };

static inline Sharers sharers_of(Sides sides, Dependence dependence)
{
    bool on_columns = dependence & sides.axes[SIDE_COLUMNS];
    bool on_rows = dependence & sides.axes[SIDE_ROWS];
    if ((on_columns && on_rows) || dependence & own_dependence(sides))
        return SHARERS_NONE;
    return on_columns ? SHARERS_COLUMN : on_rows ? SHARERS_ROW : SHARERS_PLANE;
}

/* A kernel cut in three around one of its outermost loops. To run them in turn is to run it. They
 * hand values on in cells, which are outputs added to its parameters. */
typedef struct Nest {
    const Kernel *before; /* NULL if it has nothing to hand on */
    const Kernel *kernel;
    const Kernel *after;

    Sides sides;
    bool packs[PANEL_COUNT];

    /* Of `kernel`: */
    const Instr *loop; /* NULL if nothing is left of it */
    const Dependence *dependence;
    const bool *is_packed; /* by id */
} Nest;

typedef struct Tiling {
    LIST(Nest) nests; /* each is cut from the `after` of the last; all have the same sides */
    /* A loop that has operands to share but is not tiled, and why: "the loop ...". */
    const Instr *refused;
    const char *obstacle;
} Tiling;

/* choose.c. The kernel must be hoisted. */
Tiling choose_tiling(const Kernel *kernel);

/* inductions.c. The kernel must be hoisted, and so is the result. */
const Kernel *close_inductions(const Kernel *kernel);

/* split.c. The loop has one exit. Nothing is packed yet. */
Nest split_at_loop(const Kernel *kernel, const Dependence *dependence, const Instr *loop,
                   Sides sides);
void set_nest_kernel(Nest *nest, const Kernel *kernel);
/* The carried value that an OUTPUT of the nest keeps, or NULL if that never changes. */
const Instr *state_of(const Instr *output);
/* A value as a cell holds it, and back. */
Instr *to_cell(Builder *builder, Instr *value);
Instr *from_cell(Builder *builder, Instr *held, IrType type);

static inline IrType cell_type(IrType type)
{
    return type == IR_BOOL ? IR_I32 : type;
}

/* masks.c: turns selects around multiply-adds into FMA_IF. */
const Kernel *mask_products(const Nest *nest);

/* gathers.c: spells each of the nest's gathers by the way in which its lanes or rows lie. */
const Kernel *split_gathers(const Nest *nest);

/* packing.c: sets `is_packed`, and whether it packs for the plane. */
void find_packed(Nest *nest);

/* What a sweep keeps in registers. */
typedef struct TileShape {
    int lanes;   /* of a vector */
    int vectors; /* of columns */
    int rows;
    bool interleaves; /* see JamTile */
} TileShape;

/* shape.c */
TileShape choose_tile_shape(const Tiling *tiling, int lanes, int registers);

/* routines.c: the functions of a brt_nest. */
typedef enum Routine {
    ROUTINE_PACK_COLUMNS = SHARERS_COLUMN,
    ROUTINE_PACK_ROWS = SHARERS_ROW,
    ROUTINE_PACK_PLANE = SHARERS_PLANE,
    ROUTINE_SWEEP,
    ROUTINE_MEASURE,
    ROUTINE_COUNT
} Routine;

/* The members of a brt_tile. An OP_TILE has one as its `part`, and any index as its `slot`. */
typedef enum TileMember {
    TILE_PANELS,
    TILE_STRIP_BYTES,
    TILE_POSITIONS,
    TILE_CELLS,
    TILE_CELL_PITCH,
    TILE_STRIPS,
    TILE_FIRST_TRIP,
    TILE_TRIPS,
    TILE_MEASURES,
} TileMember;

static inline bool has_vectors(Routine routine)
{
    return routine != ROUTINE_PACK_PLANE && routine != ROUTINE_MEASURE;
}

const Kernel *build_routine(const Nest *nest, TileShape shape, Routine routine);

#endif
