/* Follows the total through its loop. Every value that comes of it must be that total again: with
 * one more term, or chosen among such. */
#include "schedule/accumulators.h"

#include <math.h>

typedef struct Follower {
    bool *is_total; /* by id */
    Op op;          /* OP_CONST until a term is met */
    bool fails;
} Follower;

static int count_totals(const Follower *follower, const Instr *instr)
{
    int count = 0;
    FOR_EACH (operand, instr->args)
        count += follower->is_total[(*operand)->id];
    return count;
}

/* For an instruction with the total as one operand; OP_CONST if it takes no term. */
static Op combining_op(const Follower *follower, const Instr *instr)
{
    switch (instr->op) {
    case OP_SUB:
        return follower->is_total[arg(instr, 0)->id] ? OP_ADD : OP_CONST;
    case OP_FMA:
        return follower->is_total[arg(instr, 2)->id] ? OP_ADD : OP_CONST;
    case OP_UMULHI:
        return OP_CONST;
    default:
        return has_trait(instr, COMMUTES) && !has_trait(instr, COMPARES) ? instr->op : OP_CONST;
    }
}

static void follow(Follower *follower, const Instr *instr)
{
    int totals = count_totals(follower, instr);
    if (totals == 0)
        return;
    follower->is_total[instr->id] = true;
    if (instr->op == OP_SELECT) {
        follower->fails |= totals != 2 || follower->is_total[arg(instr, 0)->id];
    } else if (instr->op == OP_PHI || instr->op == OP_CARRIED) {
        follower->fails |= totals != instr->args.count;
    } else {
        Op op = totals == 1 ? combining_op(follower, instr) : OP_CONST;
        follower->fails |= op == OP_CONST || (follower->op != OP_CONST && follower->op != op);
        follower->op = op;
    }
}

static void follow_block(Follower *follower, const Block *block)
{
    FOR_EACH_INSTR (instr, block) {
        follow(follower, instr);
        const Control *control = instr->control;
        if (!control)
            continue;
        FOR_EACH (carried, control->carried)
            follower->is_total[(*carried)->id] = follower->is_total[arg(*carried, 0)->id];
        follow_block(follower, &control->blocks[0]);
        follow_block(follower, &control->blocks[1]);
        FOR_EACH (carried, control->carried)
            follow(follower, *carried);
        FOR_EACH (phi, control->phis)
            follow(follower, *phi);
    }
}

Op accumulation_of(const Kernel *kernel, const Instr *carried)
{
    const Control *loop = carried->owner->control;
    Follower follower = {NEW_ARRAY(kernel->arena, bool, kernel->instrs.count), OP_CONST, false};
    follower.is_total[carried->id] = true;
    follow_block(&follower, &loop->blocks[0]);
    FOR_EACH (other, loop->carried)
        follower.fails |= follower.is_total[arg(*other, 1)->id] != (*other == carried);
    return follower.fails ? OP_CONST : follower.op;
}

Instr *identity_of(Builder *builder, Op accumulation, IrType type)
{
    uint64_t highest = type == IR_I64 ? INT64_MAX : INT32_MAX;
    switch (accumulation) {
    case OP_ADD:
        return ir_type_is_float(type) ? ir_float(builder, type, -0.0)
                                      : ir_integer(builder, type, 0);
    case OP_MUL:
        return ir_number(builder, type, 1);
    case OP_MIN:
    case OP_MAX:
        return ir_float(builder, type, NAN);
    case OP_AND:
    case OP_UMIN:
        return ir_integer(builder, type, -1);
    case OP_SMIN:
        return ir_integer(builder, type, (int64_t)highest);
    case OP_SMAX:
        return ir_integer(builder, type, (int64_t)~highest);
    default:
        return ir_integer(builder, type, 0);
    }
}
