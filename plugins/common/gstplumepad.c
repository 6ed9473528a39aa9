#include "gstplumepad.h"

#include "gstplugfields.h"
#include "gstplugpacket.h"

#define IDENTITY_EVENT "plug-stream-identity"
#define START_TIME_EVENT "plug-start-time"

struct _GstPlumePad {
  GstPad parent;

  /* Under the object lock. */
  char *stream_name;
  guint player_id;
};

G_DEFINE_FINAL_TYPE (GstPlumePad, gst_plume_pad, GST_TYPE_PAD)

static void
gst_plume_pad_class_init (GstPlumePadClass *klass)
{

  gst_plug_class_add_field (klass, offsetof (GstPlumePad, stream_name),
      g_param_spec_string ("stream-name", "Stream name",
          "The stream's name in the file. On plumemux, set it before data flows; "
          "unset keeps the name that the stream came with",
          NULL, GST_PLUG_FIELD_FLAGS));
  gst_plug_class_add_field (klass, offsetof (GstPlumePad, player_id),
      g_param_spec_uint ("player-id", "Player id",
          "The player that the stream belongs to (0: none, or on plumemux the one it came with)", 0,
          G_MAXUINT, 0, GST_PLUG_FIELD_FLAGS));

  gst_type_mark_as_plugin_api (GST_TYPE_PLUME_PAD, 0);
}

static void
gst_plume_pad_init (GstPlumePad *self)
{
  gst_plug_fields_init (self);
}

void
gst_plume_class_add_pad_templates (
    GstElementClass *klass, GstPadDirection direction, GstPadPresence presence)
{
  static const char *const formats[PLUG_STREAM_N_KINDS] = {
    [PLUG_STREAM_ANIMATION] = GST_PLUG_CURVES "; " GST_PLUG_RAW "; " GST_PLUG_DELTA,
    [PLUG_STREAM_AUDIO] = "audio/x-raw, format = (string) " GST_AUDIO_FORMATS_ALL
                          ", layout = (string) interleaved, rate = " GST_AUDIO_RATE_RANGE
                          ", channels = (int) [ 1, 255 ]; audio/x-flac; audio/x-opus",
    [PLUG_STREAM_SAMPLES] = GST_PLUME_SAMPLE,
    [PLUG_STREAM_UNKNOWN] = PLUG_MEDIA_UNKNOWN,
  };

  for (PlugStreamKind kind = 0; kind < PLUG_STREAM_N_KINDS; kind++) {
    g_autofree char *name = g_strconcat (plug_stream_kind_name (kind), "_%u", NULL);
    g_autoptr (GstCaps) caps = gst_caps_from_string (formats[kind]);

    if (kind == PLUG_STREAM_SAMPLES && direction == GST_PAD_SINK)
      gst_caps_append (caps, gst_caps_new_empty_simple (GST_PLUME_EXACT));
    gst_element_class_add_pad_template (klass,
        gst_pad_template_new_with_gtype (name, direction, presence, caps, GST_TYPE_PLUME_PAD));
  }
}

GstEvent *
gst_plume_event_new_identity (const char *name, guint player_id)
{
  return gst_event_new_custom (GST_EVENT_CUSTOM_DOWNSTREAM_STICKY,
      gst_structure_new (
          IDENTITY_EVENT, "name", G_TYPE_STRING, name, "player-id", G_TYPE_UINT, player_id, NULL));
}

gboolean
gst_plume_event_parse_identity (GstEvent *event, const char **name, guint *player_id)
{
  if (!gst_event_has_name (event, IDENTITY_EVENT))
    return FALSE;
  *name = gst_structure_get_string (gst_event_get_structure (event), "name");
  return gst_structure_get_uint (gst_event_get_structure (event), "player-id", player_id);
}

GstEvent *
gst_plume_event_new_start_time (gint64 unix_time)
{
  return gst_event_new_custom (GST_EVENT_CUSTOM_DOWNSTREAM_STICKY,
      gst_structure_new (START_TIME_EVENT, "unix-time", G_TYPE_INT64, unix_time, NULL));
}

gboolean
gst_plume_event_parse_start_time (GstEvent *event, gint64 *unix_time)
{
  return gst_event_has_name (event, START_TIME_EVENT) &&
      gst_structure_get_int64 (gst_event_get_structure (event), "unix-time", unix_time);
}
