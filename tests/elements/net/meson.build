element_tests += {'plugdelta': files('plugdelta.c')}
