plugin_sources += files(
  'bars.c',
  'camera.c',
  'face.c',
  'floor.c',
  'gstplugrender.c',
  'gstplugrenderbin.c',
  'lettering.c',
  'objects.c',
  'paint.c',
  'picture.c',
  'scene.c',
  'skeleton.c',
  'stand-in.c',
)
plugin_deps += [
  dependency('cairo'),
  dependency('pangocairo'),
  dependency('gstreamer-video-1.0', version: gst_version),
]
