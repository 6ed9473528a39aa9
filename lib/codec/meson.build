lib_sources += files('chunker.c')

subdir('curves')
subdir('delta')
