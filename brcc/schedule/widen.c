#include "schedule/widen.h"

#include <stdlib.h>

#include "passes/counter.h"
#include "schedule/signature.h"
#include "schedule/sum.h"
#include "schedule/whole.h"

enum { WORD_BYTES = 4, PACK_BYTES = 16, FARTHEST_NEIGHBOUR = 1 << 24 };

typedef struct Pack Pack;

typedef struct Access {
    const Instr *instr;
    const struct Access *anchor; /* the first of its bundle */
    int64_t element, byte;       /* from the base of its bundle */
    int size;
    Pack *pack; /* NULL if it stays as it is */
} Access;

/* A read happens at its first member, and a write at its last. */
struct Pack {
    int64_t byte;
    int size;
    Access *const *members; /* by address, and then in their order */
    int count;
    const Access *last;
    Instr *value;
};

/* Reads, or writes, under one condition, whose indices differ by constants, and which nothing in
 * between keeps from trading places. */
typedef LIST(Access *) Bundle;

typedef struct Widener {
    Rewriter rewriter;
    const Kernel *kernel;
    bool has_long_streams;
    const Sum **sums;
    int *alignments;   /* by id: a power of two that divides it */
    Access **accesses; /* by id */
} Widener;

static int cap(int64_t multiple)
{
    return natural_alignment((int)(multiple & (PACK_BYTES - 1)));
}

static int alignment_of(const int *known, const Instr *value)
{
    if (value->op == OP_CONST)
        return cap((int64_t)value->integer);
    if (value->op == OP_CARRIED) {
        const Instr *stride = induction_stride(value);
        return stride ? cap(known[arg(value, 0)->id] | known[stride->id]) : 1;
    }
    int a = value->args.count > 0 ? known[arg(value, 0)->id] : 1;
    int b = value->args.count > 1 ? known[arg(value, 1)->id] : 1;
    switch (value->op) {
    case OP_ADD:
    case OP_SUB:
    case OP_SMIN:
    case OP_SMAX:
    case OP_UMIN:
        return cap(a | b);
    case OP_MUL:
        return cap((int64_t)a * b);
    case OP_AND:
        return a > b ? a : b;
    case OP_SHL:
        return arg(value, 1)->op == OP_CONST ? cap((int64_t)a << arg(value, 1)->integer % 32) : a;
    default:
        return 1;
    }
}

static Role role_of(const Widener *self, const Instr *instr)
{
    return self->kernel->parameters.items[instr->slot].role;
}

/* Of the address from which a bundle's bytes count. */
static int base_alignment(const Widener *self, const Instr *instr)
{
    int size = ir_layout(self->kernel, instr->slot)->size;
    const Sum *sum = self->sums[arg(instr, 0)->id];
    const Parameter *memory = &self->kernel->parameters.items[instr->slot];
    int multiples = sum && (memory->role == ROLE_LOCAL || memory->is_aligned) ? 0 : size;
    for (int i = 0; sum && i < sum->count; i++)
        multiples |= cap(cap(sum->addends[i].factor) * (int64_t)size *
                         self->alignments[sum->addends[i].value->id]);
    return cap(multiples);
}

static int compare_accesses(const void *left, const void *right)
{
    const Access *a = *(Access *const *)left, *b = *(Access *const *)right;
    return a->byte != b->byte ? (a->byte < b->byte ? -1 : 1) : a->instr->id - b->instr->id;
}

/* The aligned pack of this size around the first of the sorted accesses, if it is worth having. A
 * read may take in bytes that it does not need, from `least` up to `end`. */
static Pack try_pack(Access *const *members, int count, int size, int64_t least, int64_t end)
{
    Pack made = {members[0]->byte & -(int64_t)size, size, members, .last = members[0]};
    int used = 0;
    for (; made.count < count && members[made.count]->byte < made.byte + size; made.count++) {
        const Access *member = members[made.count];
        if (made.count == 0 || member->byte != members[made.count - 1]->byte)
            used += member->size;
        if (member->instr->id > made.last->instr->id)
            made.last = member;
    }
    bool may_have_gaps = 2 * used >= size && made.byte >= least && made.byte + size <= end;
    return used > members[0]->size && (used == size || may_have_gaps) ? made : (Pack){0};
}

static void close_bundle(Widener *self, Bundle accesses)
{
    const Instr *first = accesses.items[0]->instr;
    int alignment = base_alignment(self, first), size = ir_layout(self->kernel, first->slot)->size;
    qsort(accesses.items, (size_t)accesses.count, sizeof(Access *), compare_accesses);
    bool is_read_only = role_of(self, first) == ROLE_GATHER || role_of(self, first) == ROLE_INPUT;
    int64_t least = accesses.items[0]->element * size;
    int64_t end = is_read_only ? (LIST_LAST(accesses)->element + 1) * size : least;
    for (int i = 0; i < accesses.count;) {
        Pack made = {0};
        for (int bytes = alignment; !made.count && bytes >= WORD_BYTES; bytes /= 2)
            made = try_pack(accesses.items + i, accesses.count - i, bytes, least, end);
        Pack *kept = made.count ? arena_copy(self->kernel->arena, &made, sizeof made) : NULL;
        do
            accesses.items[i++]->pack = kept;
        while (--made.count > 0);
    }
}

static const Instr *condition_of(const Instr *instr)
{
    const Instr *when = instr->op == OP_GATHER ? NULL : LIST_LAST(instr->args);
    return when && !ir_is_integer(when, 1) ? when : NULL;
}

static bool belongs(const Widener *self, const Instr *first, const Instr *instr)
{
    if (first->slot != instr->slot || (first->op == OP_SCATTER) != (instr->op == OP_SCATTER) ||
        condition_of(first) != condition_of(instr))
        return false;
    const Sum *a = self->sums[arg(first, 0)->id], *b = self->sums[arg(instr, 0)->id];
    Sum gap;
    return arg(first, 0) == arg(instr, 0) ||
           (a && b && add_sums(&gap, a, -1, b) && gap.count == 0 &&
            llabs(gap.offset) < FARTHEST_NEIGHBOUR);
}

/* Whether `instr` keeps a bundle's later members from meeting its earlier ones. An output may be
 * the very memory of an input. */
static bool separates(const Widener *self, const Instr *instr, const Instr *member)
{
    if (instr->op == OP_BREAK)
        return true;
    if (role_of(self, member) == ROLE_GATHER || !has_trait(instr, ORDERED) ||
        instr->op == OP_LOAD || instr->op == OP_STORE)
        return false;
    if (instr->control)
        return instr->control->blocks[0].has_order || instr->control->blocks[1].has_order;
    if (!ir_touches_leaf(instr))
        return true;
    int writes = ir_writes_scatter(instr) + ir_writes_scatter(member);
    if (instr->slot == member->slot)
        return writes > 0;
    return writes == 1 && role_of(self, instr) != ROLE_LOCAL && role_of(self, member) != ROLE_LOCAL;
}

static void add_access(Widener *self, Bundle *accesses, const Instr *instr)
{
    Arena *arena = self->kernel->arena;
    const Sum *sum = self->sums[arg(instr, 0)->id];
    Leaf leaf = ir_leaf(self->kernel, instr);
    int64_t element = sum ? sum->offset : 0;
    Access *own = self->accesses[instr->id] = NEW(arena, Access);
    *own = (Access){instr,
                    accesses->count ? accesses->items[0] : own,
                    element,
                    element * ir_layout(self->kernel, instr->slot)->size + leaf.offset,
                    scalar_size(leaf.scalar),
                    NULL};
    LIST_ADD(arena, *accesses, own);
}

static void find_packs(Widener *self, const Block *block)
{
    LIST(Bundle) open = {0};
    FOR_EACH_INSTR (instr, block) {
        for (int i = 0; instr->control && i < 2; i++)
            find_packs(self, &instr->control->blocks[i]);
        bool is_access =
            instr->op == OP_GATHER || instr->op == OP_REREAD || instr->op == OP_SCATTER;
        if (!is_access && !has_trait(instr, ORDERED))
            continue;
        int kept = 0, own = -1;
        FOR_EACH (each, open) {
            const Instr *first = each->items[0]->instr;
            if (is_access && own < 0 && belongs(self, first, instr)) {
                own = kept;
            } else if (separates(self, instr, first)) {
                close_bundle(self, *each);
                continue;
            }
            open.items[kept++] = *each;
        }
        open.count = kept;
        if (is_access && own < 0)
            LIST_ADD(self->kernel->arena, open, (Bundle){0});
        if (is_access)
            add_access(self, &open.items[own < 0 ? kept : own], instr);
    }
    FOR_EACH (each, open)
        close_bundle(self, *each);
}

static Instr *index_of(Widener *self, const Access *own, int64_t element)
{
    Builder *builder = &self->rewriter.builder;
    Instr *index = copied_arg(&self->rewriter, own->anchor->instr, 0);
    if (element == own->anchor->element)
        return index;
    bool may_wrap = self->has_long_streams || index->op == OP_CONST;
    return ir_binary(builder, may_wrap ? OP_ADD : OP_NEIGHBOUR, index,
                     ir_integer(builder, index->type, element - own->anchor->element));
}

/* `value` is NULL for a read. */
static Instr *access_pack(Widener *self, const Access *own, Instr *value)
{
    Builder *builder = &self->rewriter.builder;
    int slot = own->instr->slot, size = ir_layout(self->kernel, slot)->size;
    int part = (int)((own->pack->byte % size + size) % size);
    Instr *index = index_of(self, own, (own->pack->byte - part) / size);
    const Instr *condition = condition_of(own->instr);
    Instr *when = condition ? copy_of(&self->rewriter, condition) : ir_bool(builder, true);
    return value ? ir_build(builder, OP_WRITE_PACK, IR_VOID, slot, part,
                            (Instr *[]){index, value, when})
                 : ir_build(builder, OP_READ_PACK, pack_type(own->pack->size), slot, part,
                            (Instr *[]){index, when});
}

/* Of a narrow leaf in its word. The device has the host's byte order. */
static Instr *shift_of(Builder *builder, const Access *own)
{
    int byte = (int)(own->byte & (WORD_BYTES - 1));
    if (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)
        byte = WORD_BYTES - own->size - byte;
    return ir_integer(builder, IR_I32, 8 * (int64_t)byte);
}

static Instr *unpack(Widener *self, const Access *own)
{
    Builder *builder = &self->rewriter.builder;
    if (!own->pack->value)
        own->pack->value = access_pack(self, own, NULL);
    Instr *value = own->pack->value;
    int size = own->size < WORD_BYTES ? WORD_BYTES : own->size;
    Instr *piece = ir_integer(builder, IR_I32, (own->byte - own->pack->byte) / size);
    if (size < own->pack->size)
        value = ir_build(builder, OP_PIECE, pack_type(size), 0, 0, (Instr *[]){value, piece});
    if (own->size < WORD_BYTES)
        return as_stored(builder, ir_binary(builder, OP_USHR, value, shift_of(builder, own)),
                         ir_leaf(self->kernel, own->instr).scalar);
    IrType type = own->instr->type;
    return ir_type_is_float(type) ? ir_convert(builder, OP_FROM_BITS, type, value) : value;
}

/* So many of the bytes that a pack's members write. */
static Instr *join_bytes(Widener *self, const Pack *whole, int64_t byte, int size)
{
    Builder *builder = &self->rewriter.builder;
    Instr *word = ir_integer(builder, IR_I32, 0);
    for (int i = 0; i < whole->count; i++) {
        const Access *own = whole->members[i];
        bool is_overwritten = i + 1 < whole->count && whole->members[i + 1]->byte == own->byte;
        if (own->byte < byte || own->byte >= byte + size || is_overwritten)
            continue;
        Instr *value = copied_arg(&self->rewriter, own->instr, 1);
        if (own->size == size)
            return ir_type_is_float(value->type)
                       ? ir_convert(builder, OP_BITS, pack_type(size), value)
                       : value;
        if (size > WORD_BYTES)
            break;
        value = as_stored(builder, value, own->size == 1 ? SCALAR_UCHAR : SCALAR_USHORT);
        word = ir_binary(builder, OP_OR, word,
                         ir_binary(builder, OP_SHL, value, shift_of(builder, own)));
    }
    if (size == WORD_BYTES)
        return word;
    Instr *first = join_bytes(self, whole, byte, size / 2);
    return ir_build(builder, OP_JOIN, pack_type(size), 0, 0,
                    (Instr *[]){first, join_bytes(self, whole, byte + size / 2, size / 2)});
}

static Instr *visit(Rewriter *rewriter, const Instr *old)
{
    Widener *self = (Widener *)rewriter;
    const Access *own = self->accesses[old->id];
    if (!own)
        return copy_instr(rewriter, old);
    if (own->pack && old->op != OP_SCATTER)
        return unpack(self, own);
    if (own->pack && own == own->pack->last)
        access_pack(self, own, join_bytes(self, own->pack, own->pack->byte, own->pack->size));
    if (own->pack)
        return NULL;
    Instr *args[MAX_OPERANDS] = {index_of(self, own, own->element)};
    for (int i = 1; i < old->args.count; i++)
        args[i] = copied_arg(rewriter, old, i);
    return ir_build(&rewriter->builder, old->op, old->type, old->slot, old->part, args);
}

const Kernel *widen(const Kernel *whole, bool has_long_streams)
{
    Widener self = {.kernel = whole,
                    .has_long_streams = has_long_streams,
                    .sums = find_sums(whole),
                    .alignments = NEW_ARRAY(whole->arena, int, whole->instrs.count),
                    .accesses = NEW_ARRAY(whole->arena, Access *, whole->instrs.count)};
    FOR_EACH (value, whole->instrs)
        self.alignments[(*value)->id] =
            (*value)->type == IR_I32 ? alignment_of(self.alignments, *value) : 1;
    find_packs(&self, whole->body);
    return rewrite_kernel(&self.rewriter, whole, visit);
}
