/* Keeps a copy of each of the user's variables up to date, for a debugger to show.
 *
 * The scopes of the source are lost in the IR, so variables of one name and type share a copy. When
 * a scope ends, the variables that it hid are shown again. */
#include "lower/lowering.h"

/* One name cannot have two types, so the later ones get a number. */
static const char *unused_name(Lowering *lowering, const char *wanted)
{
    const char *name = wanted;
    Map *names = &lowering->watch.names;
    int *rivals = map_get(names, name);
    while (rivals && map_get(names, name))
        name = arena_format(lowering->arena, "%s_%d", wanted, 1 + ++*rivals);
    map_put(names, name, NEW(lowering->arena, int));
    return name;
}

static int find_copy(Lowering *lowering, WatchedVariable wanted)
{
    Arena *arena = lowering->arena;
    Kernel *kernel = lowering->kernel;
    const char *key =
        arena_format(arena, "%s %p %d", wanted.name, (const void *)wanted.type, wanted.stream);
    const int *known = map_get(&lowering->watch.copies, key);
    if (known)
        return *known;
    int index = kernel->origin->watched.count;
    wanted.name = unused_name(lowering, wanted.name);
    LIST_ADD(arena, kernel->origin->watched, wanted);
    map_put(&lowering->watch.copies, key, arena_copy(arena, &index, sizeof index));
    return index;
}

void show_leaf(Lowering *lowering, const Home *home, int leaf)
{
    if (!home->is_watched)
        return;
    Instr *value = get_slot(lowering, home->first_slot + leaf);
    ir_build(lowering->builder, OP_SHOW, IR_VOID, home->copy, leaf, &value);
}

static void show(Lowering *lowering, const Home *home)
{
    for (int leaf = 0; leaf < home->type->leaves; leaf++)
        show_leaf(lowering, home, leaf);
}

void watch_variable(Lowering *lowering, const Variable *variable, Home *home)
{
    if (!lowering->watch.is_on || !variable->name)
        return;
    WatchedVariable wanted = {variable->name->text, home->type, NO_STREAM};
    if (home->storage == STORAGE_STREAM) {
        wanted.stream = home->stream;
        find_copy(lowering, wanted);
    } else if (home->storage == STORAGE_SLOTS && home->type->leaves <= MAX_WATCHED_LEAVES) {
        home->is_watched = true;
        home->copy = find_copy(lowering, wanted);
        LIST_ADD(lowering->arena, lowering->watch.in_scope, *home);
        LIST_ADD(lowering->arena, lowering->watch.declared, home->copy);
        show(lowering, home);
    }
}

/* A jump, or a statement whose values are known already, would have no code of its own. */
void watch_statement(Lowering *lowering, const Stmt *stmt)
{
    if (!lowering->watch.is_on || stmt->kind == STMT_BLOCK)
        return;
    Instr *line = ir_integer(lowering->builder, IR_I32, stmt->token->line);
    ir_build(lowering->builder, OP_STEP, IR_VOID, 0, 0, &line);
}

WatchScope open_watch_scope(const Lowering *lowering)
{
    return (WatchScope){lowering->watch.in_scope.count, lowering->watch.declared.count};
}

void close_watch_scope(Lowering *lowering, WatchScope scope, const Token *start)
{
    if (!lowering->watch.is_on)
        return;
    lowering->builder->source = start;
    lowering->watch.in_scope.count = scope.in_scope;
    for (int i = scope.declared; i < lowering->watch.declared.count; i++) {
        int hidden = scope.in_scope - 1;
        while (hidden >= 0 &&
               lowering->watch.in_scope.items[hidden].copy != lowering->watch.declared.items[i])
            hidden--;
        if (!spend(lowering, scope.in_scope - hidden))
            return;
        if (hidden >= 0)
            show(lowering, &lowering->watch.in_scope.items[hidden]);
    }
    /* A loop's exit skips this, so the scopes around it have to do it again. */
    if (!lowering->frame || !lowering->frame->loop)
        lowering->watch.declared.count = scope.declared;
}
