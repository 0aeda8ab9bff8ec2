#include "passes/updates.h"

#include "passes/accesses.h"

enum { MAX_LIKENESS_DEPTH = 6 };

/* The marks are by id, and count if they equal the stamp beside them. */
typedef struct Finder {
    const Kernel *kernel;
    Accesses accesses;
    bool *is_claimed; /* a read or a store that belongs to an update */
    Update update;
    int *depends, *holds_dependent, read_stamp;
    int *is_sliced, slice_stamp;
} Finder;

static bool depends(const Finder *finder, const Instr *instr)
{
    return finder->depends[instr->id] == finder->read_stamp;
}

/* What holds a later instruction in the read's own block. */
static const Instr *outermost(const Finder *finder, const Instr *instr)
{
    for (const Instr *owner; (owner = finder->accesses.enclosing[instr->id]); instr = owner)
        if (owner->id < finder->update.read->id)
            break;
    return instr;
}

static bool comes_to_depend(const Finder *finder, const Instr *instr)
{
    FOR_EACH (operand, instr->args)
        if (depends(finder, *operand))
            return true;
    if (instr->op == OP_LOOP)
        FOR_EACH (exit, instr->control->breaks)
            if (depends(finder, *exit))
                return true;
    return instr->op == OP_PHI && depends(finder, instr->owner);
}

static void spread_dependence(Finder *finder, int last)
{
    for (bool has_spread = true; has_spread;) {
        has_spread = false;
        for (int id = finder->update.read->id + 1; id <= last; id++) {
            const Instr *instr = finder->kernel->instrs.items[id];
            if (depends(finder, instr) || !comes_to_depend(finder, instr))
                continue;
            finder->depends[id] = finder->read_stamp;
            finder->holds_dependent[outermost(finder, instr)->id] = finder->read_stamp;
            has_spread = true;
        }
    }
}

/* Whether it stands in a loop that the read is outside of. */
static bool repeats(const Finder *finder, const Instr *access)
{
    return loop_around(&finder->accesses, access) !=
           loop_around(&finder->accesses, finder->update.read);
}

static bool store_depends(Finder *finder, const Instr *store)
{
    const Instr *read = finder->update.read;
    spread_dependence(finder,
                      repeats(finder, store) ? last_id(outermost(finder, store)) : store->id);
    for (const Instr *at = store; at && at->id > read->id; at = finder->accesses.enclosing[at->id])
        if (depends(finder, at))
            return true;
    for (const Instr *at = read; at && at->id < store->id; at = at->next)
        if (at->op == OP_BREAK && depends(finder, at))
            return true;
    return false;
}

/* Whether two indices could be one expression written twice, as in o[t[k]] = o[t[k]] + 1, where
 * the loads keep the builder from knowing. They are then compared when the kernel runs. */
static bool look_alike(const Instr *a, const Instr *b, int depth)
{
    if (a == b)
        return true;
    if (a->op != b->op || a->slot != b->slot || a->part != b->part || a->args.count == 0 ||
        a->op == OP_CARRIED)
        return false;
    for (int i = 0; a->op != OP_PHI && depth < MAX_LIKENESS_DEPTH && i < a->args.count; i++)
        if (!look_alike(arg(a, i), arg(b, i), depth + 1))
            return false;
    return true;
}

/* A loop that does nothing to the leaf but store to the read's element need only leave the last of
 * those values, so its stores join together. */
static bool loop_joins(Finder *finder, const Instr *loop)
{
    const Instr *read = finder->update.read;
    const InstrList *list = accesses_like(&finder->accesses, read);
    int end = first_from(list, last_id(loop) + 1);
    if (end > first_from(list, read->id) + MAX_PASSED)
        return false;
    bool any_depends = false;
    for (int i = first_from(list, loop->id); i < end; i++) {
        const Instr *access = list->items[i];
        if (access->op != OP_SCATTER || finder->is_claimed[access->id] ||
            arg(access, 0) != arg(read, 0))
            return false;
        any_depends = any_depends || store_depends(finder, access);
    }
    return any_depends;
}

static bool joins(Finder *finder, const Instr *access, bool must_be_same)
{
    const Instr *read = finder->update.read;
    if (repeats(finder, access))
        return loop_joins(finder, outermost(finder, access));
    return access->op == OP_SCATTER && !finder->is_claimed[access->id] &&
           (must_be_same ? arg(access, 0) == arg(read, 0)
                         : look_alike(arg(access, 0), arg(read, 0), 0)) &&
           store_depends(finder, access);
}

/* Returns false for one that overwrites what was read. */
static bool pass_write(Finder *finder, Instr *write)
{
    Update *update = &finder->update;
    const Instr *element = arg(write, 0), *read = update->read;
    if (element == arg(read, 0) && !repeats(finder, write))
        return false;
    if (element == arg(read, 0) || (element->id > read->id && element->block != read->block))
        LIST_ADD(finder->kernel->arena, update->inner, write);
    else
        LIST_ADD(finder->kernel->arena, update->passed, write);
    return true;
}

/* Returns the last other access to the leaf that comes before the stores, or else the read. */
static const Instr *collect_stores(Finder *finder, bool must_be_same)
{
    Update *update = &finder->update;
    const Instr *read = update->read, *other = read;
    const InstrList *list = accesses_like(&finder->accesses, read);
    int first = first_from(list, read->id) + 1, last = last_id(read->block->last);
    for (int i = first; i < list->count && i < first + MAX_PASSED; i++) {
        Instr *access = list->items[i];
        if (access->id > last)
            break;
        if (joins(finder, access, must_be_same)) {
            LIST_ADD(finder->kernel->arena, update->stores, access);
            continue;
        }
        if (update->stores.count || (access->op != OP_REREAD && !pass_write(finder, access)))
            break;
        other = access;
    }
    return other;
}

static void add_to_slice(Finder *finder, const Instr *instr)
{
    Update *update = &finder->update;
    if (!instr || instr->id <= update->read->id ||
        finder->is_sliced[instr->id] == finder->slice_stamp)
        return;
    const Instr *holder = outermost(finder, instr);
    if (holder->id < update->start->id && finder->holds_dependent[holder->id] != finder->read_stamp)
        return;
    finder->is_sliced[instr->id] = finder->slice_stamp;
    LIST_ADD(finder->kernel->arena, update->slice, finder->kernel->instrs.items[instr->id]);
}

static bool is_own_store(const Update *update, const Instr *instr)
{
    FOR_EACH (store, update->stores)
        if (*store == instr)
            return true;
    return false;
}

/* Whether it gives the same at the update's start as in its own place. */
static bool can_move(const Finder *finder, const Instr *instr)
{
    const Update *update = &finder->update;
    if (has_trait(instr, EFFECT))
        return is_own_store(update, instr);
    const InstrList *list = accesses_like(&finder->accesses, instr);
    const Instr *holder = outermost(finder, instr);
    bool moves_up = holder->id >= update->start->id;
    int first = moves_up ? update->start->id : holder->id;
    int last = moves_up ? last_id(holder) : update->start->id;
    for (int i = list ? first_from(list, first) : 0; list && i < list->count; i++) {
        const Instr *access = list->items[i];
        if (access->id > last)
            break;
        if (has_trait(access, EFFECT) && !(is_own_store(update, access) && access->id > instr->id))
            return false;
    }
    return true;
}

/* Returns whether the step can be taken there. */
static bool slice_from(Finder *finder, const Instr *start)
{
    Update *update = &finder->update;
    update->start = start;
    update->slice.count = 0;
    finder->slice_stamp++;
    FOR_EACH (store, update->stores)
        add_to_slice(finder, *store);
    for (const Instr *at = start; at != update->end; at = at->next)
        if (at->op == OP_BREAK)
            add_to_slice(finder, at);
    for (int i = 0; i < update->slice.count; i++) {
        const Instr *instr = update->slice.items[i];
        if (!can_move(finder, instr))
            return false;
        FOR_EACH (operand, instr->args)
            add_to_slice(finder, *operand);
        add_to_slice(finder, finder->accesses.enclosing[instr->id]);
        for (int k = 0; instr->control && k < instr->control->breaks.count; k++)
            add_to_slice(finder, instr->control->breaks.items[k]);
    }
    return true;
}

static bool choose_start(Finder *finder, const Instr *other)
{
    Update *update = &finder->update;
    const Instr *late = outermost(finder, update->stores.items[0]);
    update->end = outermost(finder, LIST_LAST(update->stores));
    spread_dependence(finder, last_id(update->end));
    if (other == update->read && slice_from(finder, update->read))
        return true;
    return other->id < late->id && slice_from(finder, late);
}

/* The atomic for an instruction that combines what depends on the read with what does not;
 * OP_CONST for one that only hands that on. */
static Op atomic_for(const Finder *finder, const Instr *instr)
{
    static const Op atomics[] = {
        [OP_ADD] = OP_ATOMIC_ADD,   [OP_AND] = OP_ATOMIC_AND,   [OP_OR] = OP_ATOMIC_OR,
        [OP_XOR] = OP_ATOMIC_XOR,   [OP_MIN] = OP_ATOMIC_MIN,   [OP_MAX] = OP_ATOMIC_MAX,
        [OP_SMIN] = OP_ATOMIC_SMIN, [OP_SMAX] = OP_ATOMIC_SMAX, [OP_UMIN] = OP_ATOMIC_UMIN,
        [OP_UMAX] = OP_ATOMIC_UMAX};
    unsigned which = 0, all = 0; /* a bit for each operand */
    FOR_EACH (operand, instr->args) {
        which = which << 1 | depends(finder, *operand);
        all = all << 1 | 1;
    }
    switch (instr->op) {
    case OP_SUB:
        return which == 2 ? OP_ATOMIC_ADD : OP_ATOMIC_REPLACE;
    case OP_FMA:
        return which == 1 ? OP_ATOMIC_ADD : OP_ATOMIC_REPLACE;
    case OP_FTOF:
        return finder->update.read->type == IR_F32 ? OP_CONST : OP_ATOMIC_REPLACE;
    case OP_SCATTER:
        return which == 2 ? OP_CONST : OP_ATOMIC_REPLACE;
    case OP_SELECT:
        return which == 3 ? OP_CONST : OP_ATOMIC_REPLACE;
    case OP_PHI:
    case OP_CARRIED:
        return which == all && instr->args.count < 32 ? OP_CONST : OP_ATOMIC_REPLACE;
    default:
        return instr->op < COUNT_OF(atomics) && atomics[instr->op] && which != all
                   ? atomics[instr->op]
                   : OP_ATOMIC_REPLACE;
    }
}

static Op choose_op(const Finder *finder)
{
    const Update *update = &finder->update;
    Op chosen = OP_CONST;
    FOR_EACH (instr, update->slice) {
        if (!depends(finder, *instr) && (*instr)->op != OP_SCATTER)
            continue;
        Op op = atomic_for(finder, *instr);
        if (op != OP_CONST)
            chosen = chosen == OP_CONST || chosen == op ? op : OP_ATOMIC_REPLACE;
    }
    int size = scalar_size(ir_leaf(finder->kernel, update->read).scalar);
    bool exists = chosen == OP_CONST || size == 4 || (size == 8 && chosen == OP_ATOMIC_ADD);
    return exists ? chosen : OP_ATOMIC_REPLACE;
}

static bool find_update(Finder *finder, const Instr *read, bool must_be_same)
{
    finder->update = (Update){.read = read};
    finder->depends[read->id] = ++finder->read_stamp;
    const Instr *other = collect_stores(finder, must_be_same);
    if (finder->update.stores.count == 0 || !choose_start(finder, other))
        return false;
    finder->update.op = choose_op(finder);
    FOR_EACH (store, finder->update.stores)
        finder->is_claimed[(*store)->id] = true;
    return true;
}

/* A store goes to the last read that it depends on, and first of all to one at its very index. */
Updates find_updates(const Kernel *kernel, const bool *is_private)
{
    Arena *arena = kernel->arena;
    int count = kernel->instrs.count;
    Finder finder = {.kernel = kernel,
                     .accesses = list_accesses(kernel),
                     .is_claimed = NEW_ARRAY(arena, bool, count),
                     .depends = NEW_ARRAY(arena, int, count),
                     .holds_dependent = NEW_ARRAY(arena, int, count),
                     .is_sliced = NEW_ARRAY(arena, int, count)};
    Updates updates = {0};
    for (int must_be_same = 1; must_be_same >= 0; must_be_same--)
        for (int id = count; id-- > 0;) {
            const Instr *read = kernel->instrs.items[id];
            if (read->op != OP_REREAD || finder.is_claimed[id] || ir_is_owned(kernel, read->slot) ||
                (is_private && is_private[read->slot]) || !find_update(&finder, read, must_be_same))
                continue;
            finder.is_claimed[id] = true;
            LIST_ADD(arena, updates, finder.update);
        }
    return updates;
}
