#include "gstplugstream.h"

#include <plug/caps.h>

#define FILLER_FIELD "plug-filler"
#define UNION_QUERY "plug-header-union"

GstCaps *
gst_plug_caps_new (const char *media_type, const PlugHeader *header)
{
  GstCaps *caps = plug_header_to_caps (header);

  gst_structure_set_name (gst_caps_get_structure (caps, 0), media_type);
  return caps;
}

PlugHeader *
gst_plug_caps_parse (const GstCaps *caps, GError **error)
{
  return plug_header_from_caps (caps, error);
}

PlugHeader *
gst_plug_accept_header (GstElement *element, const GstCaps *caps)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (PlugHeader) header = gst_plug_caps_parse (caps, &error);

  if (header == NULL || !plug_header_check_groups (header, &error)) {
    gst_plug_post_error (element, error);
    return NULL;
  }
  return g_steal_pointer (&header);
}

GstBuffer *
gst_plug_frame_new (
    const PlugHeader *header, const float *values, GstClockTime pts, GstClockTime duration)
{
  gsize size = header->n_values * sizeof (float);
  /* Filling an allocated buffer would map it, which costs more than copying a small frame. */
  GstBuffer *buffer = size > 0 ? gst_buffer_new_memdup (values, size) : gst_buffer_new ();

  GST_BUFFER_PTS (buffer) = pts;
  GST_BUFFER_DURATION (buffer) = duration;
  return buffer;
}

gboolean
gst_plug_frame_map (
    GstElement *element, const PlugHeader *header, GstBuffer *buffer, GstMapInfo *map)
{
  gsize size = gst_buffer_get_size (buffer);

  if (header == NULL) {
    GST_ELEMENT_ERROR (element, CORE, NEGOTIATION, ("a frame came before any header"), (NULL));
    return FALSE;
  }
  if (size != header->n_values * sizeof (float)) {
    GST_ELEMENT_ERROR (element, STREAM, FORMAT,
        ("the frame at %" GST_TIME_FORMAT " has %" G_GSIZE_FORMAT
         " bytes, but its header describes %u float32 values",
            GST_TIME_ARGS (GST_BUFFER_PTS (buffer)), size, header->n_values),
        (NULL));
    return FALSE;
  }
  if (!gst_buffer_map (buffer, map, GST_MAP_READ)) {
    GST_ELEMENT_ERROR (element, RESOURCE, READ, ("a frame's memory cannot be read"), (NULL));
    return FALSE;
  }
  return TRUE;
}

GstEvent *
gst_plug_event_new_filler (GstClockTime timestamp, GstClockTime duration)
{
  GstEvent *event = gst_event_new_gap (timestamp, duration);

  gst_structure_set (
      gst_event_writable_structure (event), FILLER_FIELD, G_TYPE_BOOLEAN, TRUE, NULL);
  return event;
}

gboolean
gst_plug_event_is_filler (GstEvent *event)
{
  return GST_EVENT_TYPE (event) == GST_EVENT_GAP &&
      gst_structure_has_field (gst_event_get_structure (event), FILLER_FIELD);
}

PlugHeader *
gst_plug_pad_query_union (GstPad *sinkpad)
{
  g_autoptr (GstQuery) query =
      gst_query_new_custom (GST_QUERY_CUSTOM, gst_structure_new_empty (UNION_QUERY));
  g_autoptr (GstCaps) caps = NULL;

  if (gst_pad_peer_query (sinkpad, query))
    gst_structure_get (gst_query_get_structure (query), "caps", GST_TYPE_CAPS, &caps, NULL);
  return plug_header_from_caps (caps, NULL);
}

gboolean
gst_plug_query_is_union (GstQuery *query)
{
  return GST_QUERY_TYPE (query) == GST_QUERY_CUSTOM &&
      gst_structure_has_name (gst_query_get_structure (query), UNION_QUERY);
}

void
gst_plug_query_set_union (GstQuery *query, const PlugHeader *header)
{
  g_autoptr (GstCaps) caps = plug_header_to_caps (header);

  gst_structure_set (gst_query_writable_structure (query), "caps", GST_TYPE_CAPS, caps, NULL);
}

void
gst_plug_post_error (GstElement *element, const GError *error)
{
  if (error->domain != PLUG_ERROR)
    GST_ELEMENT_ERROR (element, RESOURCE, FAILED, ("%s", error->message), (NULL));
  else if (error->code == PLUG_ERROR_NOT_FOUND)
    GST_ELEMENT_ERROR (element, LIBRARY, SETTINGS, ("%s", error->message), (NULL));
  else if (error->code == PLUG_ERROR_UNSUPPORTED)
    GST_ELEMENT_ERROR (element, STREAM, FORMAT, ("%s", error->message), (NULL));
  else
    GST_ELEMENT_ERROR (element, STREAM, DECODE, ("%s", error->message), (NULL));
}

static void
post_about_input (GstPad *sinkpad, GstMessageType type, const char *cause)
{
  g_autoptr (GstQuery) query = gst_query_new_uri ();
  g_autofree char *uri = NULL;
  g_autofree char *path = NULL;

  if (gst_pad_peer_query (sinkpad, query))
    gst_query_parse_uri (query, &uri);
  if (uri != NULL)
    path = g_filename_from_uri (uri, NULL, NULL);

  g_autofree char *name = path != NULL ? g_filename_display_name (path) : g_strdup (uri);
  char *text = name != NULL ? g_strconcat (name, ": ", cause, NULL) : g_strdup (cause);

  gst_element_message_full_with_details (GST_PAD_PARENT (sinkpad), type, GST_STREAM_ERROR,
      GST_STREAM_ERROR_DECODE, text, NULL, __FILE__, GST_FUNCTION, __LINE__,
      gst_structure_new ("details", "cause", G_TYPE_STRING, cause, NULL));
}

void
gst_plug_post_input_error (GstPad *sinkpad, const GError *error)
{
  post_about_input (sinkpad, GST_MESSAGE_ERROR, error->message);
}

void
gst_plug_post_input_warning (GstPad *sinkpad, const char *message)
{
  post_about_input (sinkpad, GST_MESSAGE_WARNING, message);
}

gboolean
gst_plug_peer_can_seek_bytes (GstPad *pad)
{
  g_autoptr (GstQuery) query = gst_query_new_seeking (GST_FORMAT_BYTES);
  gboolean can_seek = FALSE;

  if (gst_pad_peer_query (pad, query))
    gst_query_parse_seeking (query, NULL, &can_seek, NULL, NULL);
  return can_seek;
}

gboolean
gst_plug_peer_can_pull (GstPad *sinkpad)
{
  g_autoptr (GstQuery) query = gst_query_new_scheduling ();

  return gst_pad_peer_query (sinkpad, query) &&
      gst_query_has_scheduling_mode_with_flags (
          query, GST_PAD_MODE_PULL, GST_SCHEDULING_FLAG_SEEKABLE);
}

char *
gst_plug_peer_query_path (GstPad *pad)
{
  g_autoptr (GstQuery) query = gst_query_new_uri ();
  g_autofree char *uri = NULL;

  if (gst_pad_peer_query (pad, query))
    gst_query_parse_uri (query, &uri);
  return uri != NULL ? g_filename_from_uri (uri, NULL, NULL) : NULL;
}
