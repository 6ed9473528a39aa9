plugin_sources += files(
  'gstplugcurvefit.c',
  'gstplugdec.c',
  'gstplugfitqueue.c',
)
