#include "schedule/order.h"

/* Gives up on larger bodies, since following both sides of each operation can take exponential
 * time. */
enum { MAX_COMPARISONS = 4096 };

typedef struct Search {
    Order order;
    int budget;
} Search;

/* Whether `a` becomes `b` when the two operands trade places. */
static bool mirrors(Search *search, const Instr *a, const Instr *b)
{
    if (--search->budget < 0 || a->op != b->op || a->type != b->type || a->part != b->part ||
        a->integer != b->integer || has_trait(a, ORDERED))
        return false;
    if (a->op == OP_INPUT || a->slot != b->slot)
        return a->op == OP_INPUT && a->slot != b->slot;

    bool in_order = true;
    for (int i = 0; in_order && i < a->args.count; i++)
        in_order = mirrors(search, arg(a, i), arg(b, i));
    return in_order || (has_trait(a, COMMUTES) && mirrors(search, arg(a, 0), arg(b, 1)) &&
                        mirrors(search, arg(a, 1), arg(b, 0)));
}

/* Whether `value` picks the leaf of one operand, and always of the one that `choice` picks from. */
static bool follows(Search *search, const Instr *value, int leaf, const Instr *choice)
{
    if (--search->budget < 0 || value->op != choice->op)
        return false;
    if (value->op == OP_INPUT)
        return value->part == leaf && value->slot == choice->slot;
    return value->op == OP_SELECT && arg(value, 0) == arg(choice, 0) &&
           follows(search, arg(value, 1), leaf, arg(choice, 1)) &&
           follows(search, arg(value, 2), leaf, arg(choice, 2));
}

static bool classify(Search *search, int leaf)
{
    Order *order = &search->order;
    const Instr *result = order->results[leaf];
    order->choice_of[leaf] = NO_CHOICE;
    if (mirrors(search, result, result))
        return true;
    int choice = 0;
    while (choice < order->choices.count &&
           !follows(search, result, leaf, order->choices.items[choice]))
        choice++;
    order->choice_of[leaf] = choice;
    if (choice < order->choices.count)
        return true;
    LIST_ADD(order->kernel->arena, order->choices, result);
    return choice < MAX_CHOICES && follows(search, result, leaf, result);
}

/* Whether an operation takes one leaf from both operands. */
static bool takes_pair(const Instr *instr, int leaf)
{
    return instr->args.count == 2 && arg(instr, 0)->op == OP_INPUT &&
           arg(instr, 1)->op == OP_INPUT && arg(instr, 0)->part == leaf &&
           arg(instr, 1)->part == leaf;
}

Op plain_operation(const Order *order, int leaf)
{
    const Instr *result = order->results[leaf];
    bool is_plain = takes_pair(result, leaf) && arg(result, 0) != arg(result, 1) &&
                    has_trait(result, COMMUTES) && result->op != OP_UMULHI;
    return is_plain ? result->op : OP_CONST;
}

/* The least or greatest of a leaf commutes, and yet can be the key that a choice goes by. */
static bool compares_key(const Order *order, const Instr *instr)
{
    if (!has_trait(instr, COMPARES) || !takes_pair(instr, arg(instr, 0)->part))
        return false;
    Op op = plain_operation(order, arg(instr, 0)->part);
    return op == OP_MIN || op == OP_MAX || op == OP_SMIN || op == OP_SMAX || op == OP_UMIN ||
           op == OP_UMAX;
}

/* Whether a value reads only the leaves of its own choice, or of none, and at most one key. */
static bool keeps_to_itself(Search *search, const Instr *value, int choice, int *key)
{
    if (--search->budget < 0 || has_trait(value, ORDERED))
        return false;
    if (value->op == OP_INPUT)
        return search->order.choice_of[value->part] == choice;
    if (choice != NO_CHOICE && compares_key(&search->order, value)) {
        if (*key < 0)
            *key = arg(value, 0)->part;
        return *key == arg(value, 0)->part;
    }
    FOR_EACH (operand, value->args)
        if (!keeps_to_itself(search, *operand, choice, key))
            return false;
    return true;
}

static bool is_loose(Search *search)
{
    const Order *order = &search->order;
    for (int leaf = 0; leaf < order->layout->leaves; leaf++)
        if (!classify(search, leaf))
            return false;
    for (int leaf = 0; order->choices.count && leaf < order->layout->leaves; leaf++)
        if (!keeps_to_itself(search, order->results[leaf], order->choice_of[leaf], &(int){-1}))
            return false;
    return true;
}

Order find_order(const Kernel *reduction)
{
    Search search = {.order = {.kernel = reduction}, .budget = MAX_COMPARISONS};
    Order *order = &search.order;
    for (int slot = 0; slot < reduction->parameters.count; slot++) {
        Role role = reduction->parameters.items[slot].role;
        if (role == ROLE_REDUCE)
            order->earlier = slot;
        else if (role == ROLE_INPUT || role == ROLE_ITERATOR)
            order->later = slot;
    }
    order->layout = ir_layout(reduction, order->earlier);
    order->results = NEW_ARRAY(reduction->arena, const Instr *, order->layout->leaves);
    order->choice_of = NEW_ARRAY(reduction->arena, int, order->layout->leaves);
    FOR_EACH_INSTR (instr, reduction->body)
        if (instr->op == OP_OUTPUT)
            order->results[instr->part] = arg(instr, 0);
    order->is_strict = !is_loose(&search);
    if (order->is_strict)
        order->choices.count = 0;
    return *order;
}
