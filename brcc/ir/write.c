/* Writes the IR's text form. */
#include "base/map.h"
#include "base/text.h"
#include "ir/text.h"

#include <math.h>

typedef struct Writer {
    Text out;
    const char **labels; /* by slot */
    int *numbers;        /* by id: constants have none, so that there are no gaps */
} Writer;

static void write_constant(Text *out, const Instr *constant)
{
    if (constant->type == IR_BOOL) {
        text_add(out, constant->integer ? " true" : " false");
    } else if (!ir_type_is_float(constant->type)) {
        text_format(out, " %lld%s", (long long)ir_signed_value(constant),
                    constant->type == IR_I64 ? "l" : "");
    } else if (isnan(constant->floating)) {
        text_format(out, " nan:%llx%s", (unsigned long long)constant->integer,
                    constant->type == IR_F32 ? ":f" : "");
    } else {
        const char *digits =
            arena_format(out->arena, "%.*g", constant->type == IR_F32 ? 9 : 17, constant->floating);
        text_format(out, " %s%s%s", digits, strpbrk(digits, ".ei") ? "" : ".0",
                    constant->type == IR_F32 ? "f" : "");
    }
    if (constant->part == PART_ROUNDED)
        text_add(out, "!");
}

static void write_value(Writer *writer, const Instr *value)
{
    if (value->op == OP_CONST)
        write_constant(&writer->out, value);
    else
        text_format(&writer->out, " v%d", writer->numbers[value->id]);
}

static void write_subject(Writer *writer, const Instr *instr)
{
    Subject subject = ir_subject(instr->op);
    if (subject == SUBJECT_PARAMETER)
        text_format(&writer->out, instr->op == OP_ELEMENT ? " %s" : " %s.%d",
                    writer->labels[instr->slot], instr->part);
    else if (subject == SUBJECT_AXIS)
        text_format(&writer->out, " %c", "xyzw"[instr->part]);
    else if (instr->op != OP_BREAK && (instr->slot || instr->part))
        text_format(&writer->out, " @%d.%d", instr->slot, instr->part);
}

static bool has_name(const Instr *instr)
{
    return instr->op == OP_FUNCTION || instr->op == OP_CALL ||
           (instr->op != OP_CONST && instr->type != IR_VOID);
}

/* A loop's results get their values at each BREAK. */
static void write_line(Writer *writer, const Instr *instr, int depth)
{
    Text *out = &writer->out;
    text_format(out, "%*s", 4 * depth, "");
    if (has_name(instr))
        text_format(out, "v%d: %s = ", writer->numbers[instr->id], ir_type_name(instr->type));
    text_add(out, op_info[instr->op].name);
    write_subject(writer, instr);
    int count = instr->op == OP_PHI && instr->owner->op == OP_LOOP ? 0 : instr->args.count;
    while (instr->op == OP_ELEMENT && count > 1 && ir_is_integer(arg(instr, count - 1), 0))
        count--;
    for (int i = 0; i < count; i++)
        write_value(writer, arg(instr, i));
    if (instr->op == OP_BREAK && instr->owner->control->phis.count) {
        text_add(out, " with");
        FOR_EACH (phi, instr->owner->control->phis)
            write_value(writer, arg(*phi, instr->part));
    }
    text_add(out, "\n");
}

static void write_block(Writer *writer, const Block *block, int depth)
{
    FOR_EACH_INSTR (instr, block) {
        if (instr->op != OP_CONST)
            write_line(writer, instr, depth);
        const Control *control = instr->control;
        if (!control)
            continue;
        FOR_EACH (carried, control->carried)
            write_line(writer, *carried, depth + 1);
        write_block(writer, &control->blocks[0], depth + 1);
        if (control->blocks[1].first) {
            text_format(&writer->out, "%*selse\n", 4 * depth, "");
            write_block(writer, &control->blocks[1], depth + 1);
        }
        FOR_EACH (phi, control->phis)
            write_line(writer, *phi, depth);
    }
}

/* An added parameter may have the name of the one that it is about. */
static void write_parameters(Writer *writer, const Kernel *kernel)
{
    Text *out = &writer->out;
    Map taken = {.arena = kernel->arena};
    for (int slot = 0; slot < kernel->parameters.count; slot++) {
        Parameter *parameter = &kernel->parameters.items[slot];
        writer->labels[slot] = map_get(&taken, parameter->name)
                                   ? arena_format(kernel->arena, "%s'%d", parameter->name, slot)
                                   : parameter->name;
        map_put(&taken, parameter->name, parameter);
        const Layout *layout = parameter->layout;
        text_format(out, layout->letters ? "%s %s: {%s}" : "%s %s: %s",
                    ir_role_name(parameter->role), writer->labels[slot],
                    layout->letters ? layout->letters : layout->name);
        if (parameter->rank)
            text_format(out, " rank %d", parameter->rank);
        for (int d = 0; d < MAX_RANK && parameter->extents[d]; d++)
            text_format(out, " by %d", parameter->extents[d]);
        text_add(out, parameter->is_aligned ? " aligned" : "");
        text_add(out, parameter->has_float_positions ? " indexof\n" : "\n");
    }
}

/* An array that is no longer used keeps its number, but not its values. */
static void write_arrays(Text *out, const Kernel *kernel)
{
    const bool *is_read = ir_used_slots(kernel, OP_TABLE, kernel->arrays.count);
    for (int slot = 0; slot < kernel->arrays.count; slot++) {
        const Array *array = &kernel->arrays.items[slot];
        text_format(out, "%s %d: %s %d bytes %d", is_read[slot] ? "table" : "array", slot,
                    ir_type_name(array->type), array->length, array->declared_bytes);
        if (array->narrow)
            text_format(out, " of %s", array->narrow->name);
        text_add(out, is_read[slot] ? " =" : "");
        for (int i = 0; is_read[slot] && i < array->length; i++)
            write_constant(out, array->values[i]);
        text_add(out, "\n");
    }
}

const char *ir_write(const Kernel *kernel)
{
    Arena *arena = kernel->arena;
    Writer writer = {{.arena = arena},
                     NEW_ARRAY(arena, const char *, kernel->parameters.count),
                     NEW_ARRAY(arena, int, kernel->instrs.count)};
    int count = 0;
    FOR_EACH (instr, kernel->instrs)
        if (has_name(*instr))
            writer.numbers[(*instr)->id] = count++;
    text_format(&writer.out, "kernel %s", kernel->name);
    if (kernel->group_size)
        text_format(&writer.out, " group %d", kernel->group_size);
    text_format(&writer.out, "%s%s%s\n", kernel->runs_once ? " once" : "",
                kernel->has_float_positions ? " indexof" : "", kernel->rereads ? " rereads" : "");
    write_parameters(&writer, kernel);
    write_arrays(&writer.out, kernel);
    write_block(&writer, kernel->body, 1);
    return text_string(&writer.out);
}
