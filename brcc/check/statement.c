/* Statements, and where each may stand. */
#include "check/checker.h"

static void check_statement(Checker *checker, Stmt *stmt);

void check_statements(Checker *checker, const StmtList *statements)
{
    FOR_EACH (stmt, *statements)
        check_statement(checker, *stmt);
}

static void check_loop(Checker *checker, Stmt *loop)
{
    Scope *scope = checker->scope;
    enter_block(checker);
    if (loop->init)
        check_statement(checker, loop->init);
    loop->first_assigned = scope->function->assigned.count;
    if (loop->expr)
        loop->expr = check_condition(checker, loop->expr);
    if (loop->step)
        loop->step = check_effect(checker, loop->step);
    scope->loops++;
    check_statement(checker, loop->body);
    scope->loops--;
    loop->end_assigned = scope->function->assigned.count;
    leave_block(checker);
}

/* `seen` holds the labels of the switch so far. */
static void check_label(Checker *checker, Stmt *label, const Type *type, Map *seen)
{
    const char *spelling = "default";
    if (label->expr) {
        int64_t value;
        if (!check_integer_constant(checker, label->expr, "a case", &value) || type == &error_type)
            return;
        label->expr = integer_expr(checker, label->token, type->scalar, value);
        evaluate_integer(label->expr, &value); /* wrapped to the switch's type */
        spelling = arena_format(checker->arena, "case %lld", (long long)value);
    }
    if (map_get(seen, spelling))
        ERROR_AT(checker, label->token, "this switch already has '%s'", spelling);
    map_put(seen, spelling, label);
}

static void check_switch(Checker *checker, Stmt *stmt)
{
    Expr *value = check_expr(checker, stmt->expr);
    const Type *type = require_number(checker, value) ? common_type(&value, 1, SCALAR_INT) : NULL;
    if (type && (type->width > 1 || scalar_is_floating(type->scalar))) {
        ERROR_AT(checker, value->token, "switch needs one integer, not %s", type->name);
        type = NULL;
    }
    stmt->expr = type ? cast(checker, value, type) : failed(value);

    Map seen = {.arena = checker->arena};
    enter_block(checker);
    checker->scope->switches++;
    FOR_EACH (inner, stmt->body->statements) {
        if ((*inner)->kind == STMT_CASE)
            check_label(checker, *inner, stmt->expr->type, &seen);
        else
            check_statement(checker, *inner);
    }
    checker->scope->switches--;
    leave_block(checker);
}

static void check_return(Checker *checker, Stmt *stmt)
{
    const Function *function = checker->scope->function;
    if (stmt->expr)
        stmt->expr = check_expr(checker, stmt->expr);
    const Type *given = stmt->expr ? stmt->expr->type : &void_type;
    if (given == &error_type || function->result == &error_type)
        return;
    if ((given == &void_type) != (function->result == &void_type))
        ERROR_AT(checker, stmt->token, "'%s' returns %s, so this %s a value", function->name->text,
                 function->result->name, given == &void_type ? "needs" : "cannot have");
    else if (stmt->expr)
        stmt->expr = convert(checker, stmt->expr, function->result);
}

static void check_statement(Checker *checker, Stmt *stmt)
{
    const Scope *scope = checker->scope;
    switch (stmt->kind) {
    case STMT_BLOCK:
        enter_block(checker);
        check_statements(checker, &stmt->statements);
        leave_block(checker);
        break;
    case STMT_DECLARATION:
        check_declaration(checker, stmt);
        break;
    case STMT_EXPRESSION:
        if (stmt->expr)
            stmt->expr = check_effect(checker, stmt->expr);
        break;
    case STMT_IF:
        stmt->expr = check_condition(checker, stmt->expr);
        check_statement(checker, stmt->body);
        if (stmt->otherwise)
            check_statement(checker, stmt->otherwise);
        break;
    case STMT_FOR:
    case STMT_DO:
        check_loop(checker, stmt);
        break;
    case STMT_SWITCH:
        check_switch(checker, stmt);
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
        check_return(checker, stmt);
        break;
    }
}
