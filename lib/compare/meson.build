lib_sources += files('comparison.c', 'pairing.c')
