/* Calls of the sub-kernels that stay functions. Numbers are passed as arguments. What lies in
 * memory is not, so a sub-kernel has one function for each set of streams and tables that it is
 * given. */
#include "lower/lowering.h"

static bool can_pass(const Lowering *lowering, const Home *home)
{
    Place place = whole_place(home);
    if (place.root.storage != STORAGE_ARRAYS)
        return !place.shift && !place.element;
    for (IrType type = 0; type < IR_TYPE_COUNT; type++)
        if (place.root.arrays[type] != NO_ARRAY &&
            !lowering->kernel->arrays.items[place.root.arrays[type]].values)
            return false;
    return !place.shift;
}

static bool same_type(const Type *a, const Type *b)
{
    return a == b || (a->kind == TYPE_ARRAY && b->kind == TYPE_ARRAY && a->length == b->length &&
                      same_type(a->element, b->element));
}

static bool are_alike(const Callee *callee, const Home *a, const Home *b)
{
    Place x = whole_place(a), y = whole_place(b);
    if (x.root.storage != y.root.storage || !same_type(x.type, y.type) ||
        (callee->asks_indexof && a->stream != b->stream))
        return false;
    if (x.root.storage == STORAGE_SLOTS)
        return true;
    return x.first_leaf == y.first_leaf &&
           (x.root.storage == STORAGE_ARRAYS
                ? memcmp(x.root.arrays, y.root.arrays, sizeof x.root.arrays) == 0
                : x.root.stream == y.root.stream);
}

static bool serves(const Lowering *lowering, const Callee *callee, const Instance *instance,
                   const Frame *frame)
{
    for (int i = 0; i < frame->function->parameters.count; i++)
        if (!are_alike(callee, &instance->homes[i], &frame->homes[i]))
            return false;
    return instance->drops_lanes == (lowering->checker.lane_choices > 0);
}

typedef LIST(int) SlotList;

static void add_slots(Lowering *lowering, SlotList *slots, const Home *home)
{
    for (int i = 0; i < home->slot_count; i++)
        LIST_ADD(lowering->arena, *slots, home->first_slot + i);
}

static SlotList argument_slots(Lowering *lowering, const Frame *frame)
{
    SlotList slots = {0};
    FOR_EACH (parameter, frame->function->parameters)
        add_slots(lowering, &slots, &frame->homes[(*parameter)->index]);
    return slots;
}

static SlotList result_slots(Lowering *lowering, const Frame *frame)
{
    SlotList slots = {0};
    add_slots(lowering, &slots, &frame->result);
    FOR_EACH (parameter, frame->function->parameters)
        if (is_copied_out(*parameter))
            add_slots(lowering, &slots, &frame->homes[(*parameter)->index]);
    return slots;
}

/* It uses the frame of its first call, which is done with the values of its slots. */
static Instr *define(Lowering *lowering, Frame *frame)
{
    Builder *builder = lowering->builder;
    BlockList suspended = ir_suspend_blocks(builder);
    Watch outer = lowering->watch;
    memset(&lowering->watch.in_scope, 0, sizeof outer.in_scope);
    memset(&lowering->watch.declared, 0, sizeof outer.declared);
    lowering->reporter.can_fail |= lowering->variant == VARIANT_REPORTER; /* before a later call */

    SlotList arguments = argument_slots(lowering, frame), results = result_slots(lowering, frame);
    Instr *function = ir_open_function(builder, arguments.count);
    for (int i = 0; i < arguments.count; i++) {
        IrType type = get_slot(lowering, arguments.items[i])->type;
        set_slot(lowering, arguments.items[i], ir_build(builder, OP_ARGUMENT, type, 0, i, NULL));
    }
    run_frame(lowering, frame);
    for (int i = 0; i < results.count; i++)
        ir_build(builder, OP_RETURN, IR_VOID, 0, i,
                 (Instr *[]){get_slot(lowering, results.items[i])});
    ir_close_function(builder, function);

    lowering->watch.in_scope = outer.in_scope;
    lowering->watch.declared = outer.declared;
    ir_resume_blocks(builder, suspended);
    return function;
}

static Instr *find_function(Lowering *lowering, Callee *callee, Frame *frame)
{
    FOR_EACH (instance, callee->instances)
        if (spend(lowering, 1) && serves(lowering, callee, instance, frame))
            return instance->function;
    Instance added = {define(lowering, frame), frame->homes, lowering->checker.lane_choices > 0};
    LIST_ADD(lowering->arena, callee->instances, added);
    return added.function;
}

static bool follows_position(const Instr *value, int depth)
{
    enum { MAX_DEPTH = 6 };
    if (value->op == OP_POSITION)
        return true;
    bool is_arithmetic = depth < MAX_DEPTH && !ir_touches_leaf(value) && !has_trait(value, VARYING);
    for (int i = 0; is_arithmetic && i < value->args.count; i++)
        if (follows_position(arg(value, i), depth + 1))
            return true;
    return false;
}

bool call_function(Lowering *lowering, Frame *frame)
{
    Callee *callee = map_get(&lowering->callees, frame->function->name->text);
    if (callee->inlining == INLINING_ALWAYS || lowering->open_reads.count ||
        frame->result.storage != STORAGE_SLOTS)
        return false;
    FOR_EACH (parameter, frame->function->parameters)
        if (!can_pass(lowering, &frame->homes[(*parameter)->index]))
            return false;

    SlotList arguments = argument_slots(lowering, frame), results = result_slots(lowering, frame);
    Instr **values = NEW_ARRAY(lowering->arena, Instr *, arguments.count);
    for (int i = 0; i < arguments.count; i++) {
        values[i] = get_slot(lowering, arguments.items[i]);
        if (callee->inlining == INLINING_FOR_RUNS && follows_position(values[i], 0))
            return false;
    }
    Instr *call = ir_call(lowering->builder, find_function(lowering, callee, frame), values);
    for (int i = 0; i < results.count; i++) {
        IrType type = get_slot(lowering, results.items[i])->type;
        set_slot(lowering, results.items[i],
                 ir_build(lowering->builder, OP_RESULT, type, 0, i, &call));
    }
    return true;
}
