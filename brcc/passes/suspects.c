#include "passes/suspects.h"

enum { MAX_STEPS = 160, MAX_SUM_DEPTH = 8 };

/* What lies between a value and the index. */
enum { IS_SHRUNK = 1, IS_IN_ROW = 2 };

typedef struct Search {
    const Kernel *kernel;
    Suspects suspects;
    InstrList divided, wrapped; /* the floats that a row divides, and that a column wraps */
    int steps;
} Search;

static void suspect(Search *search, const Instr *value, Suspicion suspicion)
{
    FOR_EACH (known, search->suspects)
        if (known->value == value && known->suspicion == suspicion)
            return;
    LIST_ADD(search->kernel->arena, search->suspects, (Suspect){value, suspicion});
}

static bool steps_by_one(const Search *search, const Instr *value, int depth)
{
    if (value->op == OP_INPUT)
        return search->kernel->parameters.items[value->slot].role == ROLE_ITERATOR;
    if (value->op == OP_POSITION || value->op == OP_RESIZE)
        return true;
    bool hands_on =
        value->op == OP_ADD || value->op == OP_SUB || value->op == OP_STOF || value->op == OP_UTOF;
    for (int i = 0; hands_on && depth < MAX_SUM_DEPTH && i < value->args.count; i++)
        if (steps_by_one(search, arg(value, i), depth + 1))
            return true;
    return false;
}

static bool shrinks(Op op)
{
    return op == OP_SUB || op == OP_DIV || op == OP_FMOD || op == OP_SDIV || op == OP_UDIV ||
           op == OP_SREM || op == OP_UREM || op == OP_SSHR || op == OP_USHR || op == OP_AND;
}

static bool is_made_whole(const Instr *value)
{
    return value->op == OP_FLOOR || value->op == OP_TRUNC || value->op == OP_STOF;
}

/* As fmod(a, n) or a - floor(a / n) * n does. */
static bool wraps(const Instr *instr)
{
    if (instr->op != OP_SUB || arg(instr, 1)->op != OP_MUL)
        return instr->op == OP_FMOD;
    return is_made_whole(arg(arg(instr, 1), 0)) || is_made_whole(arg(arg(instr, 1), 1));
}

/* A cast of a float that was only read says that it is meant as it is. */
static void meet_conversion(Search *search, const Instr *value)
{
    if (value->op == OP_FLOOR)
        value = arg(value, 0);
    if (ir_is_biased(value))
        suspect(search, arg(value, 0), SUSPECT_INDEX);
    else if (!ir_touches_leaf(value) || steps_by_one(search, value, 0))
        suspect(search, value, SUSPECT_INDEX);
}

static void meet_float(Search *search, const Instr *value, unsigned path)
{
    Arena *arena = search->kernel->arena;
    if (path & IS_SHRUNK && steps_by_one(search, value, 0))
        suspect(search, value, SUSPECT_POSITION);
    if (path & IS_IN_ROW && (value->op == OP_DIV || value->op == OP_MUL))
        FOR_EACH (operand, value->args)
            LIST_ADD(arena, search->divided, *operand);
    if (!(path & IS_IN_ROW) && wraps(value))
        LIST_ADD(arena, search->wrapped, arg(value, 0));
}

static void follow(Search *search, const Instr *value, unsigned path)
{
    if (value->type == IR_BOOL || value->op == OP_CONST || search->steps++ > MAX_STEPS)
        return;
    if (value->type == IR_F32)
        meet_float(search, value, path);
    else if (has_trait(value, CONVERTS) && value->op != OP_BITS && arg(value, 0)->type == IR_F32 &&
             !(path & IS_SHRUNK))
        meet_conversion(search, arg(value, 0));

    if (value->op == OP_CARRIED)
        follow(search, arg(value, 0), path);
    if (has_trait(value, ORDERED) || ir_touches_leaf(value) || value->op == OP_TABLE ||
        value->op == OP_BITS || (value->op >= OP_EXP && value->op <= OP_HYPOT && !wraps(value)))
        return;
    if (shrinks(value->op) || (value->op == OP_MUL && ir_type_is_float(value->type)))
        path |= IS_SHRUNK;
    for (int i = 0; i < value->args.count; i++)
        follow(search, arg(value, i), value->op == OP_ELEMENT && i > 0 ? path | IS_IN_ROW : path);
}

Suspects find_suspects(const Kernel *kernel, const Instr *element)
{
    Search search = {.kernel = kernel};
    follow(&search, element, 0);
    FOR_EACH (wrapped, search.wrapped)
        FOR_EACH (divided, search.divided)
            if (*wrapped == *divided)
                suspect(&search, *wrapped, SUSPECT_ORDINAL);
    return search.suspects;
}

Instr *suspect_limit(Builder *builder, Suspicion suspicion, int slot)
{
    if (suspicion == SUSPECT_POSITION)
        return ir_integer(builder, IR_I32, UINT32_MAX);
    slot = ir_stream_of(builder->kernel, slot);
    Instr *limit = ir_build(builder, OP_EXTENT, IR_I32, slot, 0, NULL);
    for (int d = 1; d < builder->kernel->parameters.items[slot].rank; d++)
        limit = ir_binary(builder, suspicion == SUSPECT_INDEX ? OP_UMAX : OP_MUL, limit,
                          ir_build(builder, OP_EXTENT, IR_I32, slot, d, NULL));
    return limit;
}
