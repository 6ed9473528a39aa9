plugin_sources += files(
  'gstplugdelta.c',
  'gstpluglistener.c',
  'gstplugnetsettings.c',
  'gstplugoutlet.c',
  'gstplugroombranch.c',
  'gstplugroomsrc.c',
  'gstplugsocket.c',
  'gstplugudpsink.c',
  'gstplugudpsrc.c',
)
plugin_deps += [
  dependency('gstreamer-audio-1.0', version: gst_version),
  dependency('gstreamer-pbutils-1.0', version: gst_version),
]
