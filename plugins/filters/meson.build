plugin_sources += files(
  'gstplugrate.c',
  'gstplugresampler.c',
  'gstplugselect.c',
  'gstplugtestsrc.c',
  'gstplugtrim.c',
)
