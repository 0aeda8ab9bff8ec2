/* A place is a part of a variable or of a stream's element, picked by fields, lanes and indices. */
#include "lower/arithmetic.h"
#include "lower/lowering.h"

enum { MAX_OPEN_READS = 16 };

bool is_in_memory(const Home *home)
{
    return home->storage == STORAGE_ARRAYS || home->storage == STORAGE_MEMBER ||
           home->storage == STORAGE_OVERLAYS;
}

static bool is_stream(const Home *home)
{
    return home->storage == STORAGE_STREAM || home->storage == STORAGE_OVERLAYS;
}

Home home_for_slots(Lowering *lowering, const Type *type, Value value)
{
    Home home = {.storage = STORAGE_SLOTS, .type = type, .stream = NO_STREAM};
    home.first_slot = lowering->slots.count;
    home.slot_count = type->leaves;
    value = value ? value : zero_value(lowering, type);
    for (int i = 0; i < type->leaves; i++)
        new_slot(lowering, value[i]);
    return home;
}

Home home_for_variable(Lowering *lowering, const Variable *variable, Value value)
{
    spend(lowering, variable->type->leaves);
    bool needs_memory =
        variable->has_computed_index && variable->type->leaves > MAX_SELECTED_LEAVES;
    bool is_large_copy = !needs_memory && stays_in_memory(lowering, variable->type);
    lowering->has_large_copies |= is_large_copy;
    return needs_memory || is_large_copy ? home_for_arrays(lowering, variable, value)
                                         : home_for_slots(lowering, variable->type, value);
}

static Home find_home(Lowering *lowering, const Variable *variable)
{
    if (variable->kind != VARIABLE_GLOBAL)
        return lowering->frame->homes[variable->index];
    if (variable->initializer->kind == EXPR_INTEGER) /* a local enumerator's name is not unique */
        return home_for_slots(lowering, variable->type,
                              lower_expr(lowering, variable->initializer));
    /* Its leaves are constants, which are in reach everywhere. */
    Home *home = map_get(&lowering->globals, variable->name->text);
    if (!home) {
        home = NEW(lowering->arena, Home);
        *home = home_for_variable(lowering, variable, lower_expr(lowering, variable->initializer));
        map_put(&lowering->globals, variable->name->text, home);
    }
    return *home;
}

Place whole_place(const Home *home)
{
    return home->alias ? *home->alias : (Place){.root = *home, .type = home->type};
}

int leaf_of(const Place *place, int index)
{
    return place->first_leaf + (place->is_swizzled ? place->lanes[index] : index);
}

Place temporary(Lowering *lowering, const Type *type, Value value)
{
    Home home = home_for_slots(lowering, type, value);
    return whole_place(&home);
}

Instr *shift_in(Builder *builder, const Place *place, int size)
{
    return ir_binary(builder, OP_MUL, place->shift,
                     ir_integer(builder, IR_I32, place->shift_unit / size));
}

void pick_element(Lowering *lowering, Place *place, Instr *index)
{
    Builder *builder = lowering->builder;
    Place outer = *place;
    place->type =
        outer.type->kind == TYPE_ARRAY ? outer.type->element : scalar_type(outer.type->scalar);
    int stride = place->type->leaves, length = outer.type->leaves / stride, step = stride;
    if (index->op == OP_CONST) {
        place->first_leaf += (int)index->integer * stride;
        return;
    }
    Instr *skipped = outer.shift;
    if (place->root.storage == STORAGE_MEMBER || place->root.storage == STORAGE_OVERLAYS) {
        place->shift_unit = place->type->alignment;
        step = place->type->size / place->shift_unit;
        skipped = skipped ? shift_in(builder, &outer, place->shift_unit) : NULL;
    }
    Instr *shift = ir_binary(builder, OP_MUL, index, ir_integer(builder, IR_I32, step));
    place->shift = skipped ? ir_binary(builder, OP_ADD, skipped, shift) : shift;
    memset(&place->shifts, 0, sizeof place->shifts);
    for (int i = 0; !is_in_memory(&place->root) && i < length; i++) {
        if (!outer.shift)
            LIST_ADD(lowering->arena, place->shifts, i * stride);
        FOR_EACH (earlier, outer.shifts)
            LIST_ADD(lowering->arena, place->shifts, *earlier + i * stride);
    }
}

static void subscript(Lowering *lowering, const Expr *expr, Place *place, Instr *index,
                      Scalar scalar)
{
    Builder *builder = lowering->builder;
    if (place->is_swizzled)
        *place = temporary(lowering, place->type, read_place(lowering, place));
    int length = place->type->kind == TYPE_ARRAY ? place->type->length : place->type->width;
    vet_array_index(lowering, expr, length, index, scalar);
    pick_element(lowering, place,
                 clamped_index(builder, index, scalar, ir_integer(builder, IR_I32, length - 1)));
}

/* A gather clamps each dimension; a scatter notes whether all were in range. */
static Instr *index_stream(Builder *builder, Place *place, int dimension, Instr *index,
                           Scalar scalar)
{
    int stream = place->root.stream;
    Instr *extent = ir_build(builder, OP_EXTENT, IR_I32, stream, dimension, NULL);
    if (place->is_in_range) {
        index = plain_index(builder, index, scalar);
        place->is_in_range = ir_binary(builder, OP_AND, place->is_in_range,
                                       ir_binary(builder, OP_ULT, index, extent));
    } else {
        index = clamped_index(builder, index, scalar,
                              ir_binary(builder, OP_SUB, extent, ir_integer(builder, IR_I32, 1)));
    }
    return index;
}

static Place lower_element(Lowering *lowering, const Expr *expr)
{
    Builder *builder = lowering->builder;
    Home home = find_home(lowering, expr->variable);
    Place place = whole_place(&home);
    Instr *zero = ir_integer(builder, IR_I32, 0), *indices[MAX_RANK] = {zero, zero, zero, zero};
    if (expr->variable->kind == PARAMETER_SCATTER)
        place.is_in_range = ir_bool(builder, true);

    int dimension = expr->variable->rank;
    for (int i = expr->operands.count; i-- > 0;) {
        const Type *type = operand(expr, i)->type;
        Value lanes = lower_expr(lowering, operand(expr, i));
        for (int lane = type->width; lane-- > 0;) {
            dimension--;
            /* A sub-kernel's gather may have been given an array, and one of lower rank. */
            if (is_stream(&home)) {
                vet_stream_index(lowering, expr, home.stream, dimension, lanes[lane], type->scalar);
                indices[dimension] =
                    index_stream(builder, &place, dimension, lanes[lane], type->scalar);
            } else if (dimension < array_rank(home.type)) {
                subscript(lowering, expr, &place, lanes[lane], type->scalar);
            }
        }
    }
    if (is_stream(&home)) {
        place.element = ir_build(builder, OP_ELEMENT, IR_I32, home.stream, 0, indices);
        scout_element(lowering, expr, &place);
    }
    return place;
}

static Place lower_swizzle(Lowering *lowering, const Expr *expr)
{
    Place vector = lower_place(lowering, operand(expr, 0)), place = vector;
    place.is_swizzled = true;
    for (int i = 0; i < expr->type->width; i++)
        place.lanes[i] = (unsigned char)(leaf_of(&vector, expr->lanes[i]) - vector.first_leaf);
    return place;
}

Place lower_place(Lowering *lowering, const Expr *expr)
{
    Place place;
    switch (expr->kind) {
    case EXPR_NAME: {
        Home home = find_home(lowering, expr->variable);
        return whole_place(&home);
    }
    case EXPR_ELEMENT:
        return lower_element(lowering, expr);
    case EXPR_MEMBER:
        place = lower_place(lowering, operand(expr, 0));
        place.first_leaf += expr->field->first_leaf;
        break;
    case EXPR_SWIZZLE:
        place = lower_swizzle(lowering, expr);
        break;
    case EXPR_INDEX:
        place = lower_place(lowering, operand(expr, 0));
        subscript(lowering, expr, &place, *lower_expr(lowering, operand(expr, 1)),
                  operand(expr, 1)->type->scalar);
        break;
    default:
        return lower_temporary(lowering, expr);
    }
    place.type = expr->type;
    return place;
}

Instr *is_shifted_by(Builder *builder, const Place *place, int shift)
{
    return ir_binary(builder, OP_EQ, place->shift, ir_integer(builder, IR_I32, shift));
}

static Instr *read_leaf(Lowering *lowering, const Place *place, int leaf)
{
    Builder *builder = lowering->builder;
    const Home *root = &place->root;
    if (root->storage == STORAGE_SLOTS)
        return get_slot(lowering, root->first_slot + leaf);
    if (!is_stream(root))
        return load_from_array(lowering, place, leaf);
    Scalar scalar = type_leaf(root->type, leaf).scalar;
    Address address = address_of(lowering, place, leaf);
    Instr *stored =
        ir_build(builder, place->is_in_range ? OP_REREAD : OP_GATHER, ir_stored_type(scalar),
                 address.slot, address.part, (Instr *[]){address.element, place->is_in_range});
    return from_stored(builder, scalar, stored);
}

void track_update(Lowering *lowering, const Place *place, bool is_read)
{
    InstrList *open = &lowering->open_reads;
    if (!place->is_in_range || ir_is_owned(lowering->kernel, place->root.stream))
        return;
    for (int i = open->count; i-- > 0;)
        if (open->items[i] == place->element)
            open->items[i] = open->items[--open->count];
    if (is_read && open->count < MAX_OPEN_READS)
        LIST_ADD(lowering->arena, *open, place->element);
}

Value read_place(Lowering *lowering, const Place *place)
{
    Builder *builder = lowering->builder;
    track_update(lowering, place, true);
    Value value = new_value(lowering, place->type);
    for (int i = 0; i < place->type->leaves; i++) {
        int leaf = leaf_of(place, i);
        value[i] = read_leaf(lowering, place, leaf);
        FOR_EACH (shift, place->shifts)
            if (*shift && spend(lowering, 1))
                value[i] = ir_select(builder, is_shifted_by(builder, place, *shift),
                                     read_leaf(lowering, place, leaf + *shift), value[i]);
    }
    if (is_stream(&place->root) || place->root.storage == STORAGE_MEMBER)
        trace_read(lowering, value, place->type->leaves);
    return value;
}

Value read_home(Lowering *lowering, const Home *home)
{
    Place place = whole_place(home);
    return read_place(lowering, &place);
}

bool writes_scatters(const Lowering *lowering)
{
    return is_probe(lowering->variant) ? lowering->kernel->rereads
                                       : lowering->variant != VARIANT_COUNTER;
}

static void write_leaf(Lowering *lowering, const Place *place, int leaf, Instr *value,
                       Instr *condition)
{
    Builder *builder = lowering->builder;
    const Home *root = &place->root;
    if (root->storage == STORAGE_SLOTS) {
        int slot = root->first_slot + leaf;
        set_slot(lowering, slot, ir_select(builder, condition, value, get_slot(lowering, slot)));
        show_leaf(lowering, root, leaf);
        return;
    }
    if (!writes_scatters(lowering))
        return;
    Instr *stored = to_stored(builder, type_leaf(root->type, leaf).scalar, value);
    condition = ir_binary(builder, OP_AND, condition, place->is_in_range);
    Address address = address_of(lowering, place, leaf);
    ir_build(builder, OP_SCATTER, IR_VOID, address.slot, address.part,
             (Instr *[]){address.element, stored, condition});
}

void write_place(Lowering *lowering, const Place *place, Value value)
{
    Builder *builder = lowering->builder;
    track_update(lowering, place, false);
    if (is_stream(&place->root))
        vet_result(lowering, value, place->type->leaves);
    for (int i = 0; i < place->type->leaves; i++) {
        int leaf = leaf_of(place, i);
        if (place->root.storage == STORAGE_ARRAYS)
            store_to_array(lowering, &place->root, leaf, place->shift, value[i]);
        else if (!place->shifts.count)
            write_leaf(lowering, place, leaf, value[i], ir_bool(builder, true));
        FOR_EACH (shift, place->shifts)
            if (spend(lowering, 1))
                write_leaf(lowering, place, leaf + *shift, value[i],
                           is_shifted_by(builder, place, *shift));
    }
}
