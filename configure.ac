AC_PREREQ([2.69])
AC_INIT([Brook], [0.1.0], [], [brook])
AC_CONFIG_SRCDIR([include/brook/brook.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([config.h])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
dnl The tests are found with GNU make's functions, hence -Wno-portability.
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects tar-ustar -Wall -Wno-portability -Werror])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_PROG_AWK
AC_PROG_SED
AM_PROG_AR
LT_INIT
AC_CHECK_TOOL([OBJCOPY], [objcopy], [objcopy])
PKG_PROG_PKG_CONFIG
PKG_INSTALLDIR

BROOK_PARSER_TOOLS
BROOK_COMPILER_FLAGS
BROOK_TEST_CXX
BROOK_OPENCL
BROOK_VECTOR_MATHS
PKG_CHECK_MODULES([CHECK], [check >= 0.12], [have_check=yes], [have_check=no])
AM_CONDITIONAL([HAVE_CHECK], [test "$have_check" = yes])

dnl Only samples use these two.
PKG_CHECK_MODULES([PNG], [libpng >= 1.6], [have_png=yes], [have_png=no PNG_CFLAGS= PNG_LIBS=])
PKG_CHECK_MODULES([FFTW], [fftw3f], [have_fftw=yes], [have_fftw=no FFTW_CFLAGS= FFTW_LIBS=])

dnl Without a shared library, every program must name what libbrook needs.
AC_SUBST([PRIVATE_LIBS], ["$OPENCL_LIBS -pthread"])
AS_IF([test "$enable_shared" = no], [AC_SUBST([STATIC_ONLY_LIBS], ["$PRIVATE_LIBS"])])

# Hidden from automake, which would take the list for one test and write a rule for it.
AC_SUBST([TIER_TESTS], ['$($(TIER)_tier)'])

AC_CONFIG_FILES([Makefile brook-uninstalled.pc])
AC_OUTPUT

AS_IF([test "$have_opencl" = yes], [backends="cpu, ocl"], [backends="cpu only (no OpenCL)"])
AS_ECHO(["
$PACKAGE_STRING
  prefix              $prefix
  compiler            $CC $CFLAGS
  backends            $backends
  libraries           shared: $enable_shared, static: $enable_static
  Flex and Bison      $have_parser_tools
  unit tests (Check)  $have_check
  C++ for tests       ${CXX:-no}
  for samples         libpng: $have_png, FFTW: $have_fftw
  warnings as errors  $enable_werror
  sanitizers          $enable_sanitizers
"])
