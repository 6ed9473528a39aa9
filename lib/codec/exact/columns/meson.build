lib_sources += files('columns.c')
