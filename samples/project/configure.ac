# autoreconf --install && ./configure && make
AC_INIT([squares], [1])
AM_INIT_AUTOMAKE([foreign -Wall -Werror])
BROOK_INIT
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
