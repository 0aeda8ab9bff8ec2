/* Asks whether a float in an index can reach 2^24 in a call, from the range of each value.
 *
 * What a stream holds is not known. It can only matter in the index of a stream that large. */
#include "passes/counter.h"
#include "passes/question.h"
#include "passes/suspects.h"

typedef struct Range {
    Instr *low, *high; /* NULL if they are not known */
} Range;

static Range hull(Rewriter *question, Range a, Range b)
{
    return a.low && b.low ? (Range){ASK2(MIN, a.low, b.low), ASK2(MAX, a.high, b.high)}
                          : (Range){0};
}

static Range between(Rewriter *question, Instr *a, Instr *b)
{
    return a == b ? (Range){a, a} : (Range){ASK2(MIN, a, b), ASK2(MAX, a, b)};
}

static Instr *magnitude(Rewriter *question, Range range)
{
    return ASK2(MAX, ASK1(NEG, range.low), range.high);
}

static Range combined(Rewriter *question, Op op, Range a, Range b)
{
    if (op == OP_FMOD && b.low)
        return between(question, ASK1(NEG, magnitude(question, b)), magnitude(question, b));
    if (!a.low || !b.low)
        return (Range){0};
    switch (op) {
    case OP_ADD:
        return (Range){ASK2(ADD, a.low, b.low), ASK2(ADD, a.high, b.high)};
    case OP_SUB:
        return (Range){ASK2(SUB, a.low, b.high), ASK2(SUB, a.high, b.low)};
    case OP_MUL:
        return hull(question, between(question, ASK2(MUL, a.low, b.low), ASK2(MUL, a.high, b.low)),
                    between(question, ASK2(MUL, a.low, b.high), ASK2(MUL, a.high, b.high)));
    case OP_DIV:
        return b.low == b.high
                   ? between(question, ASK2(DIV, a.low, b.low), ASK2(DIV, a.high, b.low))
                   : (Range){0};
    case OP_MIN:
    case OP_SMIN:
        return (Range){ASK2(MIN, a.low, b.low), ASK2(MIN, a.high, b.high)};
    case OP_MAX:
    case OP_SMAX:
        return (Range){ASK2(MAX, a.low, b.low), ASK2(MAX, a.high, b.high)};
    default:
        return (Range){0};
    }
}

/* Its bound may be reached, but the step beyond that leaves the loop. */
static Range counted(Rewriter *question, const Range *ranges, const Instr *carried)
{
    Counter counter = find_counter(carried->owner);
    if (counter.value != carried)
        return (Range){0};
    return hull(question, ranges[arg(carried, 0)->id], ranges[counter.bound->id]);
}

static Range up_to(Rewriter *question, Instr *count)
{
    return (Range){number(question, 0), ASK2(SUB, count, number(question, 1))};
}

static Range find_range(Rewriter *question, const Range *ranges, const Instr *old)
{
    Instr *known = known_number(question, old);
    if (known)
        return (Range){known, known};
    Range a = old->args.count > 0 ? ranges[arg(old, 0)->id] : (Range){0};
    switch (old->op) {
    case OP_POSITION:
        return up_to(question, position_count(question, old->part));
    case OP_RESIZE:
        return up_to(question, known_number(question, arg(old, 1)));
    case OP_CARRIED:
        return counted(question, ranges, old);
    case OP_SELECT:
        return hull(question, ranges[arg(old, 1)->id], ranges[arg(old, 2)->id]);
    case OP_FLOOR:
    case OP_STOF:
    case OP_FTOS:
    case OP_FTOF:
        return a;
    default:
        return old->args.count == 2 ? combined(question, old->op, a, ranges[arg(old, 1)->id])
                                    : (Range){0};
    }
}

static Instr *may_skip(Rewriter *question, Suspect suspect, Range range, int slot)
{
    Builder *builder = &question->builder;
    Instr *exact = ir_integer(builder, IR_I32, EXACT_FLOATS);
    bool is_position = suspect.suspicion == SUSPECT_POSITION;
    /* An iterator that steps by one ends where the launch does. */
    if (is_position && suspect.value->op == OP_INPUT)
        range = up_to(question, position_count(question, 0));
    Instr *reaches = range.low
                         ? ASK2(LT, number(question, EXACT_FLOATS), magnitude(question, range))
                         : ir_bool(builder, !is_position);
    return ASK2(AND, reaches, ASK2(ULT, exact, suspect_limit(builder, suspect.suspicion, slot)));
}

Kernel *ask_if_indices_skip(const Kernel *kernel)
{
    if (!ir_uses(kernel, OP_FTOS) && !ir_uses(kernel, OP_FTOU))
        return NULL;
    Rewriter rewriter = start_question(kernel), *question = &rewriter;
    Range *ranges = NEW_ARRAY(kernel->arena, Range, kernel->instrs.count);
    Instr *answer = ir_bool(&question->builder, false);
    const Instr *last = NULL;
    FOR_EACH (item, kernel->instrs) {
        const Instr *old = *item;
        ranges[old->id] = find_range(question, ranges, old);
        bool is_indexed = old->op == OP_GATHER || old->op == OP_REREAD || ir_writes_scatter(old);
        if (!is_indexed || (last && last->slot == old->slot && arg(last, 0) == arg(old, 0)))
            continue;
        last = old;
        Suspects suspects = find_suspects(kernel, arg(old, 0));
        FOR_EACH (suspect, suspects)
            answer = ASK2(OR, answer,
                          may_skip(question, *suspect, ranges[suspect->value->id], old->slot));
    }
    return finish_question(question, answer);
}
