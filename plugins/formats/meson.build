plugin_sources += files(
  'gstplugbvh.c',
  'gstplugcsv.c',
  'gstplugformatdec.c',
  'gstplugformatelement.c',
  'gstplugformatenc.c',
)
plugin_elements += ['plugbvhdec', 'plugbvhenc', 'plugcsvdec', 'plugcsvenc']
