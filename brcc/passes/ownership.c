/* Asks whether each element of a scatter is written by one position at most.
 *
 * That depends on the call: o[p.y * w + p.x] is private only while w is at least the launch's
 * width. An index tells positions apart as a number tells its digits, if each factor is greater
 * than all that the smaller ones can add up to. */
#include "passes/affine.h"

#include <math.h>

enum { MAX_PLACES = 16 }; /* each is held against every other */

/* The indices of a write, x first; NULL for one that is no affine sum. */
typedef struct Indices {
    const Affine *sums[MAX_RANK];
} Indices;

typedef LIST(Indices) IndicesList;

/* Part of the difference of two indices: a multiple of `size`, by up to `most` either way. */
typedef struct Digit {
    const Instr *unit;
    Instr *factor, *size, *most;
} Digit;

typedef LIST(Digit) Digits;

/* Without the clamps that only keep a wide or unsigned index out of range. */
static const Instr *unclamped(const Instr *index)
{
    for (;; index = arg(index, 0)) {
        bool is_capped = index->op == OP_UMIN || index->op == OP_SMIN;
        if (index->op != OP_NARROW && !(is_capped && ir_is_integer(arg(index, 1), INT32_MAX)) &&
            !(index->op == OP_SMAX && ir_is_integer(arg(index, 1), -1)))
            return index;
    }
}

/* A write's condition tests each index against its extent. */
static void find_indices(const Affines *affines, const Instr *condition, Indices *indices)
{
    if (condition->op == OP_AND) {
        find_indices(affines, arg(condition, 0), indices);
        find_indices(affines, arg(condition, 1), indices);
    } else if (condition->op == OP_ULT && arg(condition, 1)->op == OP_EXTENT) {
        const Affine *sum = affines->sums[unclamped(arg(condition, 0))->id];
        for (int i = 0; sum && i < sum->count; i++)
            if (!unit_count(affines, sum->terms[i].unit))
                return;
        indices->sums[arg(condition, 1)->part] = sum;
    }
}

static IndicesList list_places(const Affines *affines, const Kernel *kernel, int slot)
{
    IndicesList places = {0};
    FOR_EACH (instr, kernel->instrs) {
        if (!ir_writes_scatter(*instr) || (*instr)->slot != slot || places.count > MAX_PLACES)
            continue;
        Indices indices = {0};
        find_indices(affines, arg(*instr, 2), &indices);
        bool is_new = true;
        FOR_EACH (known, places)
            is_new &= memcmp(known, &indices, sizeof indices) != 0;
        if (is_new)
            LIST_ADD(kernel->arena, places, indices);
    }
    return places;
}

static Digit digit_of(const Affines *affines, Term term)
{
    Rewriter *question = affines->question;
    return (Digit){term.unit, term.factor, ASK1(ABS, term.factor),
                   ASK2(SUB, unit_count(affines, term.unit), number(question, 1))};
}

/* Terms of the two with the same factor make one digit. It keeps its unit only if they share that
 * too, since only then does the digit say whether the unit differs. */
static Digits difference(const Affines *affines, const Affine *a, const Affine *b)
{
    Rewriter *question = affines->question;
    Arena *arena = question->builder.kernel->arena;
    Digits digits = {0};
    bool is_paired[MAX_TERMS] = {0};
    for (int i = 0; i < a->count; i++) {
        Digit digit = digit_of(affines, a->terms[i]);
        const Instr *unit = digit.unit;
        digit.unit = NULL;
        for (int k = 0; k < b->count; k++) {
            Digit other = digit_of(affines, b->terms[k]);
            bool are_loops = unit->op == OP_LOOP && other.unit->op == OP_LOOP;
            if (is_paired[k] || other.factor != digit.factor || (other.unit != unit && !are_loops))
                continue;
            is_paired[k] = true;
            digit.unit = other.unit == unit ? unit : NULL;
            digit.most = other.unit == unit ? digit.most : ASK2(MAX, digit.most, other.most);
            break;
        }
        LIST_ADD(arena, digits, digit);
    }
    for (int k = 0; k < b->count; k++) {
        Digit digit = digit_of(affines, b->terms[k]);
        digit.unit = NULL;
        if (!is_paired[k])
            LIST_ADD(arena, digits, digit);
    }
    if (a->base != b->base)
        LIST_ADD(
            arena, digits,
            (Digit){.size = ASK1(ABS, ASK2(SUB, a->base, b->base)), .most = number(question, 1)});
    return digits;
}

/* All that the digits up to a size can add up to, one of them left out. */
static Instr *reach_of(Rewriter *question, Digits digits, const Digit *left_out, Instr *size)
{
    Instr *reach = number(question, 0);
    FOR_EACH (digit, digits)
        if (digit != left_out)
            reach = ASK2(ADD, reach,
                         ir_select(&question->builder, ASK2(LE, digit->size, size),
                                   ASK2(MUL, digit->size, digit->most), number(question, 0)));
    return reach;
}

/* Whether the difference can only be 0 if this digit is. */
static Instr *is_decisive(Rewriter *question, Digits digits, const Digit *wanted)
{
    Instr *holds = ASK2(LT, reach_of(question, digits, NULL, number(question, INFINITY)),
                        number(question, 0x1p32));
    FOR_EACH (digit, digits) {
        Instr *stands_out = ASK2(LT, reach_of(question, digits, digit, digit->size), digit->size);
        if (digit != wanted)
            stands_out = ASK2(OR, stands_out,
                              ASK2(OR, ASK2(LT, digit->size, wanted->size),
                                   ASK2(EQ, digit->most, number(question, 0))));
        holds = ASK2(AND, holds, stands_out);
    }
    return holds;
}

/* Whether two writes meet only at one position; NULL if their indices follow none. */
static Instr *stay_apart(const Affines *affines, const Indices *a, const Indices *b)
{
    Rewriter *question = affines->question;
    Instr *is_same[POSITION_PARTS];
    for (int part = 0; part < POSITION_PARTS; part++)
        is_same[part] = ASK2(EQ, affines->position_counts[part], number(question, 1));
    bool follows[POSITION_PARTS] = {0};
    for (int d = 0; d < MAX_RANK; d++) {
        if (!a->sums[d] || !b->sums[d])
            continue;
        Digits digits = difference(affines, a->sums[d], b->sums[d]);
        Instr *holds = ASK2(AND, a->sums[d]->holds, b->sums[d]->holds);
        FOR_EACH (digit, digits) {
            if (!digit->unit || digit->unit->op != OP_POSITION)
                continue;
            Instr **own = &is_same[digit->unit->part];
            *own = ASK2(OR, *own, ASK2(AND, holds, is_decisive(question, digits, digit)));
            follows[digit->unit->part] = true;
        }
    }
    Instr *all = is_same[0];
    for (int part = 1; part < POSITION_PARTS; part++)
        all = ASK2(AND, all, is_same[part]);
    bool follows_x = follows[0] && (follows[REMAINDER] || !affines->modulus);
    return follows_x || follows[1] || follows[2] || follows[3] ? all : NULL;
}

/* NULL if there is no call with several positions for which that could be shown. */
static Instr *is_private(const Affines *affines, IndicesList places)
{
    Rewriter *question = affines->question;
    if (places.count > MAX_PLACES)
        return NULL;
    Instr *all = ir_bool(&question->builder, true);
    FOR_EACH (a, places)
        for (const Indices *b = places.items; b <= a; b++) {
            Instr *apart = stay_apart(affines, a, b);
            if (!apart)
                return NULL;
            all = ASK2(AND, all, apart);
        }
    return all;
}

static Instr *has_one_position(Rewriter *question)
{
    Instr *count = position_count(question, 0);
    for (int d = 1; d < MAX_RANK; d++)
        count = ASK2(MUL, count, position_count(question, d));
    return ASK2(EQ, count, number(question, 1));
}

Kernel *ask_if_private(const Kernel *kernel, bool *slots)
{
    Rewriter rewriter = start_question(kernel), *question = &rewriter;
    if (kernel->runs_once)
        return finish_question(question, has_one_position(question));
    Affines whole = find_affines(question, kernel, false),
            split = find_affines(question, kernel, true);
    Instr *answer = NULL;
    for (int slot = 0; slot < kernel->parameters.count; slot++) {
        if (!slots[slot])
            continue;
        Instr *own = is_private(&whole, list_places(&whole, kernel, slot));
        Instr *other = split.modulus ? is_private(&split, list_places(&split, kernel, slot)) : NULL;
        own = own && other ? ASK2(OR, own, other) : own ? own : other;
        slots[slot] = own != NULL;
        if (own)
            answer = answer ? ASK2(AND, answer, own) : own;
    }
    return answer ? finish_question(question, answer) : NULL;
}
