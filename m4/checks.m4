# BROOK_PARSER_TOOLS
# Finds Flex and Bison. A release carries their output, so only a checkout needs them.
AC_DEFUN([BROOK_PARSER_TOOLS], [
  AC_CHECK_PROGS([FLEX], [flex])
  AC_CHECK_PROGS([BISON], [bison])
  AS_IF([test -n "$FLEX" && test -n "$BISON"], [have_parser_tools=yes],
        [test -f "$srcdir/brcc/syntax/parser.c"], [have_parser_tools="no (their output is here)"],
        [AC_MSG_ERROR([building from a checkout needs Flex and Bison 3.8])])
  AM_MISSING_PROG([LEX], [flex])
  AC_SUBST([LEX_OUTPUT_ROOT], [lex.yy])
  dnl Not `bison -y', which turns Bison's own directives into errors.
  AM_MISSING_PROG([YACC], [bison -o y.tab.c])
])

# BROOK_COMPILER_FLAGS
# Sets WARNING_CFLAGS and SANITIZER_CFLAGS.
AC_DEFUN([BROOK_COMPILER_FLAGS], [
  AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])],
                [], [enable_werror=no])
  AC_SUBST([WARNING_CFLAGS], ["-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes"])
  AS_IF([test "$enable_werror" = yes], [WARNING_CFLAGS="$WARNING_CFLAGS -Werror"])

  AC_ARG_ENABLE([sanitizers],
                [AS_HELP_STRING([--enable-sanitizers@<:@=LIST@:>@],
                                [build and test with -fsanitize=LIST (address,undefined)])],
                [], [enable_sanitizers=no])
  AS_IF([test "$enable_sanitizers" = yes], [enable_sanitizers=address,undefined])
  AS_IF([test "$enable_sanitizers" != no],
        [AC_SUBST([SANITIZER_CFLAGS],
                  ["-fsanitize=$enable_sanitizers -fno-sanitize-recover=all -fno-omit-frame-pointer"])])
])

# BROOK_TEST_CXX
# Sets CXX, or leaves it empty. Only tests are C++. They link with the library, so under sanitizers
# the two compilers must be of one family.
AC_DEFUN([BROOK_TEST_CXX], [
  AC_ARG_VAR([CXX], [C++ compiler, for the tests of the C++ headers])
  AS_CASE([$CC], [*clang*], [brook_cxx=clang++], [brook_cxx=g++])
  AC_CHECK_TOOLS([CXX], [$brook_cxx c++])
])

# BROOK_OPENCL
# Sets have_opencl, HAVE_OPENCL, OPENCL_CFLAGS and OPENCL_LIBS. Vendors' kits often have no
# OpenCL.pc, so the default paths are tried too.
AC_DEFUN([BROOK_OPENCL], [
  AC_ARG_WITH([opencl],
              [AS_HELP_STRING([--without-opencl], [leave the OpenCL backend out])],
              [], [with_opencl=check])
  have_opencl=no
  AS_IF([test "$with_opencl" != no], [
    PKG_CHECK_MODULES([OPENCL], [OpenCL], [], [OPENCL_LIBS=${OPENCL_LIBS:--lOpenCL}])
    brook_saved_CPPFLAGS=$CPPFLAGS brook_saved_LIBS=$LIBS
    CPPFLAGS="$CPPFLAGS $OPENCL_CFLAGS" LIBS="$OPENCL_LIBS $LIBS"
    AC_MSG_CHECKING([whether an OpenCL program links])
    AC_LINK_IFELSE([AC_LANG_PROGRAM([[#define CL_TARGET_OPENCL_VERSION 120
                                      #include <CL/cl.h>]],
                                    [[return clGetPlatformIDs(0, 0, 0);]])],
                   [have_opencl=yes])
    AC_MSG_RESULT([$have_opencl])
    CPPFLAGS=$brook_saved_CPPFLAGS LIBS=$brook_saved_LIBS
  ])
  AS_IF([test "$have_opencl" = yes],
        [AC_DEFINE([HAVE_OPENCL], [1], [Define to 1 to build the OpenCL backend.])
         AC_DEFINE([CL_TARGET_OPENCL_VERSION], [120], [The OpenCL API that the runtime uses.])],
        [test "$with_opencl" = yes],
        [AC_MSG_ERROR([--with-opencl was given, but the OpenCL headers or loader are missing])],
        [OPENCL_CFLAGS= OPENCL_LIBS=])
  AM_CONDITIONAL([HAVE_OPENCL], [test "$have_opencl" = yes])
])

# BROOK_VECTOR_MATHS
# Defines HAVE_LIBMVEC if -lm has glibc's vector functions for AVX2. The last came with glibc 2.35.
AC_DEFUN([BROOK_VECTOR_MATHS], [
  AC_CHECK_LIB([m], [_ZGVdN4v_erfc],
               [AC_DEFINE([HAVE_LIBMVEC], [1], [Define to 1 if -lm has vector functions.])])
  AM_CONDITIONAL([HAVE_LIBMVEC], [test "$ac_cv_lib_m__ZGVdN4v_erfc" = yes])
])
