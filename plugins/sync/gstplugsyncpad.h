/* One animation stream through plugaudiosync: a sink pad, a queue and the source pad's thread. */
#pragma once

#include "gstplugsync.h"

G_BEGIN_DECLS

#define GST_TYPE_PLUG_SYNC_PAD (gst_plug_sync_pad_get_type ())
G_DECLARE_FINAL_TYPE (GstPlugSyncPad, gst_plug_sync_pad, GST, PLUG_SYNC_PAD, GstPad)

/* Makes a new sink pad feed @srcpad. Both must be inactive before @state is freed. */
void gst_plug_sync_pad_setup (GstPlugSyncPad *pad, GstPad *srcpad, GstPlugSyncState *state);

G_END_DECLS
