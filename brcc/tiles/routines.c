/* Builds the routines that run a nest in tiles.
 *
 * Each is a copy of the nest. All take the same way through it, and move a cursor past each packed
 * value, so a sweep finds a value just where the packing left it. What a routine does not need is
 * dead code. They are built for one vector of one row, whose POSITIONs are their numbers within the
 * tile, and then jammed. */
#include "passes/counter.h"
#include "passes/passes.h"
#include "schedule/jam.h"
#include "tiles/tiles.h"

enum { POSITION_BYTES = 4 };

typedef struct Maker {
    Rewriter rewriter;
    const Nest *nest;
    TileShape shape;
    Routine routine;
    Instr *strip, *first_vector; /* of those in the strip that it does at once */
    Instr *cursors[PANEL_COUNT];
} Maker;

static Builder *builder_of(Maker *maker)
{
    return &maker->rewriter.builder;
}

/* Addresses, and whatever goes into them, are i64. */
static Instr *number(Maker *maker, int64_t value)
{
    return ir_integer(builder_of(maker), IR_I64, value);
}

static Instr *member(Maker *maker, TileMember name, int index)
{
    return ir_build(builder_of(maker), OP_TILE, IR_I64, index, (int)name, NULL);
}

static Instr *plus(Maker *maker, Instr *a, Instr *b)
{
    return ir_binary(builder_of(maker), OP_ADD, a, b);
}

static Instr *times(Maker *maker, Instr *a, Instr *b)
{
    return ir_binary(builder_of(maker), OP_MUL, a, b);
}

/* start + count * size */
static Instr *skip(Maker *maker, Instr *start, Instr *count, int size)
{
    return plus(maker, start, times(maker, count, number(maker, size)));
}

static Instr *peek(Maker *maker, Op op, IrType type, Instr *address)
{
    return ir_build(builder_of(maker), op, type, 0, 0, &address);
}

static void poke(Maker *maker, Instr *address, Instr *value)
{
    ir_build(builder_of(maker), OP_POKE, IR_VOID, 0, 0, (Instr *[]){address, value});
}

static int bytes_of(IrType type)
{
    return ir_type_bits(cell_type(type)) / 8;
}

/* The side that lies along the lanes, and whose strips the routine goes through. */
static Side lane_side(const Maker *maker)
{
    return maker->routine == ROUTINE_PACK_ROWS ? SIDE_ROWS : SIDE_COLUMNS;
}

/* Packing gains nothing from more than a cache line of each trip, and inner loops that it writes
 * out are long enough. */
static int vectors_at_once(const Maker *maker)
{
    enum { LINE_LANES = 16 };
    TileShape shape = maker->shape;
    if (maker->routine == ROUTINE_SWEEP)
        return shape.vectors;
    bool fills_line = maker->routine == ROUTINE_PACK_COLUMNS && shape.vectors > 1 &&
                      shape.lanes < LINE_LANES && !maker->nest->loop->control->blocks[0].has_loop;
    return fills_line ? 2 : 1;
}

/* The number of the row, or of the vector's first column, within the strip. */
static Instr *place_in_strip(Maker *maker, Side side)
{
    Builder *builder = builder_of(maker);
    Dependence axes = maker->nest->sides.axes[side] & ON_AXES;
    if (!axes)
        return number(maker, 0);
    Instr *position = ir_build(builder, OP_POSITION, IR_I32, 0, __builtin_ctzll(axes), NULL);
    Instr *place = ir_convert(builder, OP_ZEXT, IR_I64, position);
    return side == SIDE_ROWS ? place
                             : times(maker, plus(maker, maker->first_vector, place),
                                     number(maker, maker->shape.lanes));
}

/* Of the vector or row, in a table that has `size` bytes for each column or row. */
static Instr *entry_in(Maker *maker, Instr *table, Side side, int size)
{
    TileShape shape = maker->shape;
    int length = side == SIDE_COLUMNS ? shape.vectors * shape.lanes : shape.rows;
    if (side == lane_side(maker))
        table = skip(maker, table, maker->strip, length * size);
    return skip(maker, table, place_in_strip(maker, side), size);
}

static Instr *read_position(Maker *maker, const Instr *old)
{
    Sharers sharers = sharers_of(maker->nest->sides, on_axis(old->part));
    if (sharers == SHARERS_PLANE)
        return copy_instr(&maker->rewriter, old);
    Instr *table = member(maker, TILE_POSITIONS, old->part);
    Side side = (Side)sharers;
    return peek(maker, side == lane_side(maker) ? OP_PEEK_LANES : OP_PEEK, IR_I32,
                entry_in(maker, table, side, POSITION_BYTES));
}

static Instr *cell_address(Maker *maker, int slot)
{
    int size = ir_layout(maker->nest->kernel, slot)->size;
    Instr *row = times(maker, place_in_strip(maker, SIDE_ROWS), member(maker, TILE_CELL_PITCH, 0));
    return skip(maker, entry_in(maker, member(maker, TILE_CELLS, slot), SIDE_COLUMNS, size), row,
                size);
}

static Instr *read_cell(Maker *maker, int slot, IrType type)
{
    return peek(maker, OP_PEEK_CELL, cell_type(type), cell_address(maker, slot));
}

static Instr *compute(Maker *maker, const Instr *old)
{
    switch (old->op) {
    case OP_POSITION:
        return read_position(maker, old);
    case OP_INPUT:
        return read_cell(maker, old->slot, old->type);
    case OP_OUTPUT:
        if (maker->routine == ROUTINE_SWEEP)
            poke(maker, cell_address(maker, old->slot), copied_arg(&maker->rewriter, old, 0));
        return NULL;
    default:
        return copy_instr(&maker->rewriter, old);
    }
}

/* A strip of rows takes a whole vector, and what the plane shares takes one lane. */
static Instr *pass_through_panel(Maker *maker, const Instr *old)
{
    TileShape shape = maker->shape;
    Sharers panel = sharers_of(maker->nest->sides, maker->nest->dependence[old->id]);
    const int lanes[SHARERS_COUNT] = {shape.vectors * shape.lanes, shape.lanes, 1};
    int size = bytes_of(old->type);
    Instr *address = maker->cursors[panel];
    maker->cursors[panel] = plus(maker, address, number(maker, (int64_t)lanes[panel] * size));
    if (panel != SHARERS_PLANE)
        address = skip(maker, address, place_in_strip(maker, (Side)panel), size);
    if (maker->routine == ROUTINE_SWEEP)
        return peek(maker, panel == SHARERS_COLUMN ? OP_PEEK_LANES : OP_PEEK, old->type, address);
    Instr *value = compute(maker, old);
    if (maker->routine == (Routine)panel)
        poke(maker, address, value);
    return value;
}

static void copy_if(Maker *maker, const Instr *old)
{
    Builder *builder = builder_of(maker);
    Instr *before[PANEL_COUNT], *if_true[PANEL_COUNT];
    memcpy(before, maker->cursors, sizeof before);
    Instr *branch = ir_open_if(builder, copied_arg(&maker->rewriter, old, 0));
    rewrite_block(&maker->rewriter, &old->control->blocks[0]);
    memcpy(if_true, maker->cursors, sizeof if_true);
    memcpy(maker->cursors, before, sizeof before);
    ir_else(builder, branch);
    rewrite_block(&maker->rewriter, &old->control->blocks[1]);
    ir_close_if(builder, branch);
    merge_phis(&maker->rewriter, old, branch);
    for (int panel = 0; panel < PANEL_COUNT; panel++)
        maker->cursors[panel] = ir_merge(builder, branch, if_true[panel], maker->cursors[panel]);
}

/* Copies a loop's body with the cursors carried through it. */
static void copy_body(Maker *maker, const Instr *old, Instr *loop)
{
    Instr *carried[PANEL_COUNT];
    for (int panel = 0; panel < PANEL_COUNT; panel++)
        carried[panel] = maker->cursors[panel] =
            ir_add_carried(builder_of(maker), loop, maker->cursors[panel]);
    rewrite_block(&maker->rewriter, &old->control->blocks[0]);
    for (int panel = 0; panel < PANEL_COUNT; panel++)
        ir_carry(carried[panel], maker->cursors[panel]);
}

/* The cursors are its last results. */
static void copy_inner_loop(Maker *maker, const Instr *old)
{
    Instr *loop = open_loop_copy(&maker->rewriter, old);
    for (int panel = 0; panel < PANEL_COUNT; panel++)
        ir_add_result(builder_of(maker), loop, IR_I64);
    copy_body(maker, old, loop);
    Instr **results = close_loop_copy(&maker->rewriter, old);
    memcpy(maker->cursors, results + old->control->phis.count, sizeof maker->cursors);
}

static void copy_inner_break(Maker *maker, const Instr *old)
{
    int count = old->owner->control->phis.count;
    Instr **values = NEW_ARRAY(maker->nest->kernel->arena, Instr *, count + PANEL_COUNT);
    memcpy(values, copy_exit_values(&maker->rewriter, old), sizeof(Instr *) * (size_t)count);
    memcpy(values + count, maker->cursors, sizeof maker->cursors);
    ir_break(builder_of(maker), copy_of(&maker->rewriter, old->owner),
             copied_arg(&maker->rewriter, old, 0), values);
}

/* Returns the count so far, and leaves the loop with `results` when that reaches `end`. */
static Instr *count_up_to(Maker *maker, Instr *loop, Instr *end, Instr *const *results)
{
    Builder *builder = builder_of(maker);
    Instr *count = ir_add_carried(builder, loop, number(maker, 0));
    ir_break(builder, loop, ir_binary(builder, OP_EQ, count, end), results);
    ir_carry(count, plus(maker, count, number(maker, 1)));
    return count;
}

/* Moves the outermost loop's carried values on to the tile's first trip. */
static void resume(Maker *maker)
{
    Rewriter *rewriter = &maker->rewriter;
    Builder *builder = builder_of(maker);
    const Nest *nest = maker->nest;
    Instr *first = member(maker, TILE_FIRST_TRIP, 0);
    Instr *branch = ir_open_if(builder, ir_binary(builder, OP_EQ, first, number(maker, 0)));
    ir_else(builder, branch);
    FOR_EACH_INSTR (output, nest->kernel->body) {
        const Instr *state = output->op == OP_OUTPUT ? state_of(output) : NULL;
        if (state)
            rewriter->copies[state->id] =
                from_cell(builder, read_cell(maker, output->slot, state->type), state->type);
    }
    ir_close_if(builder, branch);

    FOR_EACH (item, nest->loop->control->carried) {
        const Instr *carried = *item, *stride = induction_stride(carried);
        Instr *initial = copied_arg(rewriter, carried, 0);
        rewriter->copies[carried->id] =
            stride ? ir_binary(builder, arg(carried, 1)->op, initial,
                               times(maker, ir_convert(builder, OP_NARROW, IR_I32, first),
                                     copy_of(rewriter, stride)))
                   : ir_merge(builder, branch, initial, copy_of(rewriter, carried));
    }
}

/* The outermost loop makes the tile's trips, and not its own. */
static void copy_some_trips(Maker *maker, const Instr *old)
{
    Rewriter *rewriter = &maker->rewriter;
    Builder *builder = builder_of(maker);
    FOR_EACH (carried, old->control->carried)
        rewriter->copies[(*carried)->id] = copied_arg(rewriter, *carried, 0);
    if (maker->nest->sides.resumes)
        resume(maker);
    Instr *loop = rewriter->copies[old->id] = ir_open_loop(builder);
    FOR_EACH (carried, old->control->carried)
        rewriter->copies[(*carried)->id] =
            ir_add_carried(builder, loop, copy_of(rewriter, *carried));
    FOR_EACH (phi, old->control->phis)
        ir_add_result(builder, loop, (*phi)->type);
    Instr *trips = member(maker, TILE_TRIPS, 0);
    bool repeats = rows_are_trips(maker->nest->sides);
    if (repeats && maker->routine != ROUTINE_SWEEP)
        trips = ir_binary(builder, OP_UMIN, trips, number(maker, 1));
    count_up_to(maker, loop, trips, copy_exit_values(rewriter, old->control->breaks.items[0]));
    if (repeats) /* each trip starts with the same cursors */
        rewrite_block(rewriter, &old->control->blocks[0]);
    else
        copy_body(maker, old, loop);
    close_loop_copy(rewriter, old);
}

static void report_measure(Maker *maker, int index, Instr *value)
{
    poke(maker, skip(maker, member(maker, TILE_MEASURES, 0), number(maker, index), 8), value);
}

/* Fills in a brt_nest_size. The cursors start each trip at 0, and so end it at its length. */
static void measure_trips(Maker *maker, const Instr *old)
{
    enum { TRIPS = PANEL_COUNT, COUNT }; /* after the longest trip in each panel */
    Rewriter *rewriter = &maker->rewriter;
    Builder *builder = builder_of(maker);
    const Instr *exit = old->control->breaks.items[0];
    for (int panel = 0; panel < PANEL_COUNT; panel++) {
        report_measure(maker, COUNT + panel, maker->cursors[panel]);
        maker->cursors[panel] = number(maker, 0);
    }
    Instr *loop = ir_open_loop(builder), *measures[COUNT];
    FOR_EACH (carried, old->control->carried)
        rewriter->copies[(*carried)->id] =
            ir_add_carried(builder, loop, copied_arg(rewriter, *carried, 0));
    for (int i = 0; i < COUNT; i++) {
        measures[i] = ir_add_carried(builder, loop, number(maker, 0));
        ir_add_result(builder, loop, IR_I64);
    }
    rewrite_between(rewriter, old->control->blocks[0].first, exit);
    ir_break(builder, loop, copied_arg(rewriter, exit, 0), measures);
    rewrite_between(rewriter, exit->next, NULL);

    FOR_EACH (carried, old->control->carried)
        ir_carry(copy_of(rewriter, *carried), copied_arg(rewriter, *carried, 1));
    for (int panel = 0; panel < PANEL_COUNT; panel++)
        ir_carry(measures[panel],
                 ir_binary(builder, OP_UMAX, measures[panel], maker->cursors[panel]));
    ir_carry(measures[TRIPS], plus(maker, measures[TRIPS], number(maker, 1)));
    Instr **results = ir_close_loop(builder, loop);
    for (int i = 0; i < COUNT; i++)
        report_measure(maker, i, results[i]);
}

static Instr *visit(Rewriter *rewriter, const Instr *old)
{
    Maker *maker = (Maker *)rewriter;
    const Nest *nest = maker->nest;
    if (old == nest->loop)
        copy_some_trips(maker, old);
    else if (old->op == OP_LOOP)
        copy_inner_loop(maker, old);
    else if (old->op == OP_IF)
        copy_if(maker, old);
    else if (old->op != OP_BREAK)
        return nest->is_packed[old->id] ? pass_through_panel(maker, old) : compute(maker, old);
    else if (old->owner != nest->loop)
        copy_inner_break(maker, old);
    return NULL;
}

static void build_measure(Maker *maker)
{
    for (int panel = 0; panel < PANEL_COUNT; panel++)
        maker->cursors[panel] = number(maker, 0);
    rewrite_between(&maker->rewriter, maker->nest->kernel->body->first, maker->nest->loop);
    measure_trips(maker, maker->nest->loop);
}

static void build_strip(Maker *maker)
{
    for (int panel = 0; panel < PANEL_COUNT; panel++)
        maker->cursors[panel] = member(maker, TILE_PANELS, panel);
    Side side = lane_side(maker);
    maker->cursors[side] =
        plus(maker, maker->cursors[side],
             times(maker, maker->strip, member(maker, TILE_STRIP_BYTES, (int)side)));
    rewrite_block(&maker->rewriter, maker->nest->kernel->body);
}

static void build_strips(Maker *maker)
{
    Builder *builder = builder_of(maker);
    int at_once = vectors_at_once(maker);
    int parts = maker->routine == ROUTINE_PACK_COLUMNS ? maker->shape.vectors / at_once : 1;
    Instr *loop = ir_open_loop(builder);
    Instr *part = count_up_to(
        maker, loop, times(maker, member(maker, TILE_STRIPS, 0), number(maker, parts)), NULL);
    maker->strip = ir_binary(builder, OP_USHR, part, number(maker, __builtin_ctz((unsigned)parts)));
    maker->first_vector = times(maker, ir_binary(builder, OP_AND, part, number(maker, parts - 1)),
                                number(maker, at_once));
    build_strip(maker);
    ir_close_loop(builder, loop);
}

/* With the taps of a convolution written out, their lanes' indices leave the loop over channels. */
static const Kernel *write_out_taps(const Kernel *pack)
{
    enum { KEPT_LOOPS = 2, MOST_COST = 400 };
    return ir_uses(pack, OP_ACROSS) ? pack : hoist(unroll_within(pack, KEPT_LOOPS, MOST_COST));
}

typedef struct TileJam {
    Jam jam;
    Sides sides;
} TileJam;

static Instr *number_positions(Rewriter *rewriter, const Instr *old)
{
    const TileJam *tile = (const TileJam *)rewriter;
    for (Side side = 0; old->op == OP_POSITION && side < SIDE_COUNT; side++)
        if (tile->sides.axes[side] & on_axis(old->part))
            return ir_integer(&rewriter->builder, IR_I32, tile->jam.at[side]);
    return copy_instr(rewriter, old);
}

const Kernel *build_routine(const Nest *nest, TileShape shape, Routine routine)
{
    Arena *arena = nest->kernel->arena;
    Kernel *kernel = arena_copy(arena, nest->kernel, sizeof *kernel);
    Instr **copies = NEW_ARRAY(arena, Instr *, nest->kernel->instrs.count);
    Maker maker = {
        {ir_start(kernel), visit, copies}, .nest = nest, .shape = shape, .routine = routine};
    maker.strip = maker.first_vector = number(&maker, 0);
    if (routine == ROUTINE_MEASURE)
        build_measure(&maker);
    else
        (routine == ROUTINE_PACK_PLANE ? build_strip : build_strips)(&maker);
    remove_dead_code(kernel);

    const Kernel *single = hoist(simplify(kernel));
    if (routine == ROUTINE_PACK_COLUMNS)
        single = write_out_taps(single);
    const Dependence *axes = nest->sides.axes;
    JamTile tile = {
        .sides = {{axes[SIDE_COLUMNS], vectors_at_once(&maker)},
                  {axes[SIDE_ROWS], routine == ROUTINE_SWEEP ? shape.rows : 1}},
        .interleaves = shape.interleaves,
    };
    TileJam jam = {.sides = nest->sides};
    return hoist(jam_kernel(&jam.jam, single, find_dependence(single), tile, number_positions));
}
