/* Chooses the loops to tile, the sides, and what to pack, by the work that each choice shares. */
#include "passes/counter.h"
#include "schedule/speculate.h"
#include "tiles/tiles.h"

enum {
    MOST_NESTS = 4, /* as BRT_MOST_NESTS */
    ASSUMED_TRIPS = 12,
    LEAST_SHARED_WORK = 96,
    /* A plain map loads a position's own element with its neighbours', and a sweep may not. */
    OWN_GATHER_COST = 128,
    MOST_NEST_COST = 1000, /* since its code is repeated for each row */
};

/* What one position does in a nest, roughly in instructions. */
typedef struct Work {
    double by[SHARERS_COUNT];
    double along_x;     /* of a column's; a plain map shares the rest already */
    double row_gathers; /* of a row's */
    bool rows_lie_side_by_side;
} Work;

static void add_work(Work *work, const Dependence *dependence, Sides sides, const Instr *instr,
                     double times)
{
    if (instr->control) {
        int64_t trips = instr->op == OP_LOOP ? fixed_trips(instr) : 1;
        for (int i = 0; i < 2; i++)
            FOR_EACH_INSTR (inner, &instr->control->blocks[i])
                add_work(work, dependence, sides, inner,
                         times * (double)(trips ? trips : ASSUMED_TRIPS));
        return;
    }
    Sharers sharers = sharers_of(sides, dependence[instr->id]);
    bool is_own_gather = instr->op == OP_GATHER && sharers == SHARERS_NONE;
    double cost = times * (is_own_gather ? OWN_GATHER_COST : op_info[instr->op].cost);
    work->by[sharers] += cost;
    if (sharers == SHARERS_COLUMN && dependence[instr->id] & on_axis(0))
        work->along_x += cost;
    if (sharers == SHARERS_ROW && (instr->op == OP_GATHER || instr->op == OP_ELEMENT))
        work->row_gathers += cost;
    if (sharers == SHARERS_ROW && instr->op == OP_ELEMENT)
        work->rows_lie_side_by_side |= (dependence[arg(instr, 0)->id] & sides.axes[SIDE_ROWS]) != 0;
}

static Work work_of(const Dependence *dependence, Sides sides, const Instr *loop)
{
    Work work = {0};
    add_work(&work, dependence, sides, loop, 1);
    return work;
}

/* 0 if tiles would not pay. */
static double gain_of(Work work)
{
    bool pays = work.by[SHARERS_ROW] > 0 && work.along_x >= LEAST_SHARED_WORK &&
                3 * work.along_x >= work.by[SHARERS_NONE];
    return pays ? work.along_x + work.by[SHARERS_ROW] : 0;
}

static int last_id(const Instr *loop)
{
    return LIST_LAST(loop->control->phis)->id;
}

/* The columns take every axis that they can without making a row's values differ. */
static Sides sides_with_rows(const Kernel *kernel, const Dependence *dependence, const Instr *loop,
                             Dependence rows, bool resumes)
{
    Dependence columns = ON_AXES & ~rows;
    for (int id = loop->id; id < last_id(loop); id++)
        if (kernel->instrs.items[id]->op == OP_GATHER && dependence[id] & rows &&
            !(dependence[id] & on_axis(0)))
            columns &= ~dependence[id];
    return (Sides){{columns, rows}, resumes};
}

/* Of equal choices it takes the one with the most rows, since a launch may lack any axis. */
static Sides choose_sides(const Kernel *kernel, const Dependence *dependence, const Instr *loop,
                          bool resumes)
{
    Sides best = {0};
    double most = 0;
    for (Dependence rows = ON_AXES & ~on_axis(0); rows; rows -= on_axis(1)) {
        Sides sides = sides_with_rows(kernel, dependence, loop, rows, resumes);
        double gain = gain_of(work_of(dependence, sides, loop));
        if (gain > most) {
            most = gain;
            best = sides;
        }
    }
    return most > 0 ? best : sides_with_rows(kernel, dependence, loop, on_trips(0), resumes);
}

/* Of the kernel before it is split, which runs what precedes the loop more than once. */
static const char *find_effect(const Kernel *kernel, const Instr *loop)
{
    if (ir_uses_atomics(kernel))
        return "is in a kernel with atomics";
    for (int id = 0; id < last_id(loop); id++) {
        const Instr *instr = kernel->instrs.items[id];
        bool is_control = instr->control || instr->owner;
        bool is_private = instr->op == OP_LOAD || instr->op == OP_STORE;
        if (has_trait(instr, ORDERED) && !is_control && !(is_private && id < loop->id))
            return "uses a local array or a scatter, or follows a scatter";
    }
    return NULL;
}

static bool has_one_way(const Kernel *kernel, const Dependence *dependence, const Instr *loop,
                        Sides sides)
{
    for (int id = loop->id; id < last_id(loop); id++) {
        const Instr *instr = kernel->instrs.items[id];
        Dependence on_rows = instr->owner == loop ? 0 : sides.axes[SIDE_ROWS];
        if ((instr->op == OP_IF || instr->op == OP_BREAK) &&
            dependence[id] & (ON_AXES | own_dependence(sides) | on_rows))
            return false;
    }
    return true;
}

/* A row's elements are best read where they lie, if the trips run along them and that is all. */
static void choose_packing(Nest *nest)
{
    Work work = work_of(nest->dependence, nest->sides, nest->loop);
    nest->packs[SHARERS_COLUMN] = true;
    nest->packs[SHARERS_ROW] =
        !rows_are_trips(nest->sides) &&
        (work.rows_lie_side_by_side || 4 * work.by[SHARERS_ROW] > 5 * work.row_gathers);
    set_nest_kernel(nest, split_gathers(nest));
    find_packed(nest);
}

/* Returns the obstacle, if there is one. */
static const char *add_nest(Tiling *tiling, const Kernel *kernel, const Dependence *dependence,
                            const Instr *loop, Sides sides)
{
    static const char ways_part[] = "does not take the same way at all positions, to its one exit";
    const char *effect = find_effect(kernel, loop);
    if (effect)
        return effect;
    if (loop->control->breaks.count != 1 || !has_one_way(kernel, dependence, loop, sides))
        return ways_part;
    if (loop->control->blocks[0].cost > MOST_NEST_COST)
        return "is too long to repeat";
    Nest nest = split_at_loop(kernel, dependence, loop, sides);
    if (!nest.loop || !gain_of(work_of(nest.dependence, sides, nest.loop)))
        return "shares nothing that it carries on, or only by way of an earlier loop";
    if (!has_one_way(nest.kernel, nest.dependence, nest.loop, sides))
        return ways_part;
    set_nest_kernel(&nest, mask_products(&nest));
    choose_packing(&nest);
    LIST_ADD(kernel->arena, tiling->nests, nest);
    return NULL;
}

static bool tile_loop(Tiling *tiling, const Kernel *kernel, const Dependence *dependence,
                      const Instr *loop, bool resumes)
{
    Sides sides = tiling->nests.count ? tiling->nests.items[0].sides
                                      : choose_sides(kernel, dependence, loop, resumes);
    sides.resumes = resumes;
    if (!gain_of(work_of(dependence, sides, loop)))
        return false;
    tiling->obstacle = add_nest(tiling, kernel, dependence, loop, sides);
    tiling->refused = tiling->obstacle ? loop : NULL;
    return !tiling->obstacle;
}

/* A loop that counts or indexes with anything but an int has to run in one go. */
static bool tile_next_loop(Tiling *tiling, const Kernel *kernel)
{
    const Dependence *dependence = find_dependence(kernel);
    FOR_EACH_INSTR (loop, kernel->body)
        if (loop->op == OP_LOOP && loop->control->phis.count &&
            (tile_loop(tiling, kernel, dependence, loop, true) ||
             tile_loop(tiling, kernel, dependence, loop, false)))
            return true;
    return false;
}

Tiling choose_tiling(const Kernel *kernel)
{
    Tiling tiling = {0};
    if (!kernel->body->has_loop || ir_combines(kernel) || ir_uses(kernel, OP_FUNCTION))
        return tiling;
    kernel = speculate(close_inductions(kernel), ON_AXES | on_history(0));
    while (tiling.nests.count < MOST_NESTS && tile_next_loop(&tiling, kernel))
        kernel = LIST_LAST(tiling.nests).after;
    return tiling;
}
