/* The brt_kernel that tells the runtime what a kernel takes and where its forms are. */
#include "emit/forms.h"
#include "emit/vector_access.h"
#include "ir/text.h"
#include "passes/passes.h"
#include "schedule/apart.h"

static void add_capitals(Text *out, const char *prefix, const char *word)
{
    text_add(out, prefix);
    for (; *word; word++)
        text_format(out, "%c", *word - 'a' + 'A');
}

static void add_scalar_name(Text *out, const Layout *layout)
{
    add_capitals(out, "BRT_", layout->letters ? "struct" : scalar_word(layout->leaf[0].scalar));
}

static void add_flag(Text *out, bool is_set, const char *name)
{
    if (is_set)
        text_format(out, "%s | ", name);
}

/* By parameter: the sizes of the leaves that atomics change, each as its own bit. */
static const int *find_atomic_sizes(const Kernel *kernel)
{
    int *sizes = NEW_ARRAY(kernel->arena, int, kernel->parameters.count);
    FOR_EACH (instr, kernel->instrs)
        if (has_trait(*instr, ATOMIC))
            sizes[(*instr)->slot] |= scalar_size(ir_leaf(kernel, *instr).scalar);
    return sizes;
}

static bool uses_long_atomics(const Kernel *kernel)
{
    const int *sizes = find_atomic_sizes(kernel);
    for (int slot = 0; slot < kernel->parameters.count; slot++)
        if (sizes[slot] & 8)
            return true;
    return false;
}

static void emit_parameter(Text *out, const Parameter *parameter, bool reads_old, bool has_sums,
                           bool is_filled, int atomic_sizes)
{
    text_add(out, "    {");
    text_add_quoted(out, parameter->name, strlen(parameter->name));
    add_capitals(out, ", BRT_ROLE_", ir_role_name(parameter->role));
    text_add(out, ", {");
    add_scalar_name(out, parameter->layout);
    text_format(out, ", %d}, ", parameter->layout->size);
    add_flag(out, reads_old, "BRT_PARAMETER_READS_OLD");
    add_flag(out, parameter->has_float_positions, "BRT_PARAMETER_INDEXOF");
    add_flag(out, is_filled, "BRT_PARAMETER_FILLED");
    add_flag(out, has_sums, "BRT_PARAMETER_SUMS");
    add_flag(out, atomic_sizes & (1 | 2), "BRT_PARAMETER_NARROW_ATOMICS");
    const int *extents = parameter->extents;
    text_format(out, "0, %d, {%d, %d, %d, %d}},\n", parameter->rank, extents[0], extents[1],
                extents[2], extents[3]);
}

static void emit_leaves(Text *out, const Kernel *kernel)
{
    Text list = {.arena = out->arena};
    for (int slot = 0; slot < kernel->parameters.count; slot++) {
        const Layout *layout = kernel->parameters.items[slot].layout;
        if (layout->letters)
            text_format(&list, "[%d] = \"%s\", ", slot, layout->letters);
    }
    if (list.length)
        text_format(out, "    .leaves = (const char *const[%d]){%s},\n", kernel->parameters.count,
                    text_string(&list));
}

static void emit_tallies(Text *out, const Kernel *kernel)
{
    const Instr **tallies = find_tallies(kernel);
    Text list = {.arena = out->arena};
    for (int slot = 0; slot < kernel->parameters.count; slot++)
        if (tallies[slot])
            text_format(&list, "[%d] = BRT_TALLY_%s_%s, ", slot, op_info[tallies[slot]->op].name,
                        ir_type_name(arg(tallies[slot], 1)->type));
    if (list.length)
        text_format(out, "    .tallies = (const brt_tally[%d]){%s},\n", kernel->parameters.count,
                    text_string(&list));
}

static void emit_query(Text *out, const char *member, const CompiledKernel *question)
{
    if (question)
        text_format(out, "    .%s = {brt_scalar_run_%s, %d},\n", member, question->name,
                    question->plain->parameters.count - 1);
}

static void emit_reduction(Text *out, const CompiledKernel *kernel)
{
    if (kernel->terms)
        text_format(out, "    .terms = &brt_kernel_%s,\n    .combiner = &brt_kernel_%s,\n",
                    kernel->terms, kernel->combiner);
    if (!kernel->identity)
        return;
    int size = LIST_LAST(kernel->plain->parameters).layout->size;
    text_format(out, "    .identity = (const unsigned char[%d]){", size);
    for (int byte = 0; byte < size; byte++)
        if (byte == 0 || kernel->identity[byte])
            text_format(out, "[%d] = %d, ", byte, kernel->identity[byte]);
    text_add(out, "},\n");
}

/* The members of the kernel that the program calls, which is the last to be compiled. */
static void emit_debugging_aids(Text *out, const CompiledKernel *compiled, const Kernel *kernel)
{
    if (compiled->reporter)
        text_format(out, "    .reporter = &brt_kernel_%s,\n", compiled->reporter);
    emit_query(out, "may_skip", compiled->may_skip);
    if (compiled->scout)
        text_format(out, "    .scout = &brt_kernel_%s,\n", compiled->scout);
    if (compiled->checker)
        text_format(out, "    .checker = &brt_kernel_%s,\n", compiled->checker);
    emit_leaves(out, kernel);
}

static const char *carrier_name(Scalar scalar)
{
    static const char *const names[] = {
        [IR_I32] = "INT", [IR_I64] = "LONG", [IR_F32] = "FLOAT", [IR_F64] = "DOUBLE"};
    return names[ir_stored_type(scalar)];
}

static void emit_notes(Text *out, const Kernel *kernel)
{
    text_format(out, "    .note_count = %d,\n    .notes = (const brt_note[]){\n",
                kernel->notes.count);
    FOR_EACH (note, kernel->notes) {
        text_add(out, "        {{");
        text_add_quoted(out, note->place->path, strlen(note->place->path));
        text_format(out, ", %d}, ", note->place->line);
        text_add_quoted(out, note->format, strlen(note->format));
        text_format(out, ", BRT_%s, %d, %d},\n", carrier_name(note->scalar), note->stream,
                    note->is_fault);
    }
    text_add(out, "    },\n");
}

static const bool *find_filled(const Kernel *kernel, const CompiledKernel *interior)
{
    bool *is_filled = NEW_ARRAY(kernel->arena, bool, kernel->parameters.count);
    if (!interior)
        return is_filled;
    const Instr **groups = find_store_groups(interior->simd);
    FOR_EACH_INSTR (instr, interior->simd->body)
        if (instr->op == OP_SCATTER && may_stream(interior->simd, groups, instr))
            is_filled[instr->slot] = true;
    return is_filled;
}

/* Leaves the brt_kernel open for its other members. It has the parameters of `listed`. */
static void open_descriptor(Text *out, const char *name, const Kernel *kernel, const Kernel *listed,
                            const CompiledKernel *interior)
{
    const bool *is_filled = find_filled(kernel, interior);
    text_format(out, "static const brt_parameter brt_parameters_%s[] = {\n", name);
    const bool *is_read = ir_used_slots(kernel, OP_INPUT, kernel->parameters.count);
    const bool *has_sums = find_float_sums(kernel);
    const int *atomic_sizes = find_atomic_sizes(kernel);
    for (int slot = 0; slot < listed->parameters.count; slot++) {
        const Parameter *parameter = &listed->parameters.items[slot];
        bool keeps_old = is_read[slot] || parameter->is_in_place;
        emit_parameter(out, parameter, parameter->role == ROLE_OUTPUT && keeps_old, has_sums[slot],
                       is_filled[slot], atomic_sizes[slot]);
    }
    const char *written_name = kernel->name;
    text_format(out, "};\n\nstatic const brt_kernel brt_kernel_%s = {\n    .name = ", name);
    text_add_quoted(out, written_name, strlen(written_name));
    text_format(out, ",\n    .parameters = brt_parameters_%s,\n    .parameter_count = %d,\n", name,
                listed->parameters.count);
}

static bool uses_double(const Kernel *kernel)
{
    FOR_EACH (instr, kernel->instrs)
        if ((*instr)->type == IR_F64)
            return true;
    FOR_EACH (parameter, kernel->parameters)
        for (int leaf = 0; leaf < parameter->layout->leaves; leaf++)
            if (parameter->layout->leaf[leaf].scalar == SCALAR_DOUBLE)
                return true;
    return false;
}

/* A few long strings cost the C compiler less than many short ones, but C promises only 4095 bytes.
 */
static void emit_lines(Text *out, const char *array, const char *name, const char *lines)
{
    text_format(out, "static const char *const brt_%s_%s[] = {\n", array, name);
    enum { FULL_STRING = 2048 };
    for (size_t length, joined = 0; *lines; lines += length) {
        length = strcspn(lines, "\n") + 1;
        text_add(out, "    ");
        text_add_quoted(out, lines, length);
        joined += length;
        if (joined >= FULL_STRING || !lines[length])
            joined = 0;
        text_add(out, joined ? "\n" : ",\n");
    }
    text_add(out, "    0,\n};\n\n");
}

static void emit_vector_forms(Text *out, const CompiledKernel *kernel)
{
    for (Isa isa = ISA_BASELINE; isa < ISA_COUNT; isa++) {
        if (isa == ISA_AVX2)
            text_add(out, "#if BRT_X86\n");
        Isa code = isa_of_code(kernel, isa);
        text_format(out, "        {brt_%s_run_%s, %d},\n", isa_name(code), kernel->name,
                    gang_size(kernel, code));
    }
    text_add(out, "#endif\n");
}

static void emit_optional_forms(Text *out, const char *member, const CompiledKernel *form)
{
    if (!form)
        return;
    text_format(out, "    .%s = {\n#if BRT_X86\n", member);
    for (Isa isa = ISA_COUNT; --isa > ISA_SCALAR;)
        text_format(out, "%s        [%d] = {brt_%s_run_%s, %d},\n",
                    isa == ISA_BASELINE ? "#else\n" : "", isa, isa_name(isa), form->name,
                    gang_size(form, isa));
    text_add(out, "#endif\n    },\n");
}

/* A source may come later in the file. */
static void declare_sources(Text *out, const CompiledKernel *kernel)
{
    FOR_EACH (reducer, kernel->reducers)
        if (reducer->whole_name)
            text_format(out, "static const brt_kernel brt_kernel_%s;\n", reducer->whole_name);
}

static void emit_reducers(Text *out, const CompiledKernel *kernel)
{
    if (kernel->reducers.count == 0)
        return;
    text_format(out, "    .vectors_in_trip = %d,\n    .reducer_count = %d,\n",
                kernel->vectors_in_trip, kernel->reducers.count);
    text_add(out, "    .reducers = (const brt_reducer[]){\n");
    FOR_EACH (reducer, kernel->reducers) {
        const char *source = reducer->whole_name;
        text_format(out, "    {%s%s, {\n        {0, 0},\n", source ? "&brt_kernel_" : "0",
                    source ? source : "");
        emit_vector_forms(out, reducer);
        text_add(out, "    }},\n");
    }
    text_add(out, "    },\n");
}

/* A counter or a probe has to foresee the sums of another variant, and so they all keep their
 * order. */
static bool may_spread(const CompiledKernel *kernel)
{
    FOR_EACH (declared, kernel->plain->origin->function->parameters)
        if ((*declared)->kind == PARAMETER_VOUT)
            return false;
    return !is_probe(kernel->variant) && !kernel->plain->has_reports &&
           has_loop_apart(kernel->plain);
}

static void emit_flags(Text *out, const CompiledKernel *kernel, Effort effort)
{
    const Kernel *plain = kernel->plain;
    text_add(out, "    .flags = ");
    if (ir_uses(plain, OP_POSITION))
        text_add(out, "BRT_KERNEL_POSITION | ");
    else if (kernel->watched && ir_uses(kernel->watched, OP_POSITION))
        text_add(out, "(BRT_WATCHING ? BRT_KERNEL_POSITION : 0) | ");
    add_flag(out, uses_double(plain), "BRT_KERNEL_DOUBLE");
    add_flag(out, effort.is_lower_bound, "BRT_KERNEL_LOOPS");
    add_flag(out, ir_combines(plain), "BRT_KERNEL_REDUCTION");
    add_flag(out, kernel->is_unassociative, "BRT_KERNEL_UNASSOCIATIVE");
    add_flag(out, kernel->commutes, "BRT_KERNEL_COMMUTES");
    add_flag(out, kernel->is_strict, "BRT_KERNEL_STRICT");
    add_flag(out, kernel->goes_in_strips, "BRT_KERNEL_STRIPS");
    add_flag(out, plain->rereads, "BRT_KERNEL_REREADS");
    add_flag(out, ir_uses_atomics(plain), "BRT_KERNEL_ATOMICS");
    add_flag(out, uses_long_atomics(plain), "BRT_KERNEL_LONG_ATOMICS");
    add_flag(out, plain->runs_once, "BRT_KERNEL_ONCE");
    add_flag(out, may_spread(kernel), "BRT_KERNEL_SPREADS");
    add_flag(out, atomics_race(plain), "BRT_KERNEL_RACES");
    text_add(out, "0,\n");
}

static bool has_large_elements(const Kernel *kernel)
{
    FOR_EACH (parameter, kernel->parameters)
        if (parameter->is_overlay || parameter->is_in_place)
            return true;
    return false;
}

/* Closes the descriptor of a kernel with overlays, and opens the one that a call is checked
 * against.
 */
static void open_without_overlays(Text *out, const char *name, const Kernel *kernel)
{
    Kernel written = *kernel;
    memset(&written.parameters, 0, sizeof written.parameters);
    Text arguments = {.arena = out->arena};
    FOR_EACH (item, kernel->parameters) {
        Parameter parameter = *item;
        text_format(&arguments, "%d, ",
                    parameter.is_overlay ? parameter.beneath : written.parameters.count);
        if (parameter.is_in_place)
            parameter.role = parameter.role == ROLE_SCATTER ? ROLE_OUTPUT : ROLE_INPUT;
        if (!parameter.is_overlay)
            LIST_ADD(out->arena, written.parameters, parameter);
    }
    text_add(out, "};\n\n");
    open_descriptor(out, name, kernel, &written, NULL);
    text_format(out, "    .overlaid = &brt_kernel_0overlaid_%s,\n", name);
    text_format(out, "    .overlaid_arguments = (const int[]){%s},\n", text_string(&arguments));
}

void emit_descriptor(Text *out, const CompiledKernel *kernel)
{
    const Kernel *plain = kernel->plain;
    const char *name = kernel->name;
    Effort effort = block_effort(plain->body);
    emit_lines(out, "ir", name, ir_write(plain));
    declare_sources(out, kernel);
    bool is_overlaid = has_large_elements(plain);
    open_descriptor(out, is_overlaid ? arena_format(out->arena, "0overlaid_%s", name) : name, plain,
                    plain, kernel->interior);
    emit_flags(out, kernel, effort);
    text_format(out, "    .cost = %d,\n    .private_bytes = %ld,\n    .cpu = {\n", effort.cost + 1,
                private_array_bytes(plain));
    text_format(out, "        {brt_scalar_run_%s, 1},\n", name);
    if (kernel->simd)
        emit_vector_forms(out, kernel);
    text_format(out, "    },\n    .ir = brt_ir_%s,\n", name);
    if (kernel->tiling.nests.count)
        text_format(out, "    .tilings = brt_tilings_%s,\n", name);
    emit_reduction(out, kernel);
    emit_optional_forms(out, "interior", kernel->interior);
    emit_query(out, "is_interior", kernel->is_interior);
    emit_optional_forms(out, "spread", kernel->spread);
    emit_query(out, "may_spread", kernel->may_spread);
    emit_reducers(out, kernel);
    emit_optional_forms(out, "scanner", kernel->scanner);
    emit_tallies(out, plain);
    if (is_overlaid) {
        open_without_overlays(out, name, plain);
        emit_flags(out, kernel, effort);
    }
    emit_query(out, "is_unshared", kernel->is_unshared);
    if (kernel->guarded)
        text_format(out, "    .guarded = &brt_kernel_%s,\n", kernel->guarded);
    if (kernel->unshared)
        text_format(out, "    .unshared = &brt_kernel_%s,\n", kernel->unshared);
    if (plain->notes.count)
        emit_notes(out, plain);
    if (kernel->variant == VARIANT_WHOLE)
        emit_debugging_aids(out, kernel, plain);
    text_add(out, "};\n\n");
}

static void emit_staging(Text *out, const CompiledKernel *pusher)
{
    if (!pusher->stager)
        return;
    text_format(out, "    .stager = &brt_kernel_%s,\n    .shelves = (const brt_shelf[]){",
                pusher->stager);
    FOR_EACH (shelf, pusher->staging.shelves) {
        const Leaf *count = &pusher->staging.layout->leaf[shelf->count_leaf];
        text_format(out, "{%d, %d, %d}, ", count[0].offset, count[1].offset, shelf->capacity);
    }
    text_add(out, "},\n");
}

void emit_vout_descriptor(Text *out, const CompiledKernel *counter, const CompiledKernel *pusher)
{
    Kernel written = with_own_parameters(pusher->plain);
    VariableList declared = written.origin->function->parameters;
    written.parameters.count = declared.count;
    for (int slot = 0; slot < declared.count; slot++)
        written.parameters.items[slot].role = declared_role(declared.items[slot]);
    open_descriptor(out, written.name, pusher->plain, &written, NULL);
    emit_debugging_aids(out, pusher, &written);
    emit_staging(out, pusher);
    text_format(out, "    .counter = &brt_kernel_%s,\n    .pusher = &brt_kernel_%s,\n};\n\n",
                counter->name, pusher->name);
}
