/* Chooses the sub-kernels that stay functions. Inlining gives the fastest code, so they are only
 * the large ones whose copies would keep the C compiler long. The choice rests on the source, and
 * not on the size of the IR, so that the variants of a kernel round alike. */
#include "lower/lowering.h"

/* Roughly in instructions. */
enum { LEAST_WEIGHT = 60, MOST_COPIED_WEIGHT = 3000 };

static Callee *callee_of(Lowering *lowering, const Function *function)
{
    return map_get(&lowering->callees, function->name->text);
}

static void weigh_expr(Lowering *lowering, Callee *caller, const Expr *expr)
{
    if (!expr)
        return;
    FOR_EACH (part, expr->operands)
        weigh_expr(lowering, caller, *part);
    long lanes = expr->type->width;
    switch (expr->kind) {
    case EXPR_CALL: {
        const Callee *callee = callee_of(lowering, expr->callee);
        caller->weight += callee->inlining == INLINING_NEVER ? LEAST_WEIGHT / 4 : callee->weight;
        caller->asks_indexof |= callee->asks_indexof;
        break;
    }
    case EXPR_ELEMENT:
        caller->weight += 6 * expr->variable->rank + 2 * lanes;
        break;
    case EXPR_BUILTIN:
        caller->weight += 4 * operand(expr, 0)->type->width;
        break;
    case EXPR_INDEXOF:
        caller->asks_indexof = true;
        break;
    case EXPR_UNARY:
    case EXPR_BINARY:
    case EXPR_CONDITIONAL:
    case EXPR_INDEX:
        caller->weight += lanes;
        break;
    case EXPR_ASSIGN:
        caller->weight += expr->op == OPERATOR_NONE ? 0 : lanes;
        break;
    default:
        break;
    }
}

static void weigh_statement(Lowering *lowering, Callee *caller, const Stmt *stmt)
{
    enum { CONTROL_WEIGHT = 4 };
    if (!stmt)
        return;
    caller->weight += stmt->body ? CONTROL_WEIGHT : 0;
    weigh_expr(lowering, caller, stmt->expr);
    weigh_expr(lowering, caller, stmt->step);
    weigh_statement(lowering, caller, stmt->init);
    weigh_statement(lowering, caller, stmt->body);
    weigh_statement(lowering, caller, stmt->otherwise);
    FOR_EACH (inner, stmt->statements)
        weigh_statement(lowering, caller, *inner);
    FOR_EACH (variable, stmt->variables)
        if ((*variable)->kind == VARIABLE_LOCAL)
            weigh_expr(lowering, caller, (*variable)->initializer);
}

static bool only_computes(const Function *function)
{
    FOR_EACH (parameter, function->parameters)
        if ((*parameter)->kind == PARAMETER_SCATTER || (*parameter)->kind == PARAMETER_VOUT)
            return false;
    return true;
}

typedef LIST(const Function *) Functions;

/* Lists each callee after those that it calls. */
static void count_sites(Lowering *lowering, const Function *caller, Functions *order)
{
    FOR_EACH (call, caller->calls) {
        const Function *function = (*call)->callee;
        if (!callee_of(lowering, function)) {
            map_put(&lowering->callees, function->name->text, NEW(lowering->arena, Callee));
            count_sites(lowering, function, order);
            LIST_ADD(lowering->arena, *order, function);
        }
        callee_of(lowering, function)->sites++;
    }
}

/* What a reduction does to its total, or an update to a scatter, has to be in plain sight. The
 * speed of a checker does not matter. */
static Inlining choose_inlining(const Lowering *lowering, const Function *function,
                                const Callee *callee)
{
    if (lowering->kernel->origin->function->is_reduction || !only_computes(function) ||
        callee->weight < LEAST_WEIGHT || callee->sites < 2)
        return INLINING_ALWAYS;
    if ((callee->sites - 1) * callee->weight > MOST_COPIED_WEIGHT ||
        lowering->variant == VARIANT_CHECKER)
        return INLINING_NEVER;
    return (function->sites - 1) * callee->weight > MOST_COPIED_WEIGHT ? INLINING_FOR_RUNS
                                                                       : INLINING_ALWAYS;
}

void choose_functions(Lowering *lowering, const Function *kernel)
{
    Functions order = {0};
    count_sites(lowering, kernel, &order);
    FOR_EACH (function, order) {
        Callee *callee = callee_of(lowering, *function);
        weigh_statement(lowering, callee, (*function)->body);
        callee->weight = callee->weight < INT32_MAX ? callee->weight : INT32_MAX;
        callee->inlining = choose_inlining(lowering, *function, callee);
    }
}
