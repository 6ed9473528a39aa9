lib_sources += files('envelope.c', 'lip-sync.c', 'sender-clock.c')
