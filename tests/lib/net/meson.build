foreach name : ['avatar', 'datagram', 'odd-senders', 'receiver', 'senders']
  lib_tests += {'net-' + name: files(name + '.c', 'network.c')}
endforeach

subdir('trackers')
