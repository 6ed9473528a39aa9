element_tests += {'format-elements': files('formats.c')}
