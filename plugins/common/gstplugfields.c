#include "gstplugfields.h"

#define OFFSET_QUARK g_quark_from_static_string ("plug-field-offset")

void
gst_plug_class_add_field (gpointer klass, guint offset, GParamSpec *spec)
{
  static gint n_ids; /* properties are listed in the order of their ids */
  GObjectClass *object_class = klass;

  if (object_class->set_property == NULL)
    object_class->set_property = gst_plug_field_set;
  if (object_class->get_property == NULL)
    object_class->get_property = gst_plug_field_get;
  g_param_spec_set_qdata (spec, OFFSET_QUARK, GUINT_TO_POINTER (offset));
  g_object_class_install_property (object_class, g_atomic_int_add (&n_ids, 1) + 1, spec);
}

void
gst_plug_class_add_stats (gpointer klass, const char *blurb)
{
  gst_plug_class_add_field (klass, GST_PLUG_NO_FIELD,
      g_param_spec_boxed ("stats", "Statistics", blurb, GST_TYPE_STRUCTURE,
          G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));
}

static gpointer
find_field (GObject *object, GParamSpec *spec)
{
  return G_STRUCT_MEMBER_P (object, GPOINTER_TO_UINT (g_param_spec_get_qdata (spec, OFFSET_QUARK)));
}

/* Frees the property's earlier value, and leaves @data for @object to free. */
static gpointer
keep (GObject *object, GParamSpec *spec, gpointer data, GDestroyNotify free_data)
{
  g_autofree char *key = g_strconcat ("plug-field-", spec->name, NULL);

  g_object_set_data_full (object, key, data, data != NULL ? free_data : NULL);
  return data;
}

void
gst_plug_field_set (GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  gpointer field = find_field (object, spec);

  GST_OBJECT_LOCK (object);
  if (G_VALUE_HOLDS_BOOLEAN (value))
    *(gboolean *) field = g_value_get_boolean (value);
  else if (G_VALUE_HOLDS_ENUM (value))
    *(int *) field = g_value_get_enum (value);
  else if (G_VALUE_HOLDS_INT (value))
    *(int *) field = g_value_get_int (value);
  else if (G_VALUE_HOLDS_UINT (value))
    *(guint *) field = g_value_get_uint (value);
  else if (G_VALUE_HOLDS_INT64 (value))
    *(gint64 *) field = g_value_get_int64 (value);
  else if (G_VALUE_HOLDS_UINT64 (value))
    *(guint64 *) field = g_value_get_uint64 (value);
  else if (G_VALUE_HOLDS_DOUBLE (value))
    *(double *) field = g_value_get_double (value);
  else if (G_VALUE_HOLDS_STRING (value))
    *(char **) field = keep (object, spec, g_value_dup_string (value), g_free);
  else if (G_VALUE_HOLDS (value, G_TYPE_STRV))
    *(GStrv *) field = keep (object, spec, g_value_dup_boxed (value), (GDestroyNotify) g_strfreev);
  else
    G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, spec);
  GST_OBJECT_UNLOCK (object);
}

void
gst_plug_fields_init (gpointer object)
{
  guint n_specs;
  g_autofree GParamSpec **specs =
      g_object_class_list_properties (G_OBJECT_GET_CLASS (object), &n_specs);

  for (guint i = 0; i < n_specs; i++) {
    if (g_param_spec_get_qdata (specs[i], OFFSET_QUARK) != NULL)
      gst_plug_field_set (object, 0, g_param_spec_get_default_value (specs[i]), specs[i]);
  }
}

void
gst_plug_field_get (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  gpointer field = find_field (object, spec);

  GST_OBJECT_LOCK (object);
  if (G_VALUE_HOLDS_BOOLEAN (value))
    g_value_set_boolean (value, *(gboolean *) field);
  else if (G_VALUE_HOLDS_ENUM (value))
    g_value_set_enum (value, *(int *) field);
  else if (G_VALUE_HOLDS_INT (value))
    g_value_set_int (value, *(int *) field);
  else if (G_VALUE_HOLDS_UINT (value))
    g_value_set_uint (value, *(guint *) field);
  else if (G_VALUE_HOLDS_INT64 (value))
    g_value_set_int64 (value, *(gint64 *) field);
  else if (G_VALUE_HOLDS_UINT64 (value))
    g_value_set_uint64 (value, *(guint64 *) field);
  else if (G_VALUE_HOLDS_DOUBLE (value) && *(double *) field < G_PARAM_SPEC_DOUBLE (spec)->minimum)
    g_param_value_set_default (spec, value);
  else if (G_VALUE_HOLDS_DOUBLE (value))
    g_value_set_double (value, *(double *) field);
  else if (G_VALUE_HOLDS_STRING (value))
    g_value_set_string (value, *(char **) field);
  else if (G_VALUE_HOLDS (value, G_TYPE_STRV))
    g_value_set_boxed (value, *(GStrv *) field);
  else
    G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, spec);
  GST_OBJECT_UNLOCK (object);
}
