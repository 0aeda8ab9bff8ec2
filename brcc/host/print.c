/* Prints the user's text with its edits. An included file that has edits takes the place of its
 * #include, and so does every file on the way to it. */
#include <sys/stat.h>

#include "base/path.h"
#include "host/rewriter.h"

typedef struct FilePrinter {
    Host *host;
    Text *output;
    StringList inlined; /* paths */
} FilePrinter;

/* The name in an #include, or NULL if a macro gives it. */
static const char *header_name(Arena *arena, const Token *hash)
{
    const Token *first = hash + 2, *last = last_token_of_line(hash);
    if (last < first || !(first->kind == TOKEN_STRING || (token_is(first, "<") && last > first)))
        return NULL;
    return arena_strndup(arena, hash->file->text + first->offset + 1,
                         token_end_offset(last) - first->offset - 2);
}

/* The path of a quoted header that lies beside the file that includes it, or NULL. */
static const char *path_beside(Arena *arena, const Token *hash, const char *name)
{
    const char *path = arena_format(arena, "%s%s", folder_of(arena, hash->path), name);
    struct stat status;
    return hash[2].kind == TOKEN_STRING && stat(path, &status) == 0 ? path : NULL;
}

static bool ends_with_name(const char *path, const char *name)
{
    size_t length = strlen(path), name_length = strlen(name);
    return length > name_length && path[length - name_length - 1] == '/' &&
           strcmp(path + length - name_length, name) == 0;
}

/* The preprocessor passed over this #include, but the C compiler does not know an inlined file. */
static bool repeats_inlined_file(const FilePrinter *printer, const Token *hash)
{
    const char *name = header_name(printer->host->arena, hash);
    if (!name || printer->inlined.count == 0)
        return false;
    const char *beside = path_beside(printer->host->arena, hash, name);
    FOR_EACH (path, printer->inlined)
        if (beside ? is_same_file(*path, beside)
                   : hash[2].kind == TOKEN_STRING && ends_with_name(*path, name))
            return true;
    return false;
}

static void erase_directive(Host *host, const Token *hash)
{
    for (const Token *token = last_token_of_line(hash); token >= hash; token--)
        replace(host, token, "");
}

/* Decides whether a file is inlined, which its includes may bring about. */
static bool plan_inlining(FilePrinter *printer, const SourceFile *file)
{
    Host *host = printer->host;
    const bool *has_changes = &host->files[file->index].has_changes;
    bool had_changes = *has_changes;
    if (had_changes)
        LIST_ADD(host->arena, printer->inlined, file->path);
    FOR_EACH (hash, file->tokens) {
        const Edit *edit = edit_of(host, hash);
        if (!starts_directive(hash, "include include_next") || edit->is_removed)
            continue;
        if (edit->enters ? plan_inlining(printer, edit->enters)
                         : repeats_inlined_file(printer, hash))
            erase_directive(host, hash);
    }
    if (*has_changes && !had_changes)
        LIST_ADD(host->arena, printer->inlined, file->path);
    return *has_changes;
}

static void print_file(FilePrinter *printer, const SourceFile *file, const char *folder);

/* Line markers, unlike #line, tell the compiler that the text is a header's. */
static void add_line_marker(Text *output, int line, const char *path, int flag)
{
    text_format(output, "\n# %d ", line);
    text_add_quoted(output, path, strlen(path));
    text_format(output, " %d\n", flag);
}

/* `folder` leads from where the C compiler looks for headers to the file that holds the directive.
 */
static void print_include(FilePrinter *printer, const Token *hash, const char *folder)
{
    Arena *arena = printer->host->arena;
    const char *name = header_name(arena, hash);
    bool is_beside = name && name[0] != '/' && path_beside(arena, hash, name);
    const char *path = is_beside ? arena_format(arena, "%s%s", folder, name) : name;
    const Edit *edit = edit_of(printer->host, hash);
    if (edit->enters && edit->replacement) {
        add_line_marker(printer->output, 1, edit->enters->path, 1);
        print_file(printer, edit->enters, folder_of(arena, path ? path : edit->enters->path));
        add_line_marker(printer->output, hash->line, hash->path, 2);
    } else if (is_beside && !edit->replacement) {
        replace(printer->host, hash + 2, arena_format(arena, "\"%s\"", path));
    }
}

/* Erased tokens leave no blanks behind, but lines keep their numbers. */
static void print_gap(FilePrinter *printer, const Token *token, size_t start)
{
    const char *gap = token->file->text + start;
    size_t length = token->offset - start;
    if (token > token->file->tokens.items) {
        const Edit *edit = edit_of(printer->host, token), *earlier = edit - 1;
        if (edit->is_removed && earlier->is_removed && !earlier->after)
            return;
        bool follows_erased = earlier->replacement && !*earlier->replacement && !earlier->after;
        if (follows_erased && strspn(gap, " \t") >= length && token->kind != TOKEN_NAME)
            return;
    }
    text_add_bytes(printer->output, gap, length);
}

/* As it was written, with any digraph or splice. Lines keep their numbers. */
static void print_token(Text *output, const Token *token, const char *replacement)
{
    if (!replacement) {
        text_add_bytes(output, token->file->text + token->offset, (size_t)token->length);
        return;
    }
    text_add(output, replacement);
    for (int i = splices_in(token->file, token); i > 0; i--)
        text_add(output, "\\\n");
}

static void print_file(FilePrinter *printer, const SourceFile *file, const char *folder)
{
    size_t printed = 0;
    FOR_EACH (token, file->tokens) {
        const Edit *edit = edit_of(printer->host, token);
        print_gap(printer, token, printed);
        text_add(printer->output, edit->before ? edit->before : "");
        if (starts_directive(token, "include include_next") && !edit->is_removed)
            print_include(printer, token, folder);
        else if (file->parent && starts_directive(token, "pragma") && token_is(token + 2, "once"))
            erase_directive(printer->host, token);

        if (!edit->is_removed)
            print_token(printer->output, token, edit->replacement);
        text_add(printer->output, edit->after ? edit->after : "");
        printed = token_end_offset(token);
    }
}

void print_edited_tokens(Host *host, Text *output, const Token *first, const Token *end)
{
    FilePrinter printer = {.host = host, .output = output};
    for (const Token *token = first; token < end; token++) {
        const Edit *edit = edit_of(host, token);
        print_gap(&printer, token, token_end_offset(token - 1));
        text_add(output, edit->before ? edit->before : "");
        print_token(output, token, edit->replacement);
        text_add(output, edit->after ? edit->after : "");
    }
}

void plan_includes(Host *host)
{
    plan_inlining(&(FilePrinter){.host = host}, host->unit->files.items[0]);
}

const char *include_line_for(const Host *host, const SourceFile *file)
{
    const Token *hash = host->files[file->index].include;
    const char *name = hash ? header_name(host->arena, hash) : NULL;
    if (name && hash[2].kind != TOKEN_STRING)
        return arena_format(host->arena, "#include <%s>\n", name);
    const char *top = folder_of(host->arena, host->unit->files.items[0]->path);
    const char *path = name ? path_beside(host->arena, hash, name) : file->path;
    if (path && strncmp(path, top, strlen(top)) == 0 && (*top || path[0] != '/'))
        path = arena_format(host->arena, "%s%s", host->way_to_source, path + strlen(top));
    return arena_format(host->arena, "#include \"%s\"\n", path ? path : name);
}

void print_edited_text(Host *host, Text *output)
{
    const SourceFile *file = host->unit->files.items[0];
    add_line_directive(output, 1, file->path);
    print_file(&(FilePrinter){.host = host, .output = output}, file, host->way_to_source);
    text_add(output, "\n");
}
