element_tests += {'plugcurvefit': files('plugcurvefit.c')}
