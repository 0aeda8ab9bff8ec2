/* Statements, with their jumps made structured.
 *
 * A jump sets a flag, and the statements after it stand in a branch on the flags being clear. Once
 * lowering is back in the loop's own block, a set `break` or `return` flag becomes a real exit. The
 * flags are constants wherever no jump can have happened, and then all of this folds away. */
#include "lower/lowering.h"

static Instr *flag(const Lowering *lowering, int slot)
{
    return slot == NO_SLOT ? ir_bool(lowering->builder, false) : get_slot(lowering, slot);
}

static void set_flag(Lowering *lowering, int slot, bool value)
{
    if (slot != NO_SLOT)
        set_slot(lowering, slot, ir_bool(lowering->builder, value));
}

static int new_flag(Lowering *lowering)
{
    return new_slot(lowering, ir_bool(lowering->builder, false));
}

static Instr *goes_on(const Lowering *lowering)
{
    const Frame *frame = lowering->frame;
    Builder *builder = lowering->builder;
    Instr *jumped =
        ir_binary(builder, OP_OR, flag(lowering, frame->broke), flag(lowering, frame->continued));
    return ir_unary(builder, OP_NOT,
                    ir_binary(builder, OP_OR, jumped, flag(lowering, frame->returned)));
}

/* A branch that only elements without a pending jump can take. */
static Branch open_guard(Lowering *lowering, Instr *condition)
{
    Branch guard = open_branch(lowering, condition);
    set_flag(lowering, lowering->frame->returned, false);
    set_flag(lowering, lowering->frame->broke, false);
    set_flag(lowering, lowering->frame->continued, false);
    return guard;
}

static void leave_loop_if(Lowering *lowering, Instr *condition)
{
    const Loop *loop = lowering->frame->loop;
    if (ir_is_integer(condition, 0) || !spend(lowering, loop->slots.count))
        return;
    Instr **values = NEW_ARRAY(lowering->arena, Instr *, loop->slots.count);
    for (int i = 0; i < loop->slots.count; i++)
        values[i] = get_slot(lowering, loop->slots.items[i]);
    ir_break(lowering->builder, loop->instr, condition, values);
}

static void take_pending_exit(Lowering *lowering)
{
    const Frame *frame = lowering->frame;
    const Loop *loop = frame->loop;
    if (!loop || ir_current_block(lowering->builder) != &loop->instr->control->blocks[0])
        return;
    leave_loop_if(lowering, ir_binary(lowering->builder, OP_OR, flag(lowering, loop->broke),
                                      flag(lowering, frame->returned)));
    set_flag(lowering, loop->broke, false);
    set_flag(lowering, frame->returned, false);
}

static void lower_sequence(Lowering *lowering, Stmt *const *statements, int count)
{
    for (int i = 0; i < count; i++) {
        Instr *condition = goes_on(lowering);
        if (ir_is_integer(condition, 0) || !spend(lowering, 1))
            return;
        if (!ir_is_integer(condition, 1)) {
            Branch guard = open_guard(lowering, condition);
            lowering->depth++;
            lower_sequence(lowering, statements + i, count - i);
            lowering->depth--;
            close_branch(lowering, &guard);
            return;
        }
        lower_statement(lowering, statements[i]);
        take_pending_exit(lowering);
    }
}

static void lower_declaration(Lowering *lowering, const Variable *variable)
{
    if (variable->kind != VARIABLE_LOCAL)
        return;
    Home *home = &lowering->frame->homes[variable->index];
    if (home->is_hoisted) {
        Place place = whole_place(home);
        if (variable->initializer)
            store_expr(lowering, &place, variable->initializer);
        return;
    }
    *home = home_for_variable(lowering, variable, NULL); /* its initialiser may name it */
    if (variable->initializer && variable->type->leaves > MAX_SELECTED_LEAVES) {
        Place source = lower_place(lowering, variable->initializer);
        *home = home_for_copy(lowering, variable, &source);
    } else if (variable->initializer) {
        *home =
            home_for_variable(lowering, variable, lower_stored(lowering, variable->initializer));
    }
    watch_variable(lowering, variable, home);
}

static void lower_if(Lowering *lowering, const Stmt *stmt)
{
    Branch branch = open_branch(lowering, lower_condition(lowering, stmt->expr));
    lower_statement(lowering, stmt->body);
    open_else(lowering, &branch);
    if (stmt->otherwise)
        lower_statement(lowering, stmt->otherwise);
    close_branch(lowering, &branch);
}

static void add_exit_slot(Lowering *lowering, Loop *loop, int slot)
{
    LIST_ADD(lowering->arena, loop->slots, slot);
    ir_add_result(lowering->builder, loop->instr, get_slot(lowering, slot)->type);
}

static void open_loop(Lowering *lowering, const Stmt *stmt, Loop *loop)
{
    Frame *frame = lowering->frame;
    loop->instr = ir_open_loop(lowering->builder);
    for (int i = stmt->first_assigned; i < stmt->end_assigned; i++) {
        const Home *home = &frame->homes[frame->function->assigned.items[i]->index];
        if (home->storage != STORAGE_SLOTS ||
            get_slot(lowering, home->first_slot)->owner == loop->instr ||
            !spend(lowering, home->slot_count))
            continue;
        for (int slot = home->first_slot; slot < home->first_slot + home->slot_count; slot++) {
            set_slot(lowering, slot,
                     ir_add_carried(lowering->builder, loop->instr, get_slot(lowering, slot)));
            add_exit_slot(lowering, loop, slot);
        }
    }
    add_exit_slot(lowering, loop, frame->returned);
    for (int leaf = 0; leaf < frame->result.slot_count; leaf++)
        add_exit_slot(lowering, loop, frame->result.first_slot + leaf);
    frame->loop = loop;
    frame->broke = loop->broke = new_flag(lowering);
    frame->continued = new_flag(lowering);
}

static void close_loop(Lowering *lowering, const Loop *loop)
{
    InstrList carried = loop->instr->control->carried;
    for (int i = 0; i < carried.count; i++)
        ir_carry(carried.items[i], get_slot(lowering, loop->slots.items[i]));
    Instr **results = ir_close_loop(lowering->builder, loop->instr);
    for (int i = 0; i < loop->slots.count; i++)
        set_slot(lowering, loop->slots.items[i], results[i]);
}

/* `a && b` makes two exits, so that a test which all lanes share stays a plain branch. */
static void leave_loop_unless(Lowering *lowering, const Expr *condition)
{
    if (condition->kind == EXPR_BINARY && condition->op == OPERATOR_AND &&
        condition->type->width == 1) {
        leave_loop_unless(lowering, operand(condition, 0));
        leave_loop_unless(lowering, operand(condition, 1));
        return;
    }
    lowering->builder->source = condition->token;
    leave_loop_if(lowering,
                  ir_unary(lowering->builder, OP_NOT, lower_condition(lowering, condition)));
}

static void lower_loop(Lowering *lowering, const Stmt *stmt)
{
    if (stmt->init)
        lower_statement(lowering, stmt->init);
    Frame outer = *lowering->frame;
    Loop loop = {0};
    open_loop(lowering, stmt, &loop);
    if (stmt->kind == STMT_FOR && stmt->expr)
        leave_loop_unless(lowering, stmt->expr);
    lower_statement(lowering, stmt->body);
    take_pending_exit(lowering);
    lowering->builder->source = stmt->token;
    /* The assert may have been what stood between the element and an endless loop. */
    leave_loop_if(lowering, has_failed_assertion(lowering));
    if (stmt->step)
        lower_effects(lowering, stmt->step);
    if (stmt->kind == STMT_DO)
        leave_loop_unless(lowering, stmt->expr);
    close_loop(lowering, &loop);
    *lowering->frame = outer;
}

/* A variable declared under one case is still in scope under the next. */
static void hoist_declarations(Lowering *lowering, StmtList statements)
{
    FOR_EACH (stmt, statements)
        FOR_EACH (variable, (*stmt)->variables) {
            if ((*variable)->kind != VARIABLE_LOCAL)
                continue;
            Home *home = &lowering->frame->homes[(*variable)->index];
            *home = home_for_variable(lowering, *variable, NULL);
            home->is_hoisted = true;
            watch_variable(lowering, *variable, home);
        }
}

static Instr *matches(Lowering *lowering, Instr *value, const Stmt *label)
{
    return ir_binary(lowering->builder, OP_EQ, value, *lower_expr(lowering, label->expr));
}

/* Each stretch between labels runs if a label of its own matches, or the one before falls into it.
 */
static void lower_switch(Lowering *lowering, const Stmt *stmt)
{
    Builder *builder = lowering->builder;
    Frame *frame = lowering->frame;
    StmtList body = stmt->body->statements;
    Instr *value = *lower_expr(lowering, stmt->expr), *any_matches = ir_bool(builder, false);
    FOR_EACH (label, body)
        if ((*label)->kind == STMT_CASE && (*label)->expr)
            any_matches = ir_binary(builder, OP_OR, any_matches, matches(lowering, value, *label));
    hoist_declarations(lowering, body);

    int outer_broke = frame->broke;
    Instr *runs = ir_bool(builder, false);
    for (int start = 0, end; start < body.count; start = end) {
        for (; start < body.count && body.items[start]->kind == STMT_CASE; start++)
            runs = ir_binary(builder, OP_OR, runs,
                             body.items[start]->expr ? matches(lowering, value, body.items[start])
                                                     : ir_unary(builder, OP_NOT, any_matches));
        for (end = start; end < body.count && body.items[end]->kind != STMT_CASE;)
            end++;
        int falls_through = new_flag(lowering);
        frame->broke = new_flag(lowering);
        Branch guard = open_guard(lowering, runs);
        lower_sequence(lowering, body.items + start, end - start);
        set_slot(lowering, falls_through, goes_on(lowering));
        close_branch(lowering, &guard);
        runs = get_slot(lowering, falls_through);
    }
    frame->broke = outer_broke;
}

static void lower_return(Lowering *lowering, const Stmt *stmt)
{
    Place result = whole_place(&lowering->frame->result);
    if (stmt->expr)
        store_expr(lowering, &result, stmt->expr);
    set_flag(lowering, lowering->frame->returned, true);
}

void lower_statement(Lowering *lowering, const Stmt *stmt)
{
    if (!spend(lowering, 1))
        return;
    lowering->builder->source = stmt->token;
    lowering->depth++;
    WatchScope scope = open_watch_scope(lowering);
    watch_statement(lowering, stmt);
    switch (stmt->kind) {
    case STMT_BLOCK:
        lower_sequence(lowering, stmt->statements.items, stmt->statements.count);
        break;
    case STMT_DECLARATION:
        FOR_EACH (variable, stmt->variables)
            lower_declaration(lowering, *variable);
        break;
    case STMT_EXPRESSION:
        if (stmt->expr)
            lower_effects(lowering, stmt->expr);
        break;
    case STMT_IF:
        lower_if(lowering, stmt);
        break;
    case STMT_FOR:
    case STMT_DO:
        lower_loop(lowering, stmt);
        break;
    case STMT_SWITCH:
        lower_switch(lowering, stmt);
        break;
    case STMT_CASE: /* lower_switch takes these */
        break;
    case STMT_BREAK:
        set_flag(lowering, lowering->frame->broke, true);
        break;
    case STMT_CONTINUE:
        set_flag(lowering, lowering->frame->continued, true);
        break;
    case STMT_RETURN:
        lower_return(lowering, stmt);
        break;
    }
    if (stmt->kind != STMT_DECLARATION)
        close_watch_scope(lowering, scope, stmt->token);
    lowering->depth--;
}
