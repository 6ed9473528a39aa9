plugin_sources += files(
  'gstplugcurvefit.c',
  'gstplugdec.c',
  'gstplugfitqueue.c',
)
plugin_elements += ['plugcurvefit', 'plugdec']
