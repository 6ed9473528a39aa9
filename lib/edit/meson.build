lib_sources += files('trimmer.c')
