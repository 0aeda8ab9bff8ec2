/* Reads the IR's text form, a line at a time. After a fault the lines seem to end, and the caller
 * gets none of what was built. */
#include "base/map.h"
#include "ir/builder.h"
#include "ir/text.h"

#include <stdlib.h>

typedef struct Reader {
    Builder builder;
    Arena *arena;
    const char *rest;   /* the text after this line */
    LIST(char *) words; /* of this line; none at the end */
    int next_word, depth, line;
    Map values, slots, ops;
    const char *fault;
} Reader;

static void fail(Reader *reader, const char *wanted, const char *word)
{
    if (!reader->fault)
        reader->fault =
            arena_format(reader->arena, "line %d: '%s' is no %s", reader->line, word, wanted);
    reader->rest = "";
}

static void next_line(Reader *reader)
{
    reader->words.count = reader->next_word = reader->depth = 0;
    while (*reader->rest && !reader->words.count) {
        size_t length = strcspn(reader->rest, "\n");
        char *line = arena_strndup(reader->arena, reader->rest, length), *state = NULL;
        reader->rest += length + (reader->rest[length] != 0);
        reader->line++;
        int depth = (int)strspn(line, " ") / 4;
        for (char *word = strtok_r(line, " ", &state);
             word && (reader->words.count || *word != '#'); word = strtok_r(NULL, " ", &state)) {
            LIST_ADD(reader->arena, reader->words, word);
            reader->depth = depth;
        }
    }
}

/* These give "" at the end of the line. */
static char *word_ahead(const Reader *reader, int skipped)
{
    int index = reader->next_word + skipped;
    return index < reader->words.count ? reader->words.items[index] : "";
}

static char *take_word(Reader *reader)
{
    char *word = word_ahead(reader, 0);
    reader->next_word += *word != 0;
    return word;
}

static bool take(Reader *reader, const char *word)
{
    return strcmp(word_ahead(reader, 0), word) == 0 && take_word(reader);
}

/* Without its colon. */
static const char *take_label(Reader *reader)
{
    const char *word = take_word(reader);
    return arena_strndup(reader->arena, word, strcspn(word, ":"));
}

static int as_count(Reader *reader, const char *word, int limit)
{
    char *end;
    long count = strtol(word, &end, 10);
    if (end != word && count >= 0 && count < limit)
        return (int)count;
    fail(reader, "number that can stand here", word);
    return 0;
}

static int take_count(Reader *reader)
{
    return as_count(reader, take_word(reader), INT32_MAX);
}

static IrType take_type(Reader *reader)
{
    for (IrType type = IR_VOID; type < IR_TYPE_COUNT; type++)
        if (take(reader, ir_type_name(type)))
            return type;
    fail(reader, "type", word_ahead(reader, 0));
    return IR_I32;
}

static const Layout *take_layout(Reader *reader)
{
    const char *word = take_word(reader);
    const Layout *layout = NULL;
    if (*word == '{')
        layout = struct_layout(reader->arena, word,
                               arena_strndup(reader->arena, word + 1, strcspn(word + 1, "}")));
    for (Scalar scalar = 0; scalar < SCALAR_COUNT; scalar++)
        for (int width = 1; width <= MAX_WIDTH; width++)
            if (strcmp(vector_layout(scalar, width)->name, word) == 0)
                layout = vector_layout(scalar, width);
    if (!layout)
        fail(reader, "layout", word);
    return layout ? layout : scalar_layout(SCALAR_INT);
}

static Instr *as_constant(Reader *reader, const char *word)
{
    Builder *builder = &reader->builder;
    if (strcmp(word, "true") == 0 || strcmp(word, "false") == 0)
        return ir_bool(builder, *word == 't');
    char *end;
    long long integer = strtoll(word, &end, 10);
    if (end != word && (!*end || strcmp(end, "l") == 0))
        return ir_integer(builder, *end ? IR_I64 : IR_I32, integer);
    Instr constant = {.floating = strtod(word, &end)};
    if (end == word)
        fail(reader, "value", word);
    if (*end == ':') /* the bits of a NaN */
        constant.integer = strtoull(end + 1, &end, 16);
    constant.type = strchr(end, 'f') ? IR_F32 : IR_F64;
    constant.part = strchr(end, '!') ? PART_ROUNDED : 0;
    if (constant.type == IR_F32 && *end != ':')
        constant.floating = strtof(word, NULL);
    return ir_constant(builder, &constant);
}

static Instr *as_value(Reader *reader, const char *word)
{
    Instr *value = map_get(&reader->values, word);
    return value ? value : as_constant(reader, word);
}

static Instr *take_value(Reader *reader)
{
    return as_value(reader, take_word(reader));
}

static void read_parameter(Reader *reader, Role role)
{
    Kernel *kernel = reader->builder.kernel;
    const char *label = take_label(reader);
    Parameter parameter = {.name = arena_strndup(reader->arena, label, strcspn(label, "'")),
                           .role = role,
                           .layout = take_layout(reader)};
    if (take(reader, "rank"))
        parameter.rank = as_count(reader, take_word(reader), MAX_RANK + 1);
    for (int d = 0; d < MAX_RANK && take(reader, "by"); d++)
        parameter.extents[d] = take_count(reader);
    parameter.is_aligned = take(reader, "aligned");
    parameter.has_float_positions = take(reader, "indexof");
    map_put(&reader->slots, label,
            arena_copy(reader->arena, &kernel->parameters.count, sizeof(int)));
    LIST_ADD(reader->arena, kernel->parameters, parameter);
}

static void read_array(Reader *reader)
{
    take_label(reader);
    Array array = {.type = take_type(reader)};
    array.length = take_count(reader);
    if (take(reader, "bytes"))
        array.declared_bytes = take_count(reader);
    if (take(reader, "of"))
        array.narrow = take_layout(reader);
    if (take(reader, "="))
        array.values = NEW_ARRAY(reader->arena, Instr *, array.length);
    for (int i = 0; array.values && i < array.length; i++)
        array.values[i] = as_constant(reader, take_word(reader));
    LIST_ADD(reader->arena, reader->builder.kernel->arrays, array);
}

static void read_declaration(Reader *reader)
{
    for (Role role = 0; role < ROLE_COUNT; role++)
        if (take(reader, ir_role_name(role))) {
            read_parameter(reader, role);
            return;
        }
    if (take(reader, "table") || take(reader, "array"))
        read_array(reader);
    else
        fail(reader, "declaration", word_ahead(reader, 0));
}

static void take_subject(Reader *reader, Instr *instr)
{
    Subject subject = ir_subject(instr->op);
    if (subject == SUBJECT_NONE && *word_ahead(reader, 0) != '@')
        return;
    char *word = take_word(reader), *dot = strchr(word, '.');
    if (dot) {
        *dot = 0;
        instr->part = as_count(reader, dot + 1, INT32_MAX);
    }
    if (subject == SUBJECT_AXIS)
        instr->part = (int)strcspn("xyz", word);
    else if (subject == SUBJECT_NONE)
        instr->slot = as_count(reader, word + 1, INT32_MAX);
    else if (map_get(&reader->slots, word))
        instr->slot = *(const int *)map_get(&reader->slots, word);
    else
        fail(reader, "parameter", word);
}

/* Takes "v1: i32 =" if the line starts so, and gives the name; else NULL. */
static const char *take_definition(Reader *reader, IrType *type)
{
    if (strcmp(word_ahead(reader, 2), "=") != 0)
        return NULL;
    const char *name = take_label(reader);
    *type = take_type(reader);
    take(reader, "=");
    return name;
}

/* The name of the value if this line defines one by that operation, which is then taken. */
static const char *take_merge(Reader *reader, int depth, Op op)
{
    IrType type;
    if (reader->depth != depth || strcmp(word_ahead(reader, 3), op_info[op].name) != 0)
        return NULL;
    const char *name = take_definition(reader, &type);
    take_word(reader);
    return name;
}

static void read_block(Reader *reader, int depth, Instr *loop);

typedef struct Merge {
    const char *name;
    Instr *if_true, *if_false;
} Merge;

static void read_if(Reader *reader, int depth)
{
    Builder *builder = &reader->builder;
    Instr *branch = ir_open_if(builder, take_value(reader));
    next_line(reader);
    read_block(reader, depth + 1, NULL);
    ir_else(builder, branch);
    if (reader->depth == depth && take(reader, "else")) {
        next_line(reader);
        read_block(reader, depth + 1, NULL);
    }
    /* A literal that is first read after the branch has closed would stand behind it. */
    LIST(Merge) merges = {0};
    for (Merge merge; (merge.name = take_merge(reader, depth, OP_PHI)); next_line(reader)) {
        merge.if_true = take_value(reader);
        merge.if_false = take_value(reader);
        LIST_ADD(reader->arena, merges, merge);
    }
    ir_close_if(builder, branch);
    FOR_EACH (merge, merges)
        map_put(&reader->values, merge->name,
                ir_merge(builder, branch, merge->if_true, merge->if_false));
}

static void read_loop(Reader *reader, int depth)
{
    Builder *builder = &reader->builder;
    Instr *loop = ir_open_loop(builder);
    LIST(const char *) successors = {0};
    next_line(reader);
    for (const char *name; (name = take_merge(reader, depth + 1, OP_CARRIED)); next_line(reader)) {
        map_put(&reader->values, name, ir_add_carried(builder, loop, take_value(reader)));
        LIST_ADD(reader->arena, successors, take_word(reader));
    }
    read_block(reader, depth + 1, loop);
    for (int i = 0; i < successors.count; i++)
        ir_carry(loop->control->carried.items[i], as_value(reader, successors.items[i]));
    Instr **results = ir_close_loop(builder, loop);
    for (int i = 0; i < loop->control->phis.count; i++, next_line(reader)) {
        const char *name = take_merge(reader, depth, OP_PHI);
        if (name)
            map_put(&reader->values, name, results[i]);
        else
            fail(reader, "result of the loop", word_ahead(reader, 0));
    }
}

static void read_break(Reader *reader, Instr *loop)
{
    Instr *condition = take_value(reader);
    InstrList values = {0};
    while (take(reader, "with") || *word_ahead(reader, 0))
        LIST_ADD(reader->arena, values, take_value(reader));
    if (!loop->control->phis.count && !loop->control->breaks.count)
        FOR_EACH (value, values)
            ir_add_result(&reader->builder, loop, (*value)->type);
    if (values.count == loop->control->phis.count)
        ir_break(&reader->builder, loop, condition, values.items);
    else
        fail(reader, "exit with a value for each result", "break");
}

static Instr *read_function(Reader *reader, int depth)
{
    Instr sketch = {.op = OP_FUNCTION};
    take_subject(reader, &sketch);
    Instr *function = ir_open_function(&reader->builder, sketch.part);
    next_line(reader);
    read_block(reader, depth + 1, NULL);
    ir_close_function(&reader->builder, function);
    return function;
}

static Instr *read_call(Reader *reader, Instr *function)
{
    InstrList values = {0};
    while (*word_ahead(reader, 0))
        LIST_ADD(reader->arena, values, take_value(reader));
    if (function && function->op == OP_FUNCTION && values.count == function->part)
        return ir_call(&reader->builder, function, values.items);
    fail(reader, "function with a value for each argument", "call");
    return function;
}

static void read_operation(Reader *reader)
{
    Instr sketch = {0}, *args[MAX_OPERANDS] = {0};
    const char *name = take_definition(reader, &sketch.type), *word = take_word(reader);
    const OpInfo *info = map_get(&reader->ops, word);
    sketch.op = info ? (Op)(info - op_info) : OP_CONST;
    if (sketch.op == OP_CONST || sketch.op == OP_CARRIED || sketch.op == OP_PHI ||
        sketch.op == OP_BREAK || sketch.op == OP_FUNCTION) {
        fail(reader, "operation that can stand here", word);
        return;
    }
    take_subject(reader, &sketch);
    for (int i = 0; i < info->operands; i++)
        args[i] = sketch.op == OP_ELEMENT && !*word_ahead(reader, 0)
                      ? ir_integer(&reader->builder, IR_I32, 0)
                      : take_value(reader);
    if (reader->fault)
        return;
    Instr *value = sketch.op == OP_CALL ? read_call(reader, args[0])
                                        : ir_build(&reader->builder, sketch.op, sketch.type,
                                                   sketch.slot, sketch.part, args);
    if (name)
        map_put(&reader->values, name, value);
}

static void read_block(Reader *reader, int depth, Instr *loop)
{
    for (const char *name; reader->depth == depth;) {
        if (take(reader, "if")) {
            read_if(reader, depth);
        } else if (take(reader, "loop")) {
            read_loop(reader, depth);
        } else if ((name = take_merge(reader, depth, OP_FUNCTION))) {
            map_put(&reader->values, name, read_function(reader, depth));
        } else {
            if (loop && take(reader, "break"))
                read_break(reader, loop);
            else
                read_operation(reader);
            next_line(reader);
        }
    }
}

Kernel *ir_read(Arena *arena, const char *text, const char **fault)
{
    Kernel *kernel = NEW(arena, Kernel);
    kernel->arena = arena;
    Reader reader = {
        ir_start(kernel),       arena, text, .values = {.arena = arena}, .slots = {.arena = arena},
        .ops = {.arena = arena}};
    for (int op = 0; op < OP_COUNT; op++)
        map_put(&reader.ops, op_info[op].name, (void *)&op_info[op]);
    next_line(&reader);
    if (!take(&reader, "kernel"))
        fail(&reader, "kernel", word_ahead(&reader, 0));
    kernel->name = take_word(&reader);
    kernel->group_size = take(&reader, "group") ? take_count(&reader) : 0;
    kernel->runs_once = take(&reader, "once");
    kernel->has_float_positions = take(&reader, "indexof");
    kernel->rereads = take(&reader, "rereads");
    for (next_line(&reader); reader.words.count && reader.depth == 0; next_line(&reader))
        read_declaration(&reader);
    read_block(&reader, 1, NULL);
    if (reader.words.count)
        fail(&reader, "line for this depth", word_ahead(&reader, 0));
    if (reader.fault) {
        *fault = reader.fault;
        return NULL;
    }
    remove_dead_code(kernel);
    *fault = ir_verify(kernel);
    return *fault ? NULL : kernel;
}
