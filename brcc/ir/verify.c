/* Checks that every value is in reach where it is used, and that operand types agree. */
#include "ir/ir.h"

typedef struct Verifier {
    const Kernel *kernel;
    bool *in_reach;
    const char *fault;
} Verifier;

static void require(Verifier *verifier, bool holds, const Instr *instr, const char *fault)
{
    if (!holds && !verifier->fault)
        verifier->fault = arena_format(verifier->kernel->arena, "v%d (%s) %s", instr->id,
                                       op_info[instr->op].name, fault);
}

static bool takes_element(const Instr *instr)
{
    return instr->op == OP_GATHER || instr->op == OP_REREAD || ir_writes_scatter(instr) ||
           instr->op == OP_READ_PACK || instr->op == OP_WRITE_PACK || instr->op == OP_POLL;
}

/* In a whole kernel, an element's number may have 64 bits. */
static IrType whole_element_type(const Instr *instr)
{
    return arg(instr, 0)->type == IR_I64 ? IR_I64 : IR_I32;
}

/* Its element, its value and its condition. */
static IrType wanted_by_store(const Kernel *kernel, const Instr *store, int index)
{
    if (index == 0 || index == 2)
        return index == 0 ? IR_I32 : IR_BOOL;
    return store->op == OP_STORE ? kernel->arrays.items[store->slot].type
                                 : ir_stored_type(ir_leaf(kernel, store).scalar);
}

static IrType wanted_by_call(const Instr *call, int index)
{
    const Instr *argument = index ? ir_argument_for(call, index) : NULL;
    return argument ? argument->type : arg(call, index)->type;
}

static IrType wanted_type(const Verifier *verifier, const Instr *instr, int index)
{
    if (has_trait(instr, ADDRESSED))
        return index == 0 ? IR_I64 : arg(instr, 1)->type;
    if (index == 0 && verifier->kernel->group_size && takes_element(instr))
        return whole_element_type(instr);
    switch (has_trait(instr, ATOMIC) ? OP_SCATTER : instr->op) {
    case OP_JOIN:
        return instr->type == IR_I128 ? IR_I64 : IR_I32;
    case OP_PIECE:
        return index == 0 ? arg(instr, 0)->type : IR_I32;
    case OP_WRITE_PACK:
        return index == 1 ? arg(instr, 1)->type : IR_BOOL;
    case OP_READ_PACK:
    case OP_IF:
    case OP_BREAK:
        return IR_BOOL;
    case OP_REREAD:
        return index == 0 ? IR_I32 : IR_BOOL;
    case OP_SELECT:
        return index == 0 ? IR_BOOL : instr->type;
    case OP_FMA_IF:
        return index == 3 ? IR_BOOL : instr->type;
    case OP_LDEXP:
        return index == 1 ? IR_I32 : instr->type;
    case OP_GATHER:
    case OP_PREFETCH:
    case OP_GATHER_SUM:
    case OP_MEMBER:
    case OP_TABLE:
    case OP_LOAD:
        return IR_I32;
    case OP_CALL:
        return wanted_by_call(instr, index);
    case OP_RETURN:
    case OP_RESULT:
    case OP_SHOW:
    case OP_STEP:
        return arg(instr, 0)->type;
    case OP_OUTPUT:
        return ir_stored_type(ir_leaf(verifier->kernel, instr).scalar);
    case OP_STORE:
    case OP_SCATTER:
    case OP_SCATTER_FIRST:
        return wanted_by_store(verifier->kernel, instr, index);
    default:
        return has_trait(instr, COMPARES | CONVERTS) || instr->op == OP_EXPONENT
                   ? arg(instr, 0)->type
                   : instr->type;
    }
}

static void verify_use(Verifier *verifier, const Instr *instr, int index)
{
    const Instr *value = arg(instr, index);
    const InstrList *all = &verifier->kernel->instrs;
    bool belongs = value->id < all->count && all->items[value->id] == value;
    require(verifier, belongs && verifier->in_reach[value->id], instr, "uses a value out of reach");
    require(verifier, value->type == wanted_type(verifier, instr, index), instr,
            "has an operand of the wrong type");
}

static void verify_uses(Verifier *verifier, InstrList instrs, int index)
{
    FOR_EACH (instr, instrs) {
        require(verifier, index < (*instr)->args.count, *instr, "lacks an operand");
        if (!verifier->fault)
            verify_use(verifier, *instr, index);
    }
}

static void set_reach(Verifier *verifier, InstrList instrs, bool in_reach)
{
    FOR_EACH (instr, instrs)
        verifier->in_reach[(*instr)->id] = in_reach;
}

static void enter_block(Verifier *verifier, const Block *block, const Instr *owner);

static void leave_block(Verifier *verifier, const Block *block)
{
    FOR_EACH_INSTR (instr, block) {
        verifier->in_reach[instr->id] = false;
        if (instr->control)
            set_reach(verifier, instr->control->phis, false);
    }
}

static void verify_control(Verifier *verifier, const Instr *instr)
{
    const Control *control = instr->control;
    verify_uses(verifier, control->carried, 0);
    set_reach(verifier, control->carried, true);
    for (int i = 0; i < 2; i++) {
        enter_block(verifier, &control->blocks[i], instr);
        if (instr->op == OP_IF)
            verify_uses(verifier, control->phis, i);
        else if (i == 0)
            verify_uses(verifier, control->carried, 1);
        leave_block(verifier, &control->blocks[i]);
    }
    set_reach(verifier, control->carried, false);
    set_reach(verifier, control->phis, true);
}

static void enter_block(Verifier *verifier, const Block *block, const Instr *owner)
{
    bool outputs_began = false;
    FOR_EACH_INSTR (instr, block) {
        for (int i = 0; i < instr->args.count; i++)
            verify_use(verifier, instr, i);
        if (instr->op == OP_BREAK) {
            require(verifier, instr->owner == owner, instr, "is not directly in its loop");
            if (owner)
                verify_uses(verifier, owner->control->phis, instr->part);
        }
        if (instr->op == OP_ARGUMENT || instr->op == OP_RETURN)
            require(verifier, owner && owner->op == OP_FUNCTION, instr,
                    "is not directly in a function");
        outputs_began |= instr->op == OP_OUTPUT;
        bool may_end = instr->op == OP_CONST || (instr->op == OP_OUTPUT && !owner);
        require(verifier, !outputs_began || may_end, instr,
                "comes between the outputs and the end");
        if (instr->control)
            verify_control(verifier, instr);
        verifier->in_reach[instr->id] = true;
    }
}

const char *ir_verify(const Kernel *kernel)
{
    Verifier verifier = {kernel, NEW_ARRAY(kernel->arena, bool, kernel->instrs.count), NULL};
    enter_block(&verifier, kernel->body, NULL);
    return verifier.fault;
}
