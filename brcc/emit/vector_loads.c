/* Loads one leaf for each lane. Nothing is touched before the first lane's element or after the
 * last one's. */
#include "emit/vector_access.h"

#include <stdlib.h>

enum { WORD = 4, QUAD = 16 };

#define CALL(printer, format, ...)                                                                 \
    FORMAT(printer, "%s_" format, (printer)->dialect->vectors, __VA_ARGS__)

static bool is_masked(const Instr *access)
{
    return (access->op == OP_SCATTER && !ir_is_integer(arg(access, 2), 1)) ||
           (access->op == OP_REREAD && !ir_is_integer(arg(access, 1), 1));
}

Spacing spacing_of(Printer *printer, const Instr *access, int copy)
{
    int size = ir_layout(printer->kernel, access->slot)->size, lanes = printer->dialect->lanes;
    const Instr *run = access->op == OP_INPUT || access->op == OP_OUTPUT ? NULL : arg(access, 0);
    int stride = run ? (int)ir_signed_value(arg(run, 2)) : 1;
    const char *address = FORMAT(printer, "data%d", access->slot);
    int whole = printer->kernel->channels ? printer->kernel->channels * size : size;
    long long ahead = (long long)copy * lanes * stride;
    if (run && !ir_is_integer(arg(run, 0), 0))
        address = FORMAT(printer, "%s + (brt_size_t)%s * %d", address,
                         scalar_name(printer, arg(run, 0)), whole);
    /* A masked gang may start outside its row, so each vector's x wraps round by itself. */
    if (run && ahead && is_masked(access))
        return (Spacing){FORMAT(printer, "%s + (brt_size_t)(brt_i32)(%s + %lld) * %d", address,
                                scalar_name(printer, arg(run, 1)), ahead, size),
                         size, stride};
    if (!run)
        address = FORMAT(printer, "%s + done * %d", address, whole);
    else if (!ir_is_integer(arg(run, 1), 0))
        address = FORMAT(printer, "%s + (brt_size_t)%s * %d", address,
                         scalar_name(printer, arg(run, 1)), whole);
    if (ahead)
        address = FORMAT(printer, "%s + %lld", address, ahead * size);
    return (Spacing){address, size, stride};
}

const char *run_indices(Printer *printer, const Instr *run, int copy)
{
    return FORMAT(printer, "(%s_iota() + %d) * %s + (%s + %s)", printer->dialect->vectors,
                  copy * printer->dialect->lanes, scalar_name(printer, arg(run, 2)),
                  scalar_name(printer, arg(run, 0)), scalar_name(printer, arg(run, 1)));
}

/* Where the quad starts that a leaf is loaded with. The last may overlap the one before. */
static int quad_start(int size, int offset)
{
    return offset / QUAD * QUAD + QUAD <= size ? offset / QUAD * QUAD : size - QUAD;
}

/* The word that starts at `offset`, or a whole element that is smaller; NULL for lane by lane. */
static const char *load_words(Printer *printer, Spacing from, int offset)
{
    long long step = (long long)from.size * from.stride;
    if (from.size < WORD && from.stride == 1 && from.size != 3)
        return CALL(printer, "load_%s(%s)", from.size == 1 ? "u8" : "u16", from.address);
    if (from.size < WORD)
        return step > 0 && step <= WORD
                   ? CALL(printer, "load_close(%s, %lld, %d)", from.address, step, from.size)
                   : NULL;
    if (from.size % WORD)
        return NULL;
    if (step == WORD || step == -WORD)
        return CALL(printer, "load_%s(%s)", step > 0 ? "i32" : "backwards", from.address);
    if (from.size == WORD)
        return from.stride == 2 ? CALL(printer, "load_every_second(%s)", from.address) : NULL;
    if (from.stride == 1 && from.size <= QUAD)
        return CALL(printer, "load_word_of_%d(%s, %d)", from.size / WORD, from.address,
                    offset / WORD);
    int start = quad_start(from.size, offset);
    return from.size >= QUAD ? CALL(printer, "load_word_in_quad(%s + %d, %lld, %d)", from.address,
                                    start, step, (offset - start) / WORD)
                             : NULL;
}

static const char *leaf_in_words(Printer *printer, const char *words, Leaf leaf, int size)
{
    int bytes = scalar_size(leaf.scalar);
    if (leaf.scalar == SCALAR_FLOAT)
        return FORMAT(printer, "(%s_f32)%s", printer->dialect->vectors, words);
    if (bytes == WORD || (bytes == size && !scalar_is_signed(leaf.scalar)))
        return words;
    return CALL(printer, "extract_leaf(%s, %d, %d, %d)", words, leaf.offset % WORD, bytes,
                scalar_is_signed(leaf.scalar));
}

const char *load_spaced(Printer *printer, Spacing from, Leaf leaf)
{
    const char *format = format_name(leaf.scalar);
    long long step = (long long)from.size * from.stride;
    if (from.stride == 0)
        return CALL(printer, "splat_%s(brt_load_%s(%s, 0, %d, 0))",
                    ir_type_name(ir_stored_type(leaf.scalar)), format, from.address, leaf.offset);
    if (scalar_size(leaf.scalar) <= WORD) {
        const char *words = load_words(printer, from, leaf.offset / WORD * WORD);
        if (words)
            return leaf_in_words(printer, words, leaf, from.size);
    } else if (from.size >= QUAD) {
        int start = quad_start(from.size, leaf.offset);
        const char *bits = CALL(printer, "load_long_in_quad(%s + %d, %lld, %d)", from.address,
                                start, step, leaf.offset > start);
        return leaf.scalar == SCALAR_DOUBLE ? CALL(printer, "f64_of_bits(%s)", bits) : bits;
    } else if (from.stride == 1) {
        return CALL(printer, "load_%s(%s)", format, from.address);
    }
    return CALL(printer, "load_lanes_%s(%s + %d, %lld)", format, from.address, leaf.offset, step);
}

static const char *load_described(Printer *printer, const Instr *load, int copy)
{
    const Instr *index = arg(load, 0);
    Leaf leaf = ir_leaf(printer->kernel, load);
    int size = ir_layout(printer->kernel, load->slot)->size;
    const char *operands = FORMAT(printer, "data%d, last%d, %s", load->slot, load->slot,
                                  operand_name(printer, load, 0, copy));
    if (index->op == OP_NEAR) {
        const char *format = size == 1 ? "u8" : size == 2 ? "u16" : "i32";
        return leaf_in_words(printer, CALL(printer, "gather_near_%s(%s)", format, operands), leaf,
                             size);
    }
    bool is_long = scalar_size(leaf.scalar) > WORD;
    const char *bits =
        CALL(printer, "gather_%s_across(&ahead%d[%d], %s, %d, %d)", is_long ? "longs" : "words",
             index->id, copy, operands, size, leaf.offset / WORD);
    if (!is_long)
        return leaf_in_words(printer, bits, leaf, size);
    return leaf.scalar == SCALAR_DOUBLE ? CALL(printer, "f64_of_bits(%s)", bits) : bits;
}

const char *load_vector(Printer *printer, const Instr *load, int copy)
{
    Op way = load->op == OP_INPUT ? OP_RUN : arg(load, 0)->op;
    if (way != OP_RUN)
        return way == OP_NEAR || way == OP_ACROSS ? load_described(printer, load, copy) : NULL;
    Leaf leaf = ir_leaf(printer->kernel, load);
    Spacing from = spacing_of(printer, load, copy);
    const char *loaded = load_spaced(printer, from, leaf);
    if (load->op != OP_REREAD || ir_is_integer(arg(load, 1), 1))
        return loaded;
    const char *mask = operand_name(printer, load, 1, copy);
    return CALL(printer, "all_bool(%s) ? %s : %s", mask, loaded,
                CALL(printer, "reread_%s(data%d, %d, %d, %s, %s)", format_name(leaf.scalar),
                     load->slot, from.size, leaf.offset, run_indices(printer, arg(load, 0), copy),
                     mask));
}

void print_row_buffers(Printer *printer)
{
    const Kernel *kernel = printer->kernel;
    bool *has_last = NEW_ARRAY(kernel->arena, bool, kernel->parameters.count);
    FOR_EACH (item, kernel->instrs) {
        const Instr *instr = *item;
        for (int copy = 0; instr->op == OP_ACROSS && copy < printer->copies; copy++) {
            if (copy == 0)
                print_line(printer, "%s_ahead ahead%d[%d];", printer->dialect->vectors, instr->id,
                           printer->copies);
            print_line(printer, "%s;", CALL(printer, "start_ahead(&ahead%d[%d])", instr->id, copy));
        }
        bool guesses = instr->op == OP_GATHER_SUM ||
                       (instr->op == OP_GATHER &&
                        (arg(instr, 0)->op == OP_NEAR || arg(instr, 0)->op == OP_ACROSS));
        if (!guesses || has_last[instr->slot])
            continue;
        has_last[instr->slot] = true;
        print_line(printer, "BRT_UNUSED brt_i32 last%d = brt_last_element(&span->operands[%d]);",
                   instr->slot, instr->slot);
    }
}

void lend_row_buffers(Printer *printer, Borrower *borrower, const Instr *gather)
{
    const Instr *index = arg(gather, 0);
    if (index->op == OP_ACROSS)
        lend(printer, borrower, FORMAT(printer, "%s_ahead *", printer->dialect->vectors),
             FORMAT(printer, "ahead%d", index->id));
    if (index->op == OP_NEAR || index->op == OP_ACROSS)
        lend(printer, borrower, "brt_i32", FORMAT(printer, "last%d", gather->slot));
}
