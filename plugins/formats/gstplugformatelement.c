#include "formats/gstplugformatelement.h"

#include "common/gstplugstream.h"

#define DEFAULT_STREAM_NAME NULL

typedef struct {
  GstStructure *values; /* of the properties that have been set; under the object lock */
} GstPlugFormatElementPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (
    GstPlugFormatElement, gst_plug_format_element, GST_TYPE_ELEMENT)

static GstStructure *
get_values (GObject *object)
{
  GstPlugFormatElementPrivate *priv =
      gst_plug_format_element_get_instance_private (GST_PLUG_FORMAT_ELEMENT (object));

  return priv->values;
}

static void
gst_plug_format_element_set_property (
    GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  GValue copy = G_VALUE_INIT;

  /* A structure takes only UTF-8, and a name made from a file's may be anything. */
  g_value_init (&copy, spec->value_type);
  if (G_VALUE_HOLDS_STRING (value) && g_value_get_string (value) != NULL)
    g_value_take_string (&copy, g_utf8_make_valid (g_value_get_string (value), -1));
  else
    g_value_copy (value, &copy);

  GST_OBJECT_LOCK (object);
  gst_structure_take_value (get_values (object), spec->name, &copy);
  GST_OBJECT_UNLOCK (object);
}

static void
gst_plug_format_element_get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  GST_OBJECT_LOCK (object);
  const GValue *stored = gst_structure_get_value (get_values (object), spec->name);

  if (stored != NULL)
    g_value_copy (stored, value);
  else
    g_param_value_set_default (spec, value);
  GST_OBJECT_UNLOCK (object);
}

static void
gst_plug_format_element_finalize (GObject *object)
{
  gst_structure_free (get_values (object));
  G_OBJECT_CLASS (gst_plug_format_element_parent_class)->finalize (object);
}

static GstStateChangeReturn
gst_plug_format_element_change_state (GstElement *element, GstStateChange transition)
{
  GstStateChangeReturn result =
      GST_ELEMENT_CLASS (gst_plug_format_element_parent_class)->change_state (element, transition);

  if (transition == GST_STATE_CHANGE_PAUSED_TO_READY)
    GST_PLUG_FORMAT_ELEMENT_GET_CLASS (element)->reset (GST_PLUG_FORMAT_ELEMENT (element));
  return result;
}

static void
gst_plug_format_element_class_init (GstPlugFormatElementClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = gst_plug_format_element_finalize;
  GST_ELEMENT_CLASS (klass)->change_state = gst_plug_format_element_change_state;
}

static void
gst_plug_format_element_init (GstPlugFormatElement *self)
{
  GstPlugFormatElementPrivate *priv = gst_plug_format_element_get_instance_private (self);

  priv->values = gst_structure_new_empty ("properties");
}

const GstPlugFormat *
gst_plug_format_element_get_format (gpointer element)
{
  return GST_PLUG_FORMAT_ELEMENT_GET_CLASS (element)->format;
}

GstPad *
gst_plug_format_element_add_pad (gpointer element, const char *name)
{
  GstPad *pad = gst_pad_new_from_template (gst_element_get_pad_template (element, name), name);

  if (GST_PAD_IS_SRC (pad))
    gst_pad_use_fixed_caps (pad);
  gst_element_add_pad (element, pad);
  return pad;
}

static void
add_template (GstElementClass *klass, GstPadDirection direction, const char *caps_text)
{
  g_autoptr (GstCaps) caps = gst_caps_from_string (caps_text);

  gst_element_class_add_pad_template (klass,
      gst_pad_template_new (
          direction == GST_PAD_SINK ? "sink" : "src", direction, GST_PAD_ALWAYS, caps));
}

static void
entry_class_init (gpointer klass, gpointer entry)
{
  const GstPlugFormat *format = entry;
  gboolean decodes = format->new_reader != NULL;
  g_autoptr (GPtrArray) specs = g_ptr_array_new ();

  GST_PLUG_FORMAT_ELEMENT_CLASS (klass)->format = format;
  G_OBJECT_CLASS (klass)->set_property = gst_plug_format_element_set_property;
  G_OBJECT_CLASS (klass)->get_property = gst_plug_format_element_get_property;

  if (decodes)
    g_ptr_array_add (specs,
        g_param_spec_string ("stream-name", "Stream name",
            "The name in the stream's header (NULL = the file's, without its extension)",
            DEFAULT_STREAM_NAME, GST_PLUG_FORMAT_PARAM_FLAGS));
  if (format->list_properties != NULL)
    format->list_properties (specs);
  for (guint i = 0; i < specs->len; i++)
    g_object_class_install_property (klass, i + 1, specs->pdata[i]);

  add_template (klass, decodes ? GST_PAD_SINK : GST_PAD_SRC, format->file_caps);
  add_template (klass, decodes ? GST_PAD_SRC : GST_PAD_SINK,
      format->stream_caps != NULL ? format->stream_caps : GST_PLUG_RAW);
  gst_element_class_set_static_metadata (klass, format->long_name,
      decodes ? "Codec/Decoder/Animation" : "Codec/Encoder/Animation", format->description,
      "The Plug contributors");
}

gboolean
gst_plug_format_register (GstPlugin *plugin, const GstPlugFormat *format)
{
  GType parent = format->new_reader != NULL ? gst_plug_format_dec_get_type ()
                                            : gst_plug_format_enc_get_type ();
  GType type = g_type_from_name (format->type_name);
  GTypeQuery sizes;

  g_type_query (parent, &sizes);

  const GTypeInfo info = {
    .class_size = sizes.class_size,
    .class_init = entry_class_init,
    .class_data = format,
    .instance_size = sizes.instance_size,
  };

  if (type == G_TYPE_INVALID)
    type = g_type_register_static (parent, format->type_name, &info, G_TYPE_FLAG_FINAL);
  return gst_element_register (plugin, format->name, GST_RANK_NONE, type);
}
