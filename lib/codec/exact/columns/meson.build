lib_sources += files('decode.c', 'encode.c', 'guid.c', 'model.c', 'streams.c', 'words.c')
