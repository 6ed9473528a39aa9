lib_sources += files('bound.c', 'chunker.c')

subdir('curves')
subdir('delta')
subdir('exact')
subdir('keys')
