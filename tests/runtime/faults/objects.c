/* The driver's books. Its objects are the real driver's, with another dispatch table. */
#include "objects.h"

#include "driver.h"

#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_OBJECTS = 512, MOST_ARGUMENTS = 256, MOST_PROGRAMS = 256 };

typedef struct argument {
    size_t size;
    void *object;
} argument;

typedef struct entry {
    void *object;
    size_t count;
    argument *arguments; /* of a kernel */
} entry;

typedef struct program {
    cl_program object;
    char *text;
    bool is_built;
} program;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static entry entries[MOST_OBJECTS];
static size_t entry_count;
static program programs[MOST_PROGRAMS]; /* the runtime builds one at a time */

void broken(const char *rule, const char *call)
{
    fprintf(stderr, "the driver's %s requires %s\n", call, rule);
    abort();
}

size_t limit(const char *name)
{
    const char *value = getenv(name);
    return value ? strtoul(value, NULL, 10) : SIZE_MAX;
}

static entry *find(const void *object)
{
    for (size_t i = 0; i < entry_count; i++)
        if (entries[i].object == object)
            return &entries[i];
    return NULL;
}

void *adopt(void *object)
{
    *(cl_icd_dispatch **)object = &ours;
    return object;
}

void *hold(void *object)
{
    if (!object)
        return NULL;
    pthread_mutex_lock(&lock);
    entry *own = find(object);
    if (!own) {
        REQUIRE(entry_count < MOST_OBJECTS);
        own = &entries[entry_count++];
        *own = (entry){.object = adopt(object)};
    }
    own->count++;
    pthread_mutex_unlock(&lock);
    return object;
}

void let_go(void *object)
{
    pthread_mutex_lock(&lock);
    entry *held = find(object);
    REQUIRE(held);
    if (--held->count == 0) {
        free(held->arguments);
        *held = entries[--entry_count];
    }
    pthread_mutex_unlock(&lock);
}

size_t driver_count_objects(void)
{
    size_t count = 0;
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < entry_count; i++)
        count += entries[i].count;
    pthread_mutex_unlock(&lock);
    return count;
}

void note_argument(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    void *object = NULL;
    if (value && size == sizeof object)
        memcpy(&object, value, size);
    pthread_mutex_lock(&lock);
    entry *held = find(kernel);
    REQUIRE(held && index < MOST_ARGUMENTS - 1);
    if (!held->arguments)
        held->arguments = calloc(MOST_ARGUMENTS, sizeof(argument));
    REQUIRE(held->arguments);
    held->arguments[index] = (argument){size, find(object) ? object : NULL};
    pthread_mutex_unlock(&lock);
}

size_t count_argument_bytes(cl_kernel kernel)
{
    size_t bytes = 0;
    pthread_mutex_lock(&lock);
    const entry *held = find(kernel);
    REQUIRE(held && held->arguments);
    for (const argument *each = held->arguments; each->size > 0; each++) {
        REQUIRE(!each->object || find(each->object));
        size_t alignment = each->size % 32 == 0 ? 32 : each->size & -each->size;
        bytes = (bytes + alignment - 1) / alignment * alignment + each->size;
    }
    pthread_mutex_unlock(&lock);
    return bytes;
}

cl_program find_program(cl_context context, const char *text, size_t length)
{
    program *own = programs;
    for (; own->object; own++)
        if (strncmp(own->text, text, length) == 0 && own->text[length] == '\0')
            return own->object;
    REQUIRE(own < programs + MOST_PROGRAMS - 1);
    own->text = strndup(text, length);
    static const char imprecision[] =
        "#undef cl_khr_fp64\n#define double no_such_type\n"
        "float rough_sqrt(float a) { return a > 0 ? as_float(as_uint(sqrt(a)) - 2) : sqrt(a); }\n"
        "#undef sqrt\n#define sqrt rough_sqrt\n";
    const char *parts[] = {getenv("LIMIT_PRECISION") ? imprecision : "\n", own->text};
    return own->object = real.clCreateProgramWithSource(context, 2, parts, NULL, NULL);
}

static program *program_of(cl_program object)
{
    program *own = programs;
    while (own->object != object)
        own++;
    return own;
}

cl_int build_once(cl_program object, const char *options)
{
    program *own = program_of(object);
    cl_int status =
        own->is_built ? CL_SUCCESS : real.clBuildProgram(object, 0, NULL, options, NULL, NULL);
    own->is_built = status == CL_SUCCESS;
    return status;
}

const char *text_of(cl_program object)
{
    return program_of(object)->text;
}
