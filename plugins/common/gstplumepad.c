#include "gstplumepad.h"

#define IDENTITY_EVENT "plug-stream-identity"

#define DEFAULT_STREAM_NAME NULL
#define DEFAULT_PLAYER_ID 0

enum {
  PROP_STREAM_NAME = 1,
  PROP_PLAYER_ID,
};

struct _GstPlumePad {
  GstPad parent;

  /* Under the object lock. */
  char *stream_name;
  guint player_id;
};

G_DEFINE_FINAL_TYPE (GstPlumePad, gst_plume_pad, GST_TYPE_PAD)

static void
gst_plume_pad_set_property (GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  GstPlumePad *self = GST_PLUME_PAD (object);

  GST_OBJECT_LOCK (self);
  if (id == PROP_STREAM_NAME) {
    g_free (self->stream_name);
    self->stream_name = g_value_dup_string (value);
  } else {
    self->player_id = g_value_get_uint (value);
  }
  GST_OBJECT_UNLOCK (self);
}

static void
gst_plume_pad_get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  GstPlumePad *self = GST_PLUME_PAD (object);

  GST_OBJECT_LOCK (self);
  if (id == PROP_STREAM_NAME)
    g_value_set_string (value, self->stream_name);
  else
    g_value_set_uint (value, self->player_id);
  GST_OBJECT_UNLOCK (self);
}

static void
gst_plume_pad_finalize (GObject *object)
{
  g_free (GST_PLUME_PAD (object)->stream_name);
  G_OBJECT_CLASS (gst_plume_pad_parent_class)->finalize (object);
}

static void
gst_plume_pad_class_init (GstPlumePadClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->set_property = gst_plume_pad_set_property;
  object_class->get_property = gst_plume_pad_get_property;
  object_class->finalize = gst_plume_pad_finalize;

  g_object_class_install_property (object_class, PROP_STREAM_NAME,
      g_param_spec_string ("stream-name", "Stream name",
          "The stream's name in the file. On plumemux, set it before data flows; "
          "unset keeps the name that the stream came with",
          DEFAULT_STREAM_NAME, G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS));
  g_object_class_install_property (object_class, PROP_PLAYER_ID,
      g_param_spec_uint ("player-id", "Player id",
          "The player that the stream belongs to (0: none, or on plumemux the one it came with)", 0,
          G_MAXUINT, DEFAULT_PLAYER_ID, G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS));

  gst_type_mark_as_plugin_api (GST_TYPE_PLUME_PAD, 0);
}

static void
gst_plume_pad_init (GstPlumePad *self)
{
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
