/* The CPU forms: a function over a span of elements, which computes one gang in each trip. */
#include "emit/forms.h"
#include "source/file.h"

enum { QUAD_BYTES = 16 };

static const char *access_launch(Printer *printer, const Instr *instr, int copy);

#define C_DIALECT                                                                                  \
    .access = access_launch, .prefix = "", .endless_loop = "for (;;)",                             \
    .infinity = "__builtin_inff()", .not_a_number = "__builtin_nanf(\"\")"

static const struct {
    const char *name;
    Dialect dialect;
    int registers; /* that a loop may carry values in */
} targets[ISA_COUNT] = {
    [ISA_SCALAR] = {"scalar", {C_DIALECT, .lanes = 1}, 0},
    [ISA_BASELINE] = {"baseline", {C_DIALECT, .vectors = "brt_baseline", .lanes = 4}, 8},
    [ISA_AVX2] = {"avx2",
                  {C_DIALECT, .vectors = "brt_avx2", .lanes = 8, .has_builtin_fma = true},
                  15},
    [ISA_AVX512] = {"avx512",
                    {C_DIALECT, .vectors = "brt_avx512", .lanes = 16, .has_builtin_fma = true},
                    32},
};

static void mark_line(Text *out, const Token *source)
{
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

/* The most vectors that one loop keeps from trip to trip. */
static int carried_vectors(const Kernel *kernel)
{
    const Variance *variance = find_variance(kernel);
    int most = 0;
    FOR_EACH (instr, kernel->instrs) {
        if ((*instr)->op != OP_LOOP)
            continue;
        int count = 0;
        FOR_EACH (carried, (*instr)->control->carried)
            if (variance[(*carried)->id] == VARIANCE_LANES)
                count += ir_type_bits((*carried)->type) == 64 ? 2 : 1;
        most = count > most ? count : most;
    }
    return most;
}

/* Several vectors in a gang hide each other's latency and share the uniform work, as long as they
 * fit in the registers and the C compiler is not kept long. */
static int vectors_in_gang(const CompiledKernel *compiled, Isa isa)
{
    enum { MAX_VECTORS = 4, MAX_COST = 1000 };
    const Kernel *kernel = compiled->simd;
    if (isa == ISA_SCALAR || compiled->is_minor || ir_uses(kernel, OP_LOAD))
        return 1;
    /* Rows that lie a power of two apart share a set of the cache, which holds few of them. */
    if (crosses_rows(compiled->plain) && !compiled->blocking.loop)
        return 1;
    int vectors = MAX_VECTORS, carried = carried_vectors(kernel);
    int budget = isa == ISA_BASELINE ? MAX_COST / 4 : MAX_COST;
    while (vectors > 1 &&
           (vectors * kernel->body->cost > budget || vectors * carried > targets[isa].registers))
        vectors /= 2;
    return vectors;
}

int gang_size(const CompiledKernel *kernel, Isa isa)
{
    return vectors_in_gang(kernel, isa) * targets[isa].dialect.lanes;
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

static bool is_made_of_words(const Layout *layout)
{
    for (int leaf = 0; leaf < layout->leaves; leaf++)
        if (layout->leaves > MAX_WIDTH || scalar_size(layout->leaf[leaf].scalar) != 4)
            return false;
    return true;
}

/* The values of `count` outputs from this one on, as bits and each after a comma. */
static const char *output_bits(Printer *printer, const Instr *output, int count, int copy)
{
    const char *vectors = printer->dialect->vectors, *list = "";
    for (; count > 0; count--, output = output->next) {
        const char *value = operand_name(printer, output, 0, copy);
        IrType type = arg(output, 0)->type;
        if (type == IR_F64)
            value = FORMAT(printer, "%s_bits_f64_i64(%s)", vectors, value);
        else if (type == IR_F32)
            value = FORMAT(printer, "(%s_i32)%s", vectors, value);
        list = FORMAT(printer, "%s, %s", list, value);
    }
    return list;
}

static int leaf_size(const Layout *layout, int leaf)
{
    return scalar_size(layout->leaf[leaf].scalar);
}

/* Whether 16 bytes of such words or longs start at `first`. Leaves have no gaps between them, since
 * padding is made of leaves too. */
static bool starts_quad(const Layout *layout, int first, int size)
{
    int end = first + QUAD_BYTES / size;
    if (size < 4 || first < 0 || end > layout->leaves)
        return false;
    for (int leaf = first; leaf < end; leaf++)
        if (leaf_size(layout, leaf) != size)
            return false;
    return true;
}

/* A run of words or longs is covered by its first quad, its last, and evenly spaced ones between.
 */
static bool stores_quad(const Layout *layout, int leaf, int size)
{
    return starts_quad(layout, leaf, size) &&
           (!starts_quad(layout, leaf - 1, size) || !starts_quad(layout, leaf + 1, size) ||
            leaf % (QUAD_BYTES / size) == 0);
}

/* NULL if the quad of an earlier leaf covers it. */
static const char *store_leaf(Printer *printer, const Instr *output, int copy)
{
    const Layout *layout = ir_layout(printer->kernel, output->slot);
    const char *first = at_copy(printer, "done", copy);
    int leaf = output->part, size = leaf_size(layout, leaf), count = QUAD_BYTES / size;
    if (stores_quad(layout, leaf, size))
        return FORMAT(printer, "%s_store_quad_of_%s(data%d + %s * %d, %d, %d%s)",
                      printer->dialect->vectors, size == 4 ? "words" : "longs", output->slot, first,
                      layout->size, layout->size, layout->leaf[leaf].offset,
                      output_bits(printer, output, count, copy));
    for (int start = leaf - count + 1; start <= leaf; start++)
        if (starts_quad(layout, start, size))
            return NULL;
    return access_leaf(printer, output, "store", first, operand_list(printer, output, 0, 1, copy));
}

/* Elements of up to four words are stored whole, by the OUTPUT of their first leaf. */
static const char *store_vectors(Printer *printer, const Instr *output, int copy)
{
    const Layout *layout = ir_layout(printer->kernel, output->slot);
    if (!is_made_of_words(layout))
        return store_leaf(printer, output, copy);
    if (output->part > 0)
        return NULL;
    return FORMAT(printer, "%s_store_words%d(data%d + %s * %d, streaming%s)",
                  printer->dialect->vectors, layout->leaves, output->slot,
                  at_copy(printer, "done", copy), layout->size,
                  output_bits(printer, output, layout->leaves, copy));
}

static const char *lane_numbers(Printer *printer, const char *start, int copy)
{
    return FORMAT(printer, "%s_iota() + %s", printer->dialect->vectors,
                  at_copy(printer, start, copy));
}

static const char *access_vectors(Printer *printer, const Instr *instr, int copy)
{
    const char *operands = operand_list(printer, instr, 0, instr->args.count, copy);
    switch (instr->op) {
    case OP_POSITION:
        return lane_numbers(printer, "(start + (brt_i32)done)", copy);
    case OP_LIVE:
        return FORMAT(printer, "%s_slt_i32(%s, %s_splat_i32((brt_i32)count))",
                      printer->dialect->vectors, lane_numbers(printer, "(brt_i32)done", copy),
                      printer->dialect->vectors);
    case OP_INPUT:
        return access_leaf(printer, instr, "load", at_copy(printer, "done", copy), "");
    case OP_GATHER_RUN: {
        const char *first =
            FORMAT(printer, "(__SIZE_TYPE__)%s", scalar_name(printer, arg(instr, 0)));
        return access_leaf(printer, instr, "load", at_copy(printer, first, copy), "");
    }
    case OP_OUTPUT:
        return store_vectors(printer, instr, copy);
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

/* Copies what the loop needs out of the span, since its stores could alias the span itself. */
static void print_prologue(Printer *printer)
{
    const Kernel *kernel = printer->kernel;
    const char *prefix = printer->dialect->prefix;
    bool *has_data = NEW_ARRAY(kernel->arena, bool, kernel->parameters.count);
    bool *has_atomics = NEW_ARRAY(kernel->arena, bool, kernel->parameters.count);
    bool needs_start = false, may_stream = false;
    FOR_EACH (item, kernel->instrs) {
        const Instr *instr = *item;
        if (ir_touches_leaf(instr))
            has_data[instr->slot] = true;
        if (has_trait(instr, ATOMIC))
            has_atomics[instr->slot] = true;
        needs_start |= instr->op == OP_GANG_START || (instr->op == OP_POSITION && instr->part == 0);
        may_stream |= instr->op == OP_OUTPUT && is_vector(printer, instr) &&
                      is_made_of_words(ir_layout(kernel, instr->slot));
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
    if (may_stream)
        print_line(printer, "int streaming = span->streaming;");
    print_private_arrays(printer);
    print_watched_variables(printer);
}

/* The scalar form keeps every statement in its place, for the debugger. */
static bool is_hoisted(const Printer *printer, const Instr *instr)
{
    return printer->dialect->vectors && printer->variance[instr->id] == VARIANCE_NONE;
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
    Dialect dialect = targets[isa].dialect;
    if (isa == ISA_SCALAR && !is_unmapped(kernel) && !kernel->is_minor)
        dialect.mark_line = mark_line;
    dialect.show = is_watched ? show_statement : NULL;
    const char *prefix = dialect.prefix = is_watched ? "_" : "";
    SpanPrinter span = {start_printer(out, form, &dialect, vectors_in_gang(kernel, isa)),
                        is_watched ? watched_name(kernel) : kernel->whole_name};
    Printer *printer = &span.printer;
    printer->source = form->source;
    const char *attributes = is_watched || is_checker ? "BRT_UNOPTIMISED " : "";
    if (isa != ISA_SCALAR)
        attributes = FORMAT(printer, "BRT_TARGET_%s ", isa_name(isa));
    print_line(printer, "static %svoid brt_%s_run_%s(const brt_span *%sspan) {", attributes,
               isa_name(isa), kernel->name, prefix);
    printer->indent++;
    print_prologue(printer);
    FOR_EACH_INSTR (instr, form->body)
        if (is_hoisted(printer, instr))
            print_instr(printer, instr);
    print_line(printer, "for (__SIZE_TYPE__ %sdone = 0; %sdone < %scount; %sdone += %d) {", prefix,
               prefix, prefix, prefix, gang_size(kernel, isa));
    printer->indent++;
    FOR_EACH_INSTR (instr, form->body)
        if (!is_hoisted(printer, instr))
            print_instr(printer, instr);
    printer->source = form->origin->function->tokens.last;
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
