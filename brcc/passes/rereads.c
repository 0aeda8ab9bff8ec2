/* Brings a kernel's reads of scatters into the form in which find_updates looks for them: one read
 * of an element, which stands before the branches that lead to its store.
 *
 * Whether a read sees another position's write is not defined, so it may be merged with an earlier
 * one, or move up, as long as it passes no write of the kernel's own to that leaf. */
#include "passes/accesses.h"
#include "passes/passes.h"

enum { MAX_DEPTH = 12, MAX_STEPS = 256 };

typedef struct Merger {
    Rewriter rewriter;
    Accesses old;
    bool *is_merged; /* by id: a read whose value may be older than a write in the other arm */
    int steps;       /* that are left for one search */
} Merger;

/* A loop reads anew in each trip. */
static Instr *merge_read(Merger *merger, const Instr *old)
{
    Rewriter *rewriter = &merger->rewriter;
    const InstrList *list = accesses_like(&merger->old, old);
    const Instr *loop = loop_around(&merger->old, old);
    int own = first_from(list, old->id);
    for (int i = own; i-- > 0 && own - i <= MAX_PASSED;) {
        const Instr *earlier = list->items[i];
        if ((loop && earlier->id < loop->id) ||
            (earlier->op != OP_REREAD && !are_exclusive(&merger->old, earlier, old)))
            break;
        Instr *read = earlier->op == OP_REREAD && !merger->is_merged[earlier->id]
                          ? copy_of(rewriter, earlier)
                          : NULL;
        if (read && read->block->is_open && arg(read, 0) == copied_arg(rewriter, old, 0) &&
            arg(read, 1) == copied_arg(rewriter, old, 1)) {
            merger->is_merged[old->id] = true;
            return read;
        }
    }
    return copy_instr(rewriter, old);
}

/* Copies a value from within a branch to before it, if it can stand there. */
static bool lift_value(Merger *merger, const Instr *old)
{
    Rewriter *rewriter = &merger->rewriter;
    if (copy_of(rewriter, old))
        return true;
    if (has_trait(old, ORDERED) || merger->steps-- <= 0)
        return false;
    FOR_EACH (operand, old->args)
        if (!lift_value(merger, *operand))
            return false;
    rewriter->copies[old->id] = copy_instr(rewriter, old);
    return true;
}

/* As in `if (wanted && o[i] < v) o[i] = v`, the next write comes after the branch. */
static bool leads_out(const Merger *merger, const Instr *read, const Instr *branch)
{
    const InstrList *list = accesses_like(&merger->old, read);
    int next = first_from(list, branch->id), end = next + MAX_PASSED;
    while (next < list->count && next < end && list->items[next]->op == OP_REREAD)
        next++;
    return next < list->count && list->items[next]->op == OP_SCATTER &&
           list->items[next]->id > last_id(branch);
}

static void lift_reads(Merger *merger, const Instr *branch, const Instr *within)
{
    for (int arm = 0; arm < 2; arm++)
        FOR_EACH_INSTR (old, &within->control->blocks[arm]) {
            merger->steps = MAX_STEPS;
            if (old->op == OP_IF)
                lift_reads(merger, branch, old);
            else if (old->op == OP_REREAD && !copy_of(&merger->rewriter, old) &&
                     leads_out(merger, old, branch) && lift_value(merger, arg(old, 0)) &&
                     lift_value(merger, arg(old, 1)))
                merger->rewriter.copies[old->id] = merge_read(merger, old);
        }
}

static bool is_pick(const Instr *condition)
{
    return condition->op == OP_EQ && arg(condition, 1)->op == OP_CONST;
}

/* A new value as it is where `pick` holds. Under a computed index such as o[i].counts[k], the store
 * to each leaf so comes to depend on the read of that leaf alone. */
static Instr *where_picked(Merger *merger, Instr *value, const Instr *pick, int depth)
{
    while (value->op == OP_SELECT && is_pick(arg(value, 0)) &&
           arg(arg(value, 0), 0) == arg(pick, 0))
        value = arg(value, arg(arg(value, 0), 1) == arg(pick, 1) ? 1 : 2);
    if (depth == MAX_DEPTH || merger->steps-- <= 0 || has_trait(value, ORDERED) ||
        !value->args.count)
        return value;
    Instr *args[MAX_OPERANDS] = {0};
    for (int i = 0; i < value->args.count; i++)
        args[i] = where_picked(merger, arg(value, i), pick, depth + 1);
    return ir_build(&merger->rewriter.builder, value->op, value->type, value->slot, value->part,
                    args);
}

static Instr *copy_store(Merger *merger, const Instr *old)
{
    Rewriter *rewriter = &merger->rewriter;
    Instr *value = copied_arg(rewriter, old, 1), *condition = copied_arg(rewriter, old, 2);
    merger->steps = MAX_STEPS;
    for (int i = 0; condition->op == OP_AND && i < 2; i++)
        if (is_pick(arg(condition, i)))
            value = where_picked(merger, value, arg(condition, i), 0);
    return ir_build(&rewriter->builder, OP_SCATTER, IR_VOID, old->slot, old->part,
                    (Instr *[]){copied_arg(rewriter, old, 0), value, condition});
}

/* The same, for a local copy of an element. */
static Instr *copy_choice(Merger *merger, const Instr *old)
{
    Rewriter *rewriter = &merger->rewriter;
    Instr *pick = copied_arg(rewriter, old, 0);
    merger->steps = MAX_STEPS;
    return ir_select(&rewriter->builder, pick,
                     where_picked(merger, copied_arg(rewriter, old, 1), pick, 0),
                     copied_arg(rewriter, old, 2));
}

static Instr *visit(Rewriter *rewriter, const Instr *old)
{
    Merger *merger = (Merger *)rewriter;
    if (old->op == OP_REREAD)
        return merge_read(merger, old);
    if (old->op == OP_SCATTER)
        return copy_store(merger, old);
    if (old->op == OP_SELECT && is_pick(copied_arg(rewriter, old, 0)))
        return copy_choice(merger, old);
    if (old->op == OP_IF)
        lift_reads(merger, old, old);
    return copy_instr(rewriter, old);
}

Kernel *merge_rereads(const Kernel *kernel)
{
    Merger merger = {.old = list_accesses(kernel),
                     .is_merged = NEW_ARRAY(kernel->arena, bool, kernel->instrs.count)};
    return rewrite_kernel(&merger.rewriter, kernel, visit);
}
