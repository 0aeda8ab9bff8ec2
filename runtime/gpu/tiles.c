/* The schedule of a map whose neighbouring positions share operands: tiles of positions in
 * registers, and what a group shares in local memory. tiling.h describes them. */
#include "gpu/map.h"

#include "gpu/tile_choice.h"
#include "gpu/tiler.h"
#include "passes/passes.h"
#include "schedule/decide.h"
#include "schedule/jam.h"

enum { MOST_LOCAL_BYTES = 48 << 10 }; /* more would leave a unit few groups */

#define BINARY(op, a, b) ir_binary(&whole->builder, OP_##op, a, b)

/* ---- Places ---- */

static Instr *divide_up(Whole *whole, Instr *count, int size)
{
    return apply(whole, OP_UDIV, apply(whole, OP_ADD, count, size - 1), size);
}

static Instr *runs_along(Whole *whole, const Side *side, int axis)
{
    return divide_up(whole, launch_number(whole, OP_RANGE_EXTENT, 0, axis), run_along(side, axis));
}

static Instr *count_runs(Whole *whole, const Side *side)
{
    Instr *runs = index_constant(whole, 1);
    for (int axis = 0; axis < MAX_RANK; axis++)
        if (side->axes & on_axis(axis))
            runs = BINARY(MUL, runs, runs_along(whole, side, axis));
    return runs;
}

/* Takes the lowest digit off a number whose digits have different bases. */
static Instr *take_digit(Whole *whole, Instr **number, Instr *base, bool is_last)
{
    Instr *digit = is_last ? *number : BINARY(UREM, *number, base);
    *number = BINARY(UDIV, *number, base);
    return ir_is_integer(base, 1) ? index_constant(whole, 0) : digit;
}

/* Groups are numbered across, then down, and then along the other axes. */
static void find_tile(Tiler *tiler)
{
    Whole *whole = &tiler->whole;
    const Side *sides = tiler->tiling.sides;
    Instr *number = launch_number(whole, OP_GROUP, 0, 0);
    for (int s = 0; s < SIDES; s++) {
        int runs = sides[s].items * sides[s].runs;
        Instr *tiles = divide_up(whole, count_runs(whole, &sides[s]), runs);
        tiler->first_run[s] = apply(whole, OP_MUL, take_digit(whole, &number, tiles, false), runs);
    }
    for (int axis = 0; axis < MAX_RANK; axis++) {
        if ((sides[ACROSS].axes | sides[DOWN].axes) & on_axis(axis))
            continue;
        Instr *extent = launch_number(whole, OP_RANGE_EXTENT, 0, axis);
        tiler->corner.at[axis] = BINARY(ADD, take_digit(whole, &number, extent, false),
                                        launch_number(whole, OP_RANGE_ORIGIN, 0, axis));
    }
}

/* A run that would overhang the range moves back into it. Its positions so stay neighbours, and
 * those that the run before it has are not live. */
static Instr *place_in_run(Whole *whole, const Side *side, Instr *run, Instr *offset,
                           Instr **is_live)
{
    Instr *extent = launch_number(whole, OP_RANGE_EXTENT, 0, side->run_axis);
    Instr *start = apply(whole, OP_MUL, run, side->run);
    if (side->run == 1 || ir_is_integer(apply(whole, OP_UREM, extent, side->run), 0))
        return BINARY(ADD, start, offset);
    Instr *last_start = apply(whole, OP_SUB, apply(whole, OP_UMAX, extent, side->run), side->run);
    Instr *at = BINARY(ADD, BINARY(UMIN, start, last_start), offset);
    *is_live = BINARY(AND, *is_live, BINARY(ULE, start, at));
    if (extent->op != OP_CONST) /* and so may be shorter than a run */
        *is_live = BINARY(AND, *is_live, BINARY(ULT, at, extent));
    return at;
}

Instr *locate(Tiler *tiler, int s, Place place, Position *position)
{
    Whole *whole = &tiler->whole;
    const Side *side = &tiler->tiling.sides[s];
    Instr *run = BINARY(ADD, tiler->first_run[s], place.run), *runs = count_runs(whole, side);
    Instr *is_live = ir_bool(&whole->builder, true);
    if (!ir_is_integer(apply(whole, OP_UREM, runs, (size_t)side->items * side->runs), 0)) {
        is_live = BINARY(ULT, run, runs);
        run = BINARY(UMIN, run, apply(whole, OP_SUB, runs, 1));
    }
    for (int axis = 0; axis < MAX_RANK; axis++) {
        if (!(side->axes & on_axis(axis)))
            continue;
        Instr *at = take_digit(whole, &run, runs_along(whole, side, axis), side->axes >> axis == 1);
        if (axis == side->run_axis)
            at = place_in_run(whole, side, at, place.offset, &is_live);
        position->at[axis] = BINARY(ADD, at, launch_number(whole, OP_RANGE_ORIGIN, 0, axis));
    }
    return is_live;
}

static void find_member(Tiler *tiler)
{
    Whole *whole = &tiler->whole;
    Instr *item = launch_number(whole, OP_ITEM, 0, 0);
    tiler->position = tiler->corner;
    tiler->is_live = ir_bool(&whole->builder, true);
    for (int s = 0; s < SIDES; s++) {
        const Side *side = &tiler->tiling.sides[s];
        Instr *member = members_along(side) > 1
                            ? ir_build(&whole->builder, OP_POSITION, IR_I32, 0, s, NULL)
                            : index_constant(whole, 0);
        Instr *first = take_digit(whole, &item, index_constant(whole, side->items),
                                  side->items == group_items(&tiler->tiling) || s == DOWN);
        Instr *apart = apply(whole, OP_MUL, apply(whole, OP_UDIV, member, side->run), side->items);
        tiler->member[s] =
            (Place){BINARY(ADD, first, apart), apply(whole, OP_UREM, member, side->run)};
        tiler->is_live =
            BINARY(AND, tiler->is_live, locate(tiler, s, tiler->member[s], &tiler->position));
    }
}

/* ---- The member's kernel ---- */

static Instr *copy_if_live(Tiler *tiler, const Instr *old)
{
    Whole *whole = &tiler->whole;
    Instr *operands[MAX_OPERANDS] = {0};
    for (int i = 0; i < old->args.count; i++)
        operands[i] = copied_arg(&whole->rewriter, old, i);
    Instr **when = &operands[old->args.count - 1];
    *when = BINARY(AND, *when, tiler->is_live);
    return ir_build(&whole->builder, old->op, old->type, old->slot, old->part, operands);
}

/* A member that is not live has no real inputs, and with others its loop might never end. */
static void copy_own_break(Tiler *tiler, const Instr *old)
{
    Whole *whole = &tiler->whole;
    Rewriter *rewriter = &whole->rewriter;
    Instr *is_idle = ir_unary(&whole->builder, OP_NOT, tiler->is_live);
    ir_break(&whole->builder, copy_of(rewriter, old->owner),
             BINARY(OR, copied_arg(rewriter, old, 0), is_idle), copy_exit_values(rewriter, old));
}

static Instr *visit(Rewriter *rewriter, const Instr *old)
{
    Tiler *tiler = (Tiler *)rewriter;
    Whole *whole = &tiler->whole;
    Duty duty = tiler->duties[old->id];
    if (duty.is_staged)
        return read_staged(tiler, old);
    if (tiler->stage && !duty.is_own)
        return NULL;
    switch (old->op) {
    case OP_POSITION:
        return tiler->position.at[old->part];
    case OP_INPUT:
        return read_leaf(whole, old->slot, old->part,
                         stream_index(whole, old->slot, tiler->position), tiler->is_live);
    case OP_OUTPUT:
        write_leaf(whole, old->slot, old->part, stream_index(whole, old->slot, tiler->position),
                   copied_arg(rewriter, old, 0), tiler->is_live);
        return NULL;
    case OP_REREAD:
    case OP_SCATTER:
        return copy_if_live(tiler, old);
    case OP_LOOP:
        return stage_loop(tiler, old) ? NULL : copy_instr(rewriter, old);
    case OP_BREAK:
        if (!(tiler->sharing.dependence[old->owner->id] & ON_ELEMENT))
            return copy_instr(rewriter, old);
        copy_own_break(tiler, old);
        return NULL;
    default:
        return copy_instr(rewriter, old);
    }
}

static Instr *number_member(Rewriter *rewriter, const Instr *old)
{
    if (old->op == OP_POSITION)
        return ir_integer(&rewriter->builder, IR_I32, ((Jam *)rewriter)->at[old->part]);
    return copy_instr(rewriter, old);
}

static Kernel *tile_kernel(const Whole *whole, const TiledPlan *plan)
{
    const Kernel *old = plan->sharing.kernel;
    Tiler tiler = {start_whole(old, IR_I32, whole->knows, whole->context), plan->sharing,
                   plan->tiling, .duties = share_out(&plan->sharing, plan->tiling.sides)};
    tiler.whole.rewriter.visit = visit;
    tiler.whole.rewriter.copies = NEW_ARRAY(old->arena, Instr *, old->instrs.count);
    find_tile(&tiler);
    find_member(&tiler);
    rewrite_block(&tiler.whole.rewriter, old->body);
    Kernel *member = tiler.whole.builder.kernel;
    member->group_size = group_items(&plan->tiling);
    remove_dead_code(member);

    Jam jam;
    JamTile members = {0};
    for (int s = 0; s < SIDES; s++)
        members.sides[s] = (JamSide){on_axis(s), members_along(&plan->tiling.sides[s])};
    return jam_kernel(&jam, member, find_dependence(member), members, number_member);
}

/* ---- The schedule ---- */

/* If the range is built in, no member leaves it, and clamps that never bite there can go. */
static const Kernel *drop_idle_clamps(const brt_draft *draft)
{
    const Kernel *element = hoist(draft->element);
    Whole scratch = start_whole(element, IR_I32, draft->whole.knows, draft->whole.context);
    Whole *whole = &scratch;
    Box box;
    for (int axis = 0; axis < MAX_RANK; axis++) {
        Instr *extent = launch_number(whole, OP_RANGE_EXTENT, 0, axis);
        box.first[axis] = launch_number(whole, OP_RANGE_ORIGIN, 0, axis);
        box.last[axis] = apply(whole, OP_SUB, BINARY(ADD, box.first[axis], extent), 1);
    }
    return decide_within(&whole->builder, element, &box);
}

static brt_cut cut_of(const Tiling *tiling)
{
    brt_cut cut = {.tile = {1, 1, 1, 1}};
    for (int s = 0; s < SIDES; s++) {
        const Side *side = &tiling->sides[s];
        cut.tile[side->run_axis] *= (size_t)side->run;
        cut.joined[s].axes = (unsigned)side->axes;
        cut.joined[s].tiles = (size_t)side->items * (size_t)side->runs;
    }
    return cut;
}

static bool knows_at_hand(void *draft, const Instr *number, uint64_t *bits)
{
    *bits = brt_number_at_hand(draft, number);
    return true;
}

static Occasion occasion_of(brt_draft *draft)
{
    const brt_gpu_job *job = draft->job;
    Occasion occasion = {
        .knows = knows_at_hand,
        .context = draft,
        .units = (int)job->gpu->limits.compute_units,
        .most_items = (int)draft->most_items,
        .most_local_bytes = (int)brt_min(draft->most_local_bytes, MOST_LOCAL_BYTES),
    };
    for (int axis = 0; axis < MAX_RANK; axis++) {
        occasion.origin[axis] = (int64_t)job->range.origin[axis];
        occasion.extent[axis] = (int64_t)job->range.extent[axis];
    }
    return occasion;
}

bool brt_schedule_tiles(brt_draft *draft)
{
    Occasion occasion = occasion_of(draft);
    TiledPlan plan;
    if (draft->job->is_wide || !ir_uses(draft->element, OP_GATHER) ||
        !choose_tiling(drop_idle_clamps(draft), &occasion, draft->job->choice, &plan))
        return false;
    draft->whole.builder.kernel = tile_kernel(&draft->whole, &plan);
    draft->cut = cut_of(&plan.tiling);
    return true;
}
