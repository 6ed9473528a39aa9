#include "gstplugnetsettings.h"

#include "base/error.h"
#include "model/match.h"
#include "net/key-file.h"

static GType
register_once (gsize *type, const char *name, const GEnumValue *values)
{
  if (g_once_init_enter (type))
    g_once_init_leave (type, g_enum_register_static (name, values));
  return *type;
}

/* The value 0 is "auto", which only receivers have. The others follow plug_protocols. */
static gpointer
list_protocols (gpointer unused)
{
  GArray *values = g_array_new (TRUE, FALSE, sizeof (GEnumValue));
  GEnumValue value = { 0, "Whichever each datagram is", "auto" };

  g_array_append_val (values, value);
  for (int i = 0; plug_protocols[i] != NULL; i++) {
    value = (GEnumValue){ i + 1, plug_protocols[i]->description, plug_protocols[i]->name };
    g_array_append_val (values, value);
  }
  return g_array_free (values, FALSE);
}

static GType
get_protocol_type (GstPadDirection direction)
{
  static GOnce once = G_ONCE_INIT;
  static gsize receive_type;
  static gsize send_type;
  const GEnumValue *values = g_once (&once, list_protocols, NULL);

  if (direction == GST_PAD_SRC)
    return register_once (&receive_type, "GstPlugReceiveProtocol", values);
  return register_once (&send_type, "GstPlugSendProtocol", values + 1);
}

static GType
get_timestamp_format_type (void)
{
  static const GEnumValue values[] = {
    { PLUG_TIMESTAMP_SECONDS, "Seconds, as a float32", "seconds" },
    { PLUG_TIMESTAMP_MILLISECONDS, "Milliseconds, as a uint32", "milliseconds" },
    { 0, NULL, NULL },
  };
  static gsize type;

  return register_once (&type, "GstPlugTimestampFormat", values);
}

GParamSpec *
gst_plug_net_param_spec_text (const char *name, const char *nick, const char *blurb)
{
  GParamSpec *spec =
      g_param_spec_string (name, nick, blurb, NULL, GST_PLUG_FIELD_READY | G_PARAM_LAX_VALIDATION);

  G_PARAM_SPEC_STRING (spec)->null_fold_if_empty = TRUE;
  return spec;
}

#define FIELD(name) (offset + offsetof (GstPlugNetSettings, name))

void
gst_plug_net_settings_install (gpointer klass, guint offset, GstPadDirection direction)
{
  GParamFlags flags = GST_PLUG_FIELD_READY;
  gboolean is_source = direction == GST_PAD_SRC;

  gst_plug_class_add_field (klass, FIELD (port),
      g_param_spec_int ("port", "Port",
          is_source ? "The UDP port to listen on (0 picks a free one, which can then be read here)"
                    : "The UDP port to send to",
          is_source ? 0 : 1, G_MAXUINT16, 8080, flags));
  gst_plug_class_add_field (klass, FIELD (interface),
      gst_plug_net_param_spec_text ("interface", "Interface",
          "The network interface to use, such as eth0 (unset: the system chooses)"));
  gst_plug_class_add_field (klass, FIELD (key),
      gst_plug_net_param_spec_text ("key", "Key",
          "A secret that all players share. Plug's datagrams are signed with it, not encrypted, "
          "and receivers drop all others"));
  /* An empty name, as from an unset shell variable, must fail and not turn signing off. */
  gst_plug_class_add_field (klass, FIELD (key_file),
      g_param_spec_string ("key-file", "Key file",
          "A file that holds the key, which keeps it out of the list of processes", NULL, flags));
  gst_plug_class_add_field (klass, FIELD (protocol),
      g_param_spec_enum ("protocol", "Protocol", "The format of the datagrams",
          get_protocol_type (direction), is_source ? 0 : 1, flags));
  gst_plug_class_add_field (klass, FIELD (bones),
      g_param_spec_string ("bones", "Bones",
          "The bones of the avatar packet in order, between commas (unset: the usual 20)", NULL,
          flags));
  gst_plug_class_add_field (klass, FIELD (shapes),
      g_param_spec_string ("shapes", "Shapes",
          is_source ? "The blend shapes of the avatar packet in order, between commas (unset: "
                      "shape0 to shape9)"
                    : "The blend shapes of the avatar packet in order, between commas (unset: the "
                      "stream's first ten scalars)",
          NULL, flags));
  gst_plug_class_add_field (klass, FIELD (options.timestamp_format),
      g_param_spec_enum ("timestamp-format", "Timestamp format",
          "How the avatar packet gives its time", get_timestamp_format_type (),
          PLUG_TIMESTAMP_SECONDS, flags));
  gst_plug_class_add_field (klass, FIELD (options.swap_left_right),
      g_param_spec_boolean ("swap-left-right", "Swap left and right",
          "Exchange JawLeft with JawRight, and MouthLeft with MouthRight, in Live Link Face "
          "datagrams",
          FALSE, flags));
  if (!is_source)
    gst_plug_class_add_field (klass, FIELD (options.single_bundle),
        g_param_spec_boolean ("single-bundle", "Single bundle",
            "Send each VMC frame as one datagram, however large", FALSE, flags));
}

void
gst_plug_net_format_clear (GstPlugNetFormat *self)
{
  g_clear_pointer (&self->key, g_free);
  g_clear_pointer (&self->options.bones, g_strfreev);
  g_clear_pointer (&self->options.shapes, g_strfreev);
}

gboolean
gst_plug_net_format_load (
    GstPlugNetFormat *self, gpointer element, const GstPlugNetSettings *settings, GError **error)
{
  gst_plug_net_format_clear (self);

  GST_OBJECT_LOCK (element);
  g_autofree char *key_file = g_strdup (settings->key_file);
  self->key = g_strdup (settings->key);
  self->protocol = settings->protocol > 0 ? plug_protocols[settings->protocol - 1] : NULL;
  self->options = settings->options;
  self->options.bones = settings->bones != NULL ? plug_split_list (settings->bones) : NULL;
  self->options.shapes = settings->shapes != NULL ? plug_split_list (settings->shapes) : NULL;
  GST_OBJECT_UNLOCK (element);

  if (key_file == NULL)
    return TRUE;
  if (self->key != NULL)
    return plug_fail (error, PLUG_ERROR_INVALID, "set key or key-file, and not both");
  self->key = plug_key_file_read (key_file, error);
  return self->key != NULL;
}
