#include "net/gstplugnetsettings.h"

#include "model/match.h"

#define DEFAULT_PORT 8080

enum {
  PROP_0,
  PROP_PORT,
  PROP_INTERFACE,
  PROP_KEY,
  PROP_PROTOCOL,
  PROP_BONES,
  PROP_SHAPES,
  PROP_TIMESTAMP_FORMAT,
  PROP_SWAP_LEFT_RIGHT,
  PROP_SINGLE_BUNDLE,
  N_PROPS,
};

G_STATIC_ASSERT (N_PROPS <= GST_PLUG_NET_FIRST_FREE_PROP);

static GType
register_once (gsize *type, const char *name, const GEnumValue *values)
{
  if (g_once_init_enter (type))
    g_once_init_leave (type, g_enum_register_static (name, values));
  return *type;
}

static GType
get_protocol_type (GstPadDirection direction)
{
  static const GEnumValue values[] = {
    { PLUG_PROTOCOL_AUTO, "Whichever each datagram is", "auto" },
    { PLUG_PROTOCOL_PLUG, "Plug's own datagram", "plug" },
    { PLUG_PROTOCOL_AVATAR, "The fixed 649-byte packet of Unity avatar apps", "avatar" },
    { PLUG_PROTOCOL_VMC, "Virtual Motion Capture, over OSC", "vmc" },
    { PLUG_PROTOCOL_LIVELINK, "Live Link Face", "livelink" },
    { 0, NULL, NULL },
  };
  static gsize receive_type;
  static gsize send_type;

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

static PlugProtocolId
get_default_protocol (GstPadDirection direction)
{
  return direction == GST_PAD_SRC ? PLUG_PROTOCOL_AUTO : PLUG_PROTOCOL_PLUG;
}

void
gst_plug_net_settings_install (GObjectClass *object_class, GstPadDirection direction)
{
  GParamFlags flags = GST_PLUG_NET_PARAM_FLAGS;
  gboolean is_source = direction == GST_PAD_SRC;

  g_object_class_install_property (object_class, PROP_PORT,
      g_param_spec_int ("port", "Port",
          is_source ? "The UDP port to listen on (0 picks a free one, which can then be read here)"
                    : "The UDP port to send to",
          is_source ? 0 : 1, G_MAXUINT16, DEFAULT_PORT, flags));
  g_object_class_install_property (object_class, PROP_INTERFACE,
      g_param_spec_string ("interface", "Interface",
          "The network interface to use, such as eth0 (unset: the system chooses)", NULL, flags));
  g_object_class_install_property (object_class, PROP_KEY,
      g_param_spec_string ("key", "Key",
          "A secret that all players share. Plug's datagrams are signed with it, not encrypted, "
          "and receivers drop all others",
          NULL, flags));
  g_object_class_install_property (object_class, PROP_PROTOCOL,
      g_param_spec_enum ("protocol", "Protocol", "The format of the datagrams",
          get_protocol_type (direction), get_default_protocol (direction), flags));
  g_object_class_install_property (object_class, PROP_BONES,
      g_param_spec_string ("bones", "Bones",
          "The bones of the avatar packet in order, between commas (unset: the usual 20)", NULL,
          flags));
  g_object_class_install_property (object_class, PROP_SHAPES,
      g_param_spec_string ("shapes", "Shapes",
          is_source ? "The blend shapes of the avatar packet in order, between commas (unset: "
                      "shape0 to shape9)"
                    : "The blend shapes of the avatar packet in order, between commas (unset: the "
                      "stream's first ten scalars)",
          NULL, flags));
  g_object_class_install_property (object_class, PROP_TIMESTAMP_FORMAT,
      g_param_spec_enum ("timestamp-format", "Timestamp format",
          "How the avatar packet gives its time", get_timestamp_format_type (),
          PLUG_TIMESTAMP_SECONDS, flags));
  g_object_class_install_property (object_class, PROP_SWAP_LEFT_RIGHT,
      g_param_spec_boolean ("swap-left-right", "Swap left and right",
          "Exchange JawLeft with JawRight, and MouthLeft with MouthRight, in Live Link Face "
          "datagrams",
          FALSE, flags));
  if (!is_source)
    g_object_class_install_property (object_class, PROP_SINGLE_BUNDLE,
        g_param_spec_boolean ("single-bundle", "Single bundle",
            "Send each VMC frame as one datagram, however large", FALSE, flags));
}

void
gst_plug_net_settings_init (GstPlugNetSettings *settings, GstPadDirection direction)
{
  *settings =
      (GstPlugNetSettings){ .port = DEFAULT_PORT, .protocol = get_default_protocol (direction) };
}

void
gst_plug_net_settings_clear (GstPlugNetSettings *settings)
{
  g_clear_pointer (&settings->interface, g_free);
  g_clear_pointer (&settings->key, g_free);
  g_clear_pointer (&settings->options.bones, g_strfreev);
  g_clear_pointer (&settings->options.shapes, g_strfreev);
}

void
gst_plug_net_settings_copy (const GstPlugNetSettings *settings, GstPlugNetSettings *copy)
{
  gst_plug_net_settings_clear (copy);
  *copy = *settings;
  copy->interface = g_strdup (settings->interface);
  copy->key = g_strdup (settings->key);
  copy->options.bones = g_strdupv (settings->options.bones);
  copy->options.shapes = g_strdupv (settings->options.shapes);
}

static void
set_text (char **text, const GValue *value)
{
  const char *given = g_value_get_string (value);

  g_free (*text);
  *text = given != NULL && *given != '\0' ? g_strdup (given) : NULL;
}

static void
set_list (GStrv *list, const GValue *value)
{
  const char *given = g_value_get_string (value);

  g_strfreev (*list);
  *list = given != NULL ? plug_split_list (given) : NULL;
}

gboolean
gst_plug_net_settings_set (GstPlugNetSettings *settings, guint id, const GValue *value)
{
  switch (id) {
    case PROP_PORT:
      settings->port = g_value_get_int (value);
      return TRUE;
    case PROP_INTERFACE:
      set_text (&settings->interface, value);
      return TRUE;
    case PROP_KEY:
      set_text (&settings->key, value);
      return TRUE;
    case PROP_PROTOCOL:
      settings->protocol = g_value_get_enum (value);
      return TRUE;
    case PROP_BONES:
      set_list (&settings->options.bones, value);
      return TRUE;
    case PROP_SHAPES:
      set_list (&settings->options.shapes, value);
      return TRUE;
    case PROP_TIMESTAMP_FORMAT:
      settings->options.timestamp_format = g_value_get_enum (value);
      return TRUE;
    case PROP_SWAP_LEFT_RIGHT:
      settings->options.swap_left_right = g_value_get_boolean (value);
      return TRUE;
    case PROP_SINGLE_BUNDLE:
      settings->options.single_bundle = g_value_get_boolean (value);
      return TRUE;
    default:
      return FALSE;
  }
}

static void
get_list (GStrv list, GValue *value)
{
  g_value_take_string (value, list != NULL ? g_strjoinv (",", list) : NULL);
}

gboolean
gst_plug_net_settings_get (const GstPlugNetSettings *settings, guint id, GValue *value)
{
  switch (id) {
    case PROP_PORT:
      g_value_set_int (value, settings->port);
      return TRUE;
    case PROP_INTERFACE:
      g_value_set_string (value, settings->interface);
      return TRUE;
    case PROP_KEY:
      g_value_set_string (value, settings->key);
      return TRUE;
    case PROP_PROTOCOL:
      g_value_set_enum (value, settings->protocol);
      return TRUE;
    case PROP_BONES:
      get_list (settings->options.bones, value);
      return TRUE;
    case PROP_SHAPES:
      get_list (settings->options.shapes, value);
      return TRUE;
    case PROP_TIMESTAMP_FORMAT:
      g_value_set_enum (value, settings->options.timestamp_format);
      return TRUE;
    case PROP_SWAP_LEFT_RIGHT:
      g_value_set_boolean (value, settings->options.swap_left_right);
      return TRUE;
    case PROP_SINGLE_BUNDLE:
      g_value_set_boolean (value, settings->options.single_bundle);
      return TRUE;
    default:
      return FALSE;
  }
}
