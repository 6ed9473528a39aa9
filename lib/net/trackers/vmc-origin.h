/* Knowing a stream that came from VMC, which is sent on as it is. */
#pragma once

#include "model/header.h"

/* FALSE once the stream has been put on a character, or merged with another. */
gboolean plug_vmc_is_origin (const PlugHeader *header);
