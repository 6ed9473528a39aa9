project('plug', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 1.0',
  default_options: ['c_std=c11', 'buildtype=release', 'warning_level=2'],
)

cc = meson.get_compiler('c')

add_project_arguments(
  cc.get_supported_arguments(
    # A stream must decode to the same bits on every machine, so nothing may fuse a * b + c.
    '-ffp-contract=off',
    # Lets loops with sqrt() and comparisons vectorise. Neither changes a result.
    '-fno-math-errno',
    '-fno-trapping-math',
    '-Wmissing-prototypes',
    '-Wshadow',
    '-Wvla',
    # GLib and GStreamer callbacks seldom need all their arguments.
    '-Wno-unused-parameter',
  ),
  '-D_GNU_SOURCE',
  '-D_FILE_OFFSET_BITS=64',
  '-DPLUG_VERSION="@0@"'.format(meson.project_version()),
  language: 'c',
)

# The x87 unit keeps more digits than a double has, and so would predict other numbers.
if host_machine.cpu_family() == 'x86'
  add_project_arguments('-msse2', '-mfpmath=sse', language: 'c')
endif

# Some versions of clang take a variable that is only there for its cleanup, such as a
# g_autoptr (GMutexLocker), for an unused one.
if not cc.compiles('void drop (int *); void f (void) { int held __attribute__ ((cleanup (drop))) = 0; }',
    args: '-Werror=unused-variable', name: 'cleanup counts as a use')
  add_project_arguments('-Wno-unused-variable', language: 'c')
endif

gst_version = '>= 1.22'
glib_dep = dependency('glib-2.0', version: '>= 2.72')
gio_dep = dependency('gio-2.0')
lz4_dep = dependency('liblz4')
protobuf_dep = dependency('libprotobuf-c')
math_dep = cc.find_library('m', required: false)
gst_dep = dependency('gstreamer-1.0', version: gst_version)
gst_base_dep = dependency('gstreamer-base-1.0', version: gst_version)

subdir('proto')
subdir('lib')
subdir('plugins')

# For a project that has this one as a subproject. See docs/installing.md.
gstplug_dep = declare_dependency(link_with: plugin, dependencies: plug_caps_dep)
meson.override_dependency('gstplug', gstplug_dep)

install_data('proto/plug.proto', 'proto/plume.proto', install_dir: get_option('datadir') / 'plug/proto')

devenv = environment()
devenv.prepend('GST_PLUGIN_PATH', meson.current_build_dir() / 'plugins')
devenv.prepend('CPATH', meson.current_source_dir() / 'plugins/include')
devenv.set('GST_REGISTRY', meson.current_build_dir() / 'registry.bin')

subdir('pipelines')
meson.add_devenv(devenv)

tests = get_option('tests').disable_auto_if(meson.is_subproject())
check_dep = dependency('check', required: tests)
gst_check_dep = dependency('gstreamer-check-1.0', required: tests)
if check_dep.found() and gst_check_dep.found()
  subdir('tests')
endif
