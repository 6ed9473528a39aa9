plugin_sources += files(
  'gstplugmerge.c',
  'gstplugmergeinput.c',
  'gstplugmergeoutput.c',
  'gstplugrate.c',
  'gstplugresampler.c',
  'gstplugretarget.c',
  'gstplugselect.c',
  'gstplugtestsrc.c',
  'gstplugtrim.c',
)
