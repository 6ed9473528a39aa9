plugin_sources += files(
  'gstplugrate.c',
  'gstplugresampler.c',
  'gstplugretarget.c',
  'gstplugselect.c',
  'gstplugtestsrc.c',
  'gstplugtrim.c',
)
