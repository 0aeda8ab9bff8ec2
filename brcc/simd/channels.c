/* A filter that does the same to each channel of its pixels need not take them apart: the channels
 * of neighbours can be the lanes, as they lie in memory. What is left computes the first channel.
 */
#include "simd/simd.h"

typedef struct Matcher {
    const Variance *variance;
    const Instr **twins; /* by id: what stands for it in the channel at hand */
    int channel;
} Matcher;

static const Instr no_twin;

/* Of an element whose leaves are all alike; else 0. */
static int count_channels(const Layout *layout)
{
    for (int leaf = 0; leaf < layout->leaves; leaf++)
        if (layout->leaves > MAX_WIDTH || layout->leaf[leaf].scalar != layout->leaf[0].scalar)
            return 0;
    return layout->leaves;
}

static bool is_dense_load(const Instr *instr)
{
    return instr->op == OP_INPUT || (instr->op == OP_GATHER && arg(instr, 0)->op == OP_RUN &&
                                     ir_is_integer(arg(arg(instr, 0), 2), 1));
}

static bool match(Matcher *matcher, const Instr *first, const Instr *other);

static bool match_operands(Matcher *matcher, const Instr *first, const Instr *other, int swap)
{
    for (int i = 0; i < first->args.count; i++)
        if (!match(matcher, arg(first, i), arg(other, i ^ swap)))
            return false;
    return true;
}

/* Whether `other` is to the channel at hand what `first` is to the first. */
static bool match(Matcher *matcher, const Instr *first, const Instr *other)
{
    if (matcher->variance[first->id] != VARIANCE_LANES)
        return first == other;
    if (matcher->twins[first->id])
        return matcher->twins[first->id] == other;
    if (first->op != other->op || first->type != other->type || first->slot != other->slot)
        return false;
    bool matches;
    if (ir_touches_leaf(first))
        matches = is_dense_load(first) && first->part == 0 && other->part == matcher->channel &&
                  (first->op == OP_INPUT || arg(first, 0) == arg(other, 0));
    else
        matches = first->args.count > 0 && !has_trait(first, ORDERED) &&
                  first->part == other->part &&
                  (match_operands(matcher, first, other, 0) ||
                   (has_trait(first, COMMUTES) && match_operands(matcher, first, other, 1)));
    matcher->twins[first->id] = matches ? other : &no_twin;
    return matches;
}

static Instr *visit(Rewriter *rewriter, const Instr *old)
{
    return old->op == OP_OUTPUT && old->part > 0 ? NULL : copy_instr(rewriter, old);
}

/* By slot: whether its elements are loaded or stored for each lane. NULL unless all those have so
 * many channels and are used in no other way, and one output is the only effect. */
static const bool *find_pixels(const Kernel *kernel, int output, int channels)
{
    bool *is_pixel = NEW_ARRAY(kernel->arena, bool, kernel->parameters.count);
    is_pixel[output] = true;
    FOR_EACH (instr, kernel->instrs)
        if (is_dense_load(*instr))
            is_pixel[(*instr)->slot] = true;
    FOR_EACH (item, kernel->instrs) {
        const Instr *instr = *item;
        bool moves_pixel =
            is_dense_load(instr) || (instr->op == OP_OUTPUT && instr->slot == output);
        if (moves_pixel
                ? count_channels(ir_layout(kernel, instr->slot)) != channels
                : has_trait(instr, EFFECT) || (ir_touches_leaf(instr) && is_pixel[instr->slot]))
            return NULL;
    }
    return is_pixel;
}

const Kernel *join_channels(const Kernel *kernel)
{
    const Instr *last = kernel->body->last, *outputs[MAX_WIDTH] = {0};
    int channels =
        last && last->op == OP_OUTPUT ? count_channels(ir_layout(kernel, last->slot)) : 0;
    const bool *is_pixel = channels > 1 ? find_pixels(kernel, last->slot, channels) : NULL;
    if (!is_pixel)
        return kernel;
    FOR_EACH_INSTR (instr, kernel->body)
        if (instr->op == OP_OUTPUT)
            outputs[instr->part] = instr;
    Matcher matcher = {find_variance(kernel), NULL, 0};
    while (++matcher.channel < channels) {
        matcher.twins = NEW_ARRAY(kernel->arena, const Instr *, kernel->instrs.count);
        const Instr *first = outputs[0], *other = outputs[matcher.channel];
        if (!first || !other || !match(&matcher, arg(first, 0), arg(other, 0)))
            return kernel;
    }
    Kernel *joined = rewrite_kernel(&(Rewriter){0}, kernel, visit);
    joined->channels = channels;
    joined->parameters = with_own_parameters(joined).parameters;
    for (int slot = 0; slot < joined->parameters.count; slot++)
        if (is_pixel[slot])
            joined->parameters.items[slot].layout =
                scalar_layout(ir_layout(kernel, slot)->leaf[0].scalar);
    return joined;
}
