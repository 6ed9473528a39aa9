plugin_sources += files(
  'gstplugcurvefit.c',
  'gstplugdec.c',
  'gstplugjobqueue.c',
)
