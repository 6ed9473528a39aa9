plugin_sources += files(
  'gstplugdelta.c',
  'gstpluglistener.c',
  'gstplugnetsettings.c',
  'gstplugnetstats.c',
  'gstplugpacketqueue.c',
  'gstplugroombranch.c',
  'gstplugroomsrc.c',
  'gstplugsocket.c',
  'gstplugudpsink.c',
  'gstplugudpsrc.c',
)
