/* How much the order of a reduction's operands matters, leaf by leaf.
 *
 * A leaf may commute. Or it may be *chosen*: it is always that of one operand or the other, as in a
 * search for the least value and its index. An associative choice picks the first or the last of
 * the best elements, so operands that know where their picks came from can meet in any order. */
#ifndef BRCC_SCHEDULE_ORDER_H
#define BRCC_SCHEDULE_ORDER_H

#include "ir/ir.h"

enum { NO_CHOICE = -1, MAX_CHOICES = 8 };

typedef struct Order {
    const Kernel *kernel;
    int earlier, later; /* the slots of its operands */
    const Layout *layout;
    const Instr **results; /* by leaf */
    /* Only neighbours may be combined, since some leaf is of neither kind. Then it has no choices.
     */
    bool is_strict;
    LIST(const Instr *) choices; /* each is the result of one of the leaves that it picks */
    int *choice_of;              /* by leaf */
} Order;

/* Takes the kernel that combines two values. */
Order find_order(const Kernel *reduction);

/* The one operation that combines a leaf of both operands, if it has an identity; else OP_CONST. */
Op plain_operation(const Order *order, int leaf);

static inline bool order_commutes(const Order *order)
{
    return !order->is_strict && order->choices.count == 0;
}

#endif
