plugin_sources = files('gstplugplugin.c')
plugin_deps = [plug_internal_dep, gst_dep, gst_base_dep]
plugin_elements = []

subdir('common')
subdir('codec')
subdir('container')
subdir('formats')
subdir('filters')
subdir('net')
subdir('sync')
subdir('render')

element_list = ''
foreach element : plugin_elements
  element_list += 'PLUG_ELEMENT (@0@) '.format(element)
endforeach
configure_file(output: 'gstplugconfig.h', configuration: {'PLUG_ELEMENTS': element_list})

plugin_include = include_directories('.')
plugin = library('gstplug', plugin_sources,
  dependencies: plugin_deps,
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: get_option('libdir') / 'gstreamer-1.0',
)
