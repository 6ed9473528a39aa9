#include "gstplugoptions.h"

#include "gstplugfields.h"

/* The array of values is never freed, since the type keeps it for good. */
static GType
get_enum_type (const PlugOption *option)
{
  g_autofree char *name = g_strconcat ("Gst", option->enum_name, NULL);

  if (g_type_from_name (name) != G_TYPE_INVALID)
    return g_type_from_name (name);

  GArray *values = g_array_new (TRUE, TRUE, sizeof (GEnumValue));

  for (int i = 0; option->choices[i].name != NULL; i++) {
    GEnumValue value = { i, option->choices[i].description, option->choices[i].name };

    g_array_append_val (values, value);
  }
  return g_enum_register_static (name, (GEnumValue *) g_array_free (values, FALSE));
}

/* "time-column" gives "Time column". */
static const char *
get_nick (const PlugOption *option)
{
  g_autofree char *nick = g_strdelimit (g_strdup (option->name), "-", ' ');

  nick[0] = g_ascii_toupper (nick[0]);
  return g_intern_string (nick);
}

GParamSpec *
gst_plug_option_new_spec (const PlugOption *option)
{
  const char *name = option->name;
  const char *nick = get_nick (option);
  const char *blurb = option->description;

  switch (option->type) {
    case PLUG_OPTION_FLAG:
      return g_param_spec_boolean (name, nick, blurb, FALSE, GST_PLUG_FIELD_READY);
    case PLUG_OPTION_NUMBER:
      return g_param_spec_double (name, nick, blurb, MIN (option->min, option->default_number),
          option->max, option->default_number, GST_PLUG_FIELD_READY);
    case PLUG_OPTION_COUNT:
      return g_param_spec_uint (name, nick, blurb, 0, (guint) option->max, 0, GST_PLUG_FIELD_READY);
    case PLUG_OPTION_RATE:
      return gst_param_spec_fraction (
          name, nick, blurb, 0, 1, G_MAXINT, 1, 0, 1, GST_PLUG_FIELD_READY);
    case PLUG_OPTION_CHOICE:
      return g_param_spec_enum (name, nick, blurb, get_enum_type (option), 0, GST_PLUG_FIELD_READY);
    default:
      return g_param_spec_string (name, nick, blurb, NULL, GST_PLUG_FIELD_READY);
  }
}

char *
gst_plug_option_dup_text (GParamSpec *spec, const GValue *value)
{
  if (GST_VALUE_HOLDS_FRACTION (value) ? gst_value_get_fraction_numerator (value) == 0
                                       : g_param_value_defaults (spec, value))
    return NULL;
  if (!G_VALUE_HOLDS_STRING (value))
    return gst_value_serialize (value);
  return *g_value_get_string (value) != '\0' ? g_value_dup_string (value) : NULL;
}
