#include "print/printer.h"

#include <math.h>

#include "ir/text.h"

bool is_vector(const Printer *printer, const Instr *value)
{
    if (!printer->dialect->vectors)
        return false;
    return printer->variance[value->id] == VARIANCE_LANES ||
           (has_trait(value, EFFECT) && !printer->kernel->spreads_trips);
}

static bool takes_vector(const Printer *printer, const Instr *user, int index)
{
    if (index == 0 && (has_trait(user, ADDRESSED) || user->op == OP_GATHER_SUM))
        return false;
    switch (user->op) {
    case OP_ANY:
    case OP_FIRST_LANE:
        return true;
    case OP_CALL: {
        const Instr *argument = ir_argument_for(user, index);
        return argument && is_vector(printer, argument);
    }
    case OP_RESULT:
    case OP_RUN:
        return false;
    case OP_REREAD:
    case OP_SCATTER: /* a run needs no mask if all lanes take part */
        if (arg(user, 0)->op == OP_RUN && index == user->args.count - 1)
            return !ir_is_integer(arg(user, index), 1);
        return is_vector(printer, user);
    case OP_LOAD:
    case OP_STORE: /* lanes that share an index share a vector of the array */
        return is_vector(printer, index == 0 ? arg(user, 0) : user);
    default:
        return is_vector(printer, user);
    }
}

bool needs_splat(const Printer *printer, const Instr *user, int index)
{
    return takes_vector(printer, user, index) && !is_vector(printer, arg(user, index));
}

Printer start_printer(Text *out, const Kernel *kernel, const Dialect *dialect, int copies)
{
    Printer printer = {
        .out = out,
        .kernel = kernel,
        .dialect = dialect,
        .copies = copies,
        .variance = find_variance(kernel),
        .functions = find_enclosing_functions(kernel),
        .is_splat = NEW_ARRAY(out->arena, bool, kernel->instrs.count),
    };
    FOR_EACH (user, kernel->instrs)
        for (int i = 0; i < (*user)->args.count; i++)
            if (needs_splat(&printer, *user, i) &&
                printer.functions[(*user)->id] == printer.functions[arg(*user, i)->id])
                printer.is_splat[arg(*user, i)->id] = true;
    return printer;
}

void print_line(Printer *printer, const char *format, ...)
{
    Text *out = printer->out;
    if (printer->dialect->mark_line && printer->source) {
        printer->dialect->mark_line(out, printer->source, printer->marked);
        printer->marked = printer->source;
    }
    text_format(out, "%*s", 4 * printer->indent, "");
    va_list arguments;
    va_start(arguments, format);
    text_vformat(out, format, arguments);
    va_end(arguments);
    text_add(out, "\n");
}

static const char *literal(const Printer *printer, const Instr *constant)
{
    if (!ir_type_is_float(constant->type))
        return FORMAT(printer, "%llu%s", (unsigned long long)constant->integer,
                      constant->type == IR_BOOL  ? ""
                      : constant->type == IR_I32 ? "u"
                                                 : "ul");
    double value = constant->floating;
    if (!isfinite(value))
        return FORMAT(printer, "%s(brt_%s)%s", signbit(value) ? "-" : "",
                      ir_type_name(constant->type),
                      isinf(value) ? printer->dialect->infinity : printer->dialect->not_a_number);
    const char *digits = FORMAT(printer, "%.*g", constant->type == IR_F32 ? 9 : 17, value);
    return FORMAT(printer, "%s%s%s", digits, strpbrk(digits, ".e") ? "" : ".0",
                  constant->type == IR_F32 ? "f" : "");
}

const char *scalar_name(const Printer *printer, const Instr *value)
{
    return value->op == OP_CONST ? literal(printer, value)
                                 : FORMAT(printer, "%sv%d", printer->dialect->prefix, value->id);
}

const char *format_name(Scalar scalar)
{
    int size = scalar_size(scalar);
    if (size >= 4)
        return ir_type_name(ir_stored_type(scalar));
    return scalar_is_signed(scalar) ? (size == 1 ? "i8" : "i16") : (size == 1 ? "u8" : "u16");
}

static int copy_count(const Printer *printer, const Instr *value)
{
    return is_vector(printer, value) ? printer->copies : 1;
}

const char *value_name(const Printer *printer, const Instr *value, int copy)
{
    return copy_count(printer, value) > 1 ? FORMAT(printer, "v%d%c", value->id, 'a' + copy)
                                          : scalar_name(printer, value);
}

const char *operand_name(const Printer *printer, const Instr *user, int index, int copy)
{
    const Instr *value = arg(user, index);
    return needs_splat(printer, user, index) ? FORMAT(printer, "v%d_all", value->id)
                                             : value_name(printer, value, copy);
}

static const char *family(const Printer *printer, const Instr *value)
{
    return is_vector(printer, value) ? printer->dialect->vectors : "brt";
}

const char *type_name(const Printer *printer, const Instr *value)
{
    return FORMAT(printer, "%s_%s", family(printer, value), ir_type_name(value->type));
}

static const char *function_name(const Printer *printer, const Instr *instr)
{
    IrType type = instr->op == OP_SELECT ? instr->type : arg(instr, 0)->type;
    if (instr->op == OP_FMA && !is_vector(printer, instr) && printer->dialect->has_builtin_fma)
        return type == IR_F32 ? "__builtin_fmaf" : "__builtin_fma";
    const char *function = FORMAT(printer, "%s_%s_%s", family(printer, instr),
                                  op_info[instr->op].name, ir_type_name(type));
    return has_trait(instr, CONVERTS)
               ? FORMAT(printer, "%s_%s", function, ir_type_name(instr->type))
               : function;
}

/* Although C has an operator for it. */
static bool needs_function(const Printer *printer, const Instr *instr)
{
    if (is_vector(printer, instr))
        return ir_type_bits(arg(instr, 0)->type) == 64;
    return printer->dialect->calls_division && instr->op == OP_DIV && instr->type == IR_F32;
}

static const char *computation(const Printer *printer, const Instr *instr, int copy)
{
    const char *operands[3] = {"", "", ""};
    for (int i = 0; i < instr->args.count; i++)
        operands[i] = operand_name(printer, instr, i, copy);
    const char *symbol = op_info[instr->op].symbol;
    bool on_vectors = is_vector(printer, instr);

    if (instr->op == OP_SELECT && !on_vectors)
        return FORMAT(printer, "%s ? %s : %s", operands[0], operands[1], operands[2]);
    if (symbol && !needs_function(printer, instr)) {
        const char *infix = FORMAT(printer, "%s %s %s", operands[0], symbol, operands[1]);
        return on_vectors && has_trait(instr, COMPARES)
                   ? FORMAT(printer, "(%s)(%s)", type_name(printer, instr), infix)
                   : infix;
    }
    return FORMAT(printer, "%s(%s%s%s%s%s)", function_name(printer, instr), operands[0],
                  *operands[1] ? ", " : "", operands[1], *operands[2] ? ", " : "", operands[2]);
}

static const char *any_lane(const Printer *printer, const Instr *instr)
{
    const char *masks = operand_name(printer, instr, 0, 0);
    for (int copy = 1; copy < copy_count(printer, arg(instr, 0)); copy++)
        masks = FORMAT(printer, "%s | %s", masks, operand_name(printer, instr, 0, copy));
    return FORMAT(printer, "%s_any_bool(%s)", printer->dialect->vectors, masks);
}

static const char *cross_lanes(const Printer *printer, const Instr *instr, int copy)
{
    int lanes = printer->dialect->lanes, other = (copy ^ instr->part / lanes) % printer->copies;
    const char *value = operand_name(printer, instr, 0, other);
    if (instr->op == OP_FIRST_LANE) {
        value = FORMAT(printer, "BRT_FIRST_%s(%s)", ir_type_name(instr->type), value);
        for (int unused = 1; unused < printer->copies; unused++)
            value =
                FORMAT(printer, "((void)%s, %s)", operand_name(printer, instr, 0, unused), value);
        return value;
    }
    return instr->part >= lanes
               ? value
               : FORMAT(printer, "%s(%s, %d)", function_name(printer, instr), value, instr->part);
}

static const char *private_access(const Printer *printer, const Instr *instr, int copy)
{
    const char *vectors = printer->dialect->vectors;
    const char *type = ir_type_name(printer->kernel->arrays.items[instr->slot].type);
    const char *array =
        FORMAT(printer, "%sarray%d[%d]", printer->dialect->prefix, instr->slot, copy);
    const char *index = operand_name(printer, instr, 0, copy);
    const char *cell = FORMAT(printer, "%s[%s]", array, index);
    bool is_spread = is_vector(printer, arg(instr, 0));
    if (instr->op == OP_LOAD)
        return is_spread ? FORMAT(printer, "%s_pick_%s(%s, %s)", vectors, type, array, index)
                         : cell;

    const char *value = operand_name(printer, instr, 1, copy);
    const char *mask = operand_name(printer, instr, 2, copy);
    if (is_spread)
        return FORMAT(printer, "%s_put_%s(%s, %s, %s, %s)", vectors, type, array, index, value,
                      mask);
    if (vectors)
        return FORMAT(printer, "%s = %s_select_%s(%s, %s, %s)", cell, vectors, type, mask, value,
                      cell);
    return FORMAT(printer, "%s = %s", cell, value); /* only the SIMD form has masked stores */
}

static const char *expression(Printer *printer, const Instr *instr, int copy)
{
    switch (instr->op) {
    case OP_ANY:
        return any_lane(printer, instr);
    case OP_SWAP:
    case OP_FIRST_LANE:
        return cross_lanes(printer, instr, copy);
    case OP_HAND_UP:
        return FORMAT(printer, "%s(%s, %s, %d)", function_name(printer, instr),
                      operand_name(printer, instr, 0, copy), operand_name(printer, instr, 1, copy),
                      instr->part);
    case OP_RUN: /* which its users spell out */
        return NULL;
    case OP_NEAR:
    case OP_ACROSS:
        return operand_name(printer, instr, 0, copy);
    case OP_ARGUMENT:
    case OP_RETURN:
    case OP_CALL:
    case OP_RESULT:
        return function_expression(printer, instr);
    case OP_FMA_IF:
        return printer->dialect->access(printer, instr, copy);
    case OP_STEP:
        return "BRT_STEP";
    case OP_SHOW:
        return printer->dialect->show(printer, instr);
    case OP_LOAD:
    case OP_STORE:
        return private_access(printer, instr, copy);
    default:
        return ir_subject(instr->op) != SUBJECT_NONE || instr->op == OP_TABLE ||
                       has_trait(instr, ADDRESSED) || instr->args.count == 0
                   ? printer->dialect->access(printer, instr, copy)
                   : computation(printer, instr, copy);
    }
}

void declare_splat(Printer *printer, const Instr *value)
{
    const char *vectors = printer->dialect->vectors, *type = ir_type_name(value->type);
    print_line(printer, "%s_%s v%d_all = %s_splat_%s(%s);", vectors, type, value->id, vectors, type,
               scalar_name(printer, value));
}

static void print_splat(Printer *printer, const Instr *value)
{
    if (printer->is_splat[value->id])
        declare_splat(printer, value);
}

static void print_splats(Printer *printer, InstrList values)
{
    FOR_EACH (value, values)
        print_splat(printer, *value);
}

static void declare_phis(Printer *printer, InstrList phis)
{
    FOR_EACH (phi, phis)
        for (int copy = 0; copy < copy_count(printer, *phi); copy++)
            print_line(printer, "%s %s;", type_name(printer, *phi),
                       value_name(printer, *phi, copy));
}

static void assign_phis(Printer *printer, InstrList phis, int source)
{
    FOR_EACH (phi, phis)
        for (int copy = 0; copy < copy_count(printer, *phi); copy++)
            print_line(printer, "%s = %s;", value_name(printer, *phi, copy),
                       operand_name(printer, *phi, source, copy));
}

static void print_arm(Printer *printer, const Instr *branch, int arm)
{
    printer->indent++;
    print_block(printer, &branch->control->blocks[arm]);
    assign_phis(printer, branch->control->phis, arm);
    printer->indent--;
}

static void print_if(Printer *printer, const Instr *branch)
{
    const Control *control = branch->control;
    const Token *source = printer->source;
    print_line(printer, "if (%s) {", scalar_name(printer, arg(branch, 0)));
    print_arm(printer, branch, 0);
    printer->source = source;
    if (control->blocks[1].first || control->phis.count) {
        print_line(printer, "} else {");
        print_arm(printer, branch, 1);
    }
    print_line(printer, "}");
}

/* All carried values change at once, so one that is fed from another goes through a spare. */
static void print_next_trip(Printer *printer, const Instr *loop)
{
    for (int stage = 0; stage < 2; stage++)
        FOR_EACH (item, loop->control->carried) {
            const Instr *carried = *item, *next = arg(carried, 1);
            bool needs_spare = next->op == OP_CARRIED && next->owner == loop;
            for (int copy = 0; copy < copy_count(printer, carried); copy++) {
                const char *target = value_name(printer, carried, copy);
                const char *value = operand_name(printer, carried, 1, copy);
                if (stage == 0 && needs_spare)
                    print_line(printer, "%s %s_next = %s;", type_name(printer, carried), target,
                               value);
                else if (stage == 1)
                    print_line(printer, "%s = %s%s;", target, needs_spare ? target : value,
                               needs_spare ? "_next" : "");
            }
        }
}

static void print_loop(Printer *printer, const Instr *loop)
{
    InstrList carried = loop->control->carried;
    FOR_EACH (value, carried)
        for (int copy = 0; copy < copy_count(printer, *value); copy++)
            print_line(printer, "%s %s = %s;", type_name(printer, *value),
                       value_name(printer, *value, copy), operand_name(printer, *value, 0, copy));
    if (loop->part)
        print_line(printer, "#pragma unroll %d", loop->part);
    print_line(printer, "%s {", printer->dialect->endless_loop);
    printer->indent++;
    print_splats(printer, carried);
    print_block(printer, &loop->control->blocks[0]);
    print_next_trip(printer, loop);
    printer->indent--;
    print_line(printer, "}");
}

static void print_break(Printer *printer, const Instr *exit)
{
    print_line(printer, "if (%s) {", scalar_name(printer, arg(exit, 0)));
    printer->indent++;
    assign_phis(printer, exit->owner->control->phis, exit->part);
    print_line(printer, "break;");
    printer->indent--;
    print_line(printer, "}");
}

/* A value may be computed far from its line, where a breakpoint would then stop too. */
static void follow_source(Printer *printer, const Instr *instr)
{
    if (!printer->dialect->show || has_trait(instr, EFFECT))
        printer->source = instr->source;
}

static void print_copy(Printer *printer, const Instr *instr, int copy)
{
    follow_source(printer, instr);
    const char *text = instr->op == OP_CONST ? NULL : expression(printer, instr, copy);
    if (text && instr->type != IR_VOID)
        print_line(printer, "%s %s = %s;", type_name(printer, instr),
                   value_name(printer, instr, copy), text);
    else if (text)
        print_line(printer, "%s;", text);
    print_splat(printer, instr);
}

void print_instr(Printer *printer, const Instr *instr)
{
    if (instr->op == OP_FUNCTION) /* print_functions has */
        return;
    follow_source(printer, instr);
    if (instr->control) {
        const Token *source = printer->source;
        declare_phis(printer, instr->control->phis);
        (instr->op == OP_IF ? print_if : print_loop)(printer, instr);
        printer->source = source;
        print_splats(printer, instr->control->phis);
        return;
    }
    if (instr->op == OP_BREAK) {
        print_break(printer, instr);
        return;
    }
    for (int copy = 0; copy < copy_count(printer, instr); copy++)
        print_copy(printer, instr, copy);
}

/* The end of the plain arithmetic that starts here, as far as a processor looks ahead. */
static const Instr *end_of_stretch(const Instr *instr)
{
    enum { MAX_COST = 64 };
    for (int cost = 0;
         instr && !has_trait(instr, ORDERED) && instr->op != OP_ANY && instr->op != OP_FIRST_LANE;
         instr = instr->next) {
        cost += op_info[instr->op].cost;
        if (cost > MAX_COST)
            break;
    }
    return instr;
}

/* A short stretch is printed for one vector after the other. The processor still overlaps them, and
 * only one vector's temporaries need registers. */
void print_block(Printer *printer, const Block *block)
{
    for (const Instr *first = block->first, *end; first; first = end) {
        end = end_of_stretch(first);
        if (end == first) {
            print_instr(printer, first);
            end = first->next;
            continue;
        }
        for (int copy = 0; copy < printer->copies; copy++)
            for (const Instr *instr = first; instr != end; instr = instr->next)
                if (copy < copy_count(printer, instr))
                    print_copy(printer, instr, copy);
    }
}

const char *array_cell_type(const Printer *printer, const Array *array, const char *vectors)
{
    if (printer->dialect->narrow_name && array->narrow)
        return printer->dialect->narrow_name(array->narrow->leaf[0].scalar);
    return FORMAT(printer, "%s_%s", vectors ? vectors : "brt", ir_type_name(array->type));
}

void print_tables(Printer *printer, const char *qualifier, const char *prefix, const char *suffix)
{
    enum { PER_LINE = 8 };
    const bool *is_used = ir_used_slots(printer->kernel, OP_TABLE, printer->kernel->arrays.count);
    for (int slot = 0; slot < printer->kernel->arrays.count; slot++) {
        const Array *table = &printer->kernel->arrays.items[slot];
        if (!is_used[slot])
            continue;
        text_format(printer->out, "%s %s %s%d%s[] = {", qualifier,
                    array_cell_type(printer, table, NULL), prefix, slot, suffix);
        for (int i = 0; i < table->length; i++)
            text_format(printer->out, "%s%s,", i % PER_LINE ? " " : "\n    ",
                        literal(printer, table->values[i]));
        text_add(printer->out, "\n};\n");
    }
}

/* A masked store reads the cell, which the C compiler would warn of where it can follow the index.
 */
void print_private_arrays(Printer *printer)
{
    const char *vectors = printer->dialect->vectors;
    const bool *is_used = ir_used_slots(printer->kernel, OP_LOAD, printer->kernel->arrays.count);
    for (int slot = 0; slot < printer->kernel->arrays.count; slot++) {
        const Array *array = &printer->kernel->arrays.items[slot];
        if (is_used[slot])
            print_line(printer, "%s %sarray%d[%d][%d]%s;", array_cell_type(printer, array, vectors),
                       printer->dialect->prefix, slot, printer->copies, array->length,
                       array->length == 1 ? " = {0}" : "");
    }
}

long private_array_bytes(const Kernel *kernel)
{
    long bytes = 0;
    const bool *is_used = ir_used_slots(kernel, OP_LOAD, kernel->arrays.count);
    for (int slot = 0; slot < kernel->arrays.count; slot++) {
        const Array *array = &kernel->arrays.items[slot];
        if (is_used[slot])
            bytes += (long)array->length * ir_type_bits(array->type) / 8;
    }
    /* OpenCL passes constants by value. */
    return bytes + ir_indexed_constant_bytes(kernel);
}
