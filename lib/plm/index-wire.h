/* An index as a `plug.Index` message. */
#pragma once

#include "plm/index.h"

GBytes *plug_plm_index_pack (const PlugPlmIndex *index);

/* NULL if @message is malformed or from a later version. A scan of the file can then say more. */
PlugPlmIndex *plug_plm_index_unpack (GBytes *message);
