/* Makes each update of a scatter one atomic step.
 *
 * The code from the read to the stores is replayed without its effects, with another value in place
 * of the read. An operation's identity there gives the operand of its atomic. Any other update is
 * replayed on what the leaf holds, until that can be replaced before anyone else has changed it. */
#include "passes/accesses.h"
#include "passes/passes.h"
#include "passes/updates.h"

#include <math.h>

/* What the stores of a replay come to. */
typedef struct Outcome {
    Instr *value, *happens;
} Outcome;

typedef LIST(const Update *) UpdateList;

typedef struct Atomiser {
    Rewriter rewriter;
    const Kernel *old;
    UpdateList *starting;  /* by id */
    const Update **owners; /* by the id of a store */
    const Update **slices; /* by id: the last update that was replayed with it */
    const Update *replayed;
    /* An update with inner writes has a private cell, in which those note that they hit its leaf.
     */
    UpdateList *watching; /* by the id of its read, and of each of those */
    int *cells;           /* by the id of its read */
    Instr **is_unhit;     /* likewise, from its start on */
    Instr **kept;         /* the copies that a replay has set aside */
    Outcome outcome;
} Atomiser;

/* Whether a store is the update that it may be: at the read's index, which nothing wrote since. */
static Instr *is_update(Rewriter *rewriter, const Update *update, const Instr *store)
{
    Builder *builder = &rewriter->builder;
    Instr *element = copied_arg(rewriter, update->read, 0);
    Instr *holds = ir_binary(builder, OP_EQ, element, copied_arg(rewriter, store, 0));
    FOR_EACH (write, update->passed)
        holds = ir_binary(builder, OP_AND, holds,
                          ir_binary(builder, OP_NE, element, copied_arg(rewriter, *write, 0)));
    Instr *is_unhit = ((Atomiser *)rewriter)->is_unhit[update->read->id];
    return is_unhit ? ir_binary(builder, OP_AND, holds, is_unhit) : holds;
}

static Instr *load_hits(Atomiser *atomiser, const Update *update)
{
    Builder *builder = &atomiser->rewriter.builder;
    return ir_build(builder, OP_LOAD, IR_I32, atomiser->cells[update->read->id], 0,
                    (Instr *[]){ir_integer(builder, IR_I32, 0)});
}

/* The read clears the cell. */
static void note_hit(Atomiser *atomiser, const Update *update, const Instr *old)
{
    Rewriter *rewriter = &atomiser->rewriter;
    Builder *builder = &rewriter->builder;
    Instr *zero = ir_integer(builder, IR_I32, 0), *hits = zero;
    if (old != update->read) {
        Instr *is_same = ir_binary(builder, OP_EQ, copied_arg(rewriter, update->read, 0),
                                   copied_arg(rewriter, old, 0));
        hits = ir_select(builder, ir_binary(builder, OP_AND, is_same, copied_arg(rewriter, old, 2)),
                         ir_integer(builder, IR_I32, 1), load_hits(atomiser, update));
    }
    ir_build(builder, OP_STORE, IR_VOID, atomiser->cells[update->read->id], 0,
             (Instr *[]){zero, hits, ir_bool(builder, true)});
}

static void look_for_hits(Atomiser *atomiser, const Update *update)
{
    Builder *builder = &atomiser->rewriter.builder;
    atomiser->is_unhit[update->read->id] =
        ir_binary(builder, OP_EQ, load_hits(atomiser, update), ir_integer(builder, IR_I32, 0));
}

static void watch_inner_writes(Atomiser *atomiser, Kernel *kernel, const Update *update)
{
    atomiser->cells[update->read->id] = kernel->arrays.count;
    kernel->arrays.capacity = kernel->arrays.count; /* earlier kernels keep their own list */
    LIST_ADD(kernel->arena, kernel->arrays, (Array){IR_I32, .length = 1});
    LIST_ADD(kernel->arena, atomiser->watching[update->read->id], update);
    FOR_EACH (write, update->inner)
        LIST_ADD(kernel->arena, atomiser->watching[(*write)->id], update);
}

static Outcome merge_outcomes(Builder *builder, Instr *branch, Outcome if_true, Outcome if_false)
{
    Instr *value = ir_merge(builder, branch, if_true.value, if_false.value);
    return (Outcome){value, ir_merge(builder, branch, if_true.happens, if_false.happens)};
}

static void replay_if(Atomiser *atomiser, const Instr *old)
{
    Rewriter *rewriter = &atomiser->rewriter;
    Builder *builder = &rewriter->builder;
    Outcome before = atomiser->outcome;
    Instr *branch = ir_open_if(builder, copied_arg(rewriter, old, 0));
    rewrite_block(rewriter, &old->control->blocks[0]);
    Outcome if_true = atomiser->outcome;
    atomiser->outcome = before;
    ir_else(builder, branch);
    rewrite_block(rewriter, &old->control->blocks[1]);
    ir_close_if(builder, branch);
    merge_phis(rewriter, old, branch);
    atomiser->outcome = merge_outcomes(builder, branch, if_true, atomiser->outcome);
}

static bool holds_store(const Update *update, const Instr *loop)
{
    FOR_EACH (store, update->stores)
        if ((*store)->id > loop->id && (*store)->id <= last_id(loop))
            return true;
    return false;
}

static void replay_break(Atomiser *atomiser, const Instr *old)
{
    Rewriter *rewriter = &atomiser->rewriter;
    int count = old->owner->control->phis.count;
    Instr **values = NEW_ARRAY(atomiser->old->arena, Instr *, count + 2);
    for (int i = 0; i < count; i++)
        values[i] = copied_arg(rewriter, old->owner->control->phis.items[i], old->part);
    values[count] = atomiser->outcome.value;
    values[count + 1] = atomiser->outcome.happens;
    ir_break(&rewriter->builder, copy_of(rewriter, old->owner), copied_arg(rewriter, old, 0),
             values);
}

/* The outcome is carried through the loop, and comes out as its last two results. */
static void replay_loop(Atomiser *atomiser, const Instr *old)
{
    Rewriter *rewriter = &atomiser->rewriter;
    Builder *builder = &rewriter->builder;
    Instr *loop = open_loop_copy(rewriter, old);
    Instr *value = ir_add_carried(builder, loop, atomiser->outcome.value);
    Instr *happens = ir_add_carried(builder, loop, atomiser->outcome.happens);
    ir_add_result(builder, loop, value->type);
    ir_add_result(builder, loop, IR_BOOL);
    atomiser->outcome = (Outcome){value, happens};
    rewrite_block(rewriter, &old->control->blocks[0]);
    ir_carry(value, atomiser->outcome.value);
    ir_carry(happens, atomiser->outcome.happens);
    Instr **results = close_loop_copy(rewriter, old) + old->control->phis.count;
    atomiser->outcome = (Outcome){results[0], results[1]};
}

static void replay_store(Atomiser *atomiser, const Instr *old)
{
    Rewriter *rewriter = &atomiser->rewriter;
    Builder *builder = &rewriter->builder;
    Outcome *outcome = &atomiser->outcome;
    Instr *happens = ir_binary(builder, OP_AND, copied_arg(rewriter, old, 2),
                               is_update(rewriter, atomiser->replayed, old));
    Instr *value = copied_arg(rewriter, old, 1);
    bool is_first = ir_is_integer(outcome->happens, 0);
    outcome->value = is_first ? value : ir_select(builder, happens, value, outcome->value);
    outcome->happens = ir_binary(builder, OP_OR, outcome->happens, happens);
}

static Instr *replay_instr(Rewriter *rewriter, const Instr *old)
{
    Atomiser *atomiser = (Atomiser *)rewriter;
    if (atomiser->slices[old->id] != atomiser->replayed)
        return NULL;
    if (old->op == OP_IF)
        replay_if(atomiser, old);
    else if (old->op == OP_LOOP && holds_store(atomiser->replayed, old))
        replay_loop(atomiser, old);
    else if (old->op == OP_BREAK && holds_store(atomiser->replayed, old->owner))
        replay_break(atomiser, old);
    else if (old->op == OP_SCATTER)
        replay_store(atomiser, old);
    else
        return copy_instr(rewriter, old);
    return NULL;
}

/* Where the loop around the update would be left, the rest does not happen. */
static void replay_from(Atomiser *atomiser, const Instr *old)
{
    Rewriter *rewriter = &atomiser->rewriter;
    Builder *builder = &rewriter->builder;
    const Update *update = atomiser->replayed;
    for (; old != update->end->next; old = old->next) {
        if (old->op != OP_BREAK) {
            rewrite_between(rewriter, old, old->next);
        } else if (atomiser->slices[old->id] == update) {
            Outcome before = atomiser->outcome;
            Instr *branch = ir_open_if(builder, copied_arg(rewriter, old, 0));
            ir_else(builder, branch);
            replay_from(atomiser, old->next);
            ir_close_if(builder, branch);
            atomiser->outcome = merge_outcomes(builder, branch, before, atomiser->outcome);
            return;
        }
    }
}

/* What is outside the slice may still feed a result that nobody uses, so it gets some value. */
static Outcome replay(Atomiser *atomiser, const Update *update, Instr *held)
{
    Rewriter *rewriter = &atomiser->rewriter;
    Builder *builder = &rewriter->builder;
    int first = update->read->id, count = last_id(update->end) + 1 - first;
    size_t bytes = sizeof(Instr *) * (size_t)count;
    Instr **copies = rewriter->copies + first, **kept = memcpy(atomiser->kept, copies, bytes);
    FOR_EACH (instr, update->slice)
        atomiser->slices[(*instr)->id] = update;
    for (int i = 1; i < count; i++) {
        const Instr *old = atomiser->old->instrs.items[first + i];
        if (atomiser->slices[old->id] == update || old->type == IR_VOID)
            copies[i] = NULL;
        else if (!copies[i] || !copies[i]->block->is_open)
            copies[i] = ir_number(builder, old->type, 0);
    }
    copies[0] = held;
    atomiser->replayed = update;
    atomiser->outcome = (Outcome){held, ir_bool(builder, false)};
    Visitor *visit = rewriter->visit;
    rewriter->visit = replay_instr;
    replay_from(atomiser, update->read->next);
    rewriter->visit = visit;
    builder->source = update->stores.items[0]->source;
    memcpy(copies, kept, bytes);
    return atomiser->outcome;
}

static Instr *identity(Builder *builder, Op op, IrType type)
{
    if (ir_type_is_float(type))
        return ir_float(builder, type, op == OP_ATOMIC_ADD ? -0.0 : NAN);
    return ir_integer(builder, type,
                      op == OP_ATOMIC_SMIN                          ? INT32_MAX
                      : op == OP_ATOMIC_SMAX                        ? INT32_MIN
                      : op == OP_ATOMIC_UMIN || op == OP_ATOMIC_AND ? -1
                                                                    : 0);
}

/* An access to the leaf that a read is of. */
static Instr *access(Rewriter *rewriter, const Instr *read, Op op, Instr *a, Instr *b, Instr *c)
{
    return ir_build(&rewriter->builder, op, read->type, read->slot, read->part,
                    (Instr *[]){copied_arg(rewriter, read, 0), a, b, c});
}

/* These two give what the leaf held. */
static Instr *combine(Atomiser *atomiser, const Update *update)
{
    Rewriter *rewriter = &atomiser->rewriter;
    Builder *builder = &rewriter->builder;
    const Instr *read = update->read;
    Outcome outcome = replay(atomiser, update, identity(builder, update->op, read->type));
    Instr *old = access(rewriter, read, update->op, outcome.value, outcome.happens, NULL);
    Instr *is_in_range = copied_arg(rewriter, read, 1);
    if (outcome.happens == is_in_range)
        return old;
    Instr *is_left =
        ir_binary(builder, OP_AND, is_in_range, ir_unary(builder, OP_NOT, outcome.happens));
    return ir_select(builder, outcome.happens, old,
                     access(rewriter, read, OP_REREAD, is_left, NULL, NULL));
}

/* To replace a value with itself is an atomic read. */
static Instr *retry(Atomiser *atomiser, const Update *update)
{
    Rewriter *rewriter = &atomiser->rewriter;
    Builder *builder = &rewriter->builder;
    const Instr *read = update->read;
    Instr *zero = ir_number(builder, read->type, 0), *is_in_range = copied_arg(rewriter, read, 1);
    Instr *first = access(rewriter, read, OP_ATOMIC_REPLACE, zero, is_in_range, zero);
    Instr *loop = ir_open_loop(builder), *held = ir_add_carried(builder, loop, first);
    ir_add_result(builder, loop, read->type);
    Outcome outcome = replay(atomiser, update, held);
    Instr *changes =
        ir_binary(builder, OP_AND, outcome.happens,
                  ir_unary(builder, OP_NOT, ir_same_bits(builder, outcome.value, held)));
    Instr *found = access(rewriter, read, OP_ATOMIC_REPLACE, outcome.value, changes, held);
    ir_break(builder, loop,
             ir_binary(builder, OP_OR, ir_unary(builder, OP_NOT, changes),
                       ir_same_bits(builder, found, held)),
             &held);
    ir_carry(held, found);
    return *ir_close_loop(builder, loop);
}

static void keep_rest_of_store(Rewriter *rewriter, const Update *update, const Instr *old)
{
    Builder *builder = &rewriter->builder;
    Instr *is_other = ir_unary(builder, OP_NOT, is_update(rewriter, update, old));
    if (!ir_is_integer(is_other, 0))
        ir_build(builder, OP_SCATTER, IR_VOID, old->slot, old->part,
                 (Instr *[]){copied_arg(rewriter, old, 0), copied_arg(rewriter, old, 1),
                             ir_binary(builder, OP_AND, copied_arg(rewriter, old, 2), is_other)});
}

static Instr *visit(Rewriter *rewriter, const Instr *old)
{
    Atomiser *atomiser = (Atomiser *)rewriter;
    Instr *read = NULL;
    FOR_EACH (update, atomiser->watching[old->id])
        note_hit(atomiser, *update, old);
    FOR_EACH (update, atomiser->starting[old->id]) {
        if ((*update)->inner.count)
            look_for_hits(atomiser, *update);
        if ((*update)->op == OP_CONST)
            continue;
        Instr *held = ((*update)->op == OP_ATOMIC_REPLACE ? retry : combine)(atomiser, *update);
        read = (*update)->read == old ? held : read;
    }
    if (!atomiser->owners[old->id])
        return read ? read : copy_instr(rewriter, old);
    keep_rest_of_store(rewriter, atomiser->owners[old->id], old);
    return NULL;
}

const Kernel *make_atomic(const Kernel *kernel, const bool *is_private, bool *is_updated)
{
    if (!ir_uses(kernel, OP_REREAD))
        return kernel;
    /* Merged reads leave branches empty, and the selects that those become may fold. */
    Kernel *merged = simplify(merge_rereads(kernel));
    Updates updates = find_updates(merged, is_private);
    if (updates.count == 0)
        return kernel;
    Arena *arena = kernel->arena;
    int count = merged->instrs.count;
    Atomiser atomiser = {.old = merged,
                         .starting = NEW_ARRAY(arena, UpdateList, count),
                         .owners = NEW_ARRAY(arena, const Update *, count),
                         .slices = NEW_ARRAY(arena, const Update *, count),
                         .watching = NEW_ARRAY(arena, UpdateList, count),
                         .cells = NEW_ARRAY(arena, int, count),
                         .is_unhit = NEW_ARRAY(arena, Instr *, count),
                         .kept = NEW_ARRAY(arena, Instr *, count)};
    FOR_EACH (update, updates) {
        if (is_updated)
            is_updated[update->read->slot] = true;
        if (update->inner.count)
            watch_inner_writes(&atomiser, merged, update);
        LIST_ADD(arena, atomiser.starting[update->start->id], update);
        FOR_EACH (store, update->stores)
            atomiser.owners[(*store)->id] = update;
    }
    return simplify(rewrite_kernel(&atomiser.rewriter, merged, visit));
}
