/* Which types convert to which, and the type in which mixed operands meet. */
#include "check/checker.h"

bool require_number(Checker *checker, const Expr *expr)
{
    if (expr->type->kind != TYPE_VECTOR && !has_failed(expr))
        ERROR_AT(checker, expr->token, "expected a number or a vector, but this is %s",
                 expr->type->name);
    return expr->type->kind == TYPE_VECTOR;
}

Expr *cast(Checker *checker, Expr *expr, const Type *type)
{
    if (expr->type == type || has_failed(expr))
        return expr;
    if (type == &error_type)
        return failed(expr);
    if (type != &void_type && (expr->type->kind != TYPE_VECTOR || type->kind != TYPE_VECTOR))
        return REJECT(checker, expr, "cannot convert %s to %s", expr->type->name, type->name);

    /* Each literal of `c ? 0.1 : 0.2` is rounded on its own, so that no double is left to run. */
    if (expr->kind == EXPR_CONDITIONAL && expr->type->scalar == SCALAR_LITERAL &&
        type != &void_type) {
        expr->type = vector_type(type->scalar, expr->type->width);
        for (int arm = 1; arm <= 2; arm++)
            expr->operands.items[arm] = cast(checker, operand(expr, arm), expr->type);
        if (expr->type == type)
            return expr;
    }
    Expr *conversion = expr_new(checker->arena, EXPR_CONVERT, expr->token, expr, NULL);
    conversion->type = type;
    conversion->is_literal = expr->is_literal && type->scalar == SCALAR_LITERAL;
    return conversion;
}

/* `3/2` where a float is wanted. The division itself warns of `1/2`. */
static bool drops_fraction(const Expr *expr)
{
    int64_t quotient, dividend, divisor;
    return expr->kind == EXPR_BINARY && expr->op == OPERATOR_DIVIDE && expr->is_literal &&
           evaluate_integer(expr, &quotient) && evaluate_integer(operand(expr, 0), &dividend) &&
           evaluate_integer(operand(expr, 1), &divisor) && quotient != 0 &&
           (uint64_t)quotient * (uint64_t)divisor != (uint64_t)dividend;
}

Expr *convert(Checker *checker, Expr *expr, const Type *type)
{
    if (expr->type->kind == TYPE_VECTOR && type->kind == TYPE_VECTOR) {
        if (expr->type->width > 1 && expr->type->width < type->width)
            report_warning(checker->diagnostics, expr->token,
                           "this %s is widened to %d lanes by repeating its last one",
                           expr->type->name, type->width);
        if (scalar_is_floating(type->scalar) && drops_fraction(expr))
            report_warning(checker->diagnostics, expr->token,
                           "this divides integers, so the fraction is lost");
    }
    return cast(checker, expr, type);
}

const Type *common_type(Expr *const *operands, int count, Scalar lowest)
{
    Scalar scalar = lowest;
    int width = 1;
    bool all_literal = true;
    for (int i = 0; i < count; i++) {
        const Type *type = operands[i]->type;
        if (scalar < scalar_promoted(type->scalar))
            scalar = scalar_promoted(type->scalar);
        if (width < type->width)
            width = type->width;
        all_literal &= operands[i]->is_literal;
    }
    return vector_type(scalar == SCALAR_LITERAL && !all_literal ? SCALAR_FLOAT : scalar, width);
}
