# serial 1

# BROOK_INIT([LEAST-VERSION])
# Finds Brook or stops. Sets BRCC, BROOK_CFLAGS and BROOK_LIBS, and BROOK_RULES, which a Makefile.am
# takes as a line of its own: @BROOK_RULES@. The manual's building.md has an example.
AC_DEFUN([BROOK_INIT], [
  AC_REQUIRE([AC_PROG_CC])
  PKG_CHECK_MODULES([BROOK], [brook m4_ifnblank([$1], [>= $1])])

  AC_ARG_VAR([BRCC], [Brook compiler])
  AC_ARG_VAR([BRCCFLAGS], [Brook compiler flags])
  dnl The brcc beside a cross-compiled library does not run on this machine.
  AS_IF([test "$cross_compiling" = yes], [AC_CHECK_PROG([BRCC], [brcc], [brcc])],
        [test -z "$BRCC"], [BRCC=`$PKG_CONFIG --variable=brcc brook`])
  AS_IF([test -z "$BRCC"], [AC_MSG_ERROR([brcc was not found; name it with BRCC=PATH])])

  brook_makefile=`$PKG_CONFIG --variable=makefile brook`
  AS_IF([test -z "$brook_makefile"], [AC_MSG_ERROR([pkg-config does not know where Brook is])])
  AC_SUBST([BROOK_RULES], ["brook_in_automake = yes
include $brook_makefile"])
  AM_SUBST_NOTMAKE([BROOK_RULES])
])
