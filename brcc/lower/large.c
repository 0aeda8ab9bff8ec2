/* Large values stay in memory. They are copied by loops, or not at all if the copy could not be
 * told from its source. */
#include "lower/lowering.h"

/* Loops over shorter arrays are written out, and then pick their leaves for nothing. */
enum { MAX_SHORT_ARRAY = 32 };
/* Up to here, whole elements are faster to move than to reach in place. */
enum { MAX_SMALL_LEAVES = 128 };

static bool holds_long_array(const Type *type)
{
    if (type->leaves <= MAX_SHORT_ARRAY || type->kind == TYPE_ARRAY)
        return type->leaves > MAX_SHORT_ARRAY;
    FOR_EACH (field, type->fields)
        if (holds_long_array(field->type))
            return true;
    return false;
}

/* What a reduction does to each leaf cannot be followed through memory. */
bool is_large(const Origin *origin, const Type *type)
{
    return type->leaves > MAX_SMALL_LEAVES && !origin->function->is_reduction &&
           !origin->takes_structs_apart && holds_long_array(type);
}

bool is_overlaid(const Origin *origin, const Variable *parameter)
{
    if (parameter->kind == PARAMETER_SCATTER && origin->takes_structs_apart)
        return false;
    if (variable_is_indexed(parameter))
        return !origin->function->is_reduction && holds_long_array(parameter->type);
    return (parameter->kind == PARAMETER_INPUT || parameter->kind == PARAMETER_OUTPUT) &&
           is_large(origin, parameter->type);
}

static void visit_elements(Lowering *lowering, Place a, Place b, PartVisitor *visit)
{
    Builder *builder = lowering->builder;
    Instr *loop = ir_open_loop(builder);
    Instr *index = ir_add_carried(builder, loop, ir_integer(builder, IR_I32, 0));
    Instr *length = ir_integer(builder, IR_I32, a.type->length);
    ir_break(builder, loop, ir_unary(builder, OP_NOT, ir_binary(builder, OP_SLT, index, length)),
             NULL);
    /* Lanes may run trips past the end, masked. */
    Instr *last = ir_integer(builder, IR_I32, a.type->length - 1);
    Instr *inside = ir_binary(builder, OP_UMIN, index, last);
    pick_element(lowering, &a, inside);
    pick_element(lowering, &b, inside);
    visit_parts(lowering, &a, &b, visit);
    ir_carry(index, ir_binary(builder, OP_ADD, index, ir_integer(builder, IR_I32, 1)));
    ir_close_loop(builder, loop);
}

static Place field_of(Place place, const Field *field)
{
    place.first_leaf += field->first_leaf;
    place.type = field->type;
    return place;
}

void visit_parts(Lowering *lowering, const Place *a, const Place *b, PartVisitor *visit)
{
    if (!is_in_memory(&a->root) || !is_in_memory(&b->root) || !holds_long_array(a->type)) {
        visit(lowering, a, b);
    } else if (a->type->kind == TYPE_ARRAY) {
        visit_elements(lowering, *a, *b, visit);
    } else {
        FOR_EACH (field, a->type->fields) {
            Place parts[] = {field_of(*a, field), field_of(*b, field)};
            if (field->name)
                visit_parts(lowering, &parts[0], &parts[1], visit);
        }
    }
}

static void copy_part(Lowering *lowering, const Place *target, const Place *source)
{
    write_place(lowering, target, read_place(lowering, source));
}

void copy_place(Lowering *lowering, const Place *target, const Place *source)
{
    visit_parts(lowering, target, source, copy_part);
}

void store_expr(Lowering *lowering, const Place *target, const Expr *source)
{
    if (!stays_in_memory(lowering, source->type)) {
        write_place(lowering, target, lower_stored(lowering, source));
        return;
    }
    Place place = lower_place(lowering, source);
    copy_place(lowering, target, &place);
}

Home home_for_alias(Lowering *lowering, const Place *place)
{
    return (Home){STORAGE_ALIAS, place->type, .stream = NO_STREAM,
                  .alias = arena_copy(lowering->arena, place, sizeof *place)};
}

Home home_for_copy(Lowering *lowering, const Variable *variable, const Place *source)
{
    bool is_in_place = is_in_memory(&source->root);
    if (is_in_place && source->root.is_fixed && !variable->is_assigned)
        return home_for_alias(lowering, source);
    if (!is_in_place || !stays_in_memory(lowering, variable->type))
        return home_for_variable(lowering, variable, read_place(lowering, source));
    Home home = home_for_variable(lowering, variable, NULL);
    Place target = whole_place(&home);
    copy_place(lowering, &target, source);
    return home;
}

Home home_for_result(Lowering *lowering, const Type *type)
{
    return home_for_variable(lowering, &(Variable){.type = type}, NULL);
}
