/* An index as a `plug.Index` message. */
#pragma once

#include "plm/index.h"

/* What a stored index has besides the sources and options. */
typedef enum {
  PLUG_PLM_INDEX_NO_STREAMS,
  PLUG_PLM_INDEX_NO_SETUPS, /* shows what damage has taken, but a reader must scan */
  PLUG_PLM_INDEX_WHOLE,
} PlugPlmIndexForm;

/* @offset is where it will be in the file. */
GBytes *plug_plm_index_pack (const PlugPlmIndex *index, PlugPlmIndexForm form, guint64 offset);

/* NULL if @message is NULL, malformed or from a later version. */
PlugPlmIndex *plug_plm_index_unpack (GBytes *message);

/* The same, but the streams have only their times and points. This works without the setups. */
PlugPlmIndex *plug_plm_index_unpack_times (GBytes *message);
