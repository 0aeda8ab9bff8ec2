/* Reads the preprocessor's output: line markers, macro definitions and tokens. */
#include <stdlib.h>

#include "source/cpp.h"
#include "source/measure.h"
#include "source/unit.h"

typedef struct Reader {
    Arena *arena;
    Diagnostics *diagnostics;
    Unit *unit;
    const char *output;
    SourceFile *file;
    const char *path; /* differs from the file's after a #line */
    int line_shift;   /* from a line of the output to the line that it stands for */
    int packing;
    bool has_ndebug;
    LIST(int) saved_packings;
    bool forbids_contraction;
    LIST(bool) outer_contractions; /* as it was at each open brace */
    /* The user's files together. A header counts each time that it is entered. */
    size_t bytes;
    int tokens;
} Reader;

static bool load_header(Reader *reader, SourceFile *header)
{
    const char *source = reader->unit->files.items[0]->path;
    reader->bytes += size_of_file(header->path);
    if (reader->bytes > MAX_SOURCE_BYTES)
        return refuse_for_size(reader->diagnostics, source, MAX_SOURCE_BYTES >> 20, "MiB");
    if (!source_file_read(reader->arena, reader->diagnostics, header))
        return false;
    reader->tokens += header->survey.count;
    if (reader->tokens > MAX_TOKENS)
        return refuse_for_size(reader->diagnostics, source, MAX_TOKENS, "tokens");
    source_file_scan(reader->arena, header);
    return true;
}

static bool enter_file(Reader *reader, const char *path, bool in_system_folder)
{
    /* A library of kernels is Brook source wherever it is installed. */
    const char *suffix = strrchr(path, '.');
    bool is_system = in_system_folder && !(suffix && strcmp(suffix, ".brh") == 0);
    SourceFile *file = NEW(reader->arena, SourceFile);
    *file = (SourceFile){.path = path,
                         .index = reader->unit->files.count,
                         .parent = reader->file,
                         .is_system = is_system,
                         .is_stand_in = strstr(path, "/" STAND_IN_FOLDER "/") != NULL};
    LIST_ADD(reader->arena, reader->unit->files, file);
    reader->file = file;
    return is_system || !is_real_path(path) || load_header(reader, file);
}

/* # LINE "PATH" FLAGS, where flag 1 enters a file, 2 returns to one, and 3 marks a system header.
 */
static bool read_line_marker(Reader *reader, const Token *hash)
{
    int line = (int)strtol(hash[1].text, NULL, 10);
    reader->line_shift = line - (hash->line + 1);
    reader->path = path_in_line_marker(reader->arena, hash[2].text);
    const Token *flag = hash + 3;
    if (flag->starts_line)
        return true;
    if (token_is(flag, "1"))
        return enter_file(reader, reader->path, !flag[1].starts_line && token_is(flag + 1, "3"));
    if (token_is(flag, "2") && reader->file->parent) {
        reader->file->included_at = line - 1;
        reader->file = reader->file->parent;
    }
    return true;
}

static const Token *raw_directive(const Reader *reader, int line, const char *names)
{
    if (!reader->file->text || strcmp(reader->path, reader->file->path) != 0)
        return NULL;
    const Token *hash = first_token_from_line(reader->file, line);
    return starts_directive(hash, names) ? hash : NULL;
}

static void link_macro(Macro *macro, const Macro *earlier)
{
    macro->earlier = earlier;
    macro->far_back = earlier ? earlier : macro;
    if (!earlier)
        return;
    macro->count = earlier->count + 1;
    const Macro *far = earlier->far_back;
    if (earlier->count - far->count == far->count - far->far_back->count)
        macro->far_back = far->far_back;
}

static void read_macro(Reader *reader, const Token *hash)
{
    /* The unit's tokens will overwrite these. */
    hash = arena_copy(reader->arena, hash,
                      (size_t)(last_token_of_line(hash) + 2 - hash) * sizeof *hash);
    const Token *name = hash + 2, *body = name + 1, *last = last_token_of_line(hash);
    bool has_parameters = token_is(body, "(") && body->offset == token_end_offset(name);
    while (has_parameters && body <= last && !token_is(body - 1, ")"))
        body++;
    Macro *macro = NEW(reader->arena, Macro);
    *macro = (Macro){
        .position = reader->unit->tokens.count,
        .is_defined = token_is(hash + 1, "define"),
        .has_parameters = has_parameters,
        .is_system = reader->file->is_system || strcmp(reader->path, "<built-in>") == 0,
        .file = reader->file,
        .body = {body, last},
        .is_given = !is_real_path(reader->path),
        .definition = reader->output + token_end_offset(name),
        .definition_length = token_end_offset(last) - token_end_offset(name),
        .directive = raw_directive(reader, hash->line + reader->line_shift, "define"),
    };
    const Macro *earlier = map_get(&reader->unit->macros, name->text);
    if (earlier && !earlier->is_defined && !macro->is_defined)
        return;
    link_macro(macro, earlier);
    map_put(&reader->unit->macros, name->text, macro);
    if (token_is(name, "NDEBUG"))
        reader->has_ndebug = macro->is_defined;
}

/* #pragma pack(), (N), (push), (push, N) or (pop) */
static void read_packing(Reader *reader, const Token *hash)
{
    for (const Token *word = hash + 3; !word->starts_line; word++) {
        if (token_is(word, "push"))
            LIST_ADD(reader->arena, reader->saved_packings, reader->packing);
        else if (token_is(word, "pop") && reader->saved_packings.count)
            reader->packing = reader->saved_packings.items[--reader->saved_packings.count];
        else if (word->kind == TOKEN_NUMBER || (token_is(word, ")") && token_is(word - 1, "(")))
            reader->packing = (int)strtol(word->text, NULL, 0);
    }
}

static bool read_directive(Reader *reader, const Token *hash)
{
    if (last_token_of_line(hash) < hash + 2)
        return true;
    if (hash[1].kind == TOKEN_NUMBER && hash[2].kind == TOKEN_STRING)
        return read_line_marker(reader, hash);
    if (starts_directive(hash, "define undef")) {
        read_macro(reader, hash);
    } else if (token_is(hash + 2, "pack")) {
        read_packing(reader, hash);
    } else if (token_is(hash + 2, "STDC") && token_is(hash + 3, "FP_CONTRACT")) {
        reader->forbids_contraction = token_is(hash + 4, "OFF");
    } else if (token_is(hash + 2, MISSING_HEADER_PRAGMA)) {
        const Token *include =
            raw_directive(reader, (int)strtol(hash[3].text, NULL, 10), "include");
        reader->unit->lacks_headers = true;
        if (include)
            LIST_ADD(reader->arena, reader->unit->missing_includes, include + 2);
    }
    return true;
}

/* The pragma lasts to the end of the block that it stands in. */
static bool follow_contraction(Reader *reader, const Token *token)
{
    if (token_is(token, "{"))
        LIST_ADD(reader->arena, reader->outer_contractions, reader->forbids_contraction);
    else if (token_is(token, "}") && reader->outer_contractions.count)
        reader->forbids_contraction =
            reader->outer_contractions.items[--reader->outer_contractions.count];
    return reader->forbids_contraction;
}

/* The unit's tokens take the place of the output's, closing the gaps that directives leave. */
static bool read_output(Reader *reader, TokenList output)
{
    TokenList *tokens = &reader->unit->tokens;
    tokens->items = output.items;
    FOR_EACH (token, output) {
        if (token->in_directive) {
            if (token->starts_line && !read_directive(reader, token))
                return false;
            continue;
        }
        Token *kept = &tokens->items[tokens->count++];
        *kept = *token;
        kept->path = reader->path;
        kept->line += reader->line_shift;
        kept->packing = (unsigned char)reader->packing;
        kept->is_under_ndebug = reader->has_ndebug;
        kept->forbids_contraction = follow_contraction(reader, kept);
        kept->file = reader->file;
        kept->in_system_header = reader->file->is_system;
    }
    return true;
}

Unit *read_preprocessed(Arena *arena, Diagnostics *diagnostics, SourceFile *file,
                        const Text *output)
{
    Survey survey;
    if (!measure_preprocessed(diagnostics, file, output, &survey))
        return NULL;
    if (file->text)
        source_file_scan(arena, file);
    Unit *unit = NEW(arena, Unit);
    unit->macros.arena = arena;
    LIST_ADD(arena, unit->files, file);
    Reader reader = {.arena = arena,
                     .diagnostics = diagnostics,
                     .unit = unit,
                     .output = text_string(output),
                     .file = file,
                     .path = file->path,
                     .bytes = file->length,
                     .tokens = file->survey.count};
    TokenList tokens = scan_tokens(arena, text_string(output), output->length, survey);
    return read_output(&reader, tokens) ? unit : NULL;
}

Unit *preprocess(Arena *arena, Diagnostics *diagnostics, const char *path, Command preprocessor)
{
    SourceFile *file = NEW(arena, SourceFile);
    file->path = path;
    Text output = {.arena = arena};
    bool used_stand_ins;
    if (!source_file_read(arena, diagnostics, file) ||
        !run_preprocessor(diagnostics, preprocessor, file, &output, &used_stand_ins))
        return NULL;
    Unit *unit = read_preprocessed(arena, diagnostics, file, &output);
    if (!unit)
        return NULL;
    unit->lacks_headers |= used_stand_ins;
    align_tokens(arena, unit);
    return unit;
}
