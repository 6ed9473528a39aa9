lib_sources += files('chunks.c', 'format.c', 'reader.c', 'writer.c')
