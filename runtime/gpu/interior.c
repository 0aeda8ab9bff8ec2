/* Finds the interior of a job's range while its program is made. The host has no code for the
 * question, and so folds it for each box that it tries. */
#include "core/interior.h"

#include "gpu/map.h"
#include "passes/passes.h"
#include "schedule/interior.h"

typedef struct inquiry {
    const Whole *whole;
    const Kernel *question;
    int box_slot;
    const brt_corners *box; /* NULL while that stays open */
} inquiry;

static bool knows(void *context, const Instr *number, uint64_t *bits)
{
    const inquiry *self = context;
    if (number->op != OP_UNIFORM || number->slot != self->box_slot)
        return self->whole->knows(self->whole->context, number, bits);
    if (self->box)
        *bits = self->box->at[number->part / MAX_RANK][number->part % MAX_RANK];
    return self->box;
}

/* Not if that rests on a number which the program may not know. */
static bool is_interior(void *context, const brt_corners *box)
{
    inquiry *self = context;
    self->box = box;
    return ir_is_integer(arg(specialise(self->question, knows, self)->body->last, 0), 1);
}

static bool knows_range(brt_draft *draft)
{
    bool is_known = true;
    for (int d = 0; d < BRT_RANK; d++)
        is_known &= launch_number(&draft->whole, OP_RANGE_ORIGIN, 0, d)->op == OP_CONST &&
                    launch_number(&draft->whole, OP_RANGE_EXTENT, 0, d)->op == OP_CONST;
    return is_known;
}

brt_interior brt_find_interior_of(brt_draft *draft, const Kernel *general)
{
    const brt_gpu_job *job = draft->job;
    if (!job->is_large || !(job->is_flat || knows_range(draft)))
        return (brt_interior){0};
    Kernel question = with_own_parameters(general);
    Builder builder = ir_start(&question);
    inquiry self = {&draft->whole, .box_slot = question.parameters.count};
    Box box = add_box_parameter(&builder);
    general = hoist(general);
    Interior found = assume_interior(&builder, general, &box, ON_AXES);
    if (found.kernel == general)
        return (brt_interior){0};
    LIST_ADD(question.arena, question.parameters,
             (Parameter){"answer", ROLE_OUTPUT, .layout = scalar_layout(SCALAR_INT)});
    Instr *answer = ir_select(&builder, found.holds, ir_integer(&builder, IR_I32, 1),
                              ir_integer(&builder, IR_I32, 0));
    ir_build(&builder, OP_OUTPUT, IR_VOID, self.box_slot + 1, 0, &answer);
    self.question = specialise(&question, knows, &self);

    brt_interior interior = {0};
    if (!brt_find_interior(&job->range, is_interior, &self, &interior.box))
        return interior;
    interior.is_everywhere = brt_same(interior.box.extent, job->range.extent);
    interior.kernel = simplify(specialise(found.kernel, draft->whole.knows, draft->whole.context));
    return interior;
}

Instr *brt_lies_in_box(Whole *whole, const brt_box *box, Position first, Position last)
{
    Builder *builder = &whole->builder;
    Instr *is_within = ir_bool(builder, true);
    for (int d = 0; d < BRT_RANK; d++) {
        Instr *starts =
            ir_binary(builder, OP_ULE, index_constant(whole, box->origin[d]), first.at[d]);
        Instr *ends = apply(whole, OP_ULT, last.at[d], box->origin[d] + box->extent[d]);
        is_within = ir_binary(builder, OP_AND, is_within, ir_binary(builder, OP_AND, starts, ends));
    }
    return is_within;
}

static Position position_in(Whole *whole, const brt_box *box, Instr *number)
{
    Position position;
    for (int d = 0; d < BRT_RANK; d++) {
        position.at[d] =
            apply(whole, OP_ADD, apply(whole, OP_UREM, number, box->extent[d]), box->origin[d]);
        number = apply(whole, OP_UDIV, number, box->extent[d]);
    }
    return position;
}

/* The frame is a slab on either side of the box along each axis, from the outermost in. */
static Position position_in_frame(Whole *whole, brt_box rest, const brt_box *box, Instr *number)
{
    Position position = {0};
    size_t before = 0;
    for (int side = 2 * BRT_RANK; side-- > 0;) {
        int d = side / 2;
        size_t end = box->origin[d] + box->extent[d];
        brt_box slab = rest;
        slab.origin[d] = side % 2 ? end : rest.origin[d];
        slab.extent[d] =
            side % 2 ? rest.origin[d] + rest.extent[d] - end : box->origin[d] - rest.origin[d];
        rest.extent[d] -= slab.extent[d];
        if (brt_volume(slab.extent) > 0) {
            Position own = position_in(whole, &slab, apply(whole, OP_SUB, number, before));
            Instr *is_earlier = apply(whole, OP_ULT, number, before);
            for (int axis = 0; before > 0 && axis < BRT_RANK; axis++)
                own.at[axis] =
                    ir_select(&whole->builder, is_earlier, position.at[axis], own.at[axis]);
            position = own;
            before += brt_volume(slab.extent);
        }
        if (side % 2 == 0)
            rest.origin[d] = box->origin[d];
    }
    return position;
}

void brt_run_frame(brt_draft *draft, const brt_box *box, const Kernel *element)
{
    Whole *whole = &draft->whole;
    const brt_box *range = &draft->job->range;
    size_t group = (size_t)brt_drafted(draft)->group_size;
    size_t items = brt_count_groups(&draft->cut, range->extent) * group;
    Instr *first = ir_binary(&whole->builder, OP_ADD,
                             apply(whole, OP_MUL, launch_number(whole, OP_GROUP, 0, 0), group),
                             as_index(whole, launch_number(whole, OP_ITEM, 0, 0)));
    Instr *end = index_constant(whole, brt_volume(range->extent) - brt_volume(box->extent));
    Count numbers = open_count(whole, first, end, index_constant(whole, items), (InstrList){0});
    numbers.loop->part = 1;
    run_element(whole, element, position_in_frame(whole, *range, box, numbers.counter));
    close_count(whole, numbers, NULL);
}
