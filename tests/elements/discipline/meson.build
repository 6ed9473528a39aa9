element_tests += {'every-element': files('discipline.c', 'trial.c', 'subjects.c')}
