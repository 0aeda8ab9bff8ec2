/* A function for one element, which the runtime wraps in a skeleton. With BRT_SELF(name) defined to
 * make names unique, BRT_SELF(typeN) is a struct for parameter N's element. A function takes
 * `uint4 position, uint4 launch_extent`, and then for each parameter in order:
 *
 *     constant                 typeN value
 *     input, iterator, reduce  typeN value, uint4 extent
 *     output                   typeN *value, uint4 extent     (loaded first if it is read)
 *     gather                   global const typeN *corner, uint4 extent, uint4 pitch */
#include "print/opencl.h"

static const char *access_launch(Printer *printer, const Instr *instr, int copy)
{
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
    case OP_OUTPUT:
        return FORMAT(printer, "data%d->leaf%d = %s", slot, part, first);
    default: {
        bool is_output = printer->kernel->parameters.items[slot].role == ROLE_OUTPUT;
        return FORMAT(printer, "data%d%sleaf%d", slot, is_output ? "->" : ".", part);
    }
    }
}

static const char *parameter_list(Printer *printer, int slot)
{
    Role role = printer->kernel->parameters.items[slot].role;
    const char *list =
        FORMAT(printer, "%sBRT_SELF(type%d) %sdata%d", role == ROLE_GATHER ? "global const " : "",
               slot, role == ROLE_GATHER || role == ROLE_OUTPUT ? "*" : "", slot);
    if (role != ROLE_CONSTANT)
        list = FORMAT(printer, "%s, uint4 extent%d", list, slot);
    return role == ROLE_GATHER ? FORMAT(printer, "%s, uint4 pitch%d", list, slot) : list;
}

/* Unless a slice is inlined, the bundles of a tile cannot stay in registers. */
void print_element_function(Text *out, const Kernel *kernel, const char *name, int first_type)
{
    Dialect dialect = opencl_dialect(access_launch);
    Printer printer = start_printer(out, flatten_indices(unroll(kernel)), &dialect, 1);
    int count = kernel->parameters.count;
    for (int slot = first_type; slot < count; slot++)
        print_opencl_struct(&printer, slot, FORMAT(&printer, "BRT_SELF(type%d)", slot));
    if (first_type == 0)
        print_tables(&printer, "constant", "BRT_SELF(table", ")");
    print_line(&printer, "%svoid BRT_SELF(%s)(uint4 position, uint4 launch_extent,",
               first_type ? "__attribute__((always_inline)) " : "", name);
    printer.indent++;
    for (int slot = 0; slot < count; slot++)
        print_line(&printer, "%s%s", parameter_list(&printer, slot),
                   slot + 1 < count ? "," : ") {");
    print_private_arrays(&printer);
    print_block(&printer, printer.kernel->body);
    text_add(out, "}\n");
}
