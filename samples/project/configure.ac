# autoreconf --install && ./configure && make
# If Automake misses AC_PROG_CC, aclocal has not found brook.m4: set ACLOCAL_PATH.
AC_INIT([squares], [1])
AM_INIT_AUTOMAKE([foreign -Wall -Werror])
BROOK_INIT
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
