/* A whole kernel in OpenCL C. Addresses count bytes: Mesa 22's rusticl can lose any other index
 * that follows a cast. */
#include "print/opencl.h"

#include "ir/text.h"

static const unsigned char support_text[] = {
#include "print/support.inc"
};
static const unsigned char atomic_text[] = {
#include "print/atomic.inc"
};

typedef struct WholePrinter {
    Printer printer;
    const char *name;
    const char *arguments; /* stands before a member of that struct */
    bool spills;
} WholePrinter;

void print_opencl_support(Text *out, bool has_atomics)
{
    text_add_bytes(out, (const char *)support_text, sizeof support_text);
    if (has_atomics)
        text_add_bytes(out, (const char *)atomic_text, sizeof atomic_text);
}

/* Integers of a word or more have no sign in the IR; narrower ones need it to be extended. */
static const char *leaf_type(Scalar scalar)
{
    int size = scalar_size(scalar);
    if (size < 4)
        return scalar_is_signed(scalar) ? (size == 1 ? "char" : "short")
                                        : (size == 1 ? "uchar" : "ushort");
    return scalar_is_floating(scalar) ? scalar_word(scalar) : size == 4 ? "uint" : "ulong";
}

static void print_struct(Printer *printer, int slot, const char *name)
{
    const Layout *layout = ir_layout(printer->kernel, slot);
    print_line(printer, "typedef struct __attribute__((aligned(%d))) {",
               natural_alignment(layout->size));
    for (int leaf = 0; leaf < layout->leaves; leaf++)
        print_line(printer, "    %s leaf%d;", leaf_type(layout->leaf[leaf].scalar), leaf);
    print_line(printer, "} %s;", name);
}

static const char *space_of(const Printer *printer, int slot)
{
    Role role = printer->kernel->parameters.items[slot].role;
    return role == ROLE_LOCAL ? "local" : role == ROLE_GATHER ? "global const" : "global";
}

/* The distance to a neighbour stays apart, so that it can become part of the instruction. */
static const char *address(Printer *printer, const Instr *access, const char *type, long offset)
{
    const Instr *index = arg(access, 0);
    int size = ir_layout(printer->kernel, access->slot)->size;
    const char *within = "";
    if (index->op == OP_WITHIN) {
        within = FORMAT(printer, " + %s", scalar_name(printer, arg(index, 1)));
        index = arg(index, 0);
    }
    for (; index->op == OP_NEIGHBOUR; index = arg(index, 0))
        offset += size * ir_signed_value(arg(index, 1));
    return FORMAT(printer, "(%s %s *)(data%d + (size_t)%s * %d%s%s)",
                  space_of(printer, access->slot), type, access->slot, scalar_name(printer, index),
                  size, within, offset ? FORMAT(printer, " + %ld", offset) : "");
}

static const char *leaf_address(Printer *printer, const Instr *access)
{
    Leaf leaf = ir_leaf(printer->kernel, access);
    return address(printer, access, leaf_type(leaf.scalar), leaf.offset);
}

/* Only if the operand `when` holds. */
static const char *guarded(Printer *printer, const Instr *instr, int when, const char *action)
{
    if (ir_is_integer(arg(instr, when), 1))
        return action;
    const char *condition = scalar_name(printer, arg(instr, when));
    if (instr->type == IR_VOID)
        return FORMAT(printer, "if (%s) %s", condition, action);
    return FORMAT(printer, "%s ? %s : (brt_%s)0", condition, action, ir_type_name(instr->type));
}

static const char *atomic_call(Printer *printer, const Instr *instr)
{
    const char *value = scalar_name(printer, arg(instr, 1));
    if (instr->op == OP_ATOMIC_REPLACE)
        value = FORMAT(printer, "%s, %s", scalar_name(printer, arg(instr, 3)), value);
    return FORMAT(printer, "brt_%s_%s_%s(%s, %s)", op_info[instr->op].name,
                  format_name(ir_leaf(printer->kernel, instr).scalar),
                  space_of(printer, instr->slot), leaf_address(printer, instr), value);
}

/* A pack moves as a vector, which compilers take to overlap any other type. */
static const char *access_pack(Printer *printer, const Instr *instr)
{
    IrType type = instr->op == OP_READ_PACK ? instr->type : arg(instr, 1)->type;
    const char *vector = type == IR_I32 ? "uchar4" : type == IR_I64 ? "uint2" : "uint4";
    if (type == IR_I128 && instr->op == OP_READ_PACK &&
        scalar_size(ir_layout(printer->kernel, instr->slot)->leaf[0].scalar) == sizeof(uint64_t))
        vector = "ulong2"; /* NVIDIA would move the words of a uint4 into pairs of registers */
    const char *pack = address(printer, instr, vector, instr->part);
    if (instr->op == OP_WRITE_PACK)
        return FORMAT(printer, "*%s = as_%s(%s)", pack, vector,
                      scalar_name(printer, arg(instr, 1)));
    const char *value = type == IR_I32 ? "uint" : type == IR_I64 ? "ulong" : "uint4";
    return FORMAT(printer, "as_%s(*%s)", value, pack);
}

/* A number may be asked for in two sizes. */
static const char *member_name(Printer *printer, Argument argument)
{
    const char *name = op_info[argument.op].name;
    if (argument.op == OP_MEMBER || argument.op == OP_CORNER)
        return FORMAT(printer, "%s%d", name, argument.slot);
    if (argument.op == OP_UNIFORM)
        return FORMAT(printer, "%s%d_%d", name, argument.slot, argument.part);
    Subject subject = ir_subject(argument.op);
    if (subject == SUBJECT_PARAMETER)
        name = FORMAT(printer, "%s%d", name, argument.slot);
    if (subject != SUBJECT_NONE)
        name = FORMAT(printer, "%s_%c", name, "xyzw"[argument.part]);
    return argument.size == sizeof(uint64_t) ? FORMAT(printer, "long_%s", name) : name;
}

static const char *access_launch(Printer *printer, const Instr *instr, int copy)
{
    const WholePrinter *self = (const WholePrinter *)printer;
    int slot = instr->slot, part = instr->part;
    const char *last =
        instr->args.count ? operand_name(printer, instr, instr->args.count > 1, copy) : NULL;
    switch (has_trait(instr, ATOMIC) ? OP_ATOMIC_ADD : instr->op) {
    case OP_ITEM:
        return "get_local_id(0)";
    case OP_GROUP: /* a launch in several parts gives each its first group as its offset */
        return "get_global_offset(0) + get_group_id(0)";
    case OP_BARRIER:
        return part ? "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)"
                    : "barrier(CLK_LOCAL_MEM_FENCE)";
    case OP_MEMBER:
        return FORMAT(printer, "(&member%d->leaf%d)[%s]", slot, part, last);
    case OP_TABLE:
        return FORMAT(printer, "%s_table%d[%s]", self->name, slot, last);
    case OP_GATHER:
        return FORMAT(printer, "*%s", leaf_address(printer, instr));
    case OP_REREAD:
        return guarded(printer, instr, 1, FORMAT(printer, "*%s", leaf_address(printer, instr)));
    case OP_POLL:
        return FORMAT(printer, "*%s", address(printer, instr, "volatile uint", 0));
    case OP_SCATTER:
        return guarded(printer, instr, 2,
                       FORMAT(printer, "*%s = %s", leaf_address(printer, instr), last));
    case OP_ATOMIC_ADD:
        return guarded(printer, instr, 2, atomic_call(printer, instr));
    case OP_READ_PACK:
    case OP_WRITE_PACK:
        return guarded(printer, instr, instr->args.count - 1, access_pack(printer, instr));
    default: {
        Argument argument = {instr->op, slot, part, ir_type_bits(instr->type) / 8, 0};
        return FORMAT(printer, "%s%s", self->arguments, member_name(printer, argument));
    }
    }
}

/* An indexed constant goes by its address. By value, each call would copy it, and on NVIDIA a
 * function that indexed its copy would fail the launch. */
static const char *struct_pointer_type(Printer *printer, int slot)
{
    const WholePrinter *self = (const WholePrinter *)printer;
    return FORMAT(printer, "%s const %s_type%d *", self->spills ? "global" : "private", self->name,
                  slot);
}

static void lend_memory(Printer *printer, Borrower *borrower, const Instr *instr)
{
    if (instr->op == OP_MEMBER)
        lend(printer, borrower, struct_pointer_type(printer, instr->slot),
             FORMAT(printer, "member%d", instr->slot));
    else if (ir_subject(instr->op) == SUBJECT_PARAMETER)
        lend(printer, borrower, FORMAT(printer, "%s char *", space_of(printer, instr->slot)),
             FORMAT(printer, "data%d", instr->slot));
}

static void print_argument_type(WholePrinter *self, const Signature *signature)
{
    Printer *printer = &self->printer;
    Text members = {.arena = printer->out->arena};
    FOR_EACH (argument, signature->arguments) {
        const char *type = argument->size == sizeof(uint64_t) ? "ulong" : "uint";
        if (argument->op == OP_UNIFORM) {
            const Layout *layout = ir_layout(printer->kernel, argument->slot);
            type = leaf_type(layout->leaf[argument->part].scalar);
        } else if (argument->op == OP_MEMBER) {
            type = FORMAT(printer, "%s_type%d", self->name, argument->slot);
            print_struct(printer, argument->slot, type);
        }
        text_format(&members, "    %s %s;\n", type, member_name(printer, *argument));
    }
    /* Mesa 22's rusticl would leave it out of the size. */
    int padding = signature->bytes;
    FOR_EACH (argument, signature->arguments)
        padding -= argument->size;
    if (padding)
        text_format(&members, "    uchar padding[%d];\n", padding);
    if (signature->bytes)
        print_line(printer, "typedef struct {\n%s} %s_arguments;", text_string(&members),
                   self->name);
}

/* Nothing writes what a gather reads, and `restrict` lets it use the read-only cache. */
static void print_head(WholePrinter *self, const Signature *signature)
{
    Printer *printer = &self->printer;
    Text list = {.arena = printer->out->arena};
    FOR_EACH (slot, signature->streams) {
        bool is_gather = printer->kernel->parameters.items[*slot].role == ROLE_GATHER;
        if (!signature->pools)
            text_format(&list, ",\n    %s char *%sdata%d", space_of(printer, *slot),
                        is_gather ? "restrict " : "", *slot);
    }
    if (signature->pools)
        text_add(&list, ",\n    global char *pool");
    if (signature->bytes)
        text_format(&list,
                    signature->spills ? ",\n    global const %s_arguments *restrict arguments"
                                      : ",\n    %s_arguments arguments",
                    self->name);
    print_line(printer, "kernel __attribute__((reqd_work_group_size(%d, 1, 1))) void %s(%s) {",
               printer->kernel->group_size, self->name, list.length ? list.bytes + 1 : "void");
}

static void print_memories(WholePrinter *self, const Signature *signature)
{
    Printer *printer = &self->printer;
    for (int slot = 0; slot < printer->kernel->parameters.count; slot++) {
        const Parameter *local = &printer->kernel->parameters.items[slot];
        if (local->role != ROLE_LOCAL)
            continue;
        print_line(printer, "local uint4 cells%d[%d];", slot,
                   (local->extents[0] * local->layout->size + 15) / 16);
        print_line(printer, "local char *data%d = (local char *)cells%d;", slot, slot);
    }
    FOR_EACH (slot, signature->streams) {
        if (signature->pools)
            print_line(printer, "%s char *data%d = pool;", space_of(printer, *slot), *slot);
        if (!printer->kernel->parameters.items[*slot].starts_buffer)
            print_line(printer, "data%d += %scorner%d;", *slot, self->arguments, *slot);
    }
    FOR_EACH (argument, signature->arguments)
        if (argument->op == OP_MEMBER)
            print_line(printer, "%smember%d = &%smember%d;",
                       struct_pointer_type(printer, argument->slot), argument->slot,
                       self->arguments, argument->slot);
    print_private_arrays(printer);
}

void print_opencl_kernel(Text *out, const Kernel *whole, const Signature *signature,
                         const char *name)
{
    static const Dialect dialect = {.access = access_launch,
                                    .lend = lend_memory,
                                    .narrow_name = leaf_type,
                                    .prefix = "",
                                    .endless_loop = "BRT_LOOP",
                                    .infinity = "INFINITY",
                                    .not_a_number = "NAN",
                                    .calls_division = true};
    WholePrinter self = {start_printer(out, whole, &dialect, 1), name,
                         signature->spills ? "arguments->" : "arguments.", signature->spills};
    Printer *printer = &self.printer;
    print_tables(printer, "constant", FORMAT(printer, "%s_table", name), "");
    print_argument_type(&self, signature);
    print_functions(printer, "", name, NULL);
    print_head(&self, signature);
    printer->indent++;
    print_memories(&self, signature);
    print_block(printer, whole->body);
    text_add(out, "}\n");
}
