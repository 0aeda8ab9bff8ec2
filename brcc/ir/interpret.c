/* The builder's folding does the arithmetic, so only control flow and arrays are run here. */
#include "ir/interpret.h"

static bool run_block(Interpreter *self, const Block *block, const Instr **exit);

Interpreter ir_start_interpreter(const Kernel *kernel, long steps)
{
    Arena *arena = kernel->arena;
    Interpreter self = {
        .kernel = kernel,
        .constants = ir_start(arena_copy(arena, kernel, sizeof *kernel)),
        .values = NEW_ARRAY(arena, Instr *, kernel->instrs.count),
        .cells = NEW_ARRAY(arena, Instr **, kernel->arrays.count),
        .steps_left = steps,
    };
    for (int slot = 0; slot < kernel->arrays.count; slot++)
        self.cells[slot] = NEW_ARRAY(arena, Instr *, kernel->arrays.items[slot].length);
    return self;
}

static Instr *value_of_arg(const Interpreter *self, const Instr *instr, int index)
{
    return self->values[arg(instr, index)->id];
}

/* They all change at once, since one may be fed from another. */
static void take_operands(Interpreter *self, InstrList merges, int index)
{
    Instr **taken = NEW_ARRAY(self->kernel->arena, Instr *, merges.count);
    for (int i = 0; i < merges.count; i++)
        taken[i] = value_of_arg(self, merges.items[i], index);
    for (int i = 0; i < merges.count; i++)
        self->values[merges.items[i]->id] = taken[i];
    self->steps_left -= merges.count;
}

static bool run_if(Interpreter *self, const Instr *branch)
{
    int arm = !value_of_arg(self, branch, 0)->integer;
    const Instr *exit = NULL;
    if (!run_block(self, &branch->control->blocks[arm], &exit))
        return false;
    take_operands(self, branch->control->phis, arm);
    return true;
}

static bool run_loop(Interpreter *self, const Control *loop)
{
    const Instr *exit = NULL;
    for (bool is_later = false; !exit; is_later = true) {
        take_operands(self, loop->carried, is_later);
        if (--self->steps_left < 0 || !run_block(self, &loop->blocks[0], &exit))
            return false;
    }
    take_operands(self, loop->phis, exit->part);
    return true;
}

static Instr *compute(Interpreter *self, const Instr *instr)
{
    Instr *args[MAX_OPERANDS] = {0};
    for (int i = 0; i < instr->args.count; i++)
        args[i] = value_of_arg(self, instr, i);
    switch (instr->op) {
    case OP_CONST:
        return ir_constant(&self->constants, instr);
    case OP_INPUT:
    case OP_UNIFORM:
        return self->values[instr->id];
    case OP_OUTPUT:
        return value_of_arg(self, instr, 0);
    case OP_LOAD:
        return self->cells[instr->slot][value_of_arg(self, instr, 0)->integer];
    case OP_STORE:
        return self->cells[instr->slot][value_of_arg(self, instr, 0)->integer] = args[1];
    default:
        return ir_build(&self->constants, instr->op, instr->type, instr->slot, instr->part, args);
    }
}

static bool run_instr(Interpreter *self, const Instr *instr)
{
    if (instr->control)
        return instr->op == OP_IF ? run_if(self, instr) : run_loop(self, instr->control);
    const Instr *value = self->values[instr->id] = compute(self, instr);
    return value && value->op == OP_CONST;
}

/* Sets `exit` to the BREAK that ends it early. */
static bool run_block(Interpreter *self, const Block *block, const Instr **exit)
{
    FOR_EACH_INSTR (instr, block) {
        if (instr->op == OP_BREAK && value_of_arg(self, instr, 0)->integer) {
            *exit = instr;
            return true;
        }
        if (--self->steps_left < 0 || (instr->op != OP_BREAK && !run_instr(self, instr)))
            return false;
    }
    return true;
}

bool ir_interpret(Interpreter *interpreter)
{
    const Instr *exit = NULL;
    return run_block(interpreter, interpreter->kernel->body, &exit);
}
