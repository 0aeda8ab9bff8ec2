AC_INIT([project], [1])
AM_INIT_AUTOMAKE([foreign subdir-objects -Wall -Werror])
AC_PROG_CXX
BROOK_INIT([0.1])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
