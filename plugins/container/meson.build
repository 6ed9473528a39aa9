plugin_sources += files(
  'gstplumedemux.c',
  'gstplumedemuxexact.c',
  'gstplumedemuxfile.c',
  'gstplumedemuxtask.c',
  'gstplumemux.c',
  'gstplumemuxflow.c',
  'gstplumemuxinput.c',
)
plugin_deps += [
  dependency('gstreamer-audio-1.0', version: gst_version),
  dependency('gstreamer-pbutils-1.0', version: gst_version),
]
