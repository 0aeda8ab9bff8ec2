/* Stages a loop's shared values in local memory. The loop is cut into lots of trips:
 *
 *     fetch the first lot into registers
 *     for each whole lot:  shelve it;  fetch the next;  barrier;  run its trips
 *     shelve the last;  barrier;  run the trips that are left
 *
 * Lots take turns on two shelves, so one barrier serves each, and a fetch has the time of a whole
 * lot to arrive. */
#include "gpu/tiler.h"
#include "passes/counter.h"
#include "passes/passes.h"

enum {
    MOST_UNROLLED_TRIPS = 32,
    MOST_UNROLLED_COST = 1024,
    HALF_OF_REGISTERS = 128, /* the most for each item, if a unit is to hold two groups */
};

/* The local memory for a side's values of one type. It has a row for each trip of two lots. In a
 * row, the cells of each value follow each other. */
typedef struct Shelf {
    int slot, values, row;
} Shelf;

struct Stage {
    Tiler *tiler;
    const Instr *loop;
    InstrList values[SIDES];
    Shelf shelves[SIDES][IR_TYPE_COUNT];
    int *columns; /* by id: the first cell of a staged value in its row */
    Instr *trips;
    bool has_whole_lots; /* and nothing left over */
    int own_cost;        /* of an item's trip */
    int state_words;     /* that its members carry */
    Instr *row;          /* of the trip that is being rewritten */
};

/* One trip and place whose values an item fetches for the group. */
typedef struct Cell {
    int side;
    Instr *trip; /* within the lot */
    Place place;
    Instr *exists; /* a small lot leaves some items without work */
} Cell;

typedef LIST(Cell) Cells;

static int side_of(const Tiler *tiler, const Instr *staged)
{
    return tiler->duties[staged->id].is_fetched[ACROSS] ? ACROSS : DOWN;
}

static Instr *index_on_shelf(const Stage *stage, const Instr *value, int side, Instr *row,
                             Place place)
{
    Whole *whole = &stage->tiler->whole;
    Builder *builder = &whole->builder;
    Instr *index = apply(whole, OP_MUL, row, stage->shelves[side][value->type].row);
    index = ir_binary(builder, OP_ADD, index,
                      apply(whole, OP_MUL, place.run, stage->tiler->tiling.sides[side].run));
    return apply(whole, OP_ADD, ir_binary(builder, OP_ADD, index, place.offset),
                 stage->columns[value->id]);
}

Instr *read_staged(Tiler *tiler, const Instr *value)
{
    const Stage *stage = tiler->stage;
    int side = side_of(tiler, value);
    return read_leaf(&tiler->whole, stage->shelves[side][value->type].slot, 0,
                     index_on_shelf(stage, value, side, stage->row, tiler->member[side]), NULL);
}

/* ---- Fetching ---- */

/* Neighbouring items take neighbouring packs of cells. */
static void deal_cells(const Stage *stage, int s, Cells *cells)
{
    Whole *whole = &stage->tiler->whole;
    const Tiling *tiling = &stage->tiler->tiling;
    const Side *side = &tiling->sides[s];
    int pack = side->follows_trips && !stage->has_whole_lots ? 1 : side->pack;
    int packs = tiling->lot * positions_along(side) / pack, items = group_items(tiling);
    int in_line = (side->follows_trips ? tiling->lot : positions_along(side)) / pack;
    Instr *item = launch_number(whole, OP_ITEM, 0, 0);
    Instr *exists = packs < items ? apply(whole, OP_ULT, item, packs) : NULL;
    for (int first = 0; first < packs; first += items) {
        /* All are powers of two, so the constant needs no carry into the item's part. */
        Instr *number = packs < items ? apply(whole, OP_UREM, item, packs) : item;
        Instr *line =
            in_line < items ? apply(whole, OP_UDIV, number, in_line) : index_constant(whole, 0);
        Instr *start = in_line < items ? apply(whole, OP_UREM, number, in_line) : number;
        line = apply(whole, OP_ADD, line, first / in_line);
        start = apply(whole, OP_ADD, start, first % in_line);
        for (int i = 0; i < pack; i++) {
            Cell cell = {s, .exists = exists};
            if (side->follows_trips) {
                cell.trip = apply(whole, OP_ADD, apply(whole, OP_MUL, start, pack), i);
                cell.place = (Place){apply(whole, OP_UDIV, line, side->run),
                                     apply(whole, OP_UREM, line, side->run)};
            } else {
                Instr *in_run = apply(whole, OP_UREM, start, side->run / pack);
                cell.trip = line;
                cell.place = (Place){apply(whole, OP_UDIV, start, side->run / pack),
                                     apply(whole, OP_ADD, apply(whole, OP_MUL, in_run, pack), i)};
            }
            LIST_ADD(whole->builder.kernel->arena, *cells, cell);
        }
    }
}

/* A position and a trip that are not the member's own. */
typedef struct Errand {
    const Stage *stage;
    Position position;
    Instr *trip;
    Instr **values; /* by old id */
} Errand;

static Instr *value_for(Errand *errand, const Instr *old)
{
    Tiler *tiler = errand->stage->tiler;
    Builder *builder = &tiler->whole.builder;
    const Side *sides = tiler->tiling.sides;
    Instr **value = &errand->values[old->id];
    if (*value)
        return *value;
    if (old->id < errand->stage->loop->id &&
        !(tiler->sharing.dependence[old->id] & (sides[ACROSS].axes | sides[DOWN].axes)))
        return copy_of(&tiler->whole.rewriter, old);
    if (old->op == OP_POSITION)
        return errand->position.at[old->part];
    if (old->op == OP_CARRIED) {
        Instr *way =
            ir_binary(builder, OP_MUL, errand->trip, value_for(errand, induction_stride(old)));
        return *value = ir_binary(builder, arg(old, 1)->op, value_for(errand, arg(old, 0)), way);
    }
    Instr *operands[MAX_OPERANDS] = {0};
    for (int i = 0; i < old->args.count; i++)
        operands[i] = value_for(errand, arg(old, i));
    return *value = ir_build(builder, old->op, old->type, old->slot, old->part, operands);
}

/* Adds the values of each cell to the list. Past the loop's end it repeats a trip, since the
 * indices of a later one may leave their streams. Those of the first never do, even if it is not
 * made. */
static void fetch(const Stage *stage, Cells cells, Instr *first, InstrList *fetched)
{
    Tiler *tiler = stage->tiler;
    Builder *builder = &tiler->whole.builder;
    Arena *arena = builder->kernel->arena;
    int lot = tiler->tiling.lot, count = tiler->sharing.kernel->instrs.count;
    Instr *last = apply(&tiler->whole, OP_SUB, apply(&tiler->whole, OP_UMAX, stage->trips, 1),
                        stage->has_whole_lots ? lot : 1);
    Errand errand = {stage, tiler->corner, .values = NEW_ARRAY(arena, Instr *, count)};
    FOR_EACH (cell, cells) {
        memset(errand.values, 0, (size_t)count * sizeof(Instr *));
        locate(tiler, cell->side, cell->place, &errand.position);
        errand.trip =
            stage->has_whole_lots
                ? ir_binary(builder, OP_ADD, ir_binary(builder, OP_UMIN, first, last), cell->trip)
                : ir_binary(builder, OP_UMIN, ir_binary(builder, OP_ADD, first, cell->trip), last);
        FOR_EACH (value, stage->values[cell->side])
            LIST_ADD(arena, *fetched, value_for(&errand, *value));
    }
}

/* If no trips are left, adds the stale values that would stand at the same place. */
static void fetch_if_any(const Stage *stage, Cells cells, Instr *first, Instr *const *stale,
                         InstrList *fetched)
{
    Builder *builder = &stage->tiler->whole.builder;
    int start = fetched->count;
    Instr *branch = ir_open_if(builder, ir_binary(builder, OP_ULT, first, stage->trips));
    fetch(stage, cells, first, fetched);
    ir_else(builder, branch);
    ir_close_if(builder, branch);
    for (int i = start; i < fetched->count; i++)
        fetched->items[i] = ir_merge(builder, branch, fetched->items[i], stale[i]);
}

/* The first row of the shelf whose turn it is. */
static Instr *shelf_for(const Stage *stage, Instr *first)
{
    return apply(&stage->tiler->whole, OP_AND, first, stage->tiler->tiling.lot);
}

static void shelve(const Stage *stage, Cells cells, Instr *first, Instr *const *fetched)
{
    Whole *whole = &stage->tiler->whole;
    FOR_EACH (cell, cells) {
        Instr *row = ir_binary(&whole->builder, OP_ADD, shelf_for(stage, first), cell->trip);
        FOR_EACH (value, stage->values[cell->side])
            write_leaf(whole, stage->shelves[cell->side][(*value)->type].slot, 0,
                       index_on_shelf(stage, *value, cell->side, row, cell->place), *fetched++,
                       cell->exists);
    }
}

/* ---- Running ---- */

/* The trips stay a loop, or NVIDIA's compiler would put the next fetch off until their end. It
 * also reads ahead for all that are written out, which a crowded item has no registers for. */
static int count_unrolled(const Stage *stage, const Instr *trips)
{
    bool is_crowded =
        2 * stage->state_words >= HALF_OF_REGISTERS && stage->state_words < HALF_OF_REGISTERS;
    int unrolled = trips->op != OP_CONST ? 1 : is_crowded ? 2 : MOST_UNROLLED_TRIPS;
    while (unrolled > 1 && (unrolled * stage->own_cost > MOST_UNROLLED_COST ||
                            2 * (uint64_t)unrolled > trips->integer))
        unrolled /= 2;
    return unrolled;
}

/* Takes and returns the values that the old loop carries. */
static Instr **run_trips(Stage *stage, Instr *first, Instr *trips, Instr **state)
{
    Rewriter *rewriter = &stage->tiler->whole.rewriter;
    Whole *whole = &stage->tiler->whole;
    const Control *old = stage->loop->control;
    Instr *shelf = shelf_for(stage, first);
    Count count = open_count(whole, index_constant(whole, 0), trips, index_constant(whole, 1),
                             (InstrList){state, .count = old->carried.count});
    count.loop->part = count_unrolled(stage, trips);
    stage->row = ir_binary(&whole->builder, OP_ADD, shelf, count.counter);

    forget_copies(rewriter, &old->blocks[0]);
    for (int i = 0; i < old->carried.count; i++)
        rewriter->copies[old->carried.items[i]->id] = count.values[i];
    rewrite_between(rewriter, old->blocks[0].first, old->breaks.items[0]);
    rewrite_between(rewriter, old->breaks.items[0]->next, NULL);
    Instr **next = NEW_ARRAY(whole->builder.kernel->arena, Instr *, old->carried.count);
    for (int i = 0; i < old->carried.count; i++)
        next[i] = copied_arg(rewriter, old->carried.items[i], 1);
    return close_count(whole, count, next);
}

static Instr **run_lots(Stage *stage, InstrList state, bool is_single_lot)
{
    Whole *whole = &stage->tiler->whole;
    int lot = stage->tiler->tiling.lot, carried = state.count;
    Cells cells = {0};
    for (int side = 0; side < SIDES; side++)
        if (stage->values[side].count)
            deal_cells(stage, side, &cells);
    Instr *zero = index_constant(whole, 0), *step = index_constant(whole, lot);
    Instr *done = is_single_lot ? zero : apply(whole, OP_AND, stage->trips, (uint32_t)-lot);
    fetch(stage, cells, zero, &state);
    Instr **values = state.items;
    if (!is_single_lot) {
        Count lots = open_count(whole, zero, done, step, state);
        lots.loop->part = 1;
        shelve(stage, cells, lots.counter, lots.values + carried);
        state.count = carried;
        fetch_if_any(stage, cells, apply(whole, OP_ADD, lots.counter, lot), lots.values, &state);
        add_barrier(whole);
        memcpy(state.items, run_trips(stage, lots.counter, step, lots.values),
               (size_t)carried * sizeof(Instr *));
        values = close_count(whole, lots, state.items);
    }
    Instr *left = ir_binary(&whole->builder, OP_SUB, stage->trips, done);
    if (ir_is_integer(left, 0))
        return values;
    shelve(stage, cells, done, values + carried);
    add_barrier(whole);
    return run_trips(stage, done, left, values);
}

/* ---- Setting up ---- */

static int count_copies(const Tiler *tiler, const Instr *old)
{
    int copies = 1;
    for (const Side *side = tiler->tiling.sides; side < tiler->tiling.sides + SIDES; side++)
        copies *= axes_of(&tiler->sharing, old) & side->axes ? members_along(side) : 1;
    return copies;
}

static void weigh_trip(Stage *stage)
{
    const Tiler *tiler = stage->tiler;
    FOR_EACH (carried, stage->loop->control->carried)
        stage->state_words += count_copies(tiler, *carried) * ir_type_bits((*carried)->type) / 32;
    FOR_EACH_INSTR (old, &stage->loop->control->blocks[0]) {
        int cost =
            old->control ? block_effort(&old->control->blocks[0]).cost : op_info[old->op].cost;
        if (tiler->duties[old->id].is_own)
            stage->own_cost += count_copies(tiler, old) * cost;
    }
}

static void find_values(Stage *stage)
{
    const Tiler *tiler = stage->tiler;
    FOR_EACH_INSTR (old, &stage->loop->control->blocks[0]) {
        if (!tiler->duties[old->id].is_staged)
            continue;
        int side = side_of(tiler, old);
        LIST_ADD(tiler->sharing.kernel->arena, stage->values[side], old);
        stage->columns[old->id] =
            stage->shelves[side][old->type].values++ * positions_along(&tiler->tiling.sides[side]);
    }
}

static void put_up_shelves(Stage *stage, int rows)
{
    for (int side = 0; side < SIDES; side++)
        for (IrType type = IR_I32; type <= IR_F64; type++) {
            Shelf *shelf = &stage->shelves[side][type];
            if (!shelf->values)
                continue;
            shelf->row = staged_row(&stage->tiler->tiling.sides[side], shelf->values,
                                    ir_type_bits(type) / 8);
            shelf->slot = add_cells(&stage->tiler->whole, type, (size_t)rows * shelf->row);
        }
}

bool stage_loop(Tiler *tiler, const Instr *loop)
{
    Rewriter *rewriter = &tiler->whole.rewriter;
    Builder *builder = &rewriter->builder;
    const Kernel *old = tiler->sharing.kernel;
    Stage stage = {tiler, loop, .columns = NEW_ARRAY(old->arena, int, old->instrs.count)};
    find_values(&stage);
    if (!stage.values[ACROSS].count && !stage.values[DOWN].count)
        return false;

    weigh_trip(&stage);
    Counter counter = find_counter(loop);
    stage.trips = count_trips(builder, loop, copied_arg(rewriter, counter.value, 0),
                              copy_of(rewriter, counter.bound));
    unsigned lot = (unsigned)tiler->tiling.lot;
    bool is_fixed = stage.trips->op == OP_CONST,
         is_single_lot = is_fixed && stage.trips->integer <= lot;
    stage.has_whole_lots =
        is_fixed && stage.trips->integer >= lot && stage.trips->integer % lot == 0;
    put_up_shelves(&stage, (int)(is_single_lot ? lot : 2 * lot));
    InstrList carried = loop->control->carried, state = {0};
    FOR_EACH (value, carried)
        LIST_ADD(old->arena, state, copied_arg(rewriter, *value, 0));

    tiler->stage = &stage;
    Instr **results = run_lots(&stage, state, is_single_lot);
    tiler->stage = NULL;
    if (tiler->sharing.contexts[loop->id].loop) /* the shelves are filled again */
        add_barrier(&tiler->whole);
    for (int i = 0; i < carried.count; i++)
        rewriter->copies[carried.items[i]->id] = results[i];
    FOR_EACH (phi, loop->control->phis)
        rewriter->copies[(*phi)->id] = copied_arg(rewriter, *phi, 0);
    return true;
}
