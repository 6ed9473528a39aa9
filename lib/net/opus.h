/* Checks the Opus that a sender sends, since a decoder that refuses it would stop its pipeline. */
#pragma once

#include "stream/packet.h"

/* NULL unless @head is a valid identification header, as RFC 7845 defines it. */
PlugSetup *plug_opus_setup_new (GBytes *head);

/* Checks the framing of RFC 6716. That is enough, because any content of a frame decodes. */
gboolean plug_opus_check_packet (const PlugSetup *setup, GBytes *packet);
