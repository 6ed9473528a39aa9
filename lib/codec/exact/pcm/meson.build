lib_sources += files('flac.c', 'floats.c', 'pcm.c', 'step.c')
lib_deps += dependency('flac', version: '>= 1.4')
