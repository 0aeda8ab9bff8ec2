/* Builds a whole kernel: what each item of a GPU runs, with the launch around its elements spelled
 * out. It has no POSITION, INPUT or OUTPUT. It finds its positions from ITEM and GROUP, and reaches
 * every stream as a gather or scatter does. Local memory is one more parameter.
 *
 * Accesses are written one leaf at a time, since `widen` merges those of neighbours. */
#ifndef BRCC_SCHEDULE_WHOLE_H
#define BRCC_SCHEDULE_WHOLE_H

#include "ir/rewrite.h"

/* Whether the kernel may rely on a number of the launch, such as an EXTENT or a UNIFORM, and on
 * what bits. */
typedef bool Knowledge(void *context, const Instr *number, uint64_t *bits);

/* The kernel with constants for the numbers that are known. */
Kernel *specialise(const Kernel *kernel, Knowledge *knows, void *context);

/* A schedule that rewrites a kernel into it keeps its own state in a struct that starts with this.
 */
typedef struct Whole {
    union {
        Builder builder;
        Rewriter rewriter; /* which starts with that */
    };
    IrType index_type; /* of positions and of streams' indices: i32, unless that is too narrow */
    Knowledge *knows;
    void *context; /* of that */
} Whole;

/* It takes its name, parameters and arrays from `model`. Its group_size is still to be set. */
Whole start_whole(const Kernel *model, IrType index_type, Knowledge *knows, void *context);

/* Readies its rewriter for another kernel. */
void start_rewriting(Whole *whole, const Kernel *old, Visitor *visit);

/* An operation without operands; a constant if it is known. */
Instr *launch_number(Whole *whole, Op op, int slot, int part);

Instr *i32_constant(Whole *whole, int64_t value);
Instr *index_constant(Whole *whole, size_t value);
/* These widen or narrow an unsigned integer. */
Instr *as_index(Whole *whole, Instr *value);
Instr *as_i32(Whole *whole, Instr *value);
/* Integer arithmetic with a constant of a's type. */
Instr *apply(Whole *whole, Op op, Instr *a, size_t b);

/* ---- Memory. `when` is a bool, or NULL for always; a read that is not made gives 0. ---- */

/* Returns its slot. */
int add_local(Whole *whole, const Layout *layout, size_t length);
size_t local_bytes(const Kernel *kernel);
Instr *read_leaf(Whole *whole, int slot, int leaf, Instr *index, Instr *when);
void write_leaf(Whole *whole, int slot, int leaf, Instr *index, Instr *value, Instr *when);
void add_barrier(Whole *whole);

/* Of so many bytes. */
IrType pack_type(int size);

/* Local memory for values of one type, bools too. */
int add_cells(Whole *whole, IrType type, size_t length);
Instr *read_cell(Whole *whole, int slot, IrType type, Instr *index);
void write_cell(Whole *whole, int slot, Instr *index, Instr *value, Instr *when);

/* ---- for (counter = first; counter < end; counter += step), unsigned ---- */

typedef struct Count {
    Instr *loop, *counter, *step;
    Instr **values; /* that it carries besides */
} Count;

Count open_count(Whole *whole, Instr *first, Instr *end, Instr *step, InstrList initial);
/* Takes what the values become in a trip, and returns them as they are after the last. */
Instr **close_count(Whole *whole, Count count, Instr *const *next);

/* ---- Positions. The range is cut into tiles, which are numbered along x first. ---- */

typedef struct Position {
    Instr *at[MAX_RANK];
} Position;

Instr *tiles_along(Whole *whole, int axis, const size_t tile[MAX_RANK]);
Instr *count_tiles(Whole *whole, const size_t tile[MAX_RANK]);
Position tile_corner(Whole *whole, Instr *number, const size_t tile[MAX_RANK]);
Position move_position(Whole *whole, Position position, int axis, Instr *distance);
/* Whether a position of some tile lies within the range; a constant if they all do. */
Instr *is_inside(Whole *whole, Position position, const size_t tile[MAX_RANK]);
/* Of the element that a stream has for a position, resized or not. */
Instr *stream_index(Whole *whole, int slot, Position position);

/* ---- Elements. The kernels have the whole one's parameters, or the first of them. ---- */

typedef struct Element {
    Position position;
    Instr ***leaves; /* by slot and leaf: the inputs, and the outputs once they are computed */
} Element;

/* Without any leaf yet. */
Element new_element(Whole *whole, Position position);
/* With the leaves that the kernel reads. */
Element load_element(Whole *whole, const Kernel *kernel, Position position, Instr *when);
void compute_element(Whole *whole, const Kernel *kernel, Element *element);
void store_element(Whole *whole, const Kernel *kernel, const Element *element, Instr *when);
/* All three. */
void run_element(Whole *whole, const Kernel *kernel, Position position);

/* For a schedule's own visitor: as copy_instr, but for the element at a position, whose inputs and
 * outputs it loads and stores on the spot. */
Instr *copy_at(Whole *whole, const Instr *old, Position position);

/* What a value is once it has been stored in such a leaf and loaded again. */
Instr *as_stored(Builder *builder, Instr *value, Scalar scalar);

/* For a schedule in which item after item takes tile after tile. Returns the corner of the item's,
 * and opens a branch that only those items take which have one. */
Position open_own_tile(Whole *whole, const size_t tile[MAX_RANK], Instr **branch);

/* The plain schedule: a tile is one position. */
void schedule_plainly(Whole *whole, const Kernel *kernel, int group_size);

#endif
