brookdir = $(includedir)/brook
brook_HEADERS = $(call find_files,include/brook/*.h include/brook/*.hpp include/brook/*.brh)

brookprivatedir = $(brookdir)/private
brookprivate_HEADERS = $(call find_files,include/brook/private/*.h include/brook/private/*.hpp)

brookbrccdir = $(brookprivatedir)/brcc
brookbrcc_HEADERS = include/brook/private/brcc/assert.h include/brook/private/brcc/stdio.h
