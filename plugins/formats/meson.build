plugin_sources += files(
  'gstplugexactdec.c',
  'gstplugformatdec.c',
  'gstplugformatelement.c',
  'gstplugformatenc.c',
  'gstplugformats.c',
  'gstpluggltfbase.c',
  'gstpluggltfenc.c',
  'gstplugoptions.c',
  'gstplugvrmaenc.c',
)
