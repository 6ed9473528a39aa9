foreach name : ['avatar', 'datagram', 'departures', 'odd-senders', 'receiver', 'senders', 'tracker-clocks']
  lib_tests += {'net-' + name: files(name + '.c', 'network.c')}
endforeach

subdir('trackers')
