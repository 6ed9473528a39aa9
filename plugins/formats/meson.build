plugin_sources += files(
  'gstplugformatdec.c',
  'gstplugformatelement.c',
  'gstplugformatenc.c',
  'gstplugformats.c',
  'gstpluggltfbase.c',
  'gstpluggltfenc.c',
  'gstplugoptions.c',
  'gstplugvrmaenc.c',
)
