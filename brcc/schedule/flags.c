#include "schedule/flags.h"

#include "ir/rewrite.h"

typedef struct Deferrer {
    Rewriter rewriter;
    const Instr **flags; /* by slot: its first store, if it is one */
    int *notes;          /* by slot: the private array of one cell */
} Deferrer;

static bool is_like(const Instr *a, const Instr *b)
{
    return a->part == b->part && arg(a, 0) == arg(b, 0) && arg(a, 1) == arg(b, 1);
}

static const Instr **find_flags(const Kernel *whole)
{
    const Instr **flags = NEW_ARRAY(whole->arena, const Instr *, whole->parameters.count);
    bool *is_ruled_out = NEW_ARRAY(whole->arena, bool, whole->parameters.count);
    FOR_EACH (item, whole->instrs) {
        const Instr *store = *item;
        if (!ir_touches_leaf(store))
            continue;
        int slot = store->slot;
        is_ruled_out[slot] |=
            store->op != OP_SCATTER || whole->parameters.items[slot].role != ROLE_SCATTER ||
            arg(store, 0)->op != OP_CONST || arg(store, 1)->block != whole->body ||
            (flags[slot] && !is_like(flags[slot], store));
        flags[slot] = is_ruled_out[slot] ? NULL : store;
    }
    return flags;
}

static Instr *load_note(Builder *builder, int array)
{
    return ir_build(builder, OP_LOAD, IR_I32, array, 0,
                    (Instr *[]){ir_integer(builder, IR_I32, 0)});
}

static void store_note(Builder *builder, int array, Instr *value)
{
    ir_build(builder, OP_STORE, IR_VOID, array, 0,
             (Instr *[]){ir_integer(builder, IR_I32, 0), value, ir_bool(builder, true)});
}

static Instr *visit(Rewriter *rewriter, const Instr *old)
{
    const Deferrer *self = (const Deferrer *)rewriter;
    Builder *builder = &rewriter->builder;
    if (old->op != OP_SCATTER || !self->flags[old->slot])
        return copy_instr(rewriter, old);
    int note = self->notes[old->slot];
    store_note(builder, note,
               ir_select(builder, copied_arg(rewriter, old, 2), ir_integer(builder, IR_I32, 1),
                         load_note(builder, note)));
    return NULL;
}

const Kernel *defer_flags(const Kernel *whole)
{
    Arena *arena = whole->arena;
    Kernel *kernel = arena_copy(arena, whole, sizeof *whole);
    Deferrer self = {{ir_start(kernel), visit, NEW_ARRAY(arena, Instr *, whole->instrs.count)},
                     find_flags(whole),
                     NEW_ARRAY(arena, int, whole->parameters.count)};
    Builder *builder = &self.rewriter.builder;
    Instr *zero = ir_integer(builder, IR_I32, 0);
    kernel->arrays.capacity = kernel->arrays.count; /* so that adding one copies the list */
    for (int slot = 0; slot < whole->parameters.count; slot++) {
        if (!self.flags[slot])
            continue;
        self.notes[slot] = kernel->arrays.count;
        LIST_ADD(arena, kernel->arrays, (Array){.type = IR_I32, .length = 1});
        store_note(builder, self.notes[slot], zero);
    }
    if (kernel->arrays.count == whole->arrays.count || ir_uses(whole, OP_FUNCTION))
        return whole;
    rewrite_block(&self.rewriter, whole->body);
    for (int slot = 0; slot < whole->parameters.count; slot++) {
        const Instr *flag = self.flags[slot];
        if (flag)
            ir_build(builder, OP_SCATTER, IR_VOID, slot, flag->part,
                     (Instr *[]){
                         copied_arg(&self.rewriter, flag, 0), copied_arg(&self.rewriter, flag, 1),
                         ir_binary(builder, OP_NE, load_note(builder, self.notes[slot]), zero)});
    }
    remove_dead_code(kernel);
    return kernel;
}
