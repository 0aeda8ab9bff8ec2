" Vim's gzip plugin takes *.br for Brotli: it reads such a file as binary, and compresses it when it
" is written.
if exists('#gzip')
  autocmd! gzip * *.br
endif
