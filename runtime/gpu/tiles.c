/* The schedule of a map whose neighbouring positions share operands: tiles of positions in
 * registers, and what a group shares in local memory. tiling.h describes them. */
#include "gpu/map.h"

#include "gpu/tile_choice.h"
#include "gpu/tiler.h"
#include "passes/passes.h"
#include "schedule/decide.h"
#include "schedule/jam.h"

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

/* Local memory serves a warp in half the time if its items read the same pack in pairs. Where both
 * sides are staged, items so come in squares of four. */
static void find_item(Tiler *tiler)
{
    Whole *whole = &tiler->whole;
    const Side *across = &tiler->tiling.sides[ACROSS], *down = &tiler->tiling.sides[DOWN];
    int pair = across->is_staged && down->is_staged && down->items > 1 ? 2 : 1;
    Instr *item = launch_number(whole, OP_ITEM, 0, 0);
    Instr *in_pair = take_digit(whole, &item, index_constant(whole, pair), false);
    tiler->own_run[ACROSS] =
        take_digit(whole, &item, index_constant(whole, across->items), down->items == pair);
    item = take_digit(whole, &item, index_constant(whole, down->items / pair), true);
    tiler->own_run[DOWN] = BINARY(ADD, apply(whole, OP_MUL, item, pair), in_pair);
}

static void find_member(Tiler *tiler)
{
    Whole *whole = &tiler->whole;
    tiler->position = tiler->corner;
    tiler->is_live = ir_bool(&whole->builder, true);
    for (int s = 0; s < SIDES; s++) {
        const Side *side = &tiler->tiling.sides[s];
        Instr *member = members_along(side) > 1
                            ? ir_build(&whole->builder, OP_POSITION, IR_I32, 0, s, NULL)
                            : index_constant(whole, 0);
        Instr *apart = apply(whole, OP_MUL, apply(whole, OP_UDIV, member, side->run), side->items);
        tiler->member[s] = (Place){BINARY(ADD, tiler->own_run[s], apart),
                                   apply(whole, OP_UREM, member, side->run)};
        tiler->is_live =
            BINARY(AND, tiler->is_live, locate(tiler, s, tiler->member[s], &tiler->position));
    }
}

/* The sides have different axes, so their runs can be tested in pairs. */
static Instr *has_all_members_in(Tiler *tiler, const brt_box *box)
{
    Whole *whole = &tiler->whole;
    const Side *sides = tiler->tiling.sides;
    Instr *are_within = ir_bool(&whole->builder, true);
    for (int i = 0; i < sides[ACROSS].runs || i < sides[DOWN].runs; i++) {
        Position first = tiler->corner, last = first;
        for (int s = 0; s < SIDES; s++) {
            Instr *run = apply(whole, OP_ADD, tiler->own_run[s],
                               (size_t)(i % sides[s].runs) * sides[s].items);
            locate(tiler, s, (Place){run, i32_constant(whole, 0)}, &first);
            locate(tiler, s, (Place){run, i32_constant(whole, sides[s].run - 1)}, &last);
        }
        are_within = BINARY(AND, are_within, brt_lies_in_box(whole, box, first, last));
    }
    return are_within;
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

static void rewrite_for_member(Tiler *tiler, Sharing sharing)
{
    const Kernel *old = sharing.kernel;
    tiler->sharing = sharing;
    tiler->duties = share_out(&sharing, tiler->tiling.sides);
    start_rewriting(&tiler->whole, old, visit);
    rewrite_block(&tiler->whole.rewriter, old->body);
}

/* NVIDIA's compiler ignores a pragma on the loops that we print. */
static const Kernel *unroll_as_asked(const Kernel *kernel)
{
    int *runs = NEW_ARRAY(kernel->arena, int, kernel->instrs.count);
    FOR_EACH (loop, kernel->instrs)
        if ((*loop)->op == OP_LOOP)
            runs[(*loop)->id] = (*loop)->part;
    return unroll_runs(kernel, runs);
}

static Kernel *tile_kernel(const Whole *whole, const TiledPlan *plan)
{
    const Survey *survey = plan->survey;
    Tiler tiler = {start_whole(survey->sharing.kernel, IR_I32, whole->knows, whole->context),
                   .tiling = plan->tiling};
    Builder *builder = &tiler.whole.builder;
    find_tile(&tiler);
    find_item(&tiler);
    find_member(&tiler);
    Instr *branch =
        ir_open_if(builder, survey->interior ? has_all_members_in(&tiler, survey->interior)
                                             : ir_bool(builder, true));
    rewrite_for_member(&tiler, survey->sharing);
    ir_else(builder, branch);
    if (survey->interior)
        rewrite_for_member(&tiler, plan->anywhere);
    ir_close_if(builder, branch);
    builder->kernel->group_size = group_items(&plan->tiling);
    remove_dead_code(builder->kernel);
    const Kernel *member = unroll_as_asked(builder->kernel);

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

bool brt_schedule_tiles(brt_draft *draft, const brt_interior *interior)
{
    if (!draft->job->is_large || draft->job->is_wide || !ir_uses(draft->element, OP_GATHER))
        return false;
    const Kernel *element = interior->is_everywhere ? interior->kernel : drop_idle_clamps(draft);
    TiledPlan plan;
    if (!choose_tiles(draft, element, interior, &plan))
        return false;
    draft->whole.builder.kernel = tile_kernel(&draft->whole, &plan);
    draft->cut = cut_for(&plan.tiling);
    return true;
}
