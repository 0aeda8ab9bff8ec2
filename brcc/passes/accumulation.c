/* Finds what a reduction's body does to each leaf of its total. The leaf's new value is followed
 * back to its old one, and every step on the way must apply the same operation to a *free* value,
 * one that does not depend on the total. Any spelling ends up as such steps. */
#include "passes/passes.h"
#include "passes/reduction.h"

enum { MAX_DEPTH = 4000 };

typedef struct Trail {
    const Reduction *reduction;
    const int *sources;
    int *followed; /* by id: the leaf plus one, once that leaf's trail has passed it */
    int index;
    TotalLeaf *leaf;
    bool applies, inverts; /* `r - x` is a step of a sum only beside `r + y` */
    int depth;
} Trail;

/* A select, or the phi of a branch. */
typedef struct Choice {
    const Instr *condition, *yes, *no;
} Choice;

static bool follow(Trail *trail, const Instr *value, const Instr *known);

static bool is_free(const Trail *trail, const Instr *value)
{
    return trail->sources[value->id] == NO_LEAF;
}

static bool as_choice(const Instr *value, Choice *choice)
{
    if (value->op == OP_SELECT)
        *choice = (Choice){arg(value, 0), arg(value, 1), arg(value, 2)};
    else if (value->owner && value->owner->op == OP_IF)
        *choice = (Choice){arg(value->owner, 0), arg(value, 0), arg(value, 1)};
    else
        return false;
    if (choice->condition->op == OP_NOT)
        *choice = (Choice){arg(choice->condition, 0), choice->no, choice->yes};
    return true;
}

/* A fixed-point number is loaded as `stored / steps`, and stored as
 * `(int)rint(min(max(held, 0), 1) * steps)`. */
static const Instr *before_scaling(Scalar scalar, const Instr *value)
{
    static const Op store[] = {OP_FTOS, OP_RINT, OP_MUL, OP_MIN, OP_MAX};
    if (value->op == OP_DIV && arg(value, 0)->op == OP_STOF &&
        ir_is_float(arg(value, 1), scalar_fixed_steps(scalar)))
        return arg(arg(value, 0), 0)->op == OP_INPUT ? arg(arg(value, 0), 0) : NULL;
    for (size_t i = 0; i < COUNT_OF(store); i++, value = arg(value, 0))
        if (value->op != store[i])
            return NULL;
    return value;
}

/* The value before a step that the leaf's own type undoes or implies; else NULL. */
static const Instr *before_conversion(Scalar scalar, const Instr *value)
{
    if (scalar_fixed_steps(scalar) && value->op != OP_FTOF)
        return before_scaling(scalar, value);
    int bits = 8 * scalar_size(scalar);
    switch (value->op) {
    case OP_FTOF:
    case OP_SEXT:
    case OP_ZEXT:
    case OP_NARROW:
        return ir_type_bits(value->type) >= bits ? arg(value, 0) : NULL;
    case OP_AND:
        return bits < 32 && ir_is_integer(arg(value, 1), (1 << bits) - 1) ? arg(value, 0) : NULL;
    case OP_SSHR:
        return bits < 32 && ir_is_integer(arg(value, 1), 32 - bits) &&
                       arg(value, 0)->op == OP_SHL && arg(arg(value, 0), 1) == arg(value, 1)
                   ? arg(arg(value, 0), 0)
                   : NULL;
    case OP_NE:
        return scalar == SCALAR_BOOL && ir_is_integer(arg(value, 1), 0) ? arg(value, 0) : NULL;
    case OP_SELECT:
        return scalar == SCALAR_BOOL && ir_is_integer(arg(value, 1), 1) &&
                       ir_is_integer(arg(value, 2), 0)
                   ? arg(value, 0)
                   : NULL;
    default:
        return NULL;
    }
}

static const Instr *unconverted(Scalar scalar, const Instr *value)
{
    for (const Instr *before; (before = before_conversion(scalar, value));)
        value = before;
    return value;
}

/* Conversions between integers and floats keep the order of values too. */
static const Instr *compared(Scalar scalar, const Instr *value)
{
    value = unconverted(scalar, value);
    return has_trait(value, CONVERTS) ? compared(scalar, arg(value, 0)) : value;
}

static bool is_own_input(const Trail *trail, const Instr *value)
{
    value = unconverted(trail->leaf->scalar, value);
    return trail->reduction->is_closed && value->op == OP_INPUT && is_free(trail, value) &&
           value->part == trail->index;
}

static bool take_step(Trail *trail, Accumulation accumulation, const Instr *operand)
{
    TotalLeaf *leaf = trail->leaf;
    if (leaf->scalar == SCALAR_BOOL && accumulation == ACCUMULATES_MIN)
        accumulation = ACCUMULATES_AND;
    else if (leaf->scalar == SCALAR_BOOL && accumulation == ACCUMULATES_MAX)
        accumulation = ACCUMULATES_OR;
    if (leaf->accumulation != ACCUMULATES_NOTHING) {
        leaf->has_term = true;
        if (leaf->accumulation != accumulation)
            return false;
    }
    leaf->accumulation = accumulation;
    leaf->changes_operand |= !operand || !is_own_input(trail, operand);
    return accumulation != ACCUMULATES_NOT;
}

static Accumulation accumulation_of(Scalar scalar, const Instr *step)
{
    bool is_unsigned = !scalar_is_floating(scalar) && !scalar_is_signed(scalar);
    bool fits_signed = !is_unsigned || 8 * scalar_size(scalar) < ir_type_bits(step->type);
    /* What is stored whole and takes float factors is cut at each step, which no tree can repeat.
     */
    bool multiplies = scalar != SCALAR_BOOL &&
                      ir_type_is_float(step->type) == ir_type_is_float(ir_stored_type(scalar));
    /* clang-format off */
    switch (step->op) {
    case OP_ADD:
    case OP_SUB:
    case OP_FMA:  return scalar != SCALAR_BOOL ? ACCUMULATES_SUM : ACCUMULATES_NOT;
    case OP_MUL:
    case OP_DIV:  return multiplies ? ACCUMULATES_PRODUCT : ACCUMULATES_NOT;
    case OP_AND:  return ACCUMULATES_AND;
    case OP_OR:   return ACCUMULATES_OR;
    case OP_XOR:  return ACCUMULATES_XOR;
    case OP_MIN:  return ACCUMULATES_MIN;
    case OP_MAX:  return ACCUMULATES_MAX;
    case OP_SMIN: return fits_signed ? ACCUMULATES_MIN : ACCUMULATES_NOT;
    case OP_SMAX: return fits_signed ? ACCUMULATES_MAX : ACCUMULATES_NOT;
    case OP_UMIN: return is_unsigned ? ACCUMULATES_MIN : ACCUMULATES_NOT;
    case OP_UMAX: return is_unsigned ? ACCUMULATES_MAX : ACCUMULATES_NOT;
    default:      return ACCUMULATES_NOT;
    }
    /* clang-format on */
}

static bool follow_operation(Trail *trail, const Instr *step, const Instr *known)
{
    int side = step->op == OP_FMA ? 2 : has_trait(step, COMMUTES) && is_free(trail, arg(step, 0));
    for (int i = 0; i < step->args.count; i++)
        if (i != side && !is_free(trail, arg(step, i)))
            return false;
    bool inverts = step->op == OP_SUB || step->op == OP_DIV;
    *(inverts ? &trail->inverts : &trail->applies) = true;
    const Instr *operand = step->args.count == 2 && !inverts ? arg(step, !side) : NULL;
    return take_step(trail, accumulation_of(trail->leaf->scalar, step), operand) &&
           follow(trail, arg(step, side), known);
}

/* Not so `(int)a < (int)r` for a float or a long, or `(uint)a < (uint)r` for an int. */
static bool orders_as(Scalar scalar, const Instr *test)
{
    IrType type = arg(test, 0)->type;
    int spare_bits = ir_type_bits(type) - 8 * scalar_size(scalar);
    if (scalar_is_floating(scalar))
        return ir_type_is_float(type) && spare_bits >= 0;
    if (test->op == OP_ULT || test->op == OP_ULE)
        return !scalar_is_signed(scalar) && spare_bits >= 0;
    return ir_type_is_float(type) || spare_bits >= !scalar_is_signed(scalar);
}

/* `a < r ? a : r` and its kin, perhaps under further conditions that are free. */
static bool follow_extreme(Trail *trail, Choice choice)
{
    const Instr *test = choice.condition;
    Choice inner; /* a free condition within the test's own arm is as good as one beside it */
    if (as_choice(choice.yes, &inner) && is_free(trail, inner.condition) &&
        (inner.yes == choice.no || inner.no == choice.no)) {
        trail->leaf->has_term = true;
        choice.yes = inner.yes == choice.no ? inner.no : inner.yes;
    }
    bool takes_yes = is_free(trail, choice.yes);
    const Instr *taken = takes_yes ? choice.yes : choice.no;
    const Instr *kept = takes_yes ? choice.no : choice.yes;
    if (test->op == (takes_yes ? OP_AND : OP_OR) &&
        is_free(trail, arg(test, 0)) != is_free(trail, arg(test, 1))) {
        trail->leaf->has_term = true;
        choice.condition = arg(test, is_free(trail, arg(test, 0)));
        return follow_extreme(trail, choice);
    }
    Scalar scalar = trail->leaf->scalar;
    if (!has_trait(test, COMPARES) || has_trait(test, COMMUTES) || !is_free(trail, taken) ||
        !orders_as(scalar, test))
        return false;
    bool yes_is_less = compared(scalar, arg(test, 0)) == compared(scalar, choice.yes);
    if (compared(scalar, arg(test, !yes_is_less)) != compared(scalar, choice.yes) ||
        compared(scalar, arg(test, yes_is_less)) != compared(scalar, choice.no))
        return false;
    trail->applies = true;
    return take_step(trail, yes_is_less ? ACCUMULATES_MIN : ACCUMULATES_MAX, taken) &&
           follow(trail, kept, NULL);
}

static bool picks_index(const Instr *condition)
{
    return condition->op == OP_EQ && arg(condition, 1)->op == OP_CONST &&
           !ir_type_is_float(arg(condition, 1)->type);
}

/* `r.bins[k]++` reads its leaf through selects on k, of which `known` is the one that holds. */
static bool follow_choice(Trail *trail, Choice choice, const Instr *known)
{
    const Instr *condition = choice.condition;
    if (!is_free(trail, condition))
        return follow_extreme(trail, choice);
    if (known && picks_index(condition) && arg(condition, 0) == arg(known, 0))
        return condition == known ? follow(trail, choice.yes, NULL)
                                  : follow(trail, choice.no, known);
    trail->leaf->has_term = true;
    return follow(trail, choice.yes, picks_index(condition) ? condition : NULL) &&
           follow(trail, choice.no, NULL);
}

static bool follow_loop(Trail *trail, const Instr *merge)
{
    trail->leaf->has_term = true;
    FOR_EACH (incoming, merge->args)
        if (!follow(trail, *incoming, NULL))
            return false;
    return is_free(trail, merge->owner);
}

static bool follow_step(Trail *trail, const Instr *value, const Instr *known)
{
    Choice choice;
    if (value->op == OP_INPUT)
        return value->part == trail->index;
    if (as_choice(value, &choice))
        return follow_choice(trail, choice, known);
    if (value->owner)
        return follow_loop(trail, value);
    if (has_trait(value, CONVERTS) && value->op != OP_BITS)
        return ir_type_is_float(value->type) != ir_type_is_float(arg(value, 0)->type) &&
               !scalar_is_floating(trail->leaf->scalar) && follow(trail, arg(value, 0), known);
    return follow_operation(trail, value, known);
}

/* One failure ends the trail, so a value that is met again counts as good. */
static bool follow(Trail *trail, const Instr *value, const Instr *known)
{
    value = unconverted(trail->leaf->scalar, value);
    if (is_free(trail, value) || trail->depth == MAX_DEPTH)
        return false;
    if (trail->followed[value->id] == trail->index + 1)
        return true;
    if (!known || value->owner)
        trail->followed[value->id] = trail->index + 1;
    trail->depth++;
    bool is_good = follow_step(trail, value, value->owner ? NULL : known);
    trail->depth--;
    return is_good;
}

typedef struct Supposer {
    Rewriter rewriter;
    int slot, number;
} Supposer;

static Instr *suppose(Rewriter *rewriter, const Instr *old)
{
    const Supposer *supposer = (const Supposer *)rewriter;
    return old->op == OP_INPUT && old->slot == supposer->slot
               ? ir_number(&rewriter->builder, old->type, supposer->number)
               : copy_instr(rewriter, old);
}

/* By leaf, what the body leaves in a total that is the number throughout. */
static const Instr **results_from(const Reduction *reduction, int number)
{
    Supposer supposer = {.slot = reduction->total, .number = number};
    const Kernel *kernel = simplify(rewrite_kernel(&supposer.rewriter, reduction->body, suppose));
    const Instr **results = NEW_ARRAY(kernel->arena, const Instr *, reduction->leaves.count);
    FOR_EACH_INSTR (instr, kernel->body)
        if (instr->op == OP_OUTPUT)
            results[instr->part] = arg(instr, 0);
    return results;
}

static bool is_number(const Instr *value, int number)
{
    return ir_is_integer(value, number) || ir_is_float(value, number);
}

static bool is_truth(Scalar scalar, const Instr *value, int depth)
{
    Choice choice;
    value = unconverted(scalar, value);
    if (depth > 0 && as_choice(value, &choice))
        return is_truth(scalar, choice.yes, depth - 1) && is_truth(scalar, choice.no, depth - 1);
    return scalar == SCALAR_BOOL || is_number(value, 0) || is_number(value, 1);
}

/* A leaf that is 0 or 1 stays so, and one of the two for good: that is `&&` or `||`. */
static void find_logical_leaves(Reduction *reduction, const int *sources)
{
    enum { MAX_CHOICES = 8 };
    const Instr **from_zero = results_from(reduction, 0), **from_one = results_from(reduction, 1);
    for (int i = 0; i < reduction->leaves.count; i++) {
        TotalLeaf *leaf = &reduction->leaves.items[i];
        if (leaf->accumulation != ACCUMULATES_NOT || sources[leaf->value->id] != i ||
            scalar_fixed_steps(leaf->scalar))
            continue;
        if (is_number(from_one[i], 1) && is_truth(leaf->scalar, from_zero[i], MAX_CHOICES))
            leaf->accumulation = ACCUMULATES_ANY;
        else if (is_number(from_zero[i], 0) && is_truth(leaf->scalar, from_one[i], MAX_CHOICES))
            leaf->accumulation = ACCUMULATES_ALL;
        leaf->has_term = leaf->accumulation != ACCUMULATES_NOT;
    }
}

static void follow_leaf(Trail *trail, const Instr *output)
{
    TotalLeaf *leaf = trail->leaf;
    Scalar scalar = ir_leaf(trail->reduction->body, output).scalar;
    *leaf = (TotalLeaf){scalar, arg(output, 0), ACCUMULATES_NOTHING, false, false};
    if (!follow(trail, leaf->value, NULL) || (trail->inverts && !trail->applies))
        *leaf = (TotalLeaf){scalar, arg(output, 0), ACCUMULATES_NOT, false, false};
    leaf->has_term |= leaf->changes_operand;
}

static Reduction describe_parameters(const Kernel *body)
{
    Reduction reduction = {.body = body};
    int inputs = 0;
    for (int slot = body->parameters.count; slot-- > 0;) {
        Role role = body->parameters.items[slot].role;
        if (role == ROLE_REDUCE) {
            reduction.total = slot;
        } else if (role == ROLE_INPUT || role == ROLE_ITERATOR) {
            reduction.input = slot;
            inputs++;
        }
    }
    const Layout *layout = ir_layout(body, reduction.total);
    reduction.is_closed = inputs == 1 && same_layout(ir_layout(body, reduction.input), layout);
    reduction.leaves.count = layout->leaves;
    reduction.leaves.items = NEW_ARRAY(body->arena, TotalLeaf, layout->leaves);
    return reduction;
}

static bool only_computes(const Instr *branch)
{
    for (int arm = 0; arm < 2; arm++)
        FOR_EACH_INSTR (instr, &branch->control->blocks[arm])
            if (instr->op == OP_IF ? !only_computes(instr) : has_trait(instr, ORDERED))
                return false;
    return true;
}

/* Without branches, a value that is written twice is one value. */
static Instr *flatten(Rewriter *rewriter, const Instr *old)
{
    if (old->op != OP_IF || !only_computes(old))
        return copy_instr(rewriter, old);
    copy_both_arms(rewriter, old);
    return NULL;
}

Reduction analyse_reduction(const Kernel *body)
{
    const Kernel *flat = rewrite_kernel(&(Rewriter){0}, body, flatten);
    Reduction reduction = describe_parameters(flat);
    const int *sources = find_sources(flat, reduction.total);
    int *followed = NEW_ARRAY(body->arena, int, flat->instrs.count);
    FOR_EACH_INSTR (instr, flat->body)
        if (instr->op == OP_OUTPUT)
            follow_leaf(&(Trail){&reduction, sources, followed, instr->part,
                                 &reduction.leaves.items[instr->part], .depth = 0},
                        instr);
    find_logical_leaves(&reduction, sources);

    reduction.body = body;
    FOR_EACH_INSTR (instr, body->body)
        if (instr->op == OP_OUTPUT)
            reduction.leaves.items[instr->part].value = arg(instr, 0);
    return reduction;
}
