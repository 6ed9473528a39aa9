lib_sources += files('pcm.c')
