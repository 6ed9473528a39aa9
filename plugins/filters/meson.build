plugin_sources += files(
  'gstplugmerge.c',
  'gstplugmergeflow.c',
  'gstplugrate.c',
  'gstplugresampler.c',
  'gstplugretarget.c',
  'gstplugselect.c',
  'gstplugtestsrc.c',
  'gstplugtrim.c',
)
