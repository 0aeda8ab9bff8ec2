/* Finds the scatters that cannot be overlaid. An overlay shows an element as unrelated numbers, so
 * an update that goes through a copy of it, or from one field to another, would not be seen as one,
 * and could be lost. That cannot happen unless the kernel peeks: reads anything else of the scatter
 * than one number of a long array. `+=` and the atomics keep what they read to themselves. */
#include "check/builtin.h"
#include "lower/lowering.h"

static bool picks_part(const Expr *expr)
{
    return expr->kind == EXPR_MEMBER || expr->kind == EXPR_INDEX || expr->kind == EXPR_SWIZZLE;
}

static bool is_part_of(const Expr *expr, const Variable *scatter)
{
    while (picks_part(expr))
        expr = operand(expr, 0);
    return expr->kind == EXPR_ELEMENT && expr->variable == scatter;
}

static bool is_number_of_long_array(const Expr *expr)
{
    if (expr->type->leaves > 1)
        return false;
    for (; expr->kind == EXPR_INDEX && operand(expr, 0)->type->kind == TYPE_ARRAY;
         expr = operand(expr, 0))
        if (holds_long_array(operand(expr, 0)->type))
            return true;
    return false;
}

static bool takes_place(const Expr *expr)
{
    return expr->kind == EXPR_ASSIGN || expr->kind == EXPR_POSTFIX || picks_part(expr) ||
           (expr->kind == EXPR_BUILTIN && expr->builtin->typing == TYPING_ATOMIC);
}

/* `is_read` is false for the target of an assignment, and for what a part is picked from. */
static bool expr_peeks(const Expr *expr, const Variable *scatter, bool is_read)
{
    if (!expr)
        return false;
    if (is_read && is_part_of(expr, scatter) && !is_number_of_long_array(expr))
        return true;
    for (int i = 0; i < expr->operands.count; i++) {
        const Expr *inner = operand(expr, i);
        bool lends =
            expr->kind == EXPR_CALL && inner->kind == EXPR_NAME && inner->variable == scatter;
        if (lends ? peeks_at(expr->callee, expr->callee->parameters.items[i])
                  : expr_peeks(inner, scatter, i > 0 || !takes_place(expr)))
            return true;
    }
    return false;
}

static bool statement_peeks(const Stmt *stmt, const Variable *scatter)
{
    if (!stmt)
        return false;
    FOR_EACH (inner, stmt->statements)
        if (statement_peeks(*inner, scatter))
            return true;
    FOR_EACH (variable, stmt->variables)
        if (expr_peeks((*variable)->initializer, scatter, true))
            return true;
    return expr_peeks(stmt->expr, scatter, true) || expr_peeks(stmt->step, scatter, true) ||
           statement_peeks(stmt->init, scatter) || statement_peeks(stmt->body, scatter) ||
           statement_peeks(stmt->otherwise, scatter);
}

bool peeks_at(const Function *function, const Variable *scatter)
{
    return statement_peeks(function->body, scatter);
}
