brookdir = $(includedir)/brook
brook_HEADERS = $(call find_files,include/brook/*.h include/brook/*.hpp)

brookprivatedir = $(brookdir)/private
brookprivate_HEADERS = $(call find_files,include/brook/private/*)
