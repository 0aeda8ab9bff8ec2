/* Chooses the maps that each reduction gets a reducer for. A map and a reduction meet only at run
 * time, so this is a guess, and a pair that it misses just passes its elements through the cache.
 */
#include "emit/stages.h"
#include "passes/passes.h"
#include "schedule/reducer.h"
#include "schedule/scanner.h"
#include "simd/simd.h"

enum { MAX_REDUCERS = 8, MAX_GUESSED = 4 };

/* The kernels that the file's host code calls, as they come in its text. */
typedef LIST(const char *) Calls;

static Calls list_calls(Arena *arena, const Program *program)
{
    Map entries = {.arena = arena};
    FOR_EACH (function, program->functions)
        if (is_entry_point(*function))
            map_put(&entries, (*function)->name->text, *function);
    Calls calls = {0};
    for (int i = 0; i < program->functions.count; i++) {
        const Token *end =
            i + 1 < program->functions.count ? program->functions.items[i + 1]->tokens.first : NULL;
        for (const Token *token = program->functions.items[i]->tokens.last;
             token != end && token->kind != TOKEN_END; token++)
            if (map_get(&entries, token->text) && strcmp(token[1].text, "(") == 0)
                LIST_ADD(arena, calls, token->text);
    }
    return calls;
}

/* Whether a call of the map is followed by one of `next`, or by anything if that is NULL. */
static bool is_called_before(Calls calls, const char *map, const char *next)
{
    for (int i = 0; i < calls.count; i++)
        if (strcmp(calls.items[i], map) == 0 &&
            (!next || (i + 1 < calls.count && strcmp(calls.items[i + 1], next) == 0)))
            return true;
    return false;
}

static bool may_feed(Calls calls, const CompiledKernel *map, const CompiledKernel *reduction)
{
    const char *name = reduction->plain->name;
    if (reduction->variant == VARIANT_COMBINER)
        return map->variant == VARIANT_TERMS && strcmp(map->plain->name, name) == 0;
    if (map->variant != VARIANT_WHOLE)
        return false;
    /* What is called only from other files could feed anything. */
    return is_called_before(calls, map->name, name) ||
           (!is_called_before(calls, map->name, NULL) && reduction->reducers.count < MAX_GUESSED);
}

static void add_reducer(const Pipeline *pipeline, CompiledKernel *reduction, const Order *order,
                        const CompiledKernel *map)
{
    Arena *arena = reduction->plain->arena;
    const Kernel *kernel = make_reducer(order, map ? map->plain : plain_source(order));
    kernel = stage(pipeline, "make_reducer", hoist(kernel));
    CompiledKernel reducer = {
        .name = arena_format(arena, "0reducer%d_%s", reduction->reducers.count, reduction->name),
        .whole_name = map ? map->name : NULL,
        .plain = kernel,
        .simd = stage(pipeline, "predicate", predicate(kernel)),
        .is_minor = true,
    };
    LIST_ADD(arena, reduction->reducers, reducer);
}

static void add_scanner(const Pipeline *pipeline, CompiledKernel *reduction, const Order *order)
{
    const Kernel *kernel = make_scanner(order);
    if (!kernel)
        return;
    CompiledKernel *scanner = NEW(kernel->arena, CompiledKernel);
    scanner->name = arena_format(kernel->arena, "0scanner_%s", reduction->name);
    scanner->plain = scanner->simd = stage(pipeline, "make_scanner", hoist(kernel));
    scanner->is_minor = true;
    reduction->scanner = scanner;
}

void add_reducers(const Pipeline *pipeline, CompiledKernels kernels, const Program *program)
{
    if (kernels.count == 0)
        return;
    Calls calls = list_calls(kernels.items->plain->arena, program);
    FOR_EACH (reduction, kernels) {
        if (!reduction->simd || !ir_combines(reduction->plain) || reduction->is_unassociative)
            continue;
        Order order = find_order(reduction->plain);
        if (reduction->variant == VARIANT_WHOLE)
            add_scanner(pipeline, reduction, &order);
        reduction->vectors_in_trip = vectors_in_trip(&order);
        if (reduction->vectors_in_trip == 0)
            continue;
        add_reducer(pipeline, reduction, &order, NULL);
        FOR_EACH (map, kernels)
            if (reduction->reducers.count < MAX_REDUCERS && is_worth_inlining(&order, map->plain) &&
                may_feed(calls, map, reduction))
                add_reducer(pipeline, reduction, &order, map);
    }
}
