/* The OpenCL form: the function for one element, which the runtime wraps in its skeletons. */
#include "emit/forms.h"

/* Integers of a word or more have no sign in the IR; narrower ones need it to be extended. */
static const char *field_type(Scalar scalar)
{
    int size = scalar_size(scalar);
    if (size < 4)
        return scalar_is_signed(scalar) ? (size == 1 ? "char" : "short")
                                        : (size == 1 ? "uchar" : "ushort");
    return scalar_is_floating(scalar) ? scalar_word(scalar) : size == 4 ? "uint" : "ulong";
}

/* The runtime may put a scatter in local memory, and chooses how its floats are summed. */
static const char *atomic_call(Printer *printer, const Instr *instr)
{
    int slot = instr->slot;
    Leaf leaf = ir_leaf(printer->kernel, instr);
    const char *index = scalar_name(printer, arg(instr, 0));
    const char *value = scalar_name(printer, arg(instr, 1));
    const char *function = FORMAT(printer, "BRT_IN(BRT_SPACE%d, %s_%s)", slot,
                                  op_info[instr->op].name, format_name(leaf.scalar));
    if (instr->op == OP_ATOMIC_REPLACE) {
        value = FORMAT(printer, "%s, %s", scalar_name(printer, arg(instr, 3)), value);
    } else if (instr->op == OP_ATOMIC_ADD && leaf.scalar == SCALAR_FLOAT) {
        function = FORMAT(printer, "BRT_SUM%d", slot);
        value = FORMAT(printer, "aid%d, %s * sizeof *data%d + %d, %s", slot, index, slot,
                       leaf.offset, value);
    }
    const char *call =
        FORMAT(printer, "%s(&data%d[%s].leaf%d, %s)", function, slot, index, instr->part, value);
    return FORMAT(printer, instr->type == IR_VOID ? "if (%s) %s" : "%s ? %s : 0",
                  scalar_name(printer, arg(instr, 2)), call);
}

static const char *access_launch(Printer *printer, const Instr *instr, int copy)
{
    if (has_trait(instr, ATOMIC))
        return atomic_call(printer, instr);
    int slot = instr->slot, part = instr->part;
    const char *first = instr->args.count ? operand_name(printer, instr, 0, copy) : NULL;
    switch (instr->op) {
    case OP_POSITION:
    case OP_LAUNCH_EXTENT:
        return FORMAT(printer, "%s.%c", op_info[instr->op].name, "xyzw"[part]);
    case OP_EXTENT:
    case OP_PITCH:
        return FORMAT(printer, "%s%d.%c", op_info[instr->op].name, slot, "xyzw"[part]);
    case OP_MEMBER:
        return FORMAT(printer, "(&data%d.leaf%d)[%s]", slot, part, first);
    case OP_TABLE:
        return FORMAT(printer, "BRT_SELF(table%d)[%s]", slot, first);
    case OP_GATHER:
        return FORMAT(printer, "data%d[%s].leaf%d", slot, first, part);
    case OP_REREAD:
        return FORMAT(printer, "%s ? data%d[%s].leaf%d : 0", operand_name(printer, instr, 1, copy),
                      slot, first, part);
    case OP_SCATTER:
        return FORMAT(printer, "if (%s) data%d[%s].leaf%d = %s",
                      operand_name(printer, instr, 2, copy), slot, first, part,
                      operand_name(printer, instr, 1, copy));
    case OP_OUTPUT:
        return FORMAT(printer, "data%d->leaf%d = %s", slot, part, first);
    default: {
        bool is_output = printer->kernel->parameters.items[slot].role == ROLE_OUTPUT;
        return FORMAT(printer, "data%d%sleaf%d", slot, is_output ? "->" : ".", part);
    }
    }
}

static const Dialect opencl = {.access = access_launch,
                               .narrow_name = field_type,
                               .prefix = "",
                               .endless_loop = "BRT_LOOP",
                               .infinity = "INFINITY",
                               .not_a_number = "NAN",
                               .calls_division = true};

/* The alignment lets the device's compiler load a whole element at once. */
static void print_element_type(Printer *printer, int slot)
{
    const Layout *layout = ir_layout(printer->kernel, slot);
    int alignment = layout->size & -layout->size;
    print_line(printer, "typedef struct __attribute__((aligned(%d))) {",
               alignment > 16 ? 16 : alignment);
    for (int leaf = 0; leaf < layout->leaves; leaf++)
        print_line(printer, "    %s leaf%d;", field_type(layout->leaf[leaf].scalar), leaf);
    print_line(printer, "} BRT_SELF(type%d);", slot);
}

static const char *parameter_list(Printer *printer, int slot, bool has_sums)
{
    Role role = printer->kernel->parameters.items[slot].role;
    const char *space = role == ROLE_GATHER    ? "global const "
                        : role == ROLE_SCATTER ? FORMAT(printer, "BRT_SPACE%d ", slot)
                                               : "";
    const char *list = FORMAT(printer, "%sBRT_SELF(type%d) %sdata%d", space, slot,
                              *space || role == ROLE_OUTPUT ? "*" : "", slot);
    if (role != ROLE_CONSTANT)
        list = FORMAT(printer, "%s, uint4 extent%d", list, slot);
    if (*space)
        list = FORMAT(printer, "%s, uint4 pitch%d", list, slot);
    return has_sums ? FORMAT(printer, "%s, BRT_AID_SPACE%d char *aid%d", list, slot, slot) : list;
}

static void print_function(Printer *printer, const char *attributes, const char *name)
{
    int count = printer->kernel->parameters.count;
    const bool *has_sums = find_float_sums(printer->kernel);
    print_line(printer, "%svoid BRT_SELF(%s)(uint4 position, uint4 launch_extent,", attributes,
               name);
    printer->indent++;
    for (int slot = 0; slot < count; slot++)
        print_line(printer, "%s%s", parameter_list(printer, slot, has_sums[slot]),
                   slot + 1 < count ? "," : ") {");
    print_private_arrays(printer);
    print_block(printer, printer->kernel->body);
    text_add(printer->out, "}\n");
}

void emit_element_function(Text *out, const CompiledKernel *kernel)
{
    Printer printer = start_printer(out, flatten_indices(kernel->unrolled), &opencl, 1);
    for (int slot = 0; slot < kernel->plain->parameters.count; slot++)
        print_element_type(&printer, slot);
    print_tables(&printer, "constant", "BRT_SELF(table", ")");
    print_function(&printer, "", "element");
}

/* Unless a slice is inlined, the bundles of a tile cannot stay in registers. */
void emit_slice_functions(Text *out, const CompiledKernel *kernel)
{
    for (Slice slice = SLICE_BEGIN; slice <= SLICE_FINISH; slice++) {
        Printer printer = start_printer(out, kernel->slices[slice].unrolled, &opencl, 1);
        if (slice == SLICE_BEGIN)
            for (Bundle bundle = 0; bundle < BUNDLE_COUNT; bundle++)
                print_element_type(&printer, kernel->plain->parameters.count + (int)bundle);
        print_function(&printer, "__attribute__((always_inline)) ", slice_name(slice));
    }
}
