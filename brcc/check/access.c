/* Expressions that name storage or a part of it, and which of them can be assigned to. */
#include "check/builtin.h"
#include "check/checker.h"

Variable *named_variable(Checker *checker, const ExprNode *node)
{
    return node->kind == NODE_NAME ? find_name(checker, node->token) : NULL;
}

Expr *variable_expr(Checker *checker, ExprKind kind, const Token *token, Variable *variable)
{
    Expr *expr = expr_new(checker->arena, kind, token, variable->type);
    expr->variable = variable;
    return expr;
}

static Expr *reject_undeclared(Checker *checker, const ExprNode *node)
{
    return REJECT(checker, node, "'%s' is not declared%s", node->token->text,
                  hint_for_name(checker, node->token, USE_VALUE));
}

static Expr *check_undeclared(Checker *checker, const ExprNode *node)
{
    const char *name = node->token->text;
    const HostName *host = map_get(&checker->outline.names, name);
    if (host && host->kind == HOST_VARIABLE)
        return REJECT(checker, node,
                      "'%s' is a host variable; pass it as a parameter, or make it const", name);
    Expr *constant = builtin_constant(checker->arena, node->token);
    return constant ? constant : reject_undeclared(checker, node);
}

Expr *check_name(Checker *checker, const ExprNode *node)
{
    const char *name = node->token->text;
    Variable *variable = find_name(checker, node->token);
    if (!variable)
        return check_undeclared(checker, node);
    if (variable->kind == VARIABLE_TYPEDEF)
        return REJECT(checker, node, "'%s' is a type, not a value", name);
    if (variable->kind == VARIABLE_GLOBAL && variable->is_pointer)
        return REJECT(checker, node,
                      "'%s' is a pointer, and kernels have none; pass its data as a gather", name);
    if (variable_is_indexed(variable))
        return REJECT(checker, node, "'%s' needs an index, as in %s[i]", name, name);
    return variable_expr(checker, EXPR_NAME, node->token, variable);
}

static Expr *check_swizzle(Checker *checker, const ExprNode *node, Expr *vector)
{
    Expr *expr = expr_for(checker, node, EXPR_SWIZZLE);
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
    add_operand(checker, expr, vector);
    expr->type = vector_type(vector->type->scalar, (int)width);
    return expr;
}

Expr *check_member(Checker *checker, const ExprNode *node)
{
    Expr *whole = check_expr(checker, child(node, 0));
    if (has_failed(whole))
        return FAILED(checker, node);
    if (whole->type->kind == TYPE_VECTOR)
        return check_swizzle(checker, node, whole);
    const Field *field = struct_field(whole->type, node->token->text);
    if (!field) {
        report_missing_field(checker, whole->type, node->token);
        return FAILED(checker, node);
    }
    Expr *expr = expr_new(checker->arena, EXPR_MEMBER, node->token, field->type);
    add_operand(checker, expr, whole);
    expr->field = field;
    return expr;
}

/* Keeps the leading lanes of an index, as ints or as floats. */
static Expr *index_lanes(Checker *checker, Expr *index, int lanes)
{
    Scalar scalar = common_type(&index, 1, SCALAR_INT)->scalar;
    return cast(checker, index, vector_type(scalar, lanes));
}

/* One pair of brackets, and the index between them. */
typedef struct Subscript {
    const ExprNode *node;
    Expr *index;
} Subscript;

typedef LIST(Subscript) Subscripts;

/* `brackets` follow a gather's name. Returns the element, and sets how many of them it took. */
static Expr *check_element(Checker *checker, Variable *variable, Subscripts brackets, int *taken)
{
    const Token *name = child(brackets.items[0].node, 0)->token;
    Expr *element = variable_expr(checker, EXPR_ELEMENT, name, variable);
    int lanes = 0;
    Expr *indices[MAX_RANK];
    for (*taken = 0; *taken < brackets.count && lanes < variable->rank; ++*taken) {
        Expr *index = brackets.items[*taken].index;
        if (!require_number(checker, index))
            return FAILED(checker, element);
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
        add_operand(checker, element, indices[i]);
    return element;
}

static void note_computed_index(const Expr *whole)
{
    while (whole->kind == EXPR_INDEX || whole->kind == EXPR_MEMBER)
        whole = operand(whole, 0);
    if (whole->kind == EXPR_NAME)
        whole->variable->has_computed_index = true;
}

static Expr *check_subscript(Checker *checker, Subscript subscript, Expr *whole)
{
    const Type *type = whole->type;
    Expr *expr = expr_for(checker, subscript.node, EXPR_INDEX), *index = subscript.index;
    if (has_failed(whole) || !require_number(checker, index))
        return FAILED(checker, expr);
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
    add_operand(checker, expr, whole);
    add_operand(checker, expr, index_lanes(checker, index, 1));
    expr->type = type->kind == TYPE_ARRAY ? type->element : scalar_type(whole->type->scalar);
    return expr;
}

Expr *check_index(Checker *checker, const ExprNode *node)
{
    Subscripts brackets = {0};
    for (const ExprNode *inner = node; inner->kind == NODE_INDEX; inner = child(inner, 0))
        brackets.count++;
    brackets.items = NEW_ARRAY(checker->arena, Subscript, brackets.count);
    for (int i = brackets.count; i-- > 0; node = child(node, 0))
        brackets.items[i].node = node;
    FOR_EACH (bracket, brackets)
        bracket->index = check_expr(checker, child(bracket->node, 1));

    Variable *variable = named_variable(checker, node);
    int taken = 0;
    Expr *whole = variable && variable_is_indexed(variable)
                      ? check_element(checker, variable, brackets, &taken)
                      : check_expr(checker, node);
    for (; taken < brackets.count; taken++)
        whole = check_subscript(checker, brackets.items[taken], whole);
    return whole;
}

Expr *check_indexof(Checker *checker, const ExprNode *node)
{
    Variable *variable = find_name(checker, node->token);
    if (!variable)
        return reject_undeclared(checker, node);
    if (!variable_is_parameter(variable) || variable->kind == PARAMETER_GATHER ||
        variable->kind == PARAMETER_CONSTANT)
        return REJECT(checker, node, "indexof needs a stream parameter, and '%s' is not one",
                      node->token->text);
    Expr *expr = expr_new(checker->arena, EXPR_INDEXOF, node->token, vector_type(SCALAR_FLOAT, 4));
    expr->variable = variable;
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
