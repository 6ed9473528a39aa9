plugin_sources += files()
plugin_elements += []
