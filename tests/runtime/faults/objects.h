/* What the files of the driver share. */
#ifndef TESTS_FAULTS_OBJECTS_H
#define TESTS_FAULTS_OBJECTS_H

#include <CL/cl_icd.h>
#include <stdbool.h>

extern cl_icd_dispatch real, ours;

#define REQUIRE(condition) ((condition) ? (void)0 : broken(#condition, __func__))
_Noreturn void broken(const char *rule, const char *call);

/* The variable's value, or SIZE_MAX. */
size_t limit(const char *name);

/* Makes the loader send the object's calls here. `hold` also counts it, unless it is NULL. */
void *adopt(void *object);
void *hold(void *object);
void let_go(void *object);

void note_argument(cl_kernel, cl_uint index, size_t size, const void *value);
/* Also requires that the program still holds the buffers among them. */
size_t count_argument_bytes(cl_kernel);

/* A program is built once for each text, however often it is asked for. Its text is its binary. */
cl_program find_program(cl_context, const char *text, size_t length);
cl_int build_once(cl_program, const char *options);
const char *text_of(cl_program);

#endif
