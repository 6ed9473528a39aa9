lib_sources += files('bound.c', 'chunker.c', 'flac-frame.c')

subdir('curves')
subdir('delta')
subdir('exact')
subdir('header')
subdir('keys')
