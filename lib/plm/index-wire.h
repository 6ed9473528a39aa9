/* An index as a `plug.Index` message. */
#pragma once

#include "plm/index.h"

/* Unless @with_streams, it holds only the sources and options. */
GBytes *plug_plm_index_pack (const PlugPlmIndex *index, gboolean with_streams);

/* NULL if @message is malformed or from a later version. A scan of the file can then say more. */
PlugPlmIndex *plug_plm_index_unpack (GBytes *message);
