#include "streams.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_STREAMS = 256, MOST_TRIPS = 5000 };

static Stream streams[MOST_STREAMS];
static int stream_count;

static Place position;
static int64_t invocation, first_invocation; /* of all so far; of this call */

static void require(bool condition, const char *fault)
{
    if (!condition) {
        fprintf(stderr, "reference: %s\n", fault);
        exit(1);
    }
}

void count_trip(int trip)
{
    require(trip < MOST_TRIPS, "a loop does not end");
}

int64_t volume(Place extents)
{
    return extents.at[0] * extents.at[1] * extents.at[2] * extents.at[3];
}

static size_t value_size(const Stream *stream)
{
    return stream->layout.leaves * sizeof(Cell);
}

static size_t element_size(const Stream *stream)
{
    return sizeof(Element) + value_size(stream);
}

Stream *declare(Layout layout, Place extents)
{
    require(stream_count < MOST_STREAMS, "too many streams");
    Stream *stream = &streams[stream_count++];
    *stream = (Stream){.layout = layout, .extents = extents};
    stream->elements = calloc(volume(extents) + 1, element_size(stream));
    require(stream->elements, "out of memory");
    return stream;
}

static void release_down_to(int count)
{
    while (stream_count > count)
        free(streams[--stream_count].elements);
}

void release_streams(void)
{
    release_down_to(0);
}

View view(Stream *stream, const Box *box)
{
    return (View){stream, box ? *box : (Box){.extents = stream->extents}};
}

void renew(Stream *stream)
{
    memset(stream->elements, 0, volume(stream->extents) * element_size(stream));
}

void swap(Stream *a, Stream *b)
{
    Stream held = *a;
    *a = *b;
    *b = held;
}

static Place nth_place(Box box, int64_t index)
{
    int d = 0;
    for (; index >= box.extents.at[d]; d++) {
        box.corner.at[d] += index % box.extents.at[d];
        index /= box.extents.at[d];
    }
    box.corner.at[d] += index;
    return box.corner;
}

static Element *element_at(const View *view, Place place)
{
    int64_t index = 0;
    for (int d = RANK - 1; d >= 0; d--)
        index = index * view->stream->extents.at[d] + view->box.corner.at[d] + place.at[d];
    return (Element *)(view->stream->elements + index * element_size(view->stream));
}

Element *nth_element(View view, int64_t index)
{
    return element_at(&view, nth_place((Box){.extents = view.box.extents}, index));
}

double steps_of_fixed(Scalar scalar)
{
    return scalar == FIXED ? 255 : scalar == SHORTFIXED ? 65535 : 0;
}

/* A constant gets its value again, and the others zeros. */
static void reset(Argument *argument)
{
    memcpy(argument->value, argument->constant, argument->leaves * sizeof(Cell));
}

static void fetch(Argument *argument, const Element *element)
{
    memcpy(argument->value, element->leaves, value_size(argument->view.stream));
    is_open |= element->is_open;
}

static void round_fixed(const Layout *layout, Element *element)
{
    double steps = steps_of_fixed(layout->scalars[0]);
    for (Cell *leaf = element->leaves; steps && leaf < element->leaves + layout->leaves; leaf++) {
        double scaled = (leaf->f > 0 ? fmin(leaf->f, 1) : 0) * steps;
        element->is_open |= rint(scaled) != rintf((float)scaled);
        *leaf = real(FLOAT, rint(scaled) / steps);
    }
}

static void store(const Argument *argument, Element *element)
{
    const Stream *stream = argument->view.stream;
    memcpy(element->leaves, argument->value, value_size(stream));
    element->is_open = is_open;
    round_fixed(&stream->layout, element);
}

/* Lets the call read its inputs and gathers as they are now. */
static void take_snapshots(int count, Argument *arguments)
{
    for (Argument *argument = arguments; argument < arguments + count; argument++) {
        const Stream *stream = argument->view.stream;
        if (argument->role != INPUT && argument->role != GATHER)
            continue;
        argument->view.stream = declare(stream->layout, stream->extents);
        memcpy(argument->view.stream->elements, stream->elements,
               volume(stream->extents) * element_size(stream));
    }
}

Cell instance(int dimension)
{
    return whole(INT, position.at[dimension]);
}

Cell indexof(const Argument *argument, int dimension)
{
    return real(FLOAT, (double)argument->position.at[dimension]);
}

Cell *gather(const Argument *argument, Place place)
{
    for (int d = 0; d < RANK; d++)
        place.at[d] = clamped(place.at[d], argument->view.box.extents.at[d]);
    Element *element = element_at(&argument->view, place);
    is_open |= element->is_open;
    return element->leaves;
}

/* The kernel writes to a scatter's cells itself, so they are rounded afterwards. */
static struct {
    const Layout *layout;
    Element *element;
} last_scatter;

static void finish_scatter(void)
{
    if (last_scatter.element)
        round_fixed(last_scatter.layout, last_scatter.element);
    last_scatter.element = NULL;
}

static Update next_update;
static int accesses_left;

void begin_update(Update update)
{
    next_update = update;
    accesses_left = 2;
}

/* A float sum may be rounded in any way, unless it has just one term of its own type. */
static void note_write(Element *element, Update update)
{
    bool is_first = element->writer < first_invocation;
    element->update = is_first || element->update == update ? update : ANY_WRITE;
    element->is_shared = !is_first && (element->is_shared || element->writer != invocation);
    element->is_open |= update == DOUBLE_TERM || (update == FLOAT_SUM && !is_first) ||
                        (element->is_shared && element->update < COUNTING);
    element->writer = invocation;
}

Cell *scatter(const Argument *argument, Place place)
{
    static Cell dropped[MOST_LEAVES];
    bool only_reads = accesses_left == 2;
    Update update = accesses_left ? next_update : ANY_WRITE;
    accesses_left -= accesses_left > 0;
    finish_scatter();
    for (int d = 0; d < RANK; d++)
        if (place.at[d] != clamped(place.at[d], argument->view.box.extents.at[d]))
            return memset(dropped, 0, sizeof dropped);
    Element *element = element_at(&argument->view, place);
    if (!only_reads)
        note_write(element, update);
    last_scatter.layout = &argument->view.stream->layout;
    last_scatter.element = element;
    return element->leaves;
}

void push(Argument *argument, int limit)
{
    if (argument->pushes++ >= limit && limit)
        return;
    Stream *stream = argument->view.stream;
    int64_t count = stream->extents.at[0]++;
    if ((count & (count - 1)) == 0) {
        char *larger = realloc(stream->elements, (2 * count + 1) * element_size(stream));
        require(larger, "out of memory");
        stream->elements = larger;
    }
    store(argument, (Element *)(stream->elements + count * element_size(stream)));
}

static Place launch_extents(int count, const Argument *arguments)
{
    static const Role shapers[] = {OUTPUT, INPUT, SCATTER};
    for (size_t i = 0; i < sizeof shapers / sizeof *shapers; i++)
        for (const Argument *argument = arguments; argument < arguments + count; argument++)
            if (argument->role == shapers[i])
                return argument->view.box.extents;
    require(false, "a call has no shape");
    return (Place){0};
}

static void run_element(Kernel *kernel, int count, Argument *arguments, Place extents)
{
    begin_element();
    invocation++;
    for (Argument *argument = arguments; argument < arguments + count; argument++) {
        reset(argument);
        argument->pushes = 0;
        if (argument->role != INPUT && argument->role != OUTPUT)
            continue;
        for (int d = 0; d < RANK; d++)
            argument->position.at[d] =
                position.at[d] * argument->view.box.extents.at[d] / extents.at[d];
        fetch(argument, element_at(&argument->view, argument->position));
    }
    kernel(arguments);
    finish_scatter();
    for (Argument *argument = arguments; argument < arguments + count; argument++)
        if (argument->role == OUTPUT)
            store(argument, element_at(&argument->view, position));
}

void launch(Kernel *kernel, int count, Argument *arguments, const Box *part)
{
    int declared = stream_count;
    Place extents = launch_extents(count, arguments);
    Box box = part ? *part : (Box){.extents = extents};
    take_snapshots(count, arguments);
    for (Argument *argument = arguments; argument < arguments + count; argument++)
        if (argument->role == VOUT)
            argument->view.stream->extents.at[0] = 0;

    bool was_any_open = false;
    first_invocation = invocation + 1;
    for (int64_t i = 0; i < volume(box.extents); i++) {
        position = nth_place(box, i);
        run_element(kernel, count, arguments, extents);
        was_any_open |= is_open;
    }

    /* An open element may have scattered anywhere, and pushed any number of values. */
    for (Argument *argument = arguments; argument < arguments + count; argument++) {
        if (argument->role == VOUT)
            argument->view.stream->is_count_open = was_any_open;
        if (argument->role == SCATTER && was_any_open)
            for (int64_t i = 0; i < volume(argument->view.box.extents); i++)
                nth_element(argument->view, i)->is_open = true;
    }
    release_down_to(declared);
}

static void reduce_block(Kernel *kernel, int count, Argument *arguments, Box block)
{
    Argument *input = &arguments[0], *target = &arguments[1];
    begin_reduction();
    fetch(target, element_at(&input->view, block.corner));
    for (int64_t i = 1; i < volume(block.extents); i++) {
        for (Argument *argument = target + 1; argument < arguments + count; argument++)
            reset(argument);
        fetch(input, element_at(&input->view, nth_place(block, i)));
        kernel(arguments);
    }
}

void reduce(Kernel *kernel, int count, Argument *arguments)
{
    int declared = stream_count;
    Argument *input = &arguments[0], *target = &arguments[1];
    bool is_variable = !target->view.stream;
    if (is_variable)
        target->view = view(declare(input->view.stream->layout, (Place){{1, 1, 1, 1}}), NULL);
    take_snapshots(count, arguments);

    Place extents = target->view.box.extents;
    for (int64_t i = 0; i < volume(extents); i++) {
        Place place = nth_place((Box){.extents = extents}, i);
        Box block;
        for (int d = 0; d < RANK; d++) {
            block.extents.at[d] = input->view.box.extents.at[d] / extents.at[d];
            block.corner.at[d] = place.at[d] * block.extents.at[d];
        }
        reduce_block(kernel, count, arguments, block);
        store(target, element_at(&target->view, place));
    }
    if (is_variable)
        check(target->view);
    release_down_to(declared);
}
