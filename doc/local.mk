dist_doc_DATA = $(call find_files,doc/*.md doc/*.svg)
