/* The CPU forms: a function over a span of elements, which computes one gang in each trip. */
#include "emit/forms.h"
#include "emit/vector_access.h"
#include "source/file.h"

static const char *access_launch(Printer *printer, const Instr *instr, int copy);

#define C_DIALECT                                                                                  \
    .access = access_launch, .prefix = "", .endless_loop = "for (;;)",                             \
    .infinity = "__builtin_inff()", .not_a_number = "__builtin_nanf(\"\")"

static const struct {
    const char *name;
    Dialect dialect;
} targets[ISA_COUNT] = {
    [ISA_SCALAR] = {"scalar", {C_DIALECT, .lanes = 1}},
    [ISA_BASELINE] = {"baseline", {C_DIALECT, .vectors = "brt_baseline", .lanes = 4}},
    [ISA_AVX2] = {"avx2", {C_DIALECT, .vectors = "brt_avx2", .lanes = 8, .has_builtin_fma = true}},
    [ISA_AVX512] = {"avx512",
                    {C_DIALECT, .vectors = "brt_avx512", .lanes = 16, .has_builtin_fma = true}},
};

static void mark_line(Text *out, const Token *source, const Token *before)
{
    if (before && strcmp(before->path, source->path) == 0)
        text_format(out, "#line %d\n", source->line);
    else
        add_line_directive(out, source->line, source->path);
}

const char *isa_name(Isa isa)
{
    return targets[isa].name;
}

const Dialect *cpu_dialect(Isa isa)
{
    return &targets[isa].dialect;
}

static Dialect dialect_of(const Kernel *form, Isa isa)
{
    Dialect dialect = targets[isa].dialect;
    if (isa != ISA_SCALAR && form->lane_bits) {
        dialect.vectors = arena_format(form->arena, "%s_%d", dialect.vectors, form->lane_bits);
        dialect.lanes *= 32 / form->lane_bits;
    }
    return dialect;
}

int gang_size(const CompiledKernel *kernel, Isa isa)
{
    if (isa != ISA_SCALAR && kernel->simd->spreads_trips)
        return 1;
    int channels = isa != ISA_SCALAR && kernel->simd->channels ? kernel->simd->channels : 1;
    return vectors_in_gang(kernel, isa) / channels * dialect_of(kernel->simd, isa).lanes;
}

/* A call of a memory helper, whose `action` is such as load or scatter, on the instruction's
 * leaf. `first` is the number of the element to count from, or NULL. */
static const char *access_leaf(Printer *printer, const Instr *instr, const char *action,
                               const char *first, const char *arguments)
{
    const char *family = is_vector(printer, instr) ? printer->dialect->vectors : "brt";
    if (instr->op == OP_TABLE)
        return FORMAT(printer, "%s_%s_%s((const char *)brt_table%d_%s, %d, 0%s)", family, action,
                      ir_type_name(instr->type), instr->slot, ((SpanPrinter *)printer)->name,
                      ir_type_bits(instr->type) / 8, arguments);
    Leaf leaf = ir_leaf(printer->kernel, instr);
    if (instr->op == OP_MEMBER)
        return FORMAT(printer, "%s_%s_%s(%sdata%d + %d, %d, 0%s)", family, action,
                      format_name(leaf.scalar), printer->dialect->prefix, instr->slot, leaf.offset,
                      scalar_size(leaf.scalar), arguments);
    int size = ir_layout(printer->kernel, instr->slot)->size;
    const char *skip = first ? FORMAT(printer, " + %s * %d", first, size) : "";
    return FORMAT(printer, "%s_%s_%s(%sdata%d%s, %d, %d%s)", family, action,
                  format_name(leaf.scalar), printer->dialect->prefix, instr->slot, skip, size,
                  leaf.offset, arguments);
}

/* The operands from `from` on, each after a comma. */
static const char *operand_list(Printer *printer, const Instr *instr, int from, int to, int copy)
{
    const char *list = "";
    for (int i = from; i < to; i++)
        list = FORMAT(printer, "%s, %s", list, operand_name(printer, instr, i, copy));
    return list;
}

/* `start` moved on to the first lane of a copy. */
static const char *at_copy(Printer *printer, const char *start, int copy)
{
    return copy ? FORMAT(printer, "(%s + %d)", start, copy * printer->dialect->lanes) : start;
}

static const char *lane_numbers(Printer *printer, const char *start, int copy)
{
    return FORMAT(printer, "%s_iota() + %s", printer->dialect->vectors,
                  at_copy(printer, start, copy));
}

static const char *access_vectors(Printer *printer, const Instr *instr, int copy)
{
    if (instr->op == OP_OUTPUT || (instr->op == OP_SCATTER && arg(instr, 0)->op == OP_RUN)) {
        print_vector_store(printer, ((SpanPrinter *)printer)->store_groups, instr, copy);
        return NULL;
    }
    bool loads = instr->op == OP_INPUT || instr->op == OP_GATHER || instr->op == OP_REREAD;
    const char *loaded = loads ? load_vector(printer, instr, copy) : NULL;
    if (loaded)
        return loaded;
    const char *operands = operand_list(printer, instr, 0, instr->args.count, copy);
    switch (instr->op) {
    case OP_LANE:
        return lane_numbers(printer, "0", copy);
    case OP_POSITION:
        return lane_numbers(printer, "(start + (brt_i32)done)", copy);
    case OP_LIVE:
        return FORMAT(printer, "%s_slt_i32(%s, %s_splat_i32((brt_i32)count))",
                      printer->dialect->vectors, lane_numbers(printer, "(brt_i32)done", copy),
                      printer->dialect->vectors);
    case OP_REREAD:
    case OP_SCATTER:
    case OP_SCATTER_FIRST:
    case OP_PREFETCH:
        return access_leaf(printer, instr, op_info[instr->op].name, NULL, operands);
    default:
        return access_leaf(printer, instr, "gather", NULL, operands);
    }
}

/* `more` follows the operands. */
static const char *atomic_call(Printer *printer, const Instr *instr, const char *action, int copy,
                               const char *more)
{
    return access_leaf(printer, instr, action, NULL,
                       FORMAT(printer, ", %ssharing%d%s%s", printer->dialect->prefix, instr->slot,
                              operand_list(printer, instr, 0, instr->args.count, copy), more));
}

/* Each step of a float sum is taken for the whole gang before the next, so that its misses of the
 * cache overlap. */
static const char *sum_vectors(Printer *printer, const Instr *instr, int copy)
{
    for (int i = 0; copy == 0 && i < printer->copies; i++)
        print_line(printer, "%s;", atomic_call(printer, instr, "start_sum", i, ""));
    for (int i = 0; copy == 0 && i < printer->copies; i++)
        print_line(printer, "%s_f32 v%d_old%d = %s;", printer->dialect->vectors, instr->id, i,
                   atomic_call(printer, instr, "sum", i, ""));
    return atomic_call(printer, instr, "finish_sum", copy,
                       FORMAT(printer, ", v%d_old%d", instr->id, copy));
}

static const char *access_launch(Printer *printer, const Instr *instr, int copy)
{
    if (instr->op == OP_ATOMIC_ADD && arg(instr, 1)->type == IR_F32 && is_vector(printer, instr))
        return sum_vectors(printer, instr, copy);
    if (has_trait(instr, ATOMIC))
        return atomic_call(printer, instr, op_info[instr->op].name, copy, "");
    if (is_vector(printer, instr))
        return access_vectors(printer, instr, copy);
    const char *prefix = printer->dialect->prefix;
    switch (instr->op) {
    case OP_POSITION:
    case OP_GANG_START:
        if (instr->part == 1 && ((SpanPrinter *)printer)->has_rows)
            return FORMAT(printer, "%sspan->position[1] + (brt_i32)%srow", prefix, prefix);
        return instr->part ? FORMAT(printer, "%sspan->position[%d]", prefix, instr->part)
                           : FORMAT(printer, "%sstart + (brt_i32)%sdone", prefix, prefix);
    case OP_GANG_SIZE:
        return FORMAT(printer, "%d", printer->copies * printer->dialect->lanes);
    case OP_LAUNCH_EXTENT:
        return FORMAT(printer, "%sspan->extent[%d]", prefix, instr->part);
    case OP_EXTENT:
    case OP_PITCH:
        return FORMAT(printer, "%sspan->operands[%d].%s[%d]", prefix, instr->slot,
                      op_info[instr->op].name, instr->part);
    case OP_UNIFORM:
        return access_leaf(printer, instr, "load", NULL, ", 0");
    case OP_INPUT:
        return access_leaf(printer, instr, "load", NULL, FORMAT(printer, ", %sdone", prefix));
    case OP_OUTPUT:
        return access_leaf(
            printer, instr, "store", NULL,
            FORMAT(printer, ", %sdone%s", prefix, operand_list(printer, instr, 0, 1, copy)));
    case OP_REREAD:
        return FORMAT(
            printer, "%s ? %s : 0", scalar_name(printer, arg(instr, 1)),
            access_leaf(printer, instr, "load", NULL, operand_list(printer, instr, 0, 1, copy)));
    case OP_SCATTER:
        return FORMAT(
            printer, "if (%s) %s", scalar_name(printer, arg(instr, 2)),
            access_leaf(printer, instr, "store", NULL, operand_list(printer, instr, 0, 2, copy)));
    default:
        return access_leaf(printer, instr, "load", NULL, operand_list(printer, instr, 0, 1, copy));
    }
}

static void lend_memory(Printer *printer, Borrower *borrower, const Instr *instr)
{
    const char *prefix = printer->dialect->prefix;
    if (ir_touches_leaf(instr))
        lend(printer, borrower, "char *", FORMAT(printer, "%sdata%d", prefix, instr->slot));
    if (has_trait(instr, ATOMIC))
        lend(printer, borrower, "brt_sharing", FORMAT(printer, "%ssharing%d", prefix, instr->slot));
    if (instr->op == OP_GATHER)
        lend_row_buffers(printer, borrower, instr);
    if (printer->dialect->show)
        lend(printer, borrower, "BRT_UNUSED const brt_span *", FORMAT(printer, "%sspan", prefix));
}

/* Copies what the loop needs out of the span, since its stores could alias the span itself. */
static void print_prologue(SpanPrinter *span)
{
    Printer *printer = &span->printer;
    const Kernel *kernel = printer->kernel;
    const char *prefix = printer->dialect->prefix;
    bool *has_data = NEW_ARRAY(kernel->arena, bool, kernel->parameters.count);
    bool *has_atomics = NEW_ARRAY(kernel->arena, bool, kernel->parameters.count);
    bool needs_start = false, streams = false;
    FOR_EACH (item, kernel->instrs) {
        const Instr *instr = *item;
        if (ir_touches_leaf(instr))
            has_data[instr->slot] = true;
        if (has_trait(instr, ATOMIC))
            has_atomics[instr->slot] = true;
        needs_start |= instr->op == OP_GANG_START || (instr->op == OP_POSITION && instr->part == 0);
        streams |= is_vector(printer, instr) && may_stream(kernel, span->store_groups, instr);
    }
    for (int slot = 0; slot < kernel->parameters.count; slot++) {
        if (has_data[slot])
            print_line(printer, "char *%sdata%d = %sspan->operands[%d].data; /* %s */", prefix,
                       slot, prefix, slot, kernel->parameters.items[slot].name);
        if (has_atomics[slot])
            print_line(printer, "brt_sharing %ssharing%d = %sspan->operands[%d].sharing;", prefix,
                       slot, prefix, slot);
    }
    print_line(printer, "__SIZE_TYPE__ %scount = %sspan->count;", prefix, prefix);
    if (needs_start)
        print_line(printer, "brt_i32 %sstart = %sspan->position[0];", prefix, prefix);
    if (streams)
        print_line(printer, "int streaming = span->streaming;");
    print_private_arrays(printer);
    print_row_buffers(printer);
    print_watched_variables(printer);
}

static void print_next_row(Printer *printer)
{
    const Kernel *kernel = printer->kernel;
    const char *prefix = printer->dialect->prefix;
    const bool *is_read = ir_used_slots(kernel, OP_INPUT, kernel->parameters.count);
    const bool *is_written = ir_used_slots(kernel, OP_OUTPUT, kernel->parameters.count);
    print_line(printer, "if (%srow + 1 >= %sspan->rows) break;", prefix, prefix);
    for (int slot = 0; slot < kernel->parameters.count; slot++)
        if (is_read[slot] || is_written[slot])
            print_line(printer, "%sdata%d += %sspan->operands[%d].row_bytes;", prefix, slot, prefix,
                       slot);
}

/* How often a statement of the body runs. */
typedef enum Level { LEVEL_SPAN, LEVEL_ROW, LEVEL_GANG } Level;

/* The scalar form keeps every statement in its place, for the debugger. */
static const Level *find_levels(const Printer *printer)
{
    const Kernel *kernel = printer->kernel;
    Level *levels = NEW_ARRAY(kernel->arena, Level, kernel->instrs.count);
    FOR_EACH_INSTR (instr, kernel->body) {
        Level *level = &levels[instr->id];
        *level = instr->op == OP_POSITION && instr->part == 1 ? LEVEL_ROW : LEVEL_SPAN;
        FOR_EACH (operand, instr->args)
            *level = levels[(*operand)->id] > *level ? LEVEL_ROW : *level;
        if (!printer->dialect->vectors || printer->variance[instr->id] != VARIANCE_NONE)
            *level = LEVEL_GANG;
    }
    return levels;
}

static void print_level(Printer *printer, const Level *levels, Level level)
{
    FOR_EACH_INSTR (instr, printer->kernel->body)
        if (levels[instr->id] == level)
            print_instr(printer, instr);
}

static bool asks_position(const CompiledKernel *kernel)
{
    return ir_uses(kernel->plain, OP_POSITION) ||
           (kernel->watched && ir_uses(kernel->watched, OP_POSITION));
}

static const char *watched_name(const CompiledKernel *kernel)
{
    return arena_format(kernel->watched->arena, "0watched_%s", kernel->name);
}

static void print_span_function(Text *out, const CompiledKernel *kernel, Isa isa,
                                const Kernel *form)
{
    bool is_watched = kernel->watched && form == kernel->watched;
    bool is_checker = kernel->variant == VARIANT_CHECKER;
    form = flatten_indices(form);
    Dialect dialect = dialect_of(form, isa);
    if (isa == ISA_SCALAR && !is_unmapped(kernel) && !kernel->is_minor)
        dialect.mark_line = mark_line;
    dialect.lend = lend_memory;
    dialect.open_function = print_watched_variables;
    dialect.show = is_watched ? show_statement : NULL;
    const char *prefix = dialect.prefix = is_watched ? "_" : "";
    SpanPrinter span = {start_printer(out, form, &dialect, vectors_in_gang(kernel, isa)),
                        is_watched ? watched_name(kernel) : kernel->whole_name,
                        find_store_groups(form),
                        kernel->has_rows || (!kernel->is_minor && asks_position(kernel))};
    Printer *printer = &span.printer;
    const char *attributes = is_watched || is_checker ? "BRT_UNOPTIMISED " : "";
    if (isa != ISA_SCALAR)
        attributes = FORMAT(printer, "BRT_TARGET_%s ", isa_name(isa));
    print_functions(printer, FORMAT(printer, "static %s", attributes),
                    FORMAT(printer, "brt_%s_call_%s", isa_name(isa), kernel->name),
                    kernel->printed);
    printer->source = form->source;
    print_line(printer, "static %svoid brt_%s_run_%s(const brt_span *%sspan) {", attributes,
               isa_name(isa), kernel->name, prefix);
    printer->indent++;
    print_prologue(&span);
    const Level *levels = find_levels(printer);
    print_level(printer, levels, LEVEL_SPAN);
    if (span.has_rows) {
        print_line(printer, "for (__SIZE_TYPE__ %srow = 0;; %srow++) {", prefix, prefix);
        printer->indent++;
    }
    print_level(printer, levels, LEVEL_ROW);
    print_line(printer, "for (__SIZE_TYPE__ %sdone = 0; %sdone < %scount; %sdone += %d) {", prefix,
               prefix, prefix, prefix, gang_size(kernel, isa));
    printer->indent++;
    print_level(printer, levels, LEVEL_GANG);
    printer->source = form->origin->function->tokens.last;
    printer->indent--;
    print_line(printer, "}");
    if (span.has_rows)
        print_next_row(printer);
    while (printer->indent-- > 0)
        print_line(printer, "}");
    text_add(out, "\n");
}

void emit_span_function(Text *out, const CompiledKernel *kernel, Isa isa)
{
    if (isa != ISA_SCALAR || !kernel->watched) {
        print_span_function(out, kernel, isa, isa == ISA_SCALAR ? kernel->plain : kernel->simd);
        return;
    }
    text_add(out, "#if BRT_WATCHING\n");
    print_span_function(out, kernel, isa, kernel->watched);
    text_add(out, "#else\n");
    print_span_function(out, kernel, isa, kernel->plain);
    text_add(out, "#endif\n\n");
}

static void emit_tables(Text *out, const Kernel *form, const char *name)
{
    Printer printer = {.out = out, .kernel = form, .dialect = &targets[ISA_SCALAR].dialect};
    print_tables(&printer, "static const", "brt_table", FORMAT(&printer, "_%s", name));
}

void emit_cpu_tables(Text *out, const CompiledKernel *kernel)
{
    emit_tables(out, kernel->plain, kernel->name);
    if (kernel->watched && ir_uses(kernel->watched, OP_TABLE)) {
        text_add(out, "#if BRT_WATCHING\n");
        emit_tables(out, kernel->watched, watched_name(kernel));
        text_add(out, "#endif\n");
    }
}
