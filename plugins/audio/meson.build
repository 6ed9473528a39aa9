plugin_sources += files(
  'gstplugaudiofill.c',
  'gstplugaudiotranscode.c',
  'gstplugchannelmap.c',
  'gstplugflac.c',
  'gstplugopuslayout.c',
  'gstplugspeakers.c',
  'gstplugwavenc.c',
  'gstplugwavsrc.c',
)
