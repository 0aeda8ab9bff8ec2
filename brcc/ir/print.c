/* The IR as text, for `brcc --dump`. */
#include "ir/ir.h"

static void print_block(FILE *out, const Kernel *kernel, const Block *block, int depth);

static void print_value(FILE *out, const Instr *value)
{
    if (value->op != OP_CONST)
        fprintf(out, " v%d", value->id);
    else if (ir_type_is_float(value->type))
        fprintf(out, " %.*g", value->type == IR_F32 ? 9 : 17, value->floating);
    else
        fprintf(out, " %lld", (long long)ir_signed_value(value));
}

static void print_subject(FILE *out, const Kernel *kernel, const Instr *instr)
{
    Op op = instr->op;
    if (ir_touches_leaf(instr) || op == OP_EXTENT || op == OP_PITCH)
        fprintf(out, " %s.%d", kernel->parameters.items[instr->slot].name, instr->part);
    else if (op == OP_POSITION || op == OP_LAUNCH_EXTENT)
        fprintf(out, " %c", "xyzw"[instr->part]);
    else if (op == OP_TABLE || op == OP_LOAD || op == OP_STORE)
        fprintf(out, " array%d", instr->slot);
    else if (op == OP_SHOW)
        fprintf(out, " %s.%d", kernel->watched.items[instr->slot].name, instr->part);
}

static void print_line(FILE *out, const Kernel *kernel, const Instr *instr, int depth)
{
    fprintf(out, "%*s", 4 * depth, "");
    if (instr->type != IR_VOID)
        fprintf(out, "v%d: %s = ", instr->id, ir_type_name(instr->type));
    fputs(op_info[instr->op].name, out);
    print_subject(out, kernel, instr);
    FOR_EACH (item, instr->args)
        print_value(out, *item);
    fputc('\n', out);
}

static void print_control(FILE *out, const Kernel *kernel, const Control *control, int depth)
{
    FOR_EACH (carried, control->carried)
        print_line(out, kernel, *carried, depth + 1);
    print_block(out, kernel, &control->blocks[0], depth + 1);
    if (control->blocks[1].first) {
        fprintf(out, "%*selse\n", 4 * depth, "");
        print_block(out, kernel, &control->blocks[1], depth + 1);
    }
    FOR_EACH (phi, control->phis)
        print_line(out, kernel, *phi, depth);
}

static void print_block(FILE *out, const Kernel *kernel, const Block *block, int depth)
{
    FOR_EACH_INSTR (instr, block) {
        if (instr->op != OP_CONST)
            print_line(out, kernel, instr, depth);
        if (instr->control)
            print_control(out, kernel, instr->control, depth);
    }
}

void ir_print(FILE *out, const Kernel *kernel)
{
    print_block(out, kernel, kernel->body, 1);
}
