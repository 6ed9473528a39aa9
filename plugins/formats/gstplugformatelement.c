#include "gstplugformatelement.h"

#include "gstplugoptions.h"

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

void
gst_plug_format_element_class_add_property (gpointer klass, GParamSpec *spec)
{
  G_OBJECT_CLASS (klass)->set_property = gst_plug_format_element_set_property;
  G_OBJECT_CLASS (klass)->get_property = gst_plug_format_element_get_property;
  g_object_class_install_property (
      klass, ++GST_PLUG_FORMAT_ELEMENT_CLASS (klass)->n_properties, spec);
}

const PlugFormat *
gst_plug_format_element_get_format (gpointer element)
{
  return GST_PLUG_FORMAT_ELEMENT_GET_CLASS (element)->format;
}

GHashTable *
gst_plug_format_element_dup_options (gpointer element)
{
  GHashTable *options = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, g_free);
  const GstStructure *values = get_values (element);

  GST_OBJECT_LOCK (element);
  for (int i = 0; i < gst_structure_n_fields (values); i++) {
    GParamSpec *spec = g_object_class_find_property (
        G_OBJECT_GET_CLASS (element), gst_structure_nth_field_name (values, i));
    char *text = gst_plug_option_dup_text (spec, gst_structure_get_value (values, spec->name));

    if (text != NULL)
      g_hash_table_insert (options, (gpointer) spec->name, text);
  }
  GST_OBJECT_UNLOCK (element);
  return options;
}

void
gst_plug_format_element_warn_of_ignored (gpointer element, GHashTable *ignored)
{
  g_autoptr (GHashTable) options = gst_plug_format_element_dup_options (element);
  GHashTableIter iter;
  gpointer name, reason;

  g_hash_table_iter_init (&iter, ignored);
  while (g_hash_table_iter_next (&iter, &name, &reason)) {
    if (g_hash_table_contains (options, name))
      GST_ELEMENT_WARNING (element, LIBRARY, SETTINGS,
          ("%s has no effect: %s", (const char *) name, (const char *) reason), (NULL));
  }
}
