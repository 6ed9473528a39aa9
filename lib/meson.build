lib_sources = []
lib_deps = [glib_dep, gio_dep, lz4_dep, protobuf_dep, math_dep]

subdir('base')
subdir('model')
subdir('codec')
subdir('plm')
subdir('formats')
subdir('net')
subdir('sync')
subdir('take')

lib_includes = [include_directories('.', 'include'), proto_include]

# The plugin, the command and the tests link all of it. Applications see only what PLUG_API marks.
lib_internal = static_library('plug-internal', lib_sources, proto_sources, proto_headers,
  include_directories: lib_includes,
  dependencies: lib_deps,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)
plug_internal_dep = declare_dependency(
  sources: proto_headers,
  include_directories: lib_includes,
  link_with: lib_internal,
  dependencies: lib_deps,
)
