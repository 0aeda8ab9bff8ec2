#include "source/cpp.h"

#include <stdio.h>

#include "base/path.h"
#include "source/diagnostics.h"
#include "source/scratch.h"

typedef struct Input {
    const SourceFile *file;
    Text text;
    size_t copied; /* of the file */
} Input;

static void add_guarded_include(Input *input, const Directive *include)
{
    Text *text = &input->text;
    size_t start = include->operand.offset, length = token_end_offset(&include->last) - start;
    const char *name = arena_strndup(text->arena, input->file->text + start, length);
    /* The built-ins are generic already, and this header's macros would hide them. */
    if (strcmp(name, "<tgmath.h>") == 0)
        name = "<math.h>";
    text_format(text, "#if __has_include(%s)\n", name);
    add_line_directive(text, include->hash.line, input->file->path);
    text_format(text, "#include %s\n#else\n", name);
    text_format(text, "#pragma " MISSING_HEADER_PRAGMA " %d\n#endif", include->hash.line);
}

static void adapt_directive(void *context, const Directive *directive)
{
    Input *input = context;
    const Token *name = &directive->name, *last = &directive->last;
    if (directive->count < 2)
        return;
    bool includes = token_is(name, "include") && directive->count > 2 &&
                    (last->kind == TOKEN_STRING || token_is(last, ">"));
    bool renumbers = token_is(name, "line") || name->kind == TOKEN_NUMBER;
    /* The #line after an #include is lost in a skipped arm, so each arm's end has one too. */
    if (!includes && !renumbers && !token_is_one_of(name, "elif else endif"))
        return;
    size_t end = includes || renumbers ? directive->hash.offset : token_end_offset(last);
    text_add_bytes(&input->text, input->file->text + input->copied, end - input->copied);
    if (includes)
        add_guarded_include(input, directive);
    add_line_directive(&input->text, last->line + splices_in(input->file, last), input->file->path);
    input->copied = token_end_offset(last);
}

/* The main file, changed so that a missing header is skipped and lines keep their true numbers. */
static Text preprocessor_input(Arena *arena, const SourceFile *file)
{
    Input input = {file, {.arena = arena}, 0};
    add_line_directive(&input.text, 1, file->path);
    count_tokens(file->text, file->length, (TokenVisitor){&input, adapt_directive, NULL});
    text_add(&input.text, file->text + input.copied);
    return input.text;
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

static FilterEnd run(const Command *base, const char *flags, bool is_silent, const Text *input,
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
static FilterEnd run_with_stand_ins(Command compiler, const Text *input, Text *output)
{
    Scratch scratch;
    if (!scratch_open(compiler.arena, &scratch))
        return FILTER_FAILED;
    Text rule = {.arena = compiler.arena};
    if (run(&compiler, "-M -MG", true, input, &rule) == FILTER_SUCCEEDED)
        make_stand_ins(&scratch, text_string(&rule));
    command_add(&compiler, "-idirafter");
    command_add(&compiler, scratch.folder);
    FilterEnd end = run(&compiler, "-E -dD", false, input, output);
    scratch_remove(&scratch);
    return end;
}

static bool explain(FilterEnd end, const char *path)
{
    if (end == FILTER_PRINTED_TOO_MUCH)
        return complain_of_size(path, MAX_SOURCE_BYTES >> 20, "MiB");
    if (end == FILTER_RAN_OUT_OF_TIME)
        return complain("the headers and macros of '%s' take the C preprocessor too long; if "
                        "that is meant, set a limit of your own, as with 'ulimit -t 600'",
                        path);
    if (end == FILTER_RAN_OUT_OF_MEMORY)
        return complain("the headers and macros of '%s' take the C preprocessor too much memory; "
                        "if that is meant, set a limit of your own, as with 'ulimit -d 4000000'",
                        path);
    return end == FILTER_SUCCEEDED;
}

bool complain_of_size(const char *path, int most, const char *unit)
{
    return complain("'%s' is too large with its headers and macros: the most is %d %s", path, most,
                    unit);
}

bool run_preprocessor(Command compiler, const SourceFile *file, Text *output, bool *used_stand_ins)
{
    const char *folder = folder_of(compiler.arena, file->path);
    command_add(&compiler, "-iquote");
    command_add(&compiler, *folder ? folder : ".");
    /* Warnings are left to the C compiler, and what Brook's own headers declare is built in. */
    command_add_split(&compiler, "-w -DBROOK_BROOK_H -DBROOK_VECTORS_H -DBRT_IN_BRCC");
    Text input = preprocessor_input(compiler.arena, file);
    FilterEnd end = run(&compiler, "-E -dD", true, &input, output);
    *used_stand_ins = end == FILTER_FAILED;
    if (*used_stand_ins) {
        *output = (Text){.arena = output->arena};
        end = run_with_stand_ins(compiler, &input, output);
    }
    return explain(end, file->path);
}

const char *path_in_line_marker(Arena *arena, const char *quoted)
{
    char *path = arena_alloc(arena, strlen(quoted)), *end = path;
    for (const char *at = quoted + 1; at[1]; at++) {
        if (*at != '\\') {
            *end++ = *at;
        } else if (strspn(++at, "01234567") >= 3) {
            *end++ = (char)((at[0] - '0') << 6 | (at[1] - '0') << 3 | (at[2] - '0'));
            at += 2;
        } else {
            *end++ = (char)(*at == 'n' ? '\n' : *at == 't' ? '\t' : *at);
        }
    }
    return path;
}
