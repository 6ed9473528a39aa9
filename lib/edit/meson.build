lib_sources += files('join.c', 'merger.c', 'trimmer.c')
