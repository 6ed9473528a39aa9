plugin_sources += files('gstplugaudiosync.c', 'gstplugsync.c', 'gstplugsyncpad.c')
plugin_deps += dependency('gstreamer-audio-1.0', version: gst_version)
