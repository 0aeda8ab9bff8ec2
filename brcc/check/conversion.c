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
        return FAILED(checker, expr);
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
    Expr *conversion = expr_new(checker->arena, EXPR_CONVERT, expr->token, type);
    LIST_ADD(checker->arena, conversion->operands, expr);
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

const Expr *find_vector_equality(const Expr *condition, bool wants_equal)
{
    if (condition->type->width <= 1)
        return NULL;
    if (condition->kind == EXPR_CONVERT && (condition->type->scalar == SCALAR_BOOL ||
                                            operand(condition, 0)->type->scalar == SCALAR_BOOL))
        return find_vector_equality(operand(condition, 0), wants_equal);
    if (condition->kind == EXPR_UNARY && condition->op == OPERATOR_NOT)
        return find_vector_equality(operand(condition, 0), !wants_equal);
    if (condition->kind != EXPR_BINARY)
        return NULL;
    if (condition->op != OPERATOR_AND && condition->op != OPERATOR_OR &&
        condition->op != OPERATOR_BIT_AND && condition->op != OPERATOR_BIT_OR)
        return condition->op == (wants_equal ? OPERATOR_EQUAL : OPERATOR_NOT_EQUAL) ? condition
                                                                                    : NULL;
    const Expr *left = find_vector_equality(operand(condition, 0), wants_equal);
    return left ? left : find_vector_equality(operand(condition, 1), wants_equal);
}

Expr *reject_vector_equality(Checker *checker, Expr *expr, const Expr *equality)
{
    const char *op = operator_spelling(equality->op);
    ERROR_AT(checker, equality->token,
             "'%s' compares each lane of these vectors, but one answer is needed; write "
             "all(a %s b) or any(a %s b)",
             op, op, op);
    return FAILED(checker, expr);
}

/* As a scalar, it would say only what lane x says. */
static const Expr *find_lost_equality(const Expr *expr)
{
    const Expr *condition = expr->kind == EXPR_CONDITIONAL ? operand(expr, 0) : expr;
    const Expr *equality = find_vector_equality(condition, true);
    return equality ? equality : find_vector_equality(condition, false);
}

Expr *convert(Checker *checker, Expr *expr, const Type *type)
{
    if (expr->type->kind == TYPE_VECTOR && type->kind == TYPE_VECTOR) {
        const Expr *equality = type->width == 1 ? find_lost_equality(expr) : NULL;
        if (equality)
            return reject_vector_equality(checker, expr, equality);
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
    for (int i = 0; i < count; i++) {
        const Type *type = operands[i]->type;
        if (scalar < scalar_promoted(type->scalar))
            scalar = scalar_promoted(type->scalar);
        if (width < type->width)
            width = type->width;
    }
    return vector_type(scalar, width);
}
