/* Rewrites a declaration that holds streams, in place and on the same lines:
 *
 *     float a<h, w>, x;
 *     brt_stream a BRT_SCOPED = BRT_STREAM(a, float, (h, w)); float x;
 */
#include "host/rewriter.h"

#include "check/leaves.h"

bool holds_same(const Host *host, const Type *a, const Type *b)
{
    return a == b || (a->kind == TYPE_STRUCT && b->kind == TYPE_STRUCT &&
                      strcmp(spell_leaves(host->arena, a), spell_leaves(host->arena, b)) == 0);
}

/* The struct that a stream holds, where no kernel of this file has named it. */
static const Type *find_host_struct(Host *host, const Specifiers *specifiers)
{
    const Type *type = map_get(&host->structs, specifiers->spelling);
    if (!type) {
        bool is_tag = token_is(specifiers->name, "struct");
        const Token *name = specifiers->name + is_tag;
        type = find_macro(host, name->text)
                   ? NULL
                   : read_host_struct(host->arena, &host->outline, name, is_tag);
        map_put(&host->structs, specifiers->spelling, (void *)(type ? type : &error_type));
    }
    return type == &error_type ? NULL : type;
}

/* The macro that makes a stream, up to the stream's name. */
static const char *creator(const Host *host, const Specifiers *specifiers)
{
    const Type *type = specifiers->type;
    if (type && type->kind == TYPE_VECTOR)
        return "BRT_STREAM(";
    if (!type || !specifiers->first->is_live)
        return arena_format(host->arena, "BRT_STRUCT_STREAM(BRT_LAYOUT_OF(%s), ",
                            specifiers->spelling);
    return arena_format(host->arena, "BRT_STRUCT_STREAM(BRT_LEAVES(%s, %d, \"%s\"), ",
                        specifiers->spelling, type->size, spell_leaves(host->arena, type));
}

static bool has_storage(const Declaration *declaration, const char *words)
{
    const Token *storage = declaration->specifiers.storage;
    return storage && token_is_one_of(storage, words);
}

/* As written: a macro may stand for several extents. */
static int rank_of(const Declarator *stream)
{
    int rank = stream->shape + 1 < stream->shape_end;
    for (const Token *token = stream->shape + 1; token < stream->shape_end; token = skip(token))
        rank += token_is(token, ",");
    return rank;
}

static bool lacks_an_extent(const Declarator *stream)
{
    for (const Token *token = stream->shape + 1; token < stream->shape_end; token = skip(token))
        if (token_is(token, ",") && (token - 1 == stream->shape || token + 1 == stream->shape_end ||
                                     token_is(token + 1, ",")))
            return true;
    return false;
}

/* Whether the stream's initialiser is `iter(low, high)`. */
static bool has_bounds(const Declarator *stream)
{
    const Token *word = stream->initializer ? stream->initializer + 1 : NULL;
    return word && token_is(word, "iter") && token_is(word + 1, "(") &&
           skip(word + 1) == stream->end && count_items(word + 1) == 2;
}

/* A parameter, a pointer and an extern stream name a stream that is made elsewhere. */
static bool only_refers(const Declaration *declaration, const Declarator *stream)
{
    return declaration->context == IN_PARAMETERS || stream->pointers > 0 ||
           has_storage(declaration, "extern");
}

static const char *fault_in_form(const Declaration *declaration, const Declarator *stream)
{
    if (has_storage(declaration, "typedef"))
        return "a typedef cannot name a stream; name its element type instead";
    if (stream->parameters)
        return "a function cannot return a stream; pass it a pointer, as in 'float (*p)<>'";
    if (stream->pointers && !stream->is_grouped)
        return "a stream cannot hold pointers; a pointer to a stream is written 'float (*p)<>'";
    if (stream->arrays && !stream->pointers)
        return "there are no arrays of streams; add a dimension, or use an array of pointers";
    if (declaration->context == IN_STRUCT && !stream->pointers)
        return "a struct cannot hold a stream, only a pointer to one";
    if (strcmp(declaration->specifiers.spelling, "void") == 0)
        return "a stream cannot hold void";
    return NULL;
}

static const char *fault_in_creation(const Declaration *declaration, const Declarator *stream)
{
    int rank = rank_of(stream);
    if (!stream->name)
        return "a stream needs a name";
    if (has_storage(declaration, "register _Thread_local __thread"))
        return "a stream cannot have this storage class";
    if (rank > MAX_RANK)
        return "a stream has at most 4 dimensions";
    if (lacks_an_extent(stream))
        return "one of this stream's extents is missing";
    if (rank == 0 && !stream->initializer)
        return "a stream needs its extents, as in '<100>', or another stream as its initialiser";
    if (rank == 0)
        return has_bounds(stream) ? "an iterator needs its extents, as in '<100>'" : NULL;
    if (declaration->specifiers.iter)
        return has_bounds(stream) ? NULL : "an iterator needs its bounds: '= iter(low, high)'";
    if (has_bounds(stream))
        return "an iterator is declared with 'iter' before its type";
    return stream->initializer ? "a stream with extents has no initialiser; use streamRead" : NULL;
}

static bool check_stream(Host *host, const Declaration *declaration, const Declarator *stream)
{
    const char *fault = fault_in_form(declaration, stream);
    if (!fault && !only_refers(declaration, stream))
        fault = fault_in_creation(declaration, stream);
    if (fault)
        HOST_ERROR(host, stream->name ? stream->name : stream->shape, "%s", fault);
    return !fault;
}

/* Turns the shape and initialiser into an expression with a new count, after `opening`. */
static void rewrite_creation(Host *host, const Declaration *declaration, const Declarator *stream,
                             const char *opening)
{
    if (stream->initializer)
        replace(host, stream->initializer, "");
    if (rank_of(stream) == 0) {
        replace(host, stream->shape, arena_format(host->arena, "%sBRT_ALIAS(", opening));
        replace(host, stream->shape_end, "");
        insert_after(host, stream->end - 1, ")");
        return;
    }
    replace(host, stream->shape,
            arena_format(host->arena, "%s%s%s, %s, (", opening,
                         stream->initializer ? "BRT_ITERATOR("
                                             : creator(host, &declaration->specifiers),
                         stream->name->text, declaration->specifiers.spelling));
    replace(host, stream->shape_end, stream->initializer ? ")," : "))");
    if (stream->initializer) {
        erase(host, stream->initializer + 1, stream->initializer + 3);
        shield_arguments(host, stream->initializer + 2);
    }
}

static void rewrite_stream(Host *host, const Declaration *declaration, const Declarator *stream)
{
    if (only_refers(declaration, stream)) {
        erase(host, stream->shape, stream->shape_end);
        replace(host, stream->shape_end, stream->shape_end == stream->initializer ? "=" : "");
        return;
    }
    const Token *last = stream->initializer ? stream->end - 1 : stream->shape_end;
    erase(host, last + 1, stream->end);
    if (host->scope_depth > 0 && !has_storage(declaration, "static")) {
        rewrite_creation(host, declaration, stream, " BRT_SCOPED = ");
        return;
    }
    const char *when = host->scope_depth > 0 ? "ONCE" : "AT_START";
    insert_after(host, last, ")");
    rewrite_creation(host, declaration, stream,
                     arena_format(host->arena, "; BRT_CREATE_%s(%s, ", when, stream->name->text));
}

/* A struct that the declaration defines is named again for each declarator, so it needs a tag. */
static void ensure_tag(Host *host, Specifiers *specifiers)
{
    if (!specifiers->body || strchr(specifiers->spelling, ' '))
        return;
    const char *tag = arena_format(host->arena, "brt_tag_%d", ++host->names_made);
    insert_before(host, specifiers->body, arena_format(host->arena, "%s ", tag));
    specifiers->spelling = arena_format(host->arena, "%s %s", specifiers->spelling, tag);
}

static const char *specifiers_for(Host *host, const Declaration *declaration,
                                  const Declarator *declarator)
{
    const Specifiers *specifiers = &declaration->specifiers;
    Text text = {.arena = host->arena};
    if (!declarator->shape && !specifiers->body) {
        add_spelling(&text, specifiers->first + (specifiers->first == specifiers->iter),
                     specifiers->end);
    } else {
        /* A handle's address is taken. */
        if (specifiers->storage && !(declarator->shape && has_storage(declaration, "register")))
            text_format(&text, "%s ", specifiers->storage->text);
        text_add(&text, declarator->shape ? "brt_stream" : specifiers->spelling);
    }
    return text_string(&text);
}

static void rewrite_specifiers(Host *host, const Declaration *declaration)
{
    const Specifiers *specifiers = &declaration->specifiers;
    const char *handle = specifiers_for(host, declaration, declaration->declarators.items);
    if (!specifiers->body) {
        erase(host, specifiers->first, specifiers->end);
        replace(host, specifiers->end - 1, handle);
        return;
    }
    for (const Token *token = specifiers->first; token < specifiers->body; token++)
        if (token == specifiers->storage || token_is_one_of(token, "const volatile"))
            replace(host, token, "");
    insert_after(host, specifiers->end - 1, arena_format(host->arena, "; %s", handle));
}

void rewrite_stream_declaration(Host *host, Declaration *declaration)
{
    bool is_sound = true;
    FOR_EACH (declarator, declaration->declarators)
        if (declarator->shape)
            is_sound &= check_stream(host, declaration, declarator);
    if (!is_sound)
        return;

    Specifiers *specifiers = &declaration->specifiers;
    if (specifiers->name && !specifiers->type)
        specifiers->type = find_host_struct(host, specifiers);
    ensure_tag(host, specifiers);
    FOR_EACH (declarator, declaration->declarators) {
        if (declarator > declaration->declarators.items) {
            const char *separator =
                declaration->context == IN_FOR
                    ? arena_format(host->arena, " BRT_THEN_DECLARE(brt_once_%d)",
                                   ++host->names_made)
                    : ";";
            const Token *comma = declarator->first - 1;
            const char *space = token_end_offset(comma) == declarator->first->offset ? " " : "";
            replace(host, comma,
                    arena_format(host->arena, "%s %s%s", separator,
                                 specifiers_for(host, declaration, declarator), space));
        } else if (declarator->shape) {
            rewrite_specifiers(host, declaration);
        }
        if (declarator->shape)
            rewrite_stream(host, declaration, declarator);
    }
}
