/* Warns of outputs that are never written, of locals that are read before they are set, and of
 * stores to a parameter's copy that nothing reads. One walk in the order of evaluation finds them
 * all, and warns only of what holds on every path. */
#include "check/builtin.h"
#include "check/checker.h"

typedef struct Usage {
    bool is_set;             /* in any part, on any path so far */
    const Token *early_read; /* the first read before that */
    bool may_follow_setting; /* that read may be skipped until a later trip of a loop */
    const Token *lost_store; /* the first assignment since the last read */
    const Stmt *read_in;     /* the outermost loop around that read */
} Usage;

typedef struct Walk {
    Usage *usages;       /* by the variables' indices, which follow their declarations */
    int declared;        /* variables so far */
    int outside_loop;    /* how many of them outlive a trip of the innermost loop */
    int outside_guarded; /* likewise, of the innermost loop whose trips may skip this place */
    bool has_continued;  /* in the innermost loop */
    const Stmt *outermost_loop;
    const Expr *effect; /* the expression whose value is dropped */
} Walk;

static void walk_expr(Walk *walk, const Expr *expr);
static void walk_stmt(Walk *walk, const Stmt *stmt);

static void note_read(Walk *walk, const Expr *name)
{
    if (name->variable->kind != VARIABLE_LOCAL)
        return;
    Usage *usage = &walk->usages[name->variable->index];
    if (usage->is_set || usage->early_read)
        return;
    usage->early_read = name->token;
    usage->may_follow_setting = name->variable->index < walk->outside_guarded;
}

static bool is_copy(const Variable *variable)
{
    return variable->kind == PARAMETER_CONSTANT || variable->kind == PARAMETER_INPUT;
}

static const Expr *root_of(const Expr *target)
{
    while (target->kind != EXPR_NAME && target->kind != EXPR_ELEMENT)
        target = operand(target, 0);
    return target;
}

static void note_use_of_copy(Walk *walk, const Expr *name)
{
    if (is_copy(name->variable))
        walk->usages[name->variable->index] = (Usage){.read_in = walk->outermost_loop};
}

static void walk_effect(Walk *walk, const Expr *expr)
{
    walk->effect = expr;
    walk_expr(walk, expr);
    if (!expr || (expr->kind != EXPR_ASSIGN && expr->kind != EXPR_POSTFIX))
        return;
    const Expr *name = root_of(expr);
    if (!is_copy(name->variable))
        return;
    Usage *usage = &walk->usages[name->variable->index];
    if (!usage->lost_store && !(usage->read_in && usage->read_in == walk->outermost_loop))
        usage->lost_store = name->token;
}

/* An update, such as `x += 1`, reads its target and so is no excuse for an earlier read. */
static void walk_target(Walk *walk, const Expr *target, bool is_update)
{
    for (int i = target->kind == EXPR_ELEMENT ? 0 : 1; i < target->operands.count; i++)
        walk_expr(walk, operand(target, i));
    if (target->kind != EXPR_NAME && target->kind != EXPR_ELEMENT) {
        walk_target(walk, operand(target, 0), is_update);
        return;
    }
    if (target->variable->kind == VARIABLE_GLOBAL)
        return;
    Usage *usage = &walk->usages[target->variable->index];
    if (is_update)
        note_read(walk, target);
    else if (usage->may_follow_setting)
        usage->early_read = NULL;
    usage->is_set = true;
}

static bool is_written(VariableKind kind)
{
    return kind == PARAMETER_OUTPUT || kind == PARAMETER_SCATTER || kind == PARAMETER_VOUT ||
           kind == PARAMETER_REDUCE;
}

/* Whether the expression assigns to this operand without reading it. */
static bool sets_operand(const Expr *expr, int index)
{
    switch (expr->kind) {
    case EXPR_ASSIGN:
        return index == 0 && expr->op == OPERATOR_NONE;
    case EXPR_CALL:
        return is_written(expr->callee->parameters.items[index]->kind);
    case EXPR_BUILTIN:
        return (index == 0 && expr->builtin->typing == TYPING_ATOMIC) ||
               (index == 1 && expr->builtin->typing == TYPING_SPLIT);
    case EXPR_CONVERT: /* `(void)name` says that all is as it should be */
        return expr->type == &void_type && operand(expr, 0)->kind == EXPR_NAME;
    default:
        return expr->kind == EXPR_PUSH;
    }
}

static void walk_expr(Walk *walk, const Expr *expr)
{
    if (!expr)
        return;
    if (expr->kind == EXPR_NAME) {
        note_read(walk, expr);
        note_use_of_copy(walk, expr);
    }
    if (expr->kind == EXPR_ZERO && expr->variable) /* `(void)scatter` */
        walk->usages[expr->variable->index].is_set = true;
    bool updates =
        (expr->kind == EXPR_ASSIGN || expr->kind == EXPR_POSTFIX) && expr->op != OPERATOR_NONE;
    bool branches =
        expr->kind == EXPR_CONDITIONAL ||
        (expr->kind == EXPR_BINARY && (expr->op == OPERATOR_AND || expr->op == OPERATOR_OR));
    int outside_guarded = walk->outside_guarded;
    for (int i = updates; i < expr->operands.count; i++) {
        if (!sets_operand(expr, i))
            walk_expr(walk, operand(expr, i));
        if (branches)
            walk->outside_guarded = walk->outside_loop;
    }
    walk->outside_guarded = outside_guarded;
    bool only_stores = expr == walk->effect && (updates || expr->kind == EXPR_ASSIGN);
    for (int i = 0; i < expr->operands.count; i++) {
        if (!sets_operand(expr, i) && !(updates && i == 0))
            continue;
        walk_target(walk, operand(expr, i), updates);
        if (!only_stores)
            note_use_of_copy(walk, root_of(operand(expr, i)));
    }
}

static void walk_declaration(Walk *walk, const Variable *variable)
{
    if (variable->kind != VARIABLE_LOCAL)
        return;
    Usage *usage = &walk->usages[variable->index];
    walk->declared = variable->index + 1;
    walk_expr(walk, variable->initializer);
    usage->is_set |= variable->initializer != NULL;
}

static void walk_loop(Walk *walk, const Stmt *loop)
{
    walk_stmt(walk, loop->init);
    Walk inner = *walk;
    inner.outside_guarded = walk->outside_loop;
    inner.outside_loop = walk->declared;
    inner.has_continued = false;
    inner.outermost_loop = walk->outermost_loop ? walk->outermost_loop : loop;
    if (loop->kind == STMT_FOR)
        walk_expr(&inner, loop->expr);
    walk_stmt(&inner, loop->body);
    walk_expr(&inner, loop->kind == STMT_FOR ? loop->step : loop->expr);
    walk->declared = inner.declared;
}

static void walk_stmt(Walk *walk, const Stmt *stmt)
{
    if (!stmt)
        return;
    if (stmt->kind == STMT_FOR || stmt->kind == STMT_DO) {
        walk_loop(walk, stmt);
        return;
    }
    FOR_EACH (variable, stmt->variables)
        walk_declaration(walk, *variable);
    FOR_EACH (inner, stmt->statements)
        walk_stmt(walk, *inner);
    (stmt->kind == STMT_EXPRESSION ? walk_effect : walk_expr)(walk, stmt->expr);

    int outside_guarded = walk->outside_guarded;
    walk->outside_guarded = walk->outside_loop;
    walk_stmt(walk, stmt->body);
    walk_stmt(walk, stmt->otherwise);
    /* What follows a `continue` is skipped as well, to the end of the loop. */
    walk->has_continued |= stmt->kind == STMT_CONTINUE;
    if (!walk->has_continued)
        walk->outside_guarded = outside_guarded;
}

/* A kernel that scatters or pushes may have an output only to give the launch its shape. */
static const Variable *shaping_output(const Function *function)
{
    const Variable *first = NULL;
    bool writes_elsewhere = false;
    FOR_EACH (parameter, function->parameters) {
        VariableKind kind = (*parameter)->kind;
        writes_elsewhere |= kind == PARAMETER_SCATTER || kind == PARAMETER_VOUT;
        if (!first && kind == PARAMETER_OUTPUT)
            first = *parameter;
    }
    return writes_elsewhere ? first : NULL;
}

/* A reduction that leaves its total alone picks the first element, and a kernel that returns a
 * value has no other way to read its caller's scatter. */
static bool should_be_written(const Function *function, const Variable *parameter)
{
    if (parameter->kind == PARAMETER_SCATTER)
        return function->result == &void_type;
    return parameter->kind == PARAMETER_OUTPUT || parameter->kind == PARAMETER_VOUT;
}

void warn_of_usage(Checker *checker, const Function *function)
{
    Walk walk = {NEW_ARRAY(checker->arena, Usage, function->variable_count),
                 .declared = function->parameters.count};
    walk_stmt(&walk, function->body);

    const Variable *shaping = shaping_output(function);
    FOR_EACH (item, function->parameters) {
        const Variable *parameter = *item;
        if (should_be_written(function, parameter) && parameter != shaping &&
            !walk.usages[parameter->index].is_set)
            report_warning(checker->diagnostics, parameter->name,
                           "output '%s' is never written; assign to it, or remove it",
                           parameter->name->text);
    }
    for (int i = 0; i < function->variable_count; i++) {
        const Token *store = walk.usages[i].lost_store;
        if (store)
            report_warning(checker->diagnostics, store,
                           "nothing reads this value, since '%s' is a copy; to give a result, "
                           "declare it with 'out'",
                           store->text);
        const Token *read = walk.usages[i].early_read;
        if (read)
            report_warning(checker->diagnostics, read,
                           "'%s' is read before it is set; give it a value where it is declared",
                           read->text);
    }
}
