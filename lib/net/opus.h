/* Whether a decoder will take what a sender calls Opus. One that will not stops its pipeline. */
#pragma once

#include <glib.h>

/* The identification header of RFC 7845. */
gboolean plug_opus_check_head (GBytes *head);

/* The framing of RFC 6716; what is inside a frame always decodes. @head has passed its check. */
gboolean plug_opus_check_packet (GBytes *head, GBytes *packet);
