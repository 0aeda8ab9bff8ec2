/* Turns control flow on which lanes disagree into masks.
 *
 * No operation can fail, so a lane that is masked off just computes what nobody reads. Only three
 * things look at the mask: effects, the tests that end a loop or skip an arm, and the selects that
 * pick each lane's result. A block with a loop is never entered without an active lane. */
#include "passes/counter.h"
#include "simd/simd.h"

/* An arm that costs more than this is skipped when no lane takes it. */
enum { SKIP_COST = 16 };

/* A loop that lanes leave one by one. */
typedef struct DivergentLoop {
    const Instr *old;
    Instr **results; /* so far; final in the lanes that have left */
} DivergentLoop;

typedef struct Predicator {
    Rewriter rewriter;
    const Variance *variance;
    Instr *live, *mask; /* of the gang, and of the block at hand */
    DivergentLoop loop; /* the innermost */
} Predicator;

static Instr *masked(Predicator *predicator, Instr *condition)
{
    return ir_binary(&predicator->rewriter.builder, OP_AND, predicator->mask, condition);
}

/* Returns the arm's value for each PHI. */
static Instr **predicate_arm(Predicator *predicator, const Instr *old, int arm, Instr *condition)
{
    Rewriter *rewriter = &predicator->rewriter;
    Builder *builder = &rewriter->builder;
    const Block *block = &old->control->blocks[arm];
    Instr *outer_mask = predicator->mask;
    predicator->mask = masked(predicator, condition);
    bool is_skippable = block->has_loop || block->cost > SKIP_COST;
    Instr *guard = ir_open_if(builder, is_skippable ? ir_unary(builder, OP_ANY, predicator->mask)
                                                    : ir_bool(builder, true));
    rewrite_block(rewriter, block);
    predicator->mask = outer_mask;

    ir_else(builder, guard);
    InstrList phis = old->control->phis;
    Instr **values = NEW_ARRAY(builder->kernel->arena, Instr *, phis.count);
    for (int i = 0; i < phis.count; i++)
        values[i] = ir_number(builder, phis.items[i]->type, 0); /* which no lane will select */
    ir_close_if(builder, guard);
    for (int i = 0; i < phis.count; i++) {
        Instr *value = copied_arg(rewriter, phis.items[i], arm);
        values[i] = value->block->is_open ? value : ir_merge(builder, guard, value, values[i]);
    }
    return values;
}

static void predicate_if(Predicator *predicator, const Instr *old)
{
    Rewriter *rewriter = &predicator->rewriter;
    Builder *builder = &rewriter->builder;
    Instr *condition = copied_arg(rewriter, old, 0);
    Instr **if_true = predicate_arm(predicator, old, 0, condition);
    Instr **if_false = predicate_arm(predicator, old, 1, ir_unary(builder, OP_NOT, condition));
    InstrList phis = old->control->phis;
    for (int i = 0; i < phis.count; i++)
        rewriter->copies[phis.items[i]->id] =
            ir_select(builder, condition, if_true[i], if_false[i]);
}

/* The counter that a result is at every exit, if it goes up in ones; else NULL. Each lane can count
 * the trips that it stays for, which is cheaper than to select the counter in each. */
static const Instr *counted_by(const Instr *phi)
{
    const Instr *counter = arg(phi, 0);
    FOR_EACH (value, phi->args)
        if (*value != counter)
            return NULL;
    bool counts = counter->type == IR_I32 && step_of(phi->owner, counter) == 1;
    return counts ? counter : NULL;
}

static Instr *count_active_lanes(Predicator *predicator, Instr *count)
{
    Builder *builder = &predicator->rewriter.builder;
    Instr *as_integer = ir_select(builder, predicator->mask, ir_integer(builder, IR_I32, -1),
                                  ir_integer(builder, IR_I32, 0));
    return ir_binary(builder, OP_SUB, count, as_integer);
}

static void predicate_loop(Predicator *predicator, const Instr *old)
{
    Rewriter *rewriter = &predicator->rewriter;
    Builder *builder = &rewriter->builder;
    Instr *outer_mask = predicator->mask;
    DivergentLoop outer_loop = predicator->loop;
    InstrList phis = old->control->phis;
    Instr **carried = NEW_ARRAY(builder->kernel->arena, Instr *, phis.count);
    Instr **results = NEW_ARRAY(builder->kernel->arena, Instr *, phis.count);

    Instr *loop = open_loop_copy(rewriter, old);
    Instr *carried_mask = predicator->mask = ir_add_carried(builder, loop, outer_mask);
    for (int i = 0; i < phis.count; i++) {
        const Instr *counter = counted_by(phis.items[i]);
        Instr *initial =
            counter ? copied_arg(rewriter, counter, 0) : ir_number(builder, phis.items[i]->type, 0);
        results[i] = carried[i] = ir_add_carried(builder, loop, initial);
    }
    predicator->loop = (DivergentLoop){old, results};
    rewrite_block(rewriter, &old->control->blocks[0]);
    ir_carry(carried_mask, predicator->mask);
    for (int i = 0; i < phis.count; i++)
        ir_carry(carried[i], counted_by(phis.items[i]) ? count_active_lanes(predicator, results[i])
                                                       : results[i]);
    close_loop_copy(rewriter, old);

    predicator->mask = outer_mask;
    predicator->loop = outer_loop;
}

/* Every active lane takes the exit's values: those that stay will overwrite them later. */
static void predicate_break(Predicator *predicator, const Instr *old)
{
    Rewriter *rewriter = &predicator->rewriter;
    Builder *builder = &rewriter->builder;
    Instr **results = predicator->loop.results, **values = copy_exit_values(rewriter, old);
    InstrList phis = old->owner->control->phis;
    for (int i = 0; i < phis.count; i++)
        values[i] = counted_by(phis.items[i])
                        ? results[i]
                        : ir_select(builder, predicator->mask, values[i], results[i]);

    Instr *all_leave = copied_arg(rewriter, old, 0);
    if (predicator->variance[old->id] == VARIANCE_LANES) {
        memcpy(results, values, sizeof(Instr *) * (size_t)phis.count);
        predicator->mask = masked(predicator, ir_unary(builder, OP_NOT, all_leave));
        all_leave = ir_unary(builder, OP_NOT, ir_unary(builder, OP_ANY, predicator->mask));
    }
    ir_break(builder, copy_of(rewriter, old->owner), all_leave, values);
}

static Instr *predicate_write(Predicator *predicator, const Instr *old)
{
    enum { CONDITION = 2 };
    Rewriter *rewriter = &predicator->rewriter;
    Instr *args[MAX_OPERANDS] = {0};
    for (int i = 0; i < old->args.count; i++)
        args[i] = copied_arg(rewriter, old, i);
    if (old->op != OP_STORE || predicator->mask != predicator->live) /* a lane has its own arrays */
        args[CONDITION] = masked(predicator, args[CONDITION]);
    return ir_build(&rewriter->builder, old->op, old->type, old->slot, old->part, args);
}

/* A function takes the mask of its call as an added argument. */
static Instr *predicate_function(Predicator *predicator, const Instr *old)
{
    Builder *builder = &predicator->rewriter.builder;
    Instr *outer_mask = predicator->mask, *function = ir_open_function(builder, old->part + 1);
    predicator->mask = ir_build(builder, OP_ARGUMENT, IR_BOOL, 0, old->part, NULL);
    rewrite_block(&predicator->rewriter, &old->control->blocks[0]);
    ir_close_function(builder, function);
    predicator->mask = outer_mask;
    return function;
}

static Instr *predicate_call(Predicator *predicator, const Instr *old)
{
    Rewriter *rewriter = &predicator->rewriter;
    Instr **arguments = copy_arguments(rewriter, old);
    arguments[arg(old, 0)->part] = predicator->mask;
    return ir_call(&rewriter->builder, copied_arg(rewriter, old, 0), arguments);
}

static Instr *visit(Rewriter *rewriter, const Instr *old)
{
    Predicator *predicator = (Predicator *)rewriter;
    Builder *builder = &rewriter->builder;
    if (!predicator->mask)
        predicator->live = predicator->mask = builder->kernel->has_whole_gangs
                                                  ? ir_bool(builder, true)
                                                  : ir_build(builder, OP_LIVE, IR_BOOL, 0, 0, NULL);
    bool diverges = predicator->variance[old->id] == VARIANCE_LANES;

    if (old->op == OP_IF && diverges)
        predicate_if(predicator, old);
    else if (old->op == OP_LOOP && diverges)
        predicate_loop(predicator, old);
    else if (old->op == OP_BREAK && old->owner == predicator->loop.old)
        predicate_break(predicator, old);
    else if (old->op == OP_STORE || ir_writes_scatter(old))
        return predicate_write(predicator, old);
    else if (old->op == OP_FUNCTION)
        return predicate_function(predicator, old);
    else if (old->op == OP_CALL)
        return predicate_call(predicator, old);
    else
        return copy_instr(rewriter, old);
    return NULL;
}

Kernel *predicate(const Kernel *kernel)
{
    Predicator predicator = {.variance = find_variance(kernel)};
    return rewrite_kernel(&predicator.rewriter, kernel, visit);
}
