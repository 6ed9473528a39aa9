shared_module('gstplanar', 'planar-decoder.c', dependencies: gst_dep)

shared_module(
  'stall',
  'stall.c',
  gnu_symbol_visibility: 'default',
  dependencies: [gst_dep, meson.get_compiler('c').find_library('dl', required: false)],
)
