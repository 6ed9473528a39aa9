plugin_sources += files(
  'gstplugformatdec.c',
  'gstplugformatelement.c',
  'gstplugformatenc.c',
  'gstplugformats.c',
  'gstpluggltfenc.c',
  'gstplugoptions.c',
)
