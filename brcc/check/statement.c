/* Statements, and where each may stand. */
#include "check/checker.h"

static Stmt *check_statement(Checker *checker, const StmtNode *node);

static Stmt *stmt_for(Checker *checker, const StmtNode *node)
{
    Stmt *stmt = NEW(checker->arena, Stmt);
    *stmt = (Stmt){.kind = node->kind, .token = node->token};
    return stmt;
}

StmtList check_statements(Checker *checker, const StmtNode *block)
{
    StmtList statements = {0};
    FOR_EACH (node, block->statements) {
        Stmt *stmt = check_statement(checker, *node);
        LIST_ADD(checker->arena, statements, stmt);
    }
    return statements;
}

static void check_loop(Checker *checker, const StmtNode *node, Stmt *loop)
{
    Scope *scope = checker->scope;
    enter_block(checker);
    if (node->init)
        loop->init = check_statement(checker, node->init);
    loop->first_assigned = scope->function->assigned.count;
    if (node->expr)
        loop->expr = check_condition(checker, node->expr);
    if (node->step)
        loop->step = check_effect(checker, node->step);
    scope->loops++;
    loop->body = check_statement(checker, node->body);
    scope->loops--;
    loop->end_assigned = scope->function->assigned.count;
    leave_block(checker);
}

/* `seen` holds the labels of the switch so far. */
static Stmt *check_label(Checker *checker, const StmtNode *node, const Type *type, Map *seen)
{
    Stmt *label = stmt_for(checker, node);
    const char *spelling = "default";
    if (node->expr) {
        int64_t value;
        if (!check_integer_constant(checker, node->expr, "a case", &value) || type == &error_type)
            return label;
        label->expr = integer_expr(checker, label->token, type->scalar, value);
        evaluate_integer(label->expr, &value); /* wrapped to the switch's type */
        spelling = arena_format(checker->arena, "case %lld", (long long)value);
    }
    if (map_get(seen, spelling))
        ERROR_AT(checker, label->token, "this switch already has '%s'", spelling);
    map_put(seen, spelling, label);
    return label;
}

static void check_switch(Checker *checker, const StmtNode *node, Stmt *stmt)
{
    Expr *value = check_expr(checker, node->expr);
    const Type *type = require_number(checker, value) ? common_type(&value, 1, SCALAR_INT) : NULL;
    if (type && (type->width > 1 || scalar_is_floating(type->scalar))) {
        ERROR_AT(checker, value->token, "switch needs one integer, not %s", type->name);
        type = NULL;
    }
    stmt->expr = type ? cast(checker, value, type) : FAILED(checker, value);

    Map seen = {.arena = checker->arena};
    enter_block(checker);
    checker->scope->switches++;
    stmt->body = stmt_for(checker, node->body);
    FOR_EACH (item, node->body->statements) {
        Stmt *inner = (*item)->kind == STMT_CASE
                          ? check_label(checker, *item, stmt->expr->type, &seen)
                          : check_statement(checker, *item);
        LIST_ADD(checker->arena, stmt->body->statements, inner);
    }
    checker->scope->switches--;
    leave_block(checker);
}

static void check_return(Checker *checker, const StmtNode *node, Stmt *stmt)
{
    const Function *function = checker->scope->function;
    if (node->expr)
        stmt->expr = check_expr(checker, node->expr);
    const Type *given = stmt->expr ? stmt->expr->type : &void_type;
    if (given == &error_type || function->result == &error_type)
        return;
    if ((given == &void_type) != (function->result == &void_type))
        ERROR_AT(checker, stmt->token, "'%s' returns %s, so this %s a value", function->name->text,
                 function->result->name, given == &void_type ? "needs" : "cannot have");
    else if (stmt->expr)
        stmt->expr = convert(checker, stmt->expr, function->result);
}

static Stmt *check_statement(Checker *checker, const StmtNode *node)
{
    Stmt *stmt = stmt_for(checker, node);
    const Scope *scope = checker->scope;
    switch (stmt->kind) {
    case STMT_BLOCK:
        enter_block(checker);
        stmt->statements = check_statements(checker, node);
        leave_block(checker);
        break;
    case STMT_DECLARATION:
        stmt->variables = check_declaration(checker, node);
        break;
    case STMT_EXPRESSION:
        if (node->expr)
            stmt->expr = check_effect(checker, node->expr);
        break;
    case STMT_IF:
        stmt->expr = check_condition(checker, node->expr);
        stmt->body = check_statement(checker, node->body);
        if (node->otherwise)
            stmt->otherwise = check_statement(checker, node->otherwise);
        break;
    case STMT_FOR:
    case STMT_DO:
        check_loop(checker, node, stmt);
        break;
    case STMT_SWITCH:
        check_switch(checker, node, stmt);
        break;
    case STMT_CASE:
        ERROR_AT(checker, stmt->token, "'%s' must stand directly in the braces of a switch",
                 stmt->token->text);
        break;
    case STMT_BREAK:
        if (!scope->loops && !scope->switches)
            ERROR_AT(checker, stmt->token, "'break' is not in a loop or a switch");
        break;
    case STMT_CONTINUE:
        if (!scope->loops)
            ERROR_AT(checker, stmt->token, "'continue' is not in a loop");
        break;
    case STMT_RETURN:
        check_return(checker, node, stmt);
        break;
    }
    return stmt;
}
