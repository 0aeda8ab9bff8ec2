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

typedef struct Division {
    int64_t dividend, divisor, quotient;
} Division;

/* Whether this divides integer literals, and leaves a remainder. */
static bool drops_fraction(const Expr *expr, Division *division)
{
    return expr->kind == EXPR_BINARY && expr->op == OPERATOR_DIVIDE && expr->is_literal &&
           evaluate_integer(expr, &division->quotient) &&
           evaluate_integer(operand(expr, 0), &division->dividend) &&
           evaluate_integer(operand(expr, 1), &division->divisor) && division->divisor != 0 &&
           (uint64_t)division->quotient * (uint64_t)division->divisor !=
               (uint64_t)division->dividend;
}

static bool has_macro(const Expr *expr)
{
    FOR_EACH (item, expr->operands)
        if (has_macro(*item))
            return true;
    return expr->token->is_expanded;
}

/* Nobody writes `1/2` for 0, but `WIDTH/2` may well mean that. */
static bool is_plainly_zero(const Expr *expr, const Division *division)
{
    return division->quotient == 0 && !has_macro(expr);
}

void warn_of_zero_quotient(Checker *checker, const Expr *expr)
{
    Division division;
    if (!drops_fraction(expr, &division) || !is_plainly_zero(expr, &division))
        return;
    long long dividend = division.dividend, divisor = division.divisor;
    report_warning(checker->diagnostics, expr->token,
                   "%lld/%lld divides integers and gives 0; write %lld.0/%lld for the fraction",
                   dividend, divisor, dividend, divisor);
}

Expr *convert(Checker *checker, Expr *expr, const Type *type)
{
    if (expr->type->kind == TYPE_VECTOR && type->kind == TYPE_VECTOR) {
        if (expr->type->width > 1 && expr->type->width < type->width)
            report_warning(checker->diagnostics, expr->token,
                           "this %s is widened to %d lanes by repeating its last one",
                           expr->type->name, type->width);
        Division division;
        if (scalar_is_floating(type->scalar) && drops_fraction(expr, &division) &&
            !is_plainly_zero(expr, &division))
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
