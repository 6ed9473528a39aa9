/* The pads of plumemux and plumedemux, which know the name and player of their stream. */
#pragma once

#include <gst/gst.h>

#define GST_TYPE_PLUME_PAD (gst_plume_pad_get_type ())
G_DECLARE_FINAL_TYPE (GstPlumePad, gst_plume_pad, GST, PLUME_PAD, GstPad)

/* The caps of audio have no room for these two, so they travel in a sticky event, which decoders
 * and encoders pass on. */
GstEvent *gst_plume_event_new_identity (const char *name, guint player_id);

/* FALSE for any other event. @name belongs to @event. */
gboolean gst_plume_event_parse_identity (GstEvent *event, const char **name, guint *player_id);
