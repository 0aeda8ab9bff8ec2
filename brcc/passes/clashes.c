/* Guards the updates that cannot be one atomic step, such as o[i] = o[i].yx.
 *
 * They are right as long as no two positions meet, which only the run can tell. So each of their
 * stores replaces the very value that was read, and says so if that is no longer there. */
#include "passes/accesses.h"
#include "passes/passes.h"
#include "passes/updates.h"

enum { MAX_STEPS = 2000, MAX_TEST_DEPTH = 4 };

typedef struct Guard {
    Rewriter rewriter;
    const Kernel *old;
    Accesses accesses;
    const Instr **reads; /* by the id of a store: the read whose value it overwrites, or NULL */
    bool *is_update;     /* by the id of a store */
    bool *is_fragile;    /* by the id of an element's index */
    int *visits;         /* by id: the id of the last store whose search came there */
    InstrList unfollowed;
} Guard;

static bool is_in_reach(const Guard *guard, const Instr *value, const Instr *user)
{
    while (user && user->block != value->block)
        user = guard->accesses.enclosing[user->id];
    return user != NULL;
}

static const Instr *overwritten_read(const Guard *guard, const Instr *store)
{
    const Accesses *accesses = &guard->accesses;
    const InstrList *list = accesses_like(accesses, store);
    int own = first_from(list, store->id);
    for (int i = own; i-- > 0 && own - i <= MAX_PASSED;) {
        const Instr *earlier = list->items[i];
        if (earlier->op != OP_REREAD && !are_exclusive(accesses, earlier, store))
            break;
        if (earlier->op == OP_REREAD && arg(earlier, 0) == arg(store, 0) &&
            loop_around(accesses, earlier) == loop_around(accesses, store) &&
            is_in_reach(guard, earlier, store))
            return earlier;
    }
    return NULL;
}

static bool is_changed(const Guard *guard, const Instr *read)
{
    const InstrList *list = accesses_like(&guard->accesses, read);
    for (int i = 0; i < list->count && i < MAX_PASSED; i++)
        if (list->items[i]->op == OP_SCATTER && arg(list->items[i], 0) == arg(read, 0) &&
            arg(list->items[i], 1) != read)
            return true;
    return false;
}

static bool is_same_leaf(const Instr *a, const Instr *b)
{
    return a->slot == b->slot && a->part == b->part && arg(a, 0) == arg(b, 0);
}

/* In overlays each leaf has an index of its own, but those of one element share its range test. */
static bool is_same_element(const Guard *guard, const Instr *a, const Instr *b)
{
    const Parameter *parameters = guard->old->parameters.items;
    const Parameter *first = &parameters[a->slot], *second = &parameters[b->slot];
    if (first->is_overlay && second->is_overlay)
        return first->beneath == second->beneath && LIST_LAST(a->args) == LIST_LAST(b->args);
    return a->slot == b->slot && arg(a, 0) == arg(b, 0);
}

static void follow(Guard *guard, Instr *instr, const Instr *store)
{
    if (!instr || guard->visits[instr->id] == store->id || guard->unfollowed.count == MAX_STEPS)
        return;
    guard->visits[instr->id] = store->id;
    LIST_ADD(guard->old->arena, guard->unfollowed, instr);
}

/* Whether its value is made of another leaf that changes too, or of its own in a way that
 * find_updates has had to leave alone. */
static bool is_tangled(Guard *guard, const Instr *store)
{
    guard->unfollowed.count = 0;
    follow(guard, arg(store, 1), store);
    for (int i = 0; i < guard->unfollowed.count; i++) {
        const Instr *instr = guard->unfollowed.items[i];
        if (instr->op == OP_REREAD && is_same_element(guard, instr, store) &&
            (is_same_leaf(instr, store) ? !guard->is_update[store->id] : is_changed(guard, instr)))
            return true;
        FOR_EACH (operand, instr->args)
            follow(guard, *operand, store);
        if (instr->op == OP_PHI)
            follow(guard, instr->owner, store);
        const InstrList *stores =
            instr->op == OP_LOAD ? accesses_like(&guard->accesses, instr) : NULL;
        for (int k = 0; stores && k < stores->count && k < MAX_STEPS; k++)
            if (stores->items[k]->op == OP_STORE)
                follow(guard, stores->items[k], store);
    }
    return false;
}

static bool compares(const Instr *test, const Instr *a, const Instr *b, int depth)
{
    if (has_trait(test, COMPARES))
        return test->op != OP_EQ && test->op != OP_NE &&
               ((arg(test, 0) == a && arg(test, 1) == b) ||
                (arg(test, 0) == b && arg(test, 1) == a));
    for (int i = 0; test->type == IR_BOOL && depth < MAX_TEST_DEPTH && i < test->args.count; i++)
        if (compares(arg(test, i), a, b, depth + 1))
            return true;
    return false;
}

/* As in `if (d < o[i].d) { o[i].d = d; o[i].id = id; }`, where a loser's id could come last. */
static bool keeps_best_with_rest(const Guard *guard, const Instr *store)
{
    const Instr *branch = guard->accesses.enclosing[store->id];
    if (!branch || branch->op != OP_IF ||
        !compares(arg(branch, 0), guard->reads[store->id], arg(store, 1), 0))
        return false;
    FOR_EACH_INSTR (other, store->block)
        if (other->op == OP_SCATTER && is_same_element(guard, other, store) &&
            !is_same_leaf(other, store) && !guard->is_update[other->id])
            return true;
    return false;
}

/* The notes are numbered as the slots are. */
static void find_fragile(Guard *guard, Note *notes)
{
    Updates updates = find_updates(guard->old, NULL);
    FOR_EACH (update, updates)
        FOR_EACH (store, update->stores)
            guard->is_update[(*store)->id] = true;
    FOR_EACH (item, guard->old->instrs) {
        const Instr *store = *item;
        if (store->op != OP_SCATTER || ir_is_owned(guard->old, store->slot))
            continue;
        const Instr *read = guard->reads[store->id] = overwritten_read(guard, store);
        if (read && (is_tangled(guard, store) || keeps_best_with_rest(guard, store))) {
            guard->is_fragile[arg(store, 0)->id] = true;
            if (!notes[store->slot].is_fault)
                notes[store->slot] = (Note){.place = store->source, .is_fault = true};
        }
    }
}

static Instr *visit(Rewriter *rewriter, const Instr *old)
{
    const Guard *guard = (const Guard *)rewriter;
    Builder *builder = &rewriter->builder;
    if (!guard->reads[old->id] || !guard->is_fragile[arg(old, 0)->id] ||
        !builder->kernel->notes.items[old->slot].is_fault)
        return copy_instr(rewriter, old);
    Instr *read = copy_of(rewriter, guard->reads[old->id]), *value = copied_arg(rewriter, old, 1);
    Instr *changes = ir_binary(builder, OP_AND, copied_arg(rewriter, old, 2),
                               ir_unary(builder, OP_NOT, ir_same_bits(builder, value, read)));
    Instr *found = ir_build(builder, OP_ATOMIC_REPLACE, read->type, old->slot, old->part,
                            (Instr *[]){copied_arg(rewriter, old, 0), value, changes, read});
    Instr *clashes = ir_binary(builder, OP_AND, changes,
                               ir_unary(builder, OP_NOT, ir_same_bits(builder, found, read)));
    Instr *branch = ir_open_if(builder, clashes);
    ir_build(builder, OP_ATOMIC_EXCHANGE, IR_I32, guard->old->parameters.count - 1, 0,
             (Instr *[]){ir_integer(builder, IR_I32, 0), ir_integer(builder, IR_I32, old->slot + 1),
                         ir_bool(builder, true)});
    ir_else(builder, branch);
    ir_close_if(builder, branch);
    return NULL;
}

static void word_notes(Kernel *kernel)
{
    for (int slot = 0; slot < kernel->notes.count; slot++) {
        Note *note = &kernel->notes.items[slot];
        const char *message = arena_format(
            kernel->arena,
            "two positions changed one element of '%s' at once, in a way that cannot be one atomic "
            "step; give each position elements of its own, or let each field and lane depend on "
            "itself alone, as one ulong of a key and an index does under min",
            kernel->parameters.items[slot].name);
        *note = (Note){note->is_fault ? note->place : kernel->source, note->is_fault ? message : "",
                       SCALAR_INT, slot, note->is_fault};
    }
}

Kernel *guard_updates(const Kernel *kernel)
{
    Arena *arena = kernel->arena;
    Kernel *old = simplify(merge_rereads(kernel));
    int count = old->instrs.count, slots = old->parameters.count;
    Guard guard = {.old = old,
                   .accesses = list_accesses(old),
                   .reads = NEW_ARRAY(arena, const Instr *, count),
                   .is_update = NEW_ARRAY(arena, bool, count),
                   .is_fragile = NEW_ARRAY(arena, bool, count),
                   .visits = NEW_ARRAY(arena, int, count)};
    old->notes.items = NEW_ARRAY(arena, Note, slots);
    old->notes.count = old->notes.capacity = slots;
    find_fragile(&guard, old->notes.items);
    word_notes(old);
    old->parameters.capacity = slots; /* the original keeps its own list */
    LIST_ADD(arena, old->parameters,
             (Parameter){.name = "clash",
                         .role = ROLE_SCATTER,
                         .layout = scalar_layout(SCALAR_UINT),
                         .rank = 1});
    return rewrite_kernel(&guard.rewriter, old, visit);
}
