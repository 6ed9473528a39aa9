plugin_sources += files('gstplugtestsrc.c')
plugin_elements += ['plugtestsrc']
