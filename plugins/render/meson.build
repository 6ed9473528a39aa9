plugin_sources += files(
  'bars.c',
  'camera.c',
  'face.c',
  'floor.c',
  'gstplugrender.c',
  'gstplugrenderbin.c',
  'objects.c',
  'paint.c',
  'picture.c',
  'scene.c',
  'skeleton.c',
)
plugin_deps += [dependency('cairo'), dependency('gstreamer-video-1.0', version: gst_version)]
