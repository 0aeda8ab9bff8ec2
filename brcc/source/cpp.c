#include "source/cpp.h"

#include <stdio.h>

#include "base/path.h"
#include "source/measure.h"
#include "source/scratch.h"

enum {
    MIB = 1 << 20,
    LARGE_SOURCE = 8 * MIB,
    LONGEST_LINE = 100000, /* tokens */
    /* gcc holds 24 bytes for each token of a line, and a token may be one byte. */
    MEMORY_PER_BYTE = 32,
};

typedef struct Input {
    const SourceFile *file;
    Text text;
    size_t copied; /* of the file */
    int tokens_in_line;
    size_t largest_header; /* of those that lie beside the file */
} Input;

static void copy_up_to(Input *input, size_t end)
{
    text_add_bytes(&input->text, input->file->text + input->copied, end - input->copied);
    input->copied = end;
}

static void note_size(Input *input, const char *quoted)
{
    Arena *arena = input->text.arena;
    size_t size = size_of_file(arena_format(arena, "%s%.*s", folder_of(arena, input->file->path),
                                            (int)strlen(quoted) - 2, quoted + 1));
    input->largest_header = size > input->largest_header ? size : input->largest_header;
}

static void add_guarded_include(Input *input, const Directive *include)
{
    Text *text = &input->text;
    size_t start = include->operand.offset, length = token_end_offset(&include->last) - start;
    const char *name = arena_strndup(text->arena, input->file->text + start, length);
    /* The built-ins are generic already, and this header's macros would hide them. */
    if (strcmp(name, "<tgmath.h>") == 0)
        name = "<math.h>";
    if (name[0] == '"')
        note_size(input, name);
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
    if (!includes && !renumbers && !token_is_one_of(name, "elif elifdef elifndef else endif"))
        return;
    copy_up_to(input, includes || renumbers ? directive->hash.offset : token_end_offset(last));
    if (includes)
        add_guarded_include(input, directive);
    add_line_directive(&input->text, last->line + splices_in(input->file, last), input->file->path);
    input->copied = token_end_offset(last);
}

/* A table on one line would take the preprocessor many times its size. */
static bool break_long_line(void *context, const Token *token)
{
    Input *input = context;
    input->tokens_in_line = token->starts_line ? 0 : input->tokens_in_line + 1;
    if (input->tokens_in_line > LONGEST_LINE && !token->in_directive && token_is(token, ",")) {
        copy_up_to(input, token_end_offset(token));
        add_line_directive(&input->text, token->line, input->file->path);
        input->tokens_in_line = 0;
    }
    return true;
}

/* The main file, changed so that a missing header is skipped and lines keep their true numbers. */
static Input preprocessor_input(Arena *arena, const SourceFile *file)
{
    Input input = {.file = file, .text = {.arena = arena}};
    text_reserve(&input.text, file->length);
    add_line_directive(&input.text, 1, file->path);
    visit_tokens(file->text, file->length,
                 (TokenVisitor){&input, adapt_directive, break_long_line});
    copy_up_to(&input, file->length);
    return input;
}

/* What macros may make of so many bytes of the user's. There is memory to open one more header of
 * any lawful size, since brcc learns of a header only once it is open. */
static Bounds bounds_for(size_t bytes)
{
    return (Bounds){.output = (size_t)16 * MIB + 2 * bytes,
                    .memory = (size_t)128 * MIB + MAX_SOURCE_BYTES + MEMORY_PER_BYTE * bytes};
}

static Filter start(const Command *base, const char *flags, const Text *input, size_t bytes)
{
    Command command = *base;
    command.words = (StringList){0};
    command_add_all(&command, base->words);
    command_add_split(&command, flags);
    /* Unlike "-", this name keeps the current folder out of the search for headers. */
    command_add_split(&command, "-x c /dev/fd/0");
    return filter_start(&command, input, bounds_for(bytes));
}

Filter start_preprocessor(Command compiler, const Text *input)
{
    compiler.is_silent = true;
    return start(&compiler, "-E -dD", input, 0);
}

bool refuse_for_size(Diagnostics *diagnostics, const char *path, int most, const char *unit)
{
    return refuse_file(diagnostics,
                       "'%s' is too large with its headers and macros: the most is %d %s", path,
                       most, unit);
}

typedef struct Job {
    Diagnostics *diagnostics;
    Command compiler;
    const SourceFile *file;
    Text input, *output;
    size_t bytes; /* of the user's files, as far as they are known */
    bool has_blank_start;
} Job;

/* The compiler has its say on a fault, and brcc on a source that it refuses. */
typedef enum Outcome { SUCCEEDED, FAULTY, REFUSED } Outcome;

static Outcome reason_for_failure(const Job *job, FilterEnd end)
{
    Bounds bounds = bounds_for(job->bytes);
    if (end.has_printed_too_much) {
        refuse_file(job->diagnostics, "the macros of '%s' make too much text: the most is %zu MiB",
                    job->file->path, bounds.output / MIB);
        return REFUSED;
    }
    /* An array that failed to grow, or a stack that ran out, may leave most of the memory unused.
     */
    size_t plenty = bounds_for(0).memory / (end.has_crashed ? 20 : 5);
    if (end.memory < plenty + MEMORY_PER_BYTE * job->bytes)
        return FAULTY;
    refuse_file(
        job->diagnostics,
        "the macros of '%s' take the C preprocessor too much memory; if that is meant, set a "
        "limit of your own, as with 'ulimit -d 4000000'",
        job->file->path);
    return REFUSED;
}

/* Between about its 300,000th line and its 2,500,000th, gcc records the columns of each token,
 * which takes ten times the size of the text. Blank lines get it past that stretch for nothing. */
static void add_blank_start(Job *job)
{
    enum { LINES = 2600000 };
    Text input = {.arena = job->input.arena};
    memset(text_reserve(&input, LINES + job->input.length), '\n', LINES);
    input.length = LINES;
    text_add_bytes(&input, job->input.bytes, job->input.length);
    job->input = input;
    job->has_blank_start = true;
}

/* A run that meets large headers is repeated with bounds that suit them. */
static Outcome expand(Job *job)
{
    while (job->bytes <= MAX_SOURCE_BYTES) {
        if (job->bytes > LARGE_SOURCE && !job->has_blank_start)
            add_blank_start(job);
        *job->output = (Text){.arena = job->output->arena};
        text_reserve(job->output, job->bytes);
        Filter filter = start(&job->compiler, "-E -dD", &job->input, job->bytes);
        FilterEnd end = filter_finish(filter, job->output);
        if (end.has_succeeded)
            return SUCCEEDED;
        size_t bytes = job->file->length + bytes_of_headers(job->output);
        bool is_larger = bytes > 2 * job->bytes + MIB || bytes > MAX_SOURCE_BYTES;
        job->bytes = bytes > job->bytes ? bytes : job->bytes;
        if (!is_larger)
            return reason_for_failure(job, end);
    }
    refuse_for_size(job->diagnostics, job->file->path, MAX_SOURCE_BYTES >> 20, "MiB");
    return REFUSED;
}

/* Makes an empty header for each relative name in the make rule that `-M -MG` prints. */
static void make_stand_ins(const Job *job, const char *folder)
{
    Arena *arena = job->compiler.arena;
    Text rule = {.arena = arena};
    if (!filter_finish(start(&job->compiler, "-M -MG", &job->input, job->bytes), &rule)
             .has_succeeded)
        return;
    Command names = {.arena = arena};
    command_add_split(&names, text_string(&rule));
    FOR_EACH (name, names.words) {
        if (**name == '/' || strstr(*name, ".."))
            continue;
        FILE *header = fopen(scratch_path(arena, folder, *name), "w");
        if (header)
            fclose(header);
    }
}

/* What the main file includes may lack a header too, such as one that the build has yet to make. No
 * compiler goes on past that when it prints text, so empty stand-ins are searched last. */
static Outcome expand_with_stand_ins(Job *job)
{
    const char *folder = scratch_open(job->compiler.arena);
    if (!folder)
        return REFUSED;
    const char *stand_ins = scratch_path(job->compiler.arena, folder, STAND_IN_FOLDER "/");
    make_stand_ins(job, stand_ins);
    command_add(&job->compiler, "-idirafter");
    command_add(&job->compiler, stand_ins);
    job->compiler.is_silent = false;
    Outcome outcome = expand(job);
    scratch_remove(folder);
    return outcome;
}

bool run_preprocessor(Diagnostics *diagnostics, Command compiler, const SourceFile *file,
                      Text *output, bool *used_stand_ins)
{
    const char *folder = folder_of(compiler.arena, file->path);
    command_add(&compiler, "-iquote");
    command_add(&compiler, *folder ? folder : ".");
    /* Warnings are left to the C compiler, and what Brook's own headers declare is built in. */
    command_add_split(&compiler, "-w -DBROOK_BROOK_H -DBROOK_VECTORS_H -DBRT_IN_BRCC");
    compiler.is_silent = true;

    Arena *briefly = arena_new();
    Input input = preprocessor_input(briefly, file);
    Job job = {diagnostics, compiler, file,
               input.text,  output,   .bytes = file->length + input.largest_header};
    Outcome outcome = expand(&job);
    *used_stand_ins = outcome == FAULTY;
    if (*used_stand_ins)
        outcome = expand_with_stand_ins(&job);
    arena_free(briefly);
    return outcome == SUCCEEDED;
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
