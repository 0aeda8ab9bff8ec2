/* Expressions that name storage or a part of it, and which of them can be assigned to. */
#include "check/builtin.h"
#include "check/checker.h"

static Expr *reject_undeclared(Checker *checker, Expr *expr)
{
    return REJECT(checker, expr, "'%s' is not declared%s", expr->token->text,
                  hint_for_name(checker, expr->token, USE_VALUE));
}

static Expr *check_undeclared(Checker *checker, Expr *expr)
{
    const char *name = expr->token->text;
    const HostName *host = map_get(&checker->outline.names, name);
    if (host && host->kind == HOST_VARIABLE)
        return REJECT(checker, expr,
                      "'%s' is a host variable; pass it as a parameter, or make it const", name);
    Expr *constant = builtin_constant(checker->arena, expr->token);
    return constant ? constant : reject_undeclared(checker, expr);
}

Expr *check_name(Checker *checker, Expr *expr)
{
    const char *name = expr->token->text;
    Variable *variable = find_name(checker, expr->token);
    if (!variable)
        return check_undeclared(checker, expr);
    if (variable->kind == VARIABLE_TYPEDEF)
        return REJECT(checker, expr, "'%s' is a type, not a value", name);
    if (variable->kind == VARIABLE_GLOBAL && variable->pointer)
        return REJECT(checker, expr,
                      "'%s' is a pointer, and kernels have none; pass its data as a gather", name);
    if (variable_is_indexed(variable))
        return REJECT(checker, expr, "'%s' needs an index, as in %s[i]", name, name);
    expr->variable = variable;
    expr->type = variable->type;
    return expr;
}

static Expr *check_swizzle(Checker *checker, Expr *expr)
{
    const Expr *vector = operand(expr, 0);
    const char *letters = expr->token->text;
    const char *alphabet = strchr("xyzw", letters[0]) ? "xyzw" : "rgba";
    size_t width = strlen(letters);
    if (width > MAX_WIDTH || strspn(letters, alphabet) != width)
        return REJECT(checker, expr,
                      "'%s' is not a swizzle, which is up to four letters of xyzw or of rgba",
                      letters);
    for (size_t i = 0; i < width; i++) {
        expr->lanes[i] = (unsigned char)(strchr(alphabet, letters[i]) - alphabet);
        if (expr->lanes[i] >= vector->type->width)
            return REJECT(checker, expr, "%s has no lane '%c'", vector->type->name, letters[i]);
    }
    expr->kind = EXPR_SWIZZLE;
    expr->type = vector_type(vector->type->scalar, (int)width);
    return expr;
}

Expr *check_member(Checker *checker, Expr *expr)
{
    if (!check_operands(checker, expr))
        return failed(expr);
    const Type *type = operand(expr, 0)->type;
    if (type->kind == TYPE_VECTOR)
        return check_swizzle(checker, expr);
    expr->field = struct_field(type, expr->token->text);
    if (!expr->field) {
        report_missing_field(checker, type, expr->token);
        return failed(expr);
    }
    expr->type = expr->field->type;
    return expr;
}

/* Keeps the leading lanes of an index, as ints or as floats. */
static Expr *index_lanes(Checker *checker, Expr *index, int lanes)
{
    Scalar scalar = common_type(&index, 1, SCALAR_INT)->scalar;
    return cast(checker, index, vector_type(scalar, lanes));
}

/* `brackets` are the EXPR_INDEX nodes after a gather's name, leftmost first. Returns the element,
 * and sets how many of them it took. */
static Expr *check_element(Checker *checker, Variable *variable, ExprList brackets, int *taken)
{
    const Token *name = operand(brackets.items[0], 0)->token;
    Expr *element = expr_new(checker->arena, EXPR_ELEMENT, name, NULL, NULL);
    element->variable = variable;
    element->type = variable->type;

    int lanes = 0;
    Expr *indices[MAX_RANK];
    for (*taken = 0; *taken < brackets.count && lanes < variable->rank; ++*taken) {
        Expr *index = operand(brackets.items[*taken], 1);
        if (!require_number(checker, index))
            return failed(element);
        int width = *taken == 0 ? index->type->width : 1;
        indices[*taken] =
            index_lanes(checker, index, width < variable->rank ? width : variable->rank);
        lanes += width;
        if (width > 1) {
            ++*taken;
            break;
        }
    }
    if (lanes < variable->rank)
        return REJECT(checker, element, "'%s' has %d dimensions, but is indexed in %d", name->text,
                      variable->rank, lanes);
    for (int i = *taken; i-- > 0;)
        expr_add_operand(checker->arena, element, indices[i]);
    return element;
}

static void note_computed_index(const Expr *whole)
{
    while (whole->kind == EXPR_INDEX || whole->kind == EXPR_MEMBER)
        whole = operand(whole, 0);
    if (whole->kind == EXPR_NAME)
        whole->variable->has_computed_index = true;
}

static Expr *check_subscript(Checker *checker, Expr *expr, Expr *whole)
{
    const Type *type = whole->type;
    Expr *index = operand(expr, 1);
    if (has_failed(whole) || !require_number(checker, index))
        return failed(expr);
    if (whole->kind == EXPR_NAME && variable_is_stream(whole->variable) && type->width == 1)
        return REJECT(checker, whole,
                      "'%s' is one element of its stream; to index it, declare a %s%s %s[]'",
                      whole->token->text,
                      whole->variable->kind == PARAMETER_OUTPUT ? "scatter, 'out " : "gather, '",
                      type->name, whole->token->text);
    if (type->kind != TYPE_ARRAY && (type->kind != TYPE_VECTOR || type->width == 1))
        return REJECT(checker, expr, "%s cannot be indexed", type->name);

    int length = type->kind == TYPE_ARRAY ? type->length : type->width;
    int64_t position;
    if (!evaluate_integer(index, &position))
        note_computed_index(whole);
    else if (position < 0 || position >= length)
        return REJECT(checker, index, "index %lld is outside %s", (long long)position, type->name);
    expr->operands.items[0] = whole;
    expr->operands.items[1] = index_lanes(checker, index, 1);
    expr->type = type->kind == TYPE_ARRAY ? type->element : scalar_type(whole->type->scalar);
    return expr;
}

Expr *check_index(Checker *checker, Expr *expr)
{
    ExprList brackets = {0};
    Expr *whole = expr;
    for (; whole->kind == EXPR_INDEX; whole = operand(whole, 0))
        brackets.count++;
    brackets.items = NEW_ARRAY(checker->arena, Expr *, brackets.count);
    for (int i = brackets.count; i-- > 0; expr = operand(expr, 0))
        brackets.items[i] = expr;
    FOR_EACH (bracket, brackets)
        (*bracket)->operands.items[1] = check_expr(checker, operand(*bracket, 1));

    Variable *variable = whole->kind == EXPR_NAME ? find_name(checker, whole->token) : NULL;
    int taken = 0;
    whole = variable && variable_is_indexed(variable)
                ? check_element(checker, variable, brackets, &taken)
                : check_expr(checker, whole);
    for (; taken < brackets.count; taken++)
        whole = check_subscript(checker, brackets.items[taken], whole);
    return whole;
}

Expr *check_indexof(Checker *checker, Expr *expr)
{
    expr->variable = find_name(checker, expr->token);
    if (!expr->variable)
        return reject_undeclared(checker, expr);
    if (!variable_is_parameter(expr->variable) || expr->variable->kind == PARAMETER_GATHER ||
        expr->variable->kind == PARAMETER_CONSTANT)
        return REJECT(checker, expr, "indexof needs a stream parameter, and '%s' is not one",
                      expr->token->text);
    expr->type = vector_type(SCALAR_FLOAT, 4);
    return expr;
}

static bool repeats_lane(const Expr *swizzle)
{
    unsigned seen = 0;
    for (int i = 0; i < swizzle->type->width; i++) {
        if (seen & 1U << swizzle->lanes[i])
            return true;
        seen |= 1U << swizzle->lanes[i];
    }
    return false;
}

/* Why a checked expression cannot be assigned to, or NULL. */
static const char *obstacle(Checker *checker, const Expr *target)
{
    switch (target->kind) {
    case EXPR_NAME:
    case EXPR_ELEMENT:
        if (target->variable->kind == PARAMETER_GATHER)
            return arena_format(checker->arena, "gather '%s' can only be read",
                                target->token->text);
        if (target->variable->is_const)
            return arena_format(checker->arena, "'%s' is const", target->token->text);
        target->variable->is_assigned = true;
        LIST_ADD(checker->arena, checker->scope->function->assigned, target->variable);
        return NULL;
    case EXPR_SWIZZLE:
        if (repeats_lane(target))
            return arena_format(checker->arena, "'%s' names a lane twice", target->token->text);
        return obstacle(checker, operand(target, 0));
    case EXPR_INDEX:
        if (operand(target, 0)->kind == EXPR_SWIZZLE)
            return "it indexes a swizzle";
        return obstacle(checker, operand(target, 0));
    case EXPR_MEMBER:
        return obstacle(checker, operand(target, 0));
    default:
        return "it is not a variable";
    }
}

bool check_assignable(Checker *checker, const Expr *target)
{
    const char *reason = obstacle(checker, target);
    if (reason)
        ERROR_AT(checker, target->token, "cannot assign to this: %s", reason);
    return !reason;
}
