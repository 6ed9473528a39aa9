lib_sources += files('lines.c', 'lzma.c')
lib_deps += [dependency('liblzma'), dependency('libzstd')]
subdir('rows')
subdir('pcm')
subdir('columns')
