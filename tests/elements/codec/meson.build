element_tests += {'plugcurvefit': files('plugcurvefit.c')}
element_tests += {'plugdec': files('plugdec.c')}
