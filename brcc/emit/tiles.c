/* The routines of a tiled kernel, and the brt_tiling that lists them. */
#include "emit/tiled.h"
#include "emit/vector_access.h"

/* "0" for a routine that it does not have. */
static const char *function_of(const CompiledKernel *kernel, Isa isa, int nest, Routine routine)
{
    if (!kernel->tiles->nests[nest].routines[isa][routine])
        return "0";
    return arena_format(kernel->plain->arena, "brt_%s_%s%d_%s", isa_name(isa),
                        routine_name(routine), nest, kernel->name);
}

static const char *member(Printer *printer, const Instr *instr)
{
    switch ((TileMember)instr->part) {
    case TILE_PANELS:
        return FORMAT(printer, "tile->panels[%d]", instr->slot);
    case TILE_STRIP_BYTES:
        return FORMAT(printer, "tile->strip_bytes[%d]", instr->slot);
    case TILE_POSITIONS:
        return FORMAT(printer, "tile->positions[%d]", instr->slot);
    case TILE_CELLS:
        return FORMAT(printer, "span->operands[%d].data", instr->slot);
    case TILE_CELL_PITCH:
        return "tile->cell_pitch";
    case TILE_STRIPS:
        return "tile->strips";
    case TILE_FIRST_TRIP:
        return "tile->first_trip";
    case TILE_TRIPS:
        return "tile->trips";
    default:
        return "tile->size";
    }
}

/* Lanes that are not side by side are often close. */
static const char *gather_sum(Printer *printer, const Instr *instr)
{
    const char *vectors = printer->dialect->vectors;
    const char *base = scalar_name(printer, arg(instr, 0));
    const char *index = scalar_name(printer, arg(instr, 1));
    Leaf leaf = ir_leaf(printer->kernel, instr);
    const char *format = format_name(leaf.scalar);
    int slot = instr->slot, size = ir_layout(printer->kernel, slot)->size;
    const char *start = FORMAT(printer, "data%d + (brt_size_t)%s * %d", slot, base, size);
    if (!is_vector(printer, instr))
        return FORMAT(printer, "brt_load_%s(%s, %d, %d, %s)", format, start, size, leaf.offset,
                      index);
    Spacing run = {FORMAT(printer, "%s + (brt_size_t)%s[0] * %d", start, index, size), size, 1};
    const char *scattered =
        size == 4 && scalar_size(leaf.scalar) == 4
            ? FORMAT(printer, "(%s_%s)%s_gather_from_ends(data%d, last%d, %s + %s)", vectors,
                     format, vectors, slot, slot, index, base)
            : FORMAT(printer, "%s_gather_%s(%s, %d, %d, %s)", vectors, format, start, size,
                     leaf.offset, index);
    return FORMAT(printer, "%s_is_run(%s) ? %s : %s", vectors, index,
                  load_spaced(printer, run, leaf), scattered);
}

static const char *access_tile(Printer *printer, const Instr *instr, int copy)
{
    if (instr->op == OP_TILE)
        return FORMAT(printer, "(__UINTPTR_TYPE__)%s", member(printer, instr));
    if (instr->op == OP_GATHER_SUM)
        return gather_sum(printer, instr);
    if (instr->op == OP_FMA_IF)
        return FORMAT(printer, "%s_fma_if_%s(%s, %s, %s, %s)", printer->dialect->vectors,
                      ir_type_name(instr->type), operand_name(printer, instr, 0, copy),
                      operand_name(printer, instr, 1, copy), operand_name(printer, instr, 2, copy),
                      operand_name(printer, instr, 3, copy));
    if (!has_trait(instr, ADDRESSED))
        return cpu_dialect(ISA_SCALAR)->access(printer, instr, copy);
    const char *vectors = printer->dialect->vectors, *address = scalar_name(printer, arg(instr, 0));
    if (instr->op != OP_POKE)
        return FORMAT(printer, "%s_peek%s_%s(%s)", vectors, instr->op == OP_PEEK ? "" : "_lanes",
                      ir_type_name(instr->type), address);
    const char *value = operand_name(printer, instr, 1, copy);
    IrType type = arg(instr, 1)->type;
    return vectors
               ? FORMAT(printer, "%s_poke_%s(%s, %s)", vectors, ir_type_name(type), address, value)
               : FORMAT(printer, "brt_store_%s(&BRT_AT(char, %s), 0, 0, 0, %s)",
                        ir_type_name(cell_type(type)), address, value);
}

static void emit_routine(Text *out, const CompiledKernel *kernel, Isa isa, const char *name,
                         const Kernel *routine, bool is_simd)
{
    Dialect dialect = *cpu_dialect(isa);
    dialect.access = access_tile;
    dialect.vectors = is_simd ? dialect.vectors : NULL;
    SpanPrinter span = {start_printer(out, routine, &dialect, 1), .name = kernel->name};
    Printer *printer = &span.printer;
    print_line(printer, "static BRT_TARGET_%s void %s(const brt_tile *tile) {", isa_name(isa),
               name);
    printer->indent++;
    print_line(printer, "BRT_UNUSED const brt_span *span = tile->span;");
    bool *has_data = NEW_ARRAY(routine->arena, bool, routine->parameters.count);
    FOR_EACH (instr, routine->instrs)
        if (ir_touches_leaf(*instr))
            has_data[(*instr)->slot] = true;
    for (int slot = 0; slot < routine->parameters.count; slot++)
        if (has_data[slot])
            print_line(printer, "char *data%d = span->operands[%d].data; /* %s */", slot, slot,
                       routine->parameters.items[slot].name);
    print_row_buffers(printer);
    print_block(printer, routine->body);
    text_add(out, "}\n\n");
}

static void add_map(Text *out, const CompiledKernel *map, Isa isa)
{
    if (!map->simd) {
        text_add(out, "{{0, 0}, 0}");
        return;
    }
    Dependence axes = 0;
    FOR_EACH (instr, map->plain->instrs)
        axes |= (*instr)->op == OP_POSITION ? on_axis((*instr)->part) : 0;
    text_format(out, "{{brt_%s_run_%s, %d}, %d}", isa_name(isa), map->name, gang_size(map, isa),
                (int)axes);
}

/* Too few x86 machines lack AVX2 to be worth the C compiler's time. */
static const char *condition_for(Isa isa)
{
    return isa == ISA_BASELINE ? "#if !BRT_X86\n" : "#if BRT_X86\n";
}

void emit_tile_functions(Text *out, const CompiledKernel *kernel, Isa isa)
{
    text_add(out, condition_for(isa));
    for (int i = 0; i < kernel->tiling.nests.count; i++) {
        const CompiledNest *nest = &kernel->tiles->nests[i];
        if (nest->before.simd)
            emit_span_function(out, &nest->before, isa);
        for (Routine routine = 0; routine < ROUTINE_COUNT; routine++)
            if (nest->routines[isa][routine])
                emit_routine(out, kernel, isa, function_of(kernel, isa, i, routine),
                             nest->routines[isa][routine], has_vectors(routine));
    }
    emit_span_function(out, &kernel->tiles->after, isa);
    text_add(out, "#endif\n\n");
}

static void emit_nest(Text *out, const CompiledKernel *kernel, Isa isa, int index)
{
    const char *names[ROUTINE_COUNT];
    for (Routine routine = 0; routine < ROUTINE_COUNT; routine++)
        names[routine] = function_of(kernel, isa, index, routine);
    text_add(out, "        {");
    add_map(out, &kernel->tiles->nests[index].before, isa);
    text_format(out, ", {%s, %s, %s}, %s, %s, %d},\n", names[ROUTINE_PACK_COLUMNS],
                names[ROUTINE_PACK_ROWS], names[ROUTINE_PACK_PLANE], names[ROUTINE_SWEEP],
                names[ROUTINE_MEASURE], kernel->tiling.nests.items[index].sides.resumes);
}

void emit_tilings(Text *out, const CompiledKernel *kernel)
{
    const Tiling *tiling = &kernel->tiling;
    const Kernel *last = LIST_LAST(tiling->nests).after;
    const Dependence *axes = tiling->nests.items[0].sides.axes;
    int first_cell = kernel->plain->parameters.count;
    text_format(out, "BRT_UNUSED static const unsigned char brt_cells_%s[] = {", kernel->name);
    for (int slot = first_cell; slot < last->parameters.count; slot++)
        text_format(out, "%d, ", ir_layout(last, slot)->size);
    text_format(out, "};\nstatic const brt_tiling brt_tilings_%s[BRT_ISA_COUNT] = {\n",
                kernel->name);
    for (Isa isa = ISA_BASELINE; isa < ISA_COUNT; isa++) {
        TileShape shape = kernel->tiles->shapes[isa];
        text_format(out, "%s    [%d] = {{%d, %d}, {%d, %d}, %d, brt_cells_%s, %d, {\n",
                    condition_for(isa), isa, (int)axes[SIDE_COLUMNS],
                    (int)(axes[SIDE_ROWS] & ON_AXES), shape.vectors * shape.lanes, shape.rows,
                    last->parameters.count - first_cell, kernel->name, tiling->nests.count);
        for (int i = 0; i < tiling->nests.count; i++)
            emit_nest(out, kernel, isa, i);
        text_add(out, "    }, ");
        add_map(out, &kernel->tiles->after, isa);
        text_add(out, "},\n#endif\n");
    }
    text_add(out, "};\n\n");
}
