lib_sources += files('rows.c')
