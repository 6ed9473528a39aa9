/* Version 6 of the datagram that Epic's Live Link Face app sends in its ARKit mode. */
#pragma once

#include "net/protocols.h"

/* Notes in an unsealed copy of a reader's header that the phone's clock read @origin at running
 * time 0, so that the stream is exported with the phone's timecodes. */
void plug_livelink_set_origin (PlugHeader *header, gint64 origin);
