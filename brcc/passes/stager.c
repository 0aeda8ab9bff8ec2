/* Each vout's count, and each leaf of its shelf, becomes a private array. A push beyond the shelf
 * is only counted, which tells the runtime to use the pusher. */
#include "passes/stager.h"

#include "base/text.h"
#include "ir/rewrite.h"
#include "passes/counter.h"

enum { MAX_CAPACITY = 8, MAX_SHELF_LEAVES = 32, MAX_LEAVES = 64, MANY = 1 << 20 };
/* Up to here a push tries each place on the shelf, so that the arrays can stay in registers. */
enum { MAX_TRIED_PLACES = 4 };

typedef struct Stager {
    Rewriter rewriter;
    const Staging *staging;
    const Kernel *pusher;
    int output;      /* its slot; from there on the pusher has the inputs that say where to start */
    int first_array; /* to which a leaf of the output adds its number, if it is of a first push */
} Stager;

static int64_t least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

/* MANY if there is no known bound. */
static int most_pushes(const Block *block, int vout)
{
    int64_t most = 0;
    FOR_EACH_INSTR (instr, block) {
        if (instr->op == OP_SCATTER && instr->part == 0 && instr->slot == vout)
            most++;
        if (!instr->control)
            continue;
        int first = most_pushes(&instr->control->blocks[0], vout);
        int second = most_pushes(&instr->control->blocks[1], vout);
        int64_t trips = instr->op == OP_LOOP ? fixed_trips(instr) : 1;
        most += (first > second ? first : second) * (trips ? least(trips, MANY) : MANY);
    }
    return (int)least(most, MANY);
}

/* A stager may run in vain, so it can have no other effect. */
static bool only_pushes(const Kernel *pusher, const int *bounds, int count)
{
    for (int slot = 0; slot < pusher->parameters.count; slot++) {
        Role role = pusher->parameters.items[slot].role;
        if (slot >= count ? role != ROLE_INPUT
                          : bounds[slot] < 0 && (role == ROLE_OUTPUT || role == ROLE_SCATTER))
            return false;
    }
    return true;
}

static int choose_capacity(const Kernel *pusher, int vout, int bound)
{
    int64_t most = least(most_pushes(pusher->body, vout), bound ? bound : MANY);
    most = least(least(most, MAX_CAPACITY), MAX_SHELF_LEAVES / ir_layout(pusher, vout)->leaves);
    return most > 1 ? (int)most : 1;
}

static bool has_long_leaves(const Layout *layout)
{
    for (int leaf = 0; leaf < layout->leaves; leaf++)
        if (scalar_size(layout->leaf[leaf].scalar) == 8)
            return true;
    return false;
}

/* A count is as wide as the widest leaf, which aligns what follows and makes for whole stores. */
static const Layout *lay_out(const Kernel *pusher, Staging *staging)
{
    Scalar word = SCALAR_UINT;
    FOR_EACH (shelf, staging->shelves)
        word = has_long_leaves(ir_layout(pusher, shelf->vout)) ? SCALAR_ULONG : word;
    Text letters = {.arena = pusher->arena};
    FOR_EACH (shelf, staging->shelves) {
        const Layout *pushed = ir_layout(pusher, shelf->vout);
        shelf->count_leaf = (int)letters.length;
        text_format(&letters, "%c", scalar_letter(word));
        for (int i = 0; i < shelf->capacity * pushed->leaves; i++)
            text_format(&letters, "%c", scalar_letter(pushed->leaf[i % pushed->leaves].scalar));
        for (int size = shelf->capacity * pushed->size; size % scalar_size(word); size++)
            text_format(&letters, "%c", scalar_letter(SCALAR_UCHAR));
    }
    return letters.length <= MAX_LEAVES
               ? struct_layout(pusher->arena, "pushes", text_string(&letters))
               : NULL;
}

Staging plan_staging(const Kernel *pusher, const int *bounds, int count)
{
    Staging staging = {0};
    if (!only_pushes(pusher, bounds, count))
        return staging;
    for (int slot = 0; slot < count; slot++)
        if (bounds[slot] >= 0)
            LIST_ADD(pusher->arena, staging.shelves,
                     (Shelf){slot, .capacity = choose_capacity(pusher, slot, bounds[slot])});
    staging.layout = lay_out(pusher, &staging);
    return staging;
}

static const Shelf *find_shelf(const Stager *self, int slot)
{
    FOR_EACH (shelf, self->staging->shelves)
        if (shelf->vout == slot)
            return shelf;
    return NULL;
}

static void store_if(Stager *self, Instr *condition, int leaf, Instr *index, Instr *value)
{
    Builder *builder = &self->rewriter.builder;
    Instr *branch = ir_open_if(builder, condition);
    ir_build(builder, OP_STORE, IR_VOID, self->first_array + leaf, 0,
             (Instr *[]){index, value, ir_bool(builder, true)});
    ir_else(builder, branch);
    ir_close_if(builder, branch);
}

static void push_leaf(Stager *self, const Instr *old)
{
    Builder *builder = &self->rewriter.builder;
    const Shelf *shelf = find_shelf(self, old->slot);
    int leaf = shelf->count_leaf + 1 + old->part;
    Instr *place = copied_arg(&self->rewriter, old, 0);
    Instr *value = copied_arg(&self->rewriter, old, 1);
    Instr *pushes = copied_arg(&self->rewriter, old, 2);
    if (shelf->capacity > MAX_TRIED_PLACES) {
        Instr *last = ir_integer(builder, IR_I32, shelf->capacity - 1);
        store_if(self, pushes, leaf, ir_binary(builder, OP_UMIN, place, last), value);
    }
    for (int i = 0; shelf->capacity <= MAX_TRIED_PLACES && i < shelf->capacity; i++) {
        Instr *index = ir_integer(builder, IR_I32, i);
        store_if(self, ir_binary(builder, OP_AND, pushes, ir_binary(builder, OP_EQ, place, index)),
                 leaf, index, value);
    }
    if (old->part == 0)
        store_if(self, pushes, shelf->count_leaf, ir_integer(builder, IR_I32, 0),
                 ir_binary(builder, OP_ADD, place, ir_integer(builder, IR_I32, 1)));
}

static Instr *visit(Rewriter *rewriter, const Instr *old)
{
    Stager *self = (Stager *)rewriter;
    if (old->op == OP_INPUT && old->slot >= self->output)
        return ir_integer(&rewriter->builder, IR_I32, 0);
    if (old->op == OP_ULT && arg(old, 1)->op == OP_EXTENT && find_shelf(self, arg(old, 1)->slot))
        return ir_bool(&rewriter->builder, true);
    if (old->op != OP_SCATTER)
        return copy_instr(rewriter, old);
    push_leaf(self, old);
    return NULL;
}

static void add_array(Stager *self, int leaf, IrType type, int length)
{
    Builder *builder = &self->rewriter.builder;
    builder->kernel->arrays.items[self->first_array + leaf] =
        (Array){type, length, .declared_bytes = length * ir_type_bits(type) / 8};
    for (int i = 0; i < length; i++)
        store_if(self, ir_bool(builder, true), leaf, ir_integer(builder, IR_I32, i),
                 ir_number(builder, type, 0));
}

static void add_arrays(Stager *self)
{
    Kernel *map = self->rewriter.builder.kernel;
    map->arrays.capacity = self->first_array = map->arrays.count; /* so as to grow a copy */
    for (int leaf = 0; leaf < self->staging->layout->leaves; leaf++)
        LIST_ADD(map->arena, map->arrays, (Array){IR_I32, .length = 1});
    FOR_EACH (shelf, self->staging->shelves) {
        const Layout *pushed = ir_layout(self->pusher, shelf->vout);
        add_array(self, shelf->count_leaf, IR_I32, 1);
        for (int i = 0; i < pushed->leaves; i++)
            add_array(self, shelf->count_leaf + 1 + i, ir_stored_type(pushed->leaf[i].scalar),
                      shelf->capacity);
    }
}

static Instr *load(Stager *self, int leaf, int index)
{
    Builder *builder = &self->rewriter.builder;
    int array = self->first_array + leaf;
    return ir_build(builder, OP_LOAD, builder->kernel->arrays.items[array].type, array, 0,
                    (Instr *[]){ir_integer(builder, IR_I32, index)});
}

static void store_output(Stager *self)
{
    Builder *builder = &self->rewriter.builder;
    const Layout *layout = self->staging->layout;
    Instr **leaves = NEW_ARRAY(self->pusher->arena, Instr *, layout->leaves);
    for (int i = 0; i < layout->leaves; i++)
        leaves[i] = ir_integer(builder, IR_I32, 0); /* for those that only pad */
    FOR_EACH (shelf, self->staging->shelves) {
        int first = shelf->count_leaf + 1, width = ir_layout(self->pusher, shelf->vout)->leaves;
        Instr *count = load(self, shelf->count_leaf, 0);
        bool is_long = layout->leaf[shelf->count_leaf].scalar == SCALAR_ULONG;
        leaves[shelf->count_leaf] = is_long ? ir_convert(builder, OP_ZEXT, IR_I64, count) : count;
        for (int i = 0; i < shelf->capacity * width; i++)
            leaves[first + i] = load(self, first + i % width, i / width);
    }
    for (int i = 0; i < layout->leaves; i++)
        ir_build(builder, OP_OUTPUT, IR_VOID, self->output, i, &leaves[i]);
}

Kernel *make_stager(const Staging *staging, const Kernel *form)
{
    Kernel map = with_own_parameters(form);
    int output = map.parameters.count - staging->shelves.count;
    FOR_EACH (shelf, staging->shelves) {
        Parameter *vout = &map.parameters.items[shelf->vout];
        *vout = (Parameter){vout->name, ROLE_CONSTANT, .layout = scalar_layout(SCALAR_UCHAR)};
    }
    map.parameters.items[output] = (Parameter){"pushes", ROLE_OUTPUT, .layout = staging->layout};
    map.parameters.count = output + 1;

    Instr **copies = NEW_ARRAY(form->arena, Instr *, form->instrs.count);
    Stager self = {{ir_start(&map), visit, copies}, staging, form, .output = output};
    add_arrays(&self);
    rewrite_block(&self.rewriter, form->body);
    store_output(&self);
    remove_dead_code(&map);
    return arena_copy(map.arena, &map, sizeof map);
}
