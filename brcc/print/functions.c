/* Prints the IR's functions as those of C. A function may use what is in reach where it stands, so
 * each call lends it those values, arrays and pointers, under the names that they have outside. */
#include "print/printer.h"

#include <ctype.h>

typedef struct Loan {
    const char *declaration, *name;
} Loan;

struct Borrower {
    const char *name;
    LIST(Loan) loans;
    InstrList splats; /* the scalars from outside that its vector operations use */
    Map names;        /* of both */
};

static void enclose(const Instr **functions, const Instr *control, const Instr *function)
{
    FOR_EACH (carried, control->control->carried)
        functions[(*carried)->id] = function;
    FOR_EACH (phi, control->control->phis)
        functions[(*phi)->id] = function;
    for (int i = 0; i < 2; i++)
        FOR_EACH_INSTR (instr, &control->control->blocks[i]) {
            functions[instr->id] = function;
            if (instr->control)
                enclose(functions, instr, function);
        }
}

const Instr **find_enclosing_functions(const Kernel *kernel)
{
    const Instr **functions = NEW_ARRAY(kernel->arena, const Instr *, kernel->instrs.count);
    FOR_EACH (instr, kernel->instrs)
        if ((*instr)->op == OP_FUNCTION)
            enclose(functions, *instr, *instr);
    return functions;
}

static bool is_new(Borrower *borrower, const char *name)
{
    if (map_get(&borrower->names, name))
        return false;
    map_put(&borrower->names, name, borrower);
    return true;
}

static void add_loan(Borrower *borrower, Loan loan)
{
    if (is_new(borrower, loan.name))
        LIST_ADD(borrower->names.arena, borrower->loans, loan);
}

void lend(Printer *printer, Borrower *borrower, const char *type, const char *name)
{
    add_loan(borrower, (Loan){FORMAT(printer, "%s %s", type, name), name});
}

static void lend_operands(Printer *printer, Borrower *borrower, const Instr *function,
                          const Instr *user)
{
    for (int i = user->op == OP_CALL; i < user->args.count; i++) {
        Instr *value = arg(user, i);
        if (printer->functions[value->id] == function)
            continue;
        if (value->op == OP_NEIGHBOUR || value->op == OP_RUN) /* which their users spell out */
            lend_operands(printer, borrower, function, value);
        if (value->op != OP_CONST && value->op != OP_RUN)
            lend(printer, borrower, type_name(printer, value), value_name(printer, value, 0));
        if (needs_splat(printer, user, i) && is_new(borrower, operand_name(printer, user, i, 0)))
            LIST_ADD(printer->out->arena, borrower->splats, value);
    }
}

static void lend_memory(Printer *printer, Borrower *borrower, const Instr *user)
{
    if (user->op == OP_CALL) {
        FOR_EACH (loan, printer->borrowers[arg(user, 0)->id].loans)
            add_loan(borrower, *loan);
    } else if (user->op == OP_LOAD || user->op == OP_STORE) {
        const Array *array = &printer->kernel->arrays.items[user->slot];
        const char *name = FORMAT(printer, "%sarray%d", printer->dialect->prefix, user->slot);
        const char *type = array_cell_type(printer, array, printer->dialect->vectors);
        add_loan(borrower,
                 (Loan){FORMAT(printer, "%s (*%s)[%d]", type, name, array->length), name});
    } else {
        printer->dialect->lend(printer, borrower, user);
    }
}

static void add_item(Text *list, const char *item)
{
    text_format(list, "%s%s", list->length ? ", " : "", item);
}

/* Of a RETURN. All lanes get their own result. */
static const char *result_type(const Printer *printer, const Instr *instr)
{
    const char *vectors = printer->dialect->vectors;
    return FORMAT(printer, "%s_%s", vectors ? vectors : "brt", ir_type_name(arg(instr, 0)->type));
}

static const char *result_name(const Printer *printer, const Instr *call, int part)
{
    return FORMAT(printer, "%s_%d", scalar_name(printer, call), part);
}

/* From its parameters on. */
static void print_definition(Printer *printer, const Instr *function)
{
    const Borrower *borrower = &printer->borrowers[function->id];
    const Block *block = &function->control->blocks[0];
    Text list = {.arena = printer->out->arena};
    FOR_EACH (loan, borrower->loans)
        add_item(&list, loan->declaration);
    FOR_EACH_INSTR (instr, block)
        if (instr->op == OP_ARGUMENT || instr->op == OP_RETURN)
            add_item(&list, instr->op == OP_ARGUMENT
                                ? FORMAT(printer, "%s %s", type_name(printer, instr),
                                         value_name(printer, instr, 0))
                                : FORMAT(printer, "%s *%sresult%d", result_type(printer, instr),
                                         printer->dialect->prefix, instr->part));
    text_format(printer->out, "(%s) {\n", list.length ? text_string(&list) : "void");
    printer->source = function->source;
    printer->indent++;
    if (printer->dialect->open_function)
        printer->dialect->open_function(printer);
    FOR_EACH (value, borrower->splats)
        declare_splat(printer, *value);
    print_block(printer, block);
    printer->indent--;
    print_line(printer, "}\n");
}

/* The length of the name of a value or of a loan that starts here, without a suffix; else 0. */
static size_t local_name_at(const Printer *printer, const Borrower *borrower, const char *word)
{
    size_t prefix = strlen(printer->dialect->prefix), length = 0;
    while (isalpha((unsigned char)word[length]) || word[length] == '_')
        length++;
    bool is_value = length == prefix + 1 && word[prefix] == 'v' &&
                    strncmp(word, printer->dialect->prefix, prefix) == 0;
    size_t digits = strspn(word + length, "0123456789");
    const char *name = arena_strndup(printer->out->arena, word, length + digits);
    return digits && (is_value || map_get(&borrower->names, name)) ? length + digits : 0;
}

/* With those names numbered as they come, two functions that do the same read the same. */
static const char *anonymous(const Printer *printer, const Borrower *borrower, const char *text)
{
    Arena *arena = printer->out->arena;
    Text result = {.arena = arena};
    Map numbers = {.arena = arena};
    int count = 0;
    for (bool is_in_word = false; *text;) {
        size_t length = is_in_word ? 0 : local_name_at(printer, borrower, text);
        is_in_word = isalnum((unsigned char)*text) || *text == '_';
        if (!length) {
            text_add_bytes(&result, text++, 1);
            continue;
        }
        const char *name = arena_strndup(arena, text, length);
        if (!map_get(&numbers, name))
            map_put(&numbers, name, arena_format(arena, "$%d", count++));
        text_add(&result, map_get(&numbers, name));
        text += length;
    }
    return text_string(&result);
}

static void print_function(Printer *printer, const Instr *function, const char *qualifiers,
                           Map *printed)
{
    Borrower *borrower = &printer->borrowers[function->id];
    Text *out = printer->out, definition = {.arena = out->arena};
    printer->out = &definition;
    printer->marked = NULL;
    print_definition(printer, function);
    printer->out = out;
    printer->marked = NULL;
    const char *key =
        FORMAT(printer, "%s%s", qualifiers, anonymous(printer, borrower, text_string(&definition)));
    if (map_get(printed, key)) {
        borrower->name = map_get(printed, key);
        return;
    }
    map_put(printed, key, (void *)borrower->name);
    printer->source = function->source;
    print_line(printer, "%svoid %s", qualifiers, borrower->name);
    text_add(out, text_string(&definition));
    printer->marked = NULL;
}

void print_functions(Printer *printer, const char *qualifiers, const char *name, Map *printed)
{
    const Kernel *kernel = printer->kernel;
    if (!ir_uses(kernel, OP_FUNCTION))
        return;
    printer->borrowers = NEW_ARRAY(kernel->arena, Borrower, kernel->instrs.count);
    FOR_EACH (item, kernel->instrs) {
        const Instr *instr = *item, *function = printer->functions[instr->id];
        if (instr->op == OP_FUNCTION)
            printer->borrowers[instr->id] = (Borrower){FORMAT(printer, "%s_v%d", name, instr->id),
                                                       .names = {.arena = kernel->arena}};
        if (function) {
            lend_operands(printer, &printer->borrowers[function->id], function, instr);
            lend_memory(printer, &printer->borrowers[function->id], instr);
        }
    }
    Map own = {.arena = kernel->arena};
    FOR_EACH (instr, kernel->instrs)
        if ((*instr)->op == OP_FUNCTION)
            print_function(printer, *instr, qualifiers, printed ? printed : &own);
}

/* An operand that the function no longer takes is still to count as used. */
static const char *call_statement(Printer *printer, const Instr *call)
{
    const Instr *function = arg(call, 0);
    const Borrower *borrower = &printer->borrowers[function->id];
    Text list = {.arena = printer->out->arena};
    FOR_EACH (loan, borrower->loans)
        add_item(&list, loan->name);
    FOR_EACH_INSTR (instr, &function->control->blocks[0]) {
        if (instr->op == OP_ARGUMENT)
            add_item(&list, operand_name(printer, call, 1 + instr->part, 0));
        if (instr->op != OP_RETURN)
            continue;
        const char *result = result_name(printer, call, instr->part);
        print_line(printer, "%s %s;", result_type(printer, instr), result);
        add_item(&list, FORMAT(printer, "&%s", result));
    }
    for (int i = 1; i < call->args.count; i++)
        if (arg(call, i)->op != OP_CONST && !ir_argument_for(call, i))
            print_line(printer, "(void)%s;", operand_name(printer, call, i, 0));
    return FORMAT(printer, "%s(%s)", borrower->name, text_string(&list));
}

const char *function_expression(Printer *printer, const Instr *instr)
{
    switch (instr->op) {
    case OP_CALL:
        return call_statement(printer, instr);
    case OP_RESULT:
        return result_name(printer, arg(instr, 0), instr->part);
    case OP_RETURN:
        return FORMAT(printer, "*%sresult%d = %s", printer->dialect->prefix, instr->part,
                      operand_name(printer, instr, 0, 0));
    default: /* an ARGUMENT is declared in the head */
        return NULL;
    }
}
