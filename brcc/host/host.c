/* The order of the host rewriter's steps. */
#include "host/rewriter.h"

static void prepare_edits(Host *host)
{
    host->files = NEW_ARRAY(host->arena, FileEdits, host->unit->files.count);
    FOR_EACH (item, host->unit->files) {
        const SourceFile *file = *item;
        host->files[file->index] =
            (FileEdits){NEW_ARRAY(host->arena, Edit, file->tokens.count), file->had_control_z};
        if (!file->text || !file->parent || !file->parent->text)
            continue;
        const Token *hash = first_token_from_line(file->parent, file->included_at + 1);
        while (hash > file->parent->tokens.items && !(--hash)->starts_line)
            continue;
        if (starts_directive(hash, "include include_next"))
            edit_of(host, hash)->enters = file;
    }
}

Host *rewrite_host(Arena *arena, Diagnostics *diagnostics, const Unit *unit, const Program *program)
{
    Host *host = NEW(arena, Host);
    *host = (Host){
        .arena = arena,
        .diagnostics = diagnostics,
        .unit = unit,
        .program = program,
        .outline = outline_tokens(arena, unit->tokens.items),
        .kernels = {.arena = arena},
        .macro_bodies = {.arena = arena},
        .symbols = {.arena = arena},
        .labels = {.arena = arena},
    };
    prepare_edits(host);
    replace_kernels(host);
    walk_sequence(host, sequence_host_code(host));
    return host;
}
