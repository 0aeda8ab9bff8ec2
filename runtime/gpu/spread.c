/* The kernel around loops that are spread. All items of a group must reach those together, so the
 * branches around them become conditions, and the code between them runs in branches of its own. */
#include "gpu/spread.h"

#include "passes/counter.h"

enum { UNROLLED_TRIPS = 4 }; /* of a short loop, so that their loads overlap */

static bool holds_spread_loop(const Instr *instr)
{
    for (int arm = 0; instr->op == OP_IF && arm < 2; arm++)
        FOR_EACH_INSTR (inner, &instr->control->blocks[arm])
            if (holds_spread_loop(inner))
                return true;
    return instr->op == OP_LOOP && instr->slot;
}

static Instr *visit(Rewriter *rewriter, const Instr *old)
{
    brt_spreader *self = (brt_spreader *)rewriter;
    return copy_at(&self->whole, old, self->position);
}

static void carry_out(Rewriter *rewriter, Instr *branch, Instr *const *zeros, const Instr *old)
{
    Builder *builder = &rewriter->builder;
    Instr **copy = &rewriter->copies[old->id];
    if (old->type != IR_VOID && !(*copy)->block->is_open)
        *copy = ir_merge(builder, branch, *copy, zeros[old->type]);
}

static void run_if(Rewriter *rewriter, Instr *is_active, const Instr *first, const Instr *end)
{
    Instr *zeros[IR_TYPE_COUNT] = {0};
    for (IrType type = IR_BOOL; type <= IR_F64; type++)
        zeros[type] = ir_number(&rewriter->builder, type, 0);
    Instr *branch = ir_open_if(&rewriter->builder, is_active);
    rewrite_between(rewriter, first, end);
    ir_else(&rewriter->builder, branch);
    ir_close_if(&rewriter->builder, branch);
    for (const Instr *old = first; old != end; old = old->next) {
        carry_out(rewriter, branch, zeros, old);
        for (int i = 0; old->control && i < old->control->phis.count; i++)
            carry_out(rewriter, branch, zeros, old->control->phis.items[i]);
    }
}

/* 0 also if the counter comes near enough to its limits to wrap. */
static Instr *count_safe_trips(Whole *whole, const Instr *loop)
{
    Builder *builder = &whole->builder;
    Counter counter = find_counter(loop);
    Instr *first = copied_arg(&whole->rewriter, counter.value, 0);
    Instr *bound = copy_of(&whole->rewriter, counter.bound);
    Instr *low = counter.step > 0 ? first : bound, *high = counter.step > 0 ? bound : first;
    size_t step = (size_t)(counter.step > 0 ? counter.step : -counter.step);
    Instr *span =
        apply(whole, OP_SUB, ir_binary(builder, OP_SUB, high, low), !counter.includes_bound);
    Instr *trips = apply(whole, OP_ADD, apply(whole, OP_UDIV, span, step), 1);

    Instr *is_safe = ir_binary(builder, OP_AND, ir_binary(builder, OP_SLE, low, high),
                               apply(whole, OP_ULT, span, INT32_MAX));
    size_t overshoot = step - !counter.includes_bound;
    int64_t least = counter.is_unsigned ? 0 : INT32_MIN;
    Instr *floor = i32_constant(whole, least + (counter.step > 0 ? 0 : (int64_t)overshoot));
    is_safe = ir_binary(builder, OP_AND, is_safe, ir_binary(builder, OP_SLE, floor, low));
    is_safe =
        ir_binary(builder, OP_AND, is_safe, apply(whole, OP_SLE, high, INT32_MAX - overshoot));
    return ir_select(builder, is_safe, trips, i32_constant(whole, 0));
}

static void spread_loop(brt_spreader *self, Instr *is_active, const Instr *loop)
{
    Whole *whole = &self->whole;
    Builder *builder = &whole->builder;
    Instr *trips = count_safe_trips(whole, loop);
    brt_loop_plan plan = self->spreading->plans[loop->slot - 1];
    Instr *is_long = ir_binary(builder, OP_ULE, i32_constant(whole, plan.least_trips), trips);
    Instr *is_served = ir_binary(builder, OP_AND, is_active, is_long);
    Instr **ends = plan.is_segment ? brt_run_in_lots(self, loop, &is_served, trips)
                                   : brt_run_in_teams(self, loop, is_served, trips);

    Instr *is_left = ir_unary(builder, OP_NOT, plan.is_segment ? is_served : is_long);
    Instr written = *loop;
    written.part = plan.is_segment ? 1 : UNROLLED_TRIPS;
    forget_copies(&whole->rewriter, &loop->control->blocks[0]);
    run_if(&whole->rewriter, ir_binary(builder, OP_AND, is_active, is_left), &written, loop->next);
    FOR_EACH (phi, loop->control->phis)
        for (int i = 0; i < loop->control->carried.count; i++)
            if (loop->control->carried.items[i] == arg(*phi, 0))
                whole->rewriter.copies[(*phi)->id] =
                    ir_select(builder, is_left, copy_of(&whole->rewriter, *phi), ends[i]);
}

static void run_block(brt_spreader *self, Instr *is_active, const Block *block);

static void open_branch(brt_spreader *self, Instr *is_active, const Instr *branch)
{
    Rewriter *rewriter = &self->whole.rewriter;
    Builder *builder = &rewriter->builder;
    Instr *condition = copied_arg(rewriter, branch, 0);
    for (int arm = 0; arm < 2; arm++) {
        Instr *is_taken = arm ? ir_unary(builder, OP_NOT, condition) : condition;
        run_block(self, ir_binary(builder, OP_AND, is_active, is_taken),
                  &branch->control->blocks[arm]);
    }
    FOR_EACH (phi, branch->control->phis)
        rewriter->copies[(*phi)->id] = ir_select(builder, condition, copied_arg(rewriter, *phi, 0),
                                                 copied_arg(rewriter, *phi, 1));
}

static void run_block(brt_spreader *self, Instr *is_active, const Block *block)
{
    const Instr *first = block->first;
    FOR_EACH_INSTR (instr, block) {
        if (!holds_spread_loop(instr))
            continue;
        run_if(&self->whole.rewriter, is_active, first, instr);
        (instr->op == OP_IF ? open_branch : spread_loop)(self, is_active, instr);
        first = instr->next;
    }
    run_if(&self->whole.rewriter, is_active, first, NULL);
}

void brt_spread_loops(brt_draft *draft, const brt_spreading *spreading)
{
    brt_spreader self = {draft->whole, spreading,
                         .local_bytes = draft->most_local_bytes / 2 / (size_t)spreading->loops};
    Whole *whole = &self.whole;
    Builder *builder = &whole->builder;
    size_t owners = (size_t)spreading->owners;
    builder->kernel->group_size = spreading->group;
    draft->cut = (brt_cut){{1, 1, 1, 1}, {{(1 << BRT_RANK) - 1, owners}}};

    Instr *item = launch_number(whole, OP_ITEM, 0, 0);
    Instr *first = apply(whole, OP_MUL, launch_number(whole, OP_GROUP, 0, 0), owners);
    Instr *number = ir_binary(builder, OP_ADD, first, as_index(whole, item));
    Instr *last = apply(whole, OP_SUB, count_tiles(whole, draft->cut.tile), 1);
    Instr *is_inside = ir_binary(builder, OP_ULE, number, last);
    /* A short branch may run unasked, and its gathers may have lost their clamps. */
    self.position = tile_corner(whole, ir_binary(builder, OP_UMIN, number, last), draft->cut.tile);
    start_rewriting(whole, spreading->kernel, visit);
    run_block(&self, ir_binary(builder, OP_AND, apply(whole, OP_ULT, item, owners), is_inside),
              spreading->kernel->body);
    draft->whole = *whole;
}
