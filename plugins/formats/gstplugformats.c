/* Registers plugNAMEdec and plugNAMEenc for each format in the registry that has a reader or
 * writer. A format's options become their properties. Their documentation is in the format's
 * folder. */
#include "gstplugfields.h"
#include "gstplugformatelement.h"
#include "gstplugoptions.h"
#include "gstplugpads.h"
#include "gstplugstream.h"

static GstStaticPadTemplate further_src_template = GST_STATIC_PAD_TEMPLATE (
    "src_%u", GST_PAD_SRC, GST_PAD_SOMETIMES, GST_STATIC_CAPS (GST_PLUG_RAW));

static void
add_options (gpointer klass, const PlugOptionTable *table)
{
  PLUG_FOR_OPTIONS (option, table)
    gst_plug_format_element_class_add_property (klass, gst_plug_option_new_spec (option));
}

static void
decoder_class_init (gpointer klass, gpointer data)
{
  const PlugFormat *format = GST_PLUG_FORMAT_ELEMENT_CLASS (klass)->format = data;
  g_autofree char *long_name = g_strconcat (format->title, " reader", NULL);

  gst_plug_format_element_class_add_property (klass,
      g_param_spec_string ("stream-name", "Stream name",
          "The name in the stream's header (NULL = the file's, without its extension)", NULL,
          GST_PLUG_FIELD_READY));
  gst_plug_format_element_class_add_property (klass,
      g_param_spec_boolean ("exact", "Exact",
          "In place of frames, give plumemux the file itself, to store so that its bytes come back",
          FALSE, GST_PLUG_FIELD_READY));
  add_options (klass, &plug_reader_options);
  add_options (klass, &format->read_options);
  gst_plug_class_add_pads (klass, format->media_types, GST_PLUG_RAW "; " GST_PLUME_EXACT);
  if (format->has_several_streams)
    gst_element_class_add_static_pad_template (klass, &further_src_template);
  gst_element_class_set_metadata (
      klass, long_name, "Codec/Decoder/Animation", format->read_summary, "The Plug contributors");
}

static void
encoder_class_init (gpointer klass, gpointer data)
{
  const PlugFormat *format = GST_PLUG_FORMAT_ELEMENT_CLASS (klass)->format = data;
  g_autofree char *long_name = g_strconcat (format->title, " writer", NULL);

  add_options (klass, &format->write_options);
  gst_plug_class_add_pads (klass,
      format->writes_samples ? GST_PLUG_RAW "; " GST_PLUME_SAMPLE : GST_PLUG_RAW,
      format->media_types);
  gst_element_class_set_metadata (
      klass, long_name, "Codec/Encoder/Animation", format->write_summary, "The Plug contributors");
}

/* The format "bvh" and the @role "Dec" give the type GstPlugBvhDec and the element plugbvhdec. */
static gboolean
register_element (GstPlugin *plugin, const PlugFormat *format, const char *role, GType parent,
    GClassInitFunc class_init)
{
  g_autofree char *type_name =
      g_strdup_printf ("GstPlug%c%s%s", g_ascii_toupper (*format->name), format->name + 1, role);
  g_autofree char *name = g_ascii_strdown (type_name + strlen ("Gst"), -1);
  GType type = g_type_from_name (type_name);
  GTypeQuery sizes;

  g_type_query (parent, &sizes);

  const GTypeInfo info = {
    .class_size = sizes.class_size,
    .class_init = class_init,
    .class_data = format,
    .instance_size = sizes.instance_size,
  };

  if (type == G_TYPE_INVALID)
    type = g_type_register_static (parent, type_name, &info, G_TYPE_FLAG_FINAL);
  return gst_element_register (plugin, name, GST_RANK_NONE, type);
}

static gboolean
register_formats (GstPlugin *plugin)
{
  gboolean registered = TRUE;

  for (const PlugFormat *const *format = plug_formats; *format != NULL; format++) {
    if ((*format)->new_reader != NULL)
      registered &= register_element (
          plugin, *format, "Dec", gst_plug_format_dec_get_type (), decoder_class_init);
    if ((*format)->new_writer != NULL)
      registered &= register_element (
          plugin, *format, "Enc", gst_plug_format_enc_get_type (), encoder_class_init);
  }
  return registered;
}

GST_ELEMENT_REGISTER_DECLARE (plugformats);
GST_ELEMENT_REGISTER_DEFINE_CUSTOM (plugformats, register_formats);
