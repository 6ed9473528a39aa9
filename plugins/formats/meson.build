plugin_sources += files(
  'gstplugbvh.c',
  'gstplugcsv.c',
  'gstplugformatdec.c',
  'gstplugformatelement.c',
  'gstplugformatenc.c',
  'gstpluggltfenc.c',
  'gstplugjson.c',
)
