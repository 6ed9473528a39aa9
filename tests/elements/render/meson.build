element_tests += {'plugrender': files('plugrender.c', '../filters/streams.c')}
