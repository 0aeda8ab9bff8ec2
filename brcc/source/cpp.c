#include "source/cpp.h"

#include <stdio.h>

#include "source/diagnostics.h"
#include "source/scratch.h"

static void add_guarded_include(Text *input, const Token *hash, const Token *last)
{
    const Token *header = hash + 2;
    size_t length = token_end_offset(last) - header->offset;
    const char *name = arena_strndup(input->arena, hash->file->text + header->offset, length);
    /* The built-ins are generic already, and this header's macros would hide them. */
    if (strcmp(name, "<tgmath.h>") == 0)
        name = "<math.h>";
    text_format(input, "#if __has_include(%s)\n", name);
    add_line_directive(input, hash->line, hash->path);
    text_format(input, "#include %s\n#else\n", name);
    text_format(input, "#pragma " MISSING_HEADER_PRAGMA " %d\n#endif", hash->line);
}

/* The main file, changed so that a missing header is skipped and lines keep their true numbers. */
static Text preprocessor_input(Arena *arena, const SourceFile *file)
{
    Text input = {.arena = arena};
    add_line_directive(&input, 1, file->path);
    size_t copied = 0;
    FOR_EACH (hash, file->tokens) {
        if (!hash->starts_line || !hash->in_directive || hash[1].starts_line)
            continue;
        const Token *last = last_token_of_line(hash);
        bool includes = token_is(hash + 1, "include") && last > hash + 1 &&
                        (last->kind == TOKEN_STRING || token_is(last, ">"));
        bool renumbers = token_is(hash + 1, "line") || hash[1].kind == TOKEN_NUMBER;
        /* The #line after an #include is lost in a skipped arm, so each arm's end has one too. */
        if (!includes && !renumbers && !token_is_one_of(hash + 1, "elif else endif"))
            continue;
        size_t end = includes || renumbers ? hash->offset : token_end_offset(last);
        text_add_bytes(&input, file->text + copied, end - copied);
        if (includes)
            add_guarded_include(&input, hash, last);
        add_line_directive(&input, last->line, file->path);
        copied = token_end_offset(last);
    }
    text_add(&input, file->text + copied);
    return input;
}

static Filter start(const Command *base, const char *flags, bool is_silent, const Text *input)
{
    Command command = {.arena = base->arena, .is_echoed = base->is_echoed, .is_silent = is_silent};
    command_add_all(&command, base->words);
    command_add_split(&command, flags);
    /* Unlike "-", this name keeps the current folder out of the search for headers. */
    command_add_split(&command, "-x c /dev/fd/0");
    return filter_start(&command, input);
}

static bool run(const Command *base, const char *flags, bool is_silent, const Text *input,
                Text *output)
{
    return filter_finish(start(base, flags, is_silent, input), output);
}

Filter start_preprocessor(Command compiler, const Text *input)
{
    return start(&compiler, "-E -dD", true, input);
}

/* Makes an empty header for each relative name in the make rule that `-M -MG` printed. */
static void make_stand_ins(Scratch *scratch, const char *rule)
{
    Command names = {.arena = scratch->arena};
    command_add_split(&names, rule);
    FOR_EACH (name, names.words) {
        if (**name == '/' || strstr(*name, ".."))
            continue;
        FILE *header = fopen(scratch_path(scratch, *name), "w");
        if (header)
            fclose(header);
    }
}

/* What the main file includes may lack a header too. The stand-ins are searched last. */
static bool run_with_stand_ins(Command compiler, const Text *input, Text *output)
{
    Scratch scratch;
    if (!scratch_open(compiler.arena, &scratch))
        return false;
    Text rule = {.arena = compiler.arena};
    if (run(&compiler, "-M -MG", true, input, &rule))
        make_stand_ins(&scratch, text_string(&rule));
    command_add(&compiler, "-idirafter");
    command_add(&compiler, scratch.folder);
    bool succeeded = run(&compiler, "-E -dD", false, input, output);
    scratch_remove(&scratch);
    return succeeded;
}

bool run_preprocessor(Command compiler, const SourceFile *file, Text *output, bool *used_stand_ins)
{
    const char *folder = folder_of(compiler.arena, file->path);
    command_add(&compiler, "-iquote");
    command_add(&compiler, *folder ? folder : ".");
    /* Warnings are left to the C compiler, and what Brook's own headers declare is built in. */
    command_add_split(&compiler, "-w -DBROOK_BROOK_H -DBROOK_VECTORS_H -DBRT_IN_BRCC");
    Text input = preprocessor_input(compiler.arena, file);
    bool succeeded = run(&compiler, "-E -dD", true, &input, output);
    *used_stand_ins = !succeeded && output->length <= MAX_SOURCE_BYTES;
    if (*used_stand_ins) {
        *output = (Text){.arena = output->arena};
        succeeded = run_with_stand_ins(compiler, &input, output);
    }
    if (output->length > MAX_SOURCE_BYTES)
        complain("'%s' is too large with its headers and macros: the most is %d MiB", file->path,
                 MAX_SOURCE_BYTES >> 20);
    return succeeded;
}
