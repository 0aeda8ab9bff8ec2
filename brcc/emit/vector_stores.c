/* Stores the lanes' leaves. Those of a whole element go together, and so do those of o[2 * x] and
 * o[2 * x + 1]: narrow ones are packed into words, and words are interleaved in registers. */
#include "emit/vector_access.h"

enum { WORD = 4, QUAD = 16, MAX_GROUP_STRIDE = 16, MAX_PASSED = 256 };

/* Part of what each lane stores. */
typedef struct Cell {
    int offset, size;
    const char *bits;
} Cell;

typedef LIST(Cell) Cells;

static bool is_spaced_store(const Instr *instr)
{
    return instr->op == OP_OUTPUT || (instr->op == OP_SCATTER && arg(instr, 0)->op == OP_RUN);
}

static int stride_of(const Instr *store)
{
    return store->op == OP_OUTPUT ? 1 : (int)ir_signed_value(arg(arg(store, 0), 2));
}

/* A scatter's column is this plus a constant. */
static const Instr *column_base(const Instr *scatter, int *column)
{
    const Instr *x = arg(arg(scatter, 0), 1);
    bool has_offset = x->op == OP_ADD && arg(x, 1)->op == OP_CONST;
    *column = has_offset ? (int)ir_signed_value(arg(x, 1)) : 0;
    return has_offset ? arg(x, 0) : x;
}

/* How many elements after the other's its own lies, if that is the same in every lane. */
static bool find_distance(const Instr *store, const Instr *other, int64_t *distance)
{
    int own = 0, others = 0;
    bool is_beside =
        store->op == other->op &&
        (store->op == OP_OUTPUT ||
         (is_spaced_store(store) && arg(store, 2) == arg(other, 2) &&
          arg(arg(store, 0), 0) == arg(arg(other, 0), 0) && stride_of(store) == stride_of(other) &&
          column_base(store, &own) == column_base(other, &others)));
    *distance = (int64_t)own - others;
    return is_beside;
}

/* The stores from this one on, if they fill all from its element to the next lane's. */
static InstrList find_group(const Kernel *kernel, const Instr *first)
{
    int leaves = ir_layout(kernel, first->slot)->leaves, stride = stride_of(first), passed = 0;
    InstrList group = {0};
    if (stride < 1 || stride > MAX_GROUP_STRIDE)
        return group;
    bool *is_filled = NEW_ARRAY(kernel->arena, bool, leaves *stride);
    for (const Instr *instr = first; instr && group.count < leaves * stride; instr = instr->next) {
        int64_t distance;
        if (instr->control || instr->op == OP_BREAK || passed++ == MAX_PASSED)
            break;
        if (!ir_touches_leaf(instr) || instr->slot != first->slot)
            continue;
        if (!find_distance(instr, first, &distance) || distance < 0 || distance >= stride ||
            is_filled[distance * leaves + instr->part])
            break;
        is_filled[distance * leaves + instr->part] = true;
        LIST_ADD(kernel->arena, group, (Instr *)instr);
        passed = 0;
    }
    return group.count == leaves * stride ? group : (InstrList){0};
}

const Instr **find_store_groups(const Kernel *kernel)
{
    const Instr **groups = NEW_ARRAY(kernel->arena, const Instr *, kernel->instrs.count);
    FOR_EACH (instr, kernel->instrs) {
        if (!is_spaced_store(*instr) || groups[(*instr)->id] || (*instr)->part > MAX_WIDTH)
            continue;
        InstrList group = find_group(kernel, *instr);
        FOR_EACH (member, group)
            groups[(*member)->id] = LIST_LAST(group);
    }
    return groups;
}

static InstrList members_of(const Kernel *kernel, const Instr *const *groups, const Instr *last)
{
    InstrList members = {0};
    int count = ir_layout(kernel, last->slot)->leaves * stride_of(last);
    members.items = NEW_ARRAY(kernel->arena, Instr *, members.count = count);
    for (int id = last->id; count > 0; id--)
        if (groups[id] == last)
            members.items[--count] = kernel->instrs.items[id];
    return members;
}

bool may_stream(const Kernel *kernel, const Instr *const *groups, const Instr *store)
{
    if (groups[store->id] != store)
        return false;
    const Layout *layout = ir_layout(kernel, store->slot);
    int bytes = layout->size * stride_of(store);
    bool has_longs = false;
    for (int leaf = 0; leaf < layout->leaves; leaf++)
        has_longs |= scalar_size(layout->leaf[leaf].scalar) > WORD;
    if (has_longs ? bytes != 2 * WORD : bytes % WORD != 0 || bytes > QUAD)
        return false;
    return store->op == OP_OUTPUT ||
           (ir_is_integer(arg(store, 2), 1) &&
            !ir_used_slots(kernel, OP_REREAD, kernel->parameters.count)[store->slot]);
}

static const char *stored_value(Printer *printer, const Instr *store, int copy)
{
    return operand_name(printer, store, store->op == OP_SCATTER, copy);
}

static const char *stored_bits(Printer *printer, const Instr *store, int copy)
{
    const char *value = stored_value(printer, store, copy), *vectors = printer->dialect->vectors;
    IrType type = arg(store, store->op == OP_SCATTER)->type;
    return type == IR_F64   ? FORMAT(printer, "%s_bits_f64_i64(%s)", vectors, value)
           : type == IR_F32 ? FORMAT(printer, "(%s_i32)%s", vectors, value)
                            : value;
}

/* In the order of memory, with the narrow leaves of each word packed into it. */
static Cells list_cells(Printer *printer, InstrList members, int copy)
{
    const Layout *layout = ir_layout(printer->kernel, members.items[0]->slot);
    Cell *leaves = NEW_ARRAY(printer->out->arena, Cell, members.count);
    FOR_EACH (member, members) {
        int64_t distance;
        find_distance(*member, members.items[0], &distance);
        Leaf leaf = layout->leaf[(*member)->part];
        leaves[distance * layout->leaves + (*member)->part] =
            (Cell){(int)distance * layout->size + leaf.offset, scalar_size(leaf.scalar),
                   stored_bits(printer, *member, copy)};
    }
    Cells cells = {0};
    for (const Cell *leaf = leaves; leaf < leaves + members.count; leaf++) {
        int shift = leaf->offset % WORD * 8;
        if (!shift || !cells.count) {
            LIST_ADD(printer->out->arena, cells, *leaf);
            continue;
        }
        Cell *word = &LIST_LAST(cells);
        word->bits = FORMAT(printer, "((%s & %du) | %s << %d)", word->bits, (1 << shift) - 1,
                            leaf->bits, shift);
        word->size += leaf->size;
    }
    return cells;
}

static const char *joined_bits(Printer *printer, const Cell *first, int count)
{
    const char *list = "";
    for (int i = 0; i < count; i++)
        list = FORMAT(printer, "%s, %s", list, first[i].bits);
    return list;
}

/* A row of words or of longs is covered by quads, of which the last may overlap the one before. */
static void print_quads(Printer *printer, Spacing to, const Cell *first, int count)
{
    const char *vectors = printer->dialect->vectors;
    int each = QUAD / first->size, step = to.size * to.stride;
    for (int done = 0; done < count; done += count < each || first->size < WORD ? 1 : each) {
        const Cell *cell = first + done;
        if (count < each || first->size < WORD) {
            const char *format = cell->size == 8 ? "i64" : cell->size == WORD ? "i32" : "u16";
            print_line(printer, "%s_store_lanes_%s(%s + %d, %d, %s);", vectors, format, to.address,
                       cell->offset, step, cell->bits);
            continue;
        }
        cell = done + each > count ? first + count - each : cell;
        print_line(printer, "%s_store_quad_of_%s(%s + %d, %d%s);", vectors,
                   cell->size == WORD ? "words" : "longs", to.address, cell->offset, step,
                   joined_bits(printer, cell, each));
    }
}

static void print_cells(Printer *printer, Spacing to, Cells cells, const char *streaming)
{
    static const char *const by_size[] = {[1] = "u8", "u16", "u24", "i32", [8] = "i64"};
    const char *vectors = printer->dialect->vectors;
    int bytes = to.size * to.stride;
    if (cells.count == 1) {
        print_line(printer, "%s_store_%s(%s, %s, %s);", vectors, by_size[bytes], to.address,
                   streaming, cells.items[0].bits);
    } else if (bytes == cells.count * WORD && bytes <= QUAD) {
        print_line(printer, "%s_store_words%d(%s, %s%s);", vectors, cells.count, to.address,
                   streaming, joined_bits(printer, cells.items, cells.count));
    } else {
        for (int first = 0, end = 0; first < cells.count; first = end) {
            while (end < cells.count && cells.items[end].size == cells.items[first].size)
                end++;
            print_quads(printer, to, cells.items + first, end - first);
        }
    }
}

static void print_alone(Printer *printer, const Instr *store, int copy)
{
    Spacing to = spacing_of(printer, store, copy);
    Leaf leaf = ir_leaf(printer->kernel, store);
    print_line(printer, "%s_store_lanes_%s(%s + %d, %lld, %s);", printer->dialect->vectors,
               format_name(leaf.scalar), to.address, leaf.offset, (long long)to.size * to.stride,
               stored_value(printer, store, copy));
}

static void print_unmasked(Printer *printer, InstrList members, const char *streaming, int copy)
{
    Spacing to = spacing_of(printer, members.items[0], copy);
    int bytes = to.size * to.stride;
    bool is_whole =
        members.count == ir_layout(printer->kernel, members.items[0]->slot)->leaves * to.stride;
    if (is_whole && (bytes <= WORD || bytes % 2 == 0)) {
        print_cells(printer, to, list_cells(printer, members, copy), streaming);
        return;
    }
    FOR_EACH (member, members)
        print_alone(printer, *member, copy);
}

/* The first lane's column may lie before the row, if that lane is masked off. */
static void print_masked(Printer *printer, const Instr *store, const char *mask, int copy)
{
    const char *vectors = printer->dialect->vectors;
    const Instr *run = arg(store, 0);
    Leaf leaf = ir_leaf(printer->kernel, store);
    int size = ir_layout(printer->kernel, store->slot)->size;
    if (size == WORD && scalar_size(leaf.scalar) == WORD && stride_of(store) == 1)
        print_line(printer, "%s_store_masked(data%d, (brt_s64)%s + (brt_s32)(%s + %d), %s, %s);",
                   vectors, store->slot, scalar_name(printer, arg(run, 0)),
                   scalar_name(printer, arg(run, 1)), copy * printer->dialect->lanes,
                   stored_bits(printer, store, copy), mask);
    else
        print_line(printer, "%s_scatter_%s(data%d, %d, %d, %s, %s, %s);", vectors,
                   format_name(leaf.scalar), store->slot, size, leaf.offset,
                   run_indices(printer, run, copy), stored_value(printer, store, copy), mask);
}

void print_vector_store(Printer *printer, const Instr *const *groups, const Instr *store, int copy)
{
    const Instr *last = groups[store->id];
    /* A group needs only its first column. */
    if (last && store->op == OP_SCATTER && stride_of(store) > 1 && copy == 0)
        print_line(printer, "(void)%s;", scalar_name(printer, arg(arg(store, 0), 1)));
    if (last && last != store)
        return;
    InstrList members = last ? members_of(printer->kernel, groups, last)
                             : (InstrList){(Instr *[]){(Instr *)store}, 1, 1};
    const char *streaming = "0";
    if (may_stream(printer->kernel, groups, store))
        streaming =
            store->op == OP_OUTPUT
                ? "streaming"
                : FORMAT(printer, "streaming && %s_is_aligned(%s)", printer->dialect->vectors,
                         spacing_of(printer, members.items[0], copy).address);
    if (store->op == OP_OUTPUT || ir_is_integer(arg(store, 2), 1)) {
        print_unmasked(printer, members, streaming, copy);
        return;
    }
    const char *mask = operand_name(printer, store, 2, copy);
    print_line(printer, "if (%s_all_bool(%s)) {", printer->dialect->vectors, mask);
    printer->indent++;
    print_unmasked(printer, members, streaming, copy);
    printer->indent--;
    print_line(printer, "} else if (%s_any_bool(%s)) {", printer->dialect->vectors, mask);
    printer->indent++;
    FOR_EACH (member, members)
        print_masked(printer, *member, mask, copy);
    printer->indent--;
    print_line(printer, "}");
}
