/* Warns of reductions that are plainly not associative. It knows the common mistakes, in bodies of
 * one assignment, and says nothing of any other. */
#include "check/checker.h"

static const Expr *unconverted(const Expr *expr)
{
    while (expr->kind == EXPR_CONVERT)
        expr = operand(expr, 0);
    return expr;
}

static bool is_total(const Expr *expr)
{
    expr = unconverted(expr);
    return expr->kind == EXPR_NAME && expr->variable->kind == PARAMETER_REDUCE;
}

static bool is_input(const Expr *expr)
{
    expr = unconverted(expr);
    return expr->kind == EXPR_NAME && variable_is_stream(expr->variable) && !is_total(expr);
}

static bool are_both_streams(const Expr *a, const Expr *b)
{
    return (is_total(a) && is_input(b)) || (is_input(a) && is_total(b));
}

static bool mentions(const Expr *expr, bool (*is_wanted)(const Expr *))
{
    if (expr->kind == EXPR_NAME)
        return is_wanted(expr);
    FOR_EACH (item, expr->operands)
        if (mentions(*item, is_wanted))
            return true;
    return false;
}

static bool scales(Operator op)
{
    return op == OPERATOR_MULTIPLY || op == OPERATOR_DIVIDE;
}

/* Whether `total += term` needs the input to be one element, and never a partial sum. */
static bool is_mapped_term(const Expr *term)
{
    term = unconverted(term);
    if (term->kind == EXPR_INTEGER)
        return term->integer != 0;
    if (mentions(term, is_total) || !mentions(term, is_input))
        return false;
    if (term->kind == EXPR_BUILTIN)
        return token_is_one_of(term->token, "abs fabs fabsf sqrt sqrtf exp expf log logf pow powf "
                                            "dot length");
    return term->kind == EXPR_BINARY && (scales(term->op) || operator_compares(term->op));
}

static bool is_scaled_sum(Operator op, const Expr *sum, const Expr *factor)
{
    sum = unconverted(sum);
    return scales(op) && unconverted(factor)->kind >= EXPR_INTEGER && sum->kind == EXPR_BINARY &&
           sum->op == OPERATOR_ADD && are_both_streams(operand(sum, 0), operand(sum, 1));
}

/* What to do instead of `total = a op b`, or NULL if nothing is plainly wrong with it. */
static const char *remedy(Operator op, const Expr *a, const Expr *b)
{
    if (op == OPERATOR_SUBTRACT && are_both_streams(a, b))
        return "reduce with '+', and subtract the result";
    if (op == OPERATOR_DIVIDE && are_both_streams(a, b))
        return "reduce with '*', and divide by the result";
    if (op == OPERATOR_ADD &&
        ((is_total(a) && is_mapped_term(b)) || (is_total(b) && is_mapped_term(a))))
        return "compute the terms in a kernel, and reduce its output with '+'";
    if (is_scaled_sum(op, a, b) || (op == OPERATOR_MULTIPLY && is_scaled_sum(op, b, a)))
        return "reduce with '+', and scale the result";
    return NULL;
}

void warn_if_not_associative(Checker *checker, const Function *reduction)
{
    const StmtList *body = &reduction->body->statements;
    if (body->count != 1 || body->items[0]->kind != STMT_EXPRESSION)
        return;
    const Expr *assignment = body->items[0]->expr;
    if (!assignment || (assignment->kind != EXPR_ASSIGN && assignment->kind != EXPR_POSTFIX) ||
        !is_total(operand(assignment, 0)) || assignment->type->scalar == SCALAR_BOOL)
        return;
    const Expr *value = unconverted(operand(assignment, 1));
    const char *advice = NULL;
    if (assignment->op != OPERATOR_NONE)
        advice = remedy(assignment->op, operand(assignment, 0), value);
    else if (value->kind == EXPR_BINARY)
        advice = remedy(value->op, operand(value, 0), operand(value, 1));
    if (advice)
        report_warning(checker->diagnostics, assignment->token,
                       "'%s' is not associative, but a reduction also combines partial results; %s",
                       reduction->name->text, advice);
}
