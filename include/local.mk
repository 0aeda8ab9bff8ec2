brookdir = $(includedir)/brook
brook_HEADERS = $(call find_files,include/brook/*.h)

brookprivatedir = $(brookdir)/private
brookprivate_HEADERS = $(call find_files,include/brook/private/*)
