plugin_sources = files('gstplugplugin.c')
plugin_deps = [plug_internal_dep, gst_dep, gst_base_dep]

subdir('common')
subdir('audio')
subdir('codec')
subdir('container')
subdir('formats')
subdir('filters')
subdir('net')
subdir('sync')
subdir('render')

plugin = library('gstplug', plugin_sources,
  dependencies: plugin_deps,
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: get_option('libdir') / 'gstreamer-1.0',
)

# What an application that uses GStreamer sees. The header is inline, and so links nothing of ours.
plug_caps_dep = declare_dependency(
  include_directories: include_directories('include'),
  dependencies: [plug_dep, gst_dep],
)
install_subdir('include/plug', install_dir: get_option('includedir'))
