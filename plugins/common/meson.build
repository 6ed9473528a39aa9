# The command and the tests use these too.
plugin_common = static_library('gstplug-common',
  'gstplugfields.c', 'gstplugpads.c', 'gstplugstream.c',
  include_directories: include_directories('../include'),
  dependencies: [plug_internal_dep, gst_dep],
  gnu_symbol_visibility: 'hidden',
  pic: true,
)
plugin_common_dep = declare_dependency(
  link_with: plugin_common,
  include_directories: include_directories('.'),
  dependencies: [plug_internal_dep, gst_dep],
)
plugin_deps += plugin_common_dep
filter_base_sources = files('gstplugfilter.c', 'gstplugpacket.c')
plugin_sources += filter_base_sources + files(
  'gstplugframering.c', 'gstplugpacker.c', 'gstplumebytesource.c', 'gstplumedemuxoutput.c',
  'gstplumepad.c',
)
