foreach name : ['plugmerge', 'plugrate', 'plugselect', 'plugtestsrc']
  element_tests += {name: files(name + '.c', 'streams.c')}
endforeach
element_tests += {'plugfilter': files('plugfilter.c', 'streams.c') + filter_base_sources}
