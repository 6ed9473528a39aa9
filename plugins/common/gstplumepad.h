/* The pads of plumemux and plumedemux, which know the name and player of their stream. */
#pragma once

#include <gst/gst.h>

#define GST_TYPE_PLUME_PAD (gst_plume_pad_get_type ())
G_DECLARE_FINAL_TYPE (GstPlumePad, gst_plume_pad, GST, PLUME_PAD, GstPad)

/* Adds a template for each kind of stream: "plug_%u", "audio_%u" and so on. */
void gst_plume_class_add_pad_templates (
    GstElementClass *klass, GstPadDirection direction, GstPadPresence presence);

/* The caps of audio have no room for these two, so they travel in a sticky event, which decoders
 * and encoders pass on. */
GstEvent *gst_plume_event_new_identity (const char *name, guint player_id);

/* FALSE for any other event. @name belongs to @event. */
gboolean gst_plume_event_parse_identity (GstEvent *event, const char **name, guint *player_id);

/* When running time 0 was, in microseconds since 1970. This is a sticky event too, and no date tag,
 * since those say when a song was released and encoders write them into their headers. */
GstEvent *gst_plume_event_new_start_time (gint64 unix_time);
gboolean gst_plume_event_parse_start_time (GstEvent *event, gint64 *unix_time);
