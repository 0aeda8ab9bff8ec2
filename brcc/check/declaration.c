/* Types, and the declarations of variables, constants and type names. */
#include <limits.h>

#include "check/checker.h"

static int count_word(TokenRange words, const char *word)
{
    int count = 0;
    for (const Token *token = words.first; token <= words.last; token++)
        count += token_is(token, word);
    return count;
}

static const Type *type_named(const Token *word)
{
    if (token_is(word, "void"))
        return &void_type;
    return token_is(word, "_Bool") ? scalar_type(SCALAR_BOOL) : builtin_type(word->text);
}

/* `unsigned long int` and the like; NULL if the words do not go together. */
static const Type *combine_words(TokenRange words)
{
    int is_unsigned = count_word(words, "unsigned");
    int signs = is_unsigned + count_word(words, "signed");
    int longs = count_word(words, "long"), shorts = count_word(words, "short");
    const Type *type = NULL;
    for (const Token *word = words.first; word <= words.last; word++) {
        if (token_is(word, "long") || token_is(word, "short"))
            continue;
        const Type *named = type_named(word);
        if (named && type)
            return NULL;
        type = named ? named : type;
    }
    if (longs || shorts) {
        if ((type && type != scalar_type(SCALAR_INT)) || longs + 2 * shorts > 2)
            return NULL;
        type = scalar_type(longs ? SCALAR_LONG : SCALAR_SHORT);
    }
    type = type ? type : scalar_type(SCALAR_INT);
    if (signs > 1 || (signs && !scalar_is_signed(type->scalar)))
        return NULL;
    return is_unsigned ? unsigned_type(type) : type;
}

static const Type *check_words(Checker *checker, TokenRange words)
{
    const Type *type = combine_words(words);
    if (!type)
        ERROR_AT(checker, words.first, "these words do not make a type that kernels have");
    return type ? type : &error_type;
}

static void reject_pointer(Checker *checker, const Token *at)
{
    ERROR_AT(checker, at,
             "kernels have no pointers; use a gather, 'T name[]', or an 'out' parameter");
}

static const Type *check_type_name(Checker *checker, const Token *name)
{
    const Type *builtin = outline_builtin_type(&checker->outline, name->text);
    if (builtin && !map_get(&checker->scope->names, name->text))
        return builtin;
    const Variable *variable = find_name(checker, name);
    if (variable && variable->is_pointer)
        reject_pointer(checker, name);
    if (!variable)
        ERROR_AT(checker, name, "unknown type '%s'%s", name->text,
                 hint_for_name(checker, name, USE_TYPE));
    return variable ? variable->type : &error_type;
}

static const Type *check_tag(Checker *checker, const TypeNode *spec)
{
    const Type *type = outline_builtin_type(&checker->outline, spec->tag->text);
    if (!type)
        type = find_tag(checker, spec->tag);
    if (!type)
        ERROR_AT(checker, spec->tag, "unknown type '%s %s'%s", spec->words.first->text,
                 spec->tag->text, hint_for_name(checker, spec->tag, USE_TAG));
    return type ? type : &error_type;
}

static bool check_size(Checker *checker, const Token *name, int64_t leaves)
{
    if (leaves > MAX_LEAVES)
        ERROR_AT(checker, name, "'%s' is too large; a value holds %d scalars at most", name->text,
                 MAX_LEAVES);
    return leaves <= MAX_LEAVES;
}

static const Type *check_stars(Checker *checker, const DeclaratorNode *node, const Type *specified)
{
    if (node->pointer)
        reject_pointer(checker, node->pointer);
    else if (specified == &void_type)
        ERROR_AT(checker, node->name, "'%s' cannot be void", node->name->text);
    return node->pointer || specified == &void_type ? &error_type : specified;
}

/* Applies the declarator's brackets from `first` on. */
static const Type *check_dimensions(Checker *checker, const DeclaratorNode *node, const Type *type,
                                    int first)
{
    for (int i = node->dimensions.count; i-- > first && type != &error_type;) {
        const ExprNode *dimension = node->dimensions.items[i];
        int64_t length = 0;
        if (dimension && !check_integer_constant(checker, dimension, "an array's length", &length))
            return &error_type;
        if (length <= 0) {
            ERROR_AT(checker, node->name, "array '%s' needs a positive length", node->name->text);
            return &error_type;
        }
        if (!check_size(checker, node->name, length) ||
            !check_size(checker, node->name, length * type->leaves))
            return &error_type;
        type = array_type(checker->arena, type, (int)length);
    }
    return type;
}

static bool add_field(Checker *checker, Type *type, const DeclaratorNode *field,
                      const Type *specified)
{
    const Type *field_type =
        check_dimensions(checker, field, check_stars(checker, field, specified), 0);
    if (field_type == &error_type ||
        !check_size(checker, field->name, type->leaves + field_type->leaves))
        return false;
    if (field->initializer)
        ERROR_AT(checker, field->name, "a field cannot have an initializer");
    if (struct_field(type, field->name->text))
        ERROR_AT(checker, field->name, "the struct already has a field '%s'", field->name->text);
    struct_add_field(checker->arena, type, field->name->text, field_type);
    return true;
}

/* Devices load only aligned numbers. Packing that finds no padding to remove changes nothing. */
static void check_packing(Checker *checker, const Type *type, const Token *keyword)
{
    bool has_padding = false;
    FOR_EACH (field, type->fields)
        has_padding |= !field->name;
    if (has_padding && keyword->packing && keyword->packing < type->alignment)
        ERROR_AT(checker, keyword, "kernels need aligned fields, but '#pragma pack' applies to %s",
                 type->name);
}

static const Type *check_struct(Checker *checker, const TypeNode *spec, const char *name)
{
    if (!name && spec->tag)
        name = arena_format(checker->arena, "struct %s", spec->tag->text);
    Type *type = struct_open(checker->arena, name ? name : "struct {...}");
    bool is_sound = spec->fields.count > 0;
    if (!is_sound)
        ERROR_AT(checker, spec->words.first, "a struct needs at least one field");
    FOR_EACH (declaration, spec->fields) {
        const Type *specified = check_type(checker, (*declaration)->spec);
        FOR_EACH (field, (*declaration)->declarators)
            is_sound &= add_field(checker, type, *field, specified);
    }
    if (!is_sound)
        return &error_type;
    struct_close(checker->arena, type);
    check_packing(checker, type, spec->words.first);
    if (name && !checker->scope->function) {
        LIST_ADD(checker->arena, checker->program->structs, type);
        map_put(&checker->program->structs_by_name, name, type);
    }
    return type;
}

/* As gcc and clang do, an enum without negative values is unsigned. */
static const Type *check_enum(Checker *checker, const TypeNode *spec)
{
    int64_t value = 0;
    bool has_negative = false;
    FOR_EACH (member, spec->enumerators) {
        const DeclaratorNode *node = *member;
        Variable *enumerator = new_variable(checker, VARIABLE_GLOBAL, node->name, NULL);
        if (node->initializer)
            check_integer_constant(checker, node->initializer, "an enumerator", &value);
        if (value < INT_MIN || value > UINT_MAX) {
            ERROR_AT(checker, enumerator->name, "'%s' does not fit in 32 bits",
                     enumerator->name->text);
            value = 0;
        }
        has_negative |= value < 0;
        enumerator->is_const = enumerator->is_enumerator = true;
        enumerator->initializer = integer_expr(checker, enumerator->name,
                                               value > INT_MAX ? SCALAR_UINT : SCALAR_INT, value);
        enumerator->type = enumerator->initializer->type;
        declare_name(checker, enumerator);
        value++;
    }
    return scalar_type(has_negative ? SCALAR_INT : SCALAR_UINT);
}

/* A struct takes `typedef_name`, if there is one, as its own. */
static const Type *resolve(Checker *checker, const TypeNode *spec, const char *typedef_name)
{
    if (spec->kind == SPEC_WORDS)
        return check_words(checker, spec->words);
    if (spec->kind == SPEC_NAME)
        return check_type_name(checker, spec->words.first);
    if (!spec->has_body)
        return check_tag(checker, spec);
    const Type *type = spec->kind == SPEC_STRUCT ? check_struct(checker, spec, typedef_name)
                                                 : check_enum(checker, spec);
    if (spec->tag)
        declare_tag(checker, spec->tag, type);
    return type;
}

const Type *check_type(Checker *checker, const TypeNode *spec)
{
    return resolve(checker, spec, NULL);
}

Variable *check_declarator(Checker *checker, VariableKind kind, const DeclaratorNode *node,
                           const Type *specified)
{
    Variable *variable =
        new_variable(checker, kind, node->name, check_stars(checker, node, specified));
    variable->is_const = node->spec->is_const;
    variable->is_pointer = node->pointer != NULL;
    return variable;
}

static void check_unsized_array(Checker *checker, const DeclaratorNode *node, Variable *variable)
{
    const Type *element = check_dimensions(checker, node, variable->type, 1);
    variable->initializer = check_unsized_initializer(checker, node->initializer, element);
    variable->type = variable->initializer->type;
    declare_name(checker, variable);
}

static void check_variable(Checker *checker, const DeclaratorNode *node, Variable *variable)
{
    if (node->dimensions.count && !node->dimensions.items[0] && node->initializer &&
        node->initializer->kind == NODE_BRACES) {
        check_unsized_array(checker, node, variable);
        return;
    }
    variable->type = check_dimensions(checker, node, variable->type, 0);
    /* A local is in scope in its own initializer, as in C; a constant has no value there. */
    if (variable->kind == VARIABLE_LOCAL)
        declare_name(checker, variable);
    if (node->initializer) {
        Expr *initializer = check_initializer(checker, node->initializer, variable->type);
        int64_t value;
        if (variable->is_const && evaluate_integer(initializer, &value))
            initializer = integer_expr(checker, variable->name, variable->type->scalar, value);
        variable->initializer = initializer;
    } else if (variable->kind == VARIABLE_GLOBAL) {
        ERROR_AT(checker, variable->name, "kernels use '%s', so it needs a value here",
                 variable->name->text);
    }
    if (variable->kind == VARIABLE_GLOBAL)
        declare_name(checker, variable);
}

/* NULL for a variable of the host's, which kernels cannot see. */
static Variable *declare(Checker *checker, const DeclaratorNode *node, const Type *specified)
{
    const TypeNode *spec = node->spec;
    bool at_file_scope = !checker->scope->function;
    VariableKind kind = spec->is_typedef ? VARIABLE_TYPEDEF
                        : at_file_scope  ? VARIABLE_GLOBAL
                                         : VARIABLE_LOCAL;
    if (at_file_scope && node->pointer) {
        Variable *pointer = new_variable(checker, kind, node->name, &error_type);
        pointer->is_pointer = true; /* an error only if a kernel names it */
        declare_name(checker, pointer);
        return pointer;
    }
    if (kind == VARIABLE_GLOBAL && !spec->is_const)
        return NULL;
    if (kind == VARIABLE_LOCAL && spec->is_static && !spec->is_const)
        ERROR_AT(checker, node->name,
                 "'%s' cannot be static: a kernel keeps nothing between elements",
                 node->name->text);
    Variable *variable = check_declarator(checker, kind, node, specified);
    if (kind == VARIABLE_TYPEDEF) {
        variable->type = check_dimensions(checker, node, variable->type, 0);
        declare_name(checker, variable);
    } else {
        check_variable(checker, node, variable);
    }
    if (kind == VARIABLE_GLOBAL)
        LIST_ADD(checker->arena, checker->program->constants, variable);
    return variable;
}

VariableList check_declaration(Checker *checker, const StmtNode *declaration)
{
    const TypeNode *spec = declaration->spec;
    const char *name = NULL;
    FOR_EACH (node, declaration->declarators)
        if (spec->is_typedef && !name && !(*node)->pointer && !(*node)->dimensions.count)
            name = (*node)->name->text;
    const Type *specified = resolve(checker, spec, name);
    VariableList variables = {0};
    FOR_EACH (node, declaration->declarators) {
        Variable *variable = declare(checker, *node, specified);
        if (variable)
            LIST_ADD(checker->arena, variables, variable);
    }
    return variables;
}
