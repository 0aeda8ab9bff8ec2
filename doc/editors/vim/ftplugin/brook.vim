if !exists('b:did_ftplugin')
  runtime! ftplugin/c.vim
endif
