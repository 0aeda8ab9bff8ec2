/* brcc, the Brook compiler: claims the outputs, translates each source, and builds if asked. */
#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/path.h"
#include "driver/build.h"
#include "driver/make_rule.h"
#include "driver/manifest.h"
#include "driver/output.h"
#include "driver/translate.h"
#include "source/interrupt.h"
#include "source/terminal.h"

/* What is made of one source. An output that was not asked for is NULL. */
typedef struct Job {
    Output *c, *header, *opencl, *rule;
} Job;

typedef struct Run {
    Arena *arena;
    const Options *options;
    Installation installation;
    Outputs outputs;
    Job *jobs;
    Output *program, *program_rule;
    Text manifest;
} Run;

static bool can_read(const char *path)
{
    struct stat status;
    if (access(path, R_OK) != 0 || stat(path, &status) != 0)
        return complain("cannot read '%s': %s", path, strerror(errno));
    return !S_ISDIR(status.st_mode) || complain("'%s' is a folder", path);
}

static bool claim(Run *run, Output **output, const char *prefix, const char *suffix,
                  OutputKind kind)
{
    *output = outputs_claim(&run->outputs, arena_format(run->arena, "%s%s", prefix, suffix), kind);
    return *output != NULL;
}

static bool claim_rule(Run *run, Output **rule, const char *prefix)
{
    const char *given = run->options->dependency_file;
    return !run->options->writes_dependencies ||
           claim(run, rule, given ? given : prefix, given ? "" : ".d", OUTPUT_MAKE_RULE);
}

static bool plan_job(Run *run, const char *source, Job *job)
{
    const Options *options = run->options;
    if (!can_read(source))
        return false;
    if (options->mode == MODE_CHECK || options->mode == MODE_MANIFEST)
        return true;
    bool translates = options->mode == MODE_TRANSLATE;
    const char *suffix = is_prototype_file(source) ? ".hpp" : ".c";
    const char *prefix = without_suffix(run->arena, source);
    if (translates && options->output)
        prefix = has_suffix(options->output, suffix) ? without_suffix(run->arena, options->output)
                                                     : options->output;
    if (is_prototype_file(source))
        return claim(run, &job->header, prefix, suffix, OUTPUT_SOURCE) &&
               claim_rule(run, &job->rule, prefix);
    if (translates && !(claim(run, &job->c, prefix, suffix, OUTPUT_SOURCE) &&
                        claim_rule(run, &job->rule, prefix)))
        return false;
    return (!options->writes_header || claim(run, &job->header, prefix, ".h", OUTPUT_SOURCE)) &&
           (!options->keeps_opencl || claim(run, &job->opencl, prefix, ".cl", OUTPUT_SOURCE));
}

static bool plan(Run *run)
{
    const Options *options = run->options;
    run->jobs = NEW_ARRAY(run->arena, Job, options->sources.count);
    for (int i = 0; i < options->sources.count; i++)
        if (!plan_job(run, options->sources.items[i], &run->jobs[i]))
            return false;
    FOR_EACH (path, options->other_inputs)
        if (!can_read(*path))
            return false;
    if (options->mode != MODE_LINK)
        return true;
    const char *program =
        options->output ? options->output : without_suffix(run->arena, options->sources.items[0]);
    return claim(run, &run->program, program, "", OUTPUT_PROGRAM) &&
           claim_rule(run, &run->program_rule, program);
}

static Text *text_of(Output *output)
{
    return output ? &output->text : NULL;
}

/* Goes on after a faulty file, so that one run shows the errors of all. */
static bool translate_all(Run *run, Text *translations)
{
    const Options *options = run->options;
    StringList dependencies = {0};
    bool succeeded = true;
    for (int i = 0; i < options->sources.count; i++) {
        const Job *job = &run->jobs[i];
        translations[i] = generated_text(run->arena, OUTPUT_SOURCE);
        const char *source = options->sources.items[i];
        Text *c = job->c ? &job->c->text : &translations[i];
        const Output *target = job->c ? job->c : job->header;
        Translation translation = {.c = is_prototype_file(source) ? NULL : c,
                                   .header = text_of(job->header),
                                   .opencl = text_of(job->opencl),
                                   .dependencies = &dependencies,
                                   .manifest =
                                       options->mode == MODE_MANIFEST ? &run->manifest : NULL,
                                   .path = target ? target->path : NULL,
                                   .header_path = job->header ? job->header->path : NULL};
        Verdict verdict = translate(run->arena, options, run->installation, source, translation);
        print_diagnostics(verdict.diagnostics);
        succeeded &= verdict.has_succeeded;
        if (target && job->rule) {
            add_make_rule(&job->rule->text, target->path, dependencies);
            dependencies.count = 0;
        }
    }
    if (run->program && run->program_rule) {
        FOR_EACH (path, options->other_inputs)
            LIST_ADD(run->arena, dependencies, *path);
        add_make_rule(&run->program_rule->text, run->program->path, dependencies);
    }
    return succeeded;
}

static bool print_manifest(const Run *run)
{
    Text head = {.arena = run->arena};
    add_installation_manifest(&head, run->installation);
    printf("%s%s", text_string(&head), text_string(&run->manifest));
    return flush_standard_output();
}

static bool write_outputs(Run *run, const Text *translations)
{
    if (run->program && !(create_draft(run->arena, run->program) &&
                          build_program(run->arena, run->options, run->installation, translations,
                                        run->program->draft)))
        return false;
    return outputs_commit(&run->outputs);
}

static bool produce(Run *run)
{
    const Options *options = run->options;
    Text *translations = NEW_ARRAY(run->arena, Text, options->sources.count);
    bool succeeded = translate_all(run, translations) && flush_standard_output();
    if (options->mode == MODE_MANIFEST)
        return succeeded && print_manifest(run);
    int program = -1;
    if (succeeded && options->mode == MODE_RUN) {
        program = build_nameless_program(run->arena, options, run->installation, translations);
        succeeded = program >= 0;
    }

    hold_interrupts();
    succeeded = succeeded && write_outputs(run, translations);
    if (!succeeded)
        outputs_abandon(&run->outputs);
    release_interrupts();
    if (!succeeded || program < 0)
        return succeeded;
    run_program(run->arena, options, program);
    return false;
}

static int run_brcc(Arena *arena, char **arguments)
{
    Options options = {0};
    if (!parse_options(arena, arguments, &options))
        return STATUS_WRONG_CALL;
    if (options.mode == MODE_HELP || options.mode == MODE_VERSION) {
        if (options.mode == MODE_HELP)
            print_help();
        else
            puts("brcc " PACKAGE_VERSION);
        return flush_standard_output() ? 0 : STATUS_FAULTY_PROGRAM;
    }
    if (options.mode == MODE_DEVICES) {
        run_device_lister(arena, options.is_verbose, find_installation(arena));
        return STATUS_FAULTY_PROGRAM;
    }

    Run run = {.arena = arena,
               .options = &options,
               .installation = find_installation(arena),
               .outputs = {.arena = arena},
               .manifest = {.arena = arena}};
    if (!plan(&run))
        return STATUS_WRONG_CALL;
    return produce(&run) ? 0 : STATUS_FAULTY_PROGRAM;
}

int main(int count, char **arguments)
{
    catch_interrupts();
    Arena *arena = arena_new();
    int status = run_brcc(arena, arguments + (count > 0));
    arena_free(arena);
    return status;
}
