/**
 * SECTION:element-plugjsondec
 *
 * Reads Plug JSON: frames or curves, bare or under a header, as strict JSON or a Python literal.
 *
 * |[
 * echo '{"jaw": [[0, 0.0], [30, 1.0]]}' |
 *     gst-launch-1.0 fdsrc ! plugjsondec ! plugcsvenc ! filesink location=jaw.csv
 * ]|
 */
/**
 * SECTION:element-plugjsonenc
 *
 * Writes Plug JSON when its input ends, as frames or as curves of fitted keys.
 *
 * |[
 * gst-launch-1.0 plugtestsrc pattern=face num-buffers=90 ! plugjsonenc form=curves ! \
 *     filesink location=face.json
 * ]|
 */
#include "formats/gstplugformat.h"
#include "formats/json/json.h"

#define JSON_CAPS "application/x-plug-json"

#define DEFAULT_FORM PLUG_JSON_FRAMES
#define DEFAULT_TOLERANCE 0.001
#define DEFAULT_DISTANCE_TOLERANCE 0.0001
#define DEFAULT_BARE FALSE

static void
list_decoder_properties (GPtrArray *specs)
{
  g_ptr_array_add (specs,
      gst_param_spec_fraction ("input-rate", "Input rate",
          "Frames a second of a file that states no rate (0/1 = 30)", 0, 1, G_MAXINT, 1, 0, 1,
          GST_PLUG_FORMAT_PARAM_FLAGS));
}

static PlugReader *
new_reader (GstElement *element)
{
  g_auto (GValue) rate = G_VALUE_INIT;

  g_object_get_property (G_OBJECT (element), "input-rate", &rate);
  return plug_json_reader_new ((PlugRate){ (guint) gst_value_get_fraction_numerator (&rate),
      (guint) gst_value_get_fraction_denominator (&rate) });
}

static void
list_encoder_properties (GPtrArray *specs)
{
  static const GEnumValue forms[] = {
    { PLUG_JSON_FRAMES, "Every value of every frame", "frames" },
    { PLUG_JSON_CURVES, "Keys for each property, within the tolerances", "curves" },
    { 0, NULL, NULL },
  };

  g_ptr_array_add (specs,
      g_param_spec_enum ("form", "Form", "Whether to write frames or curves",
          g_enum_register_static ("GstPlugJsonForm", forms), DEFAULT_FORM,
          GST_PLUG_FORMAT_PARAM_FLAGS));
  g_ptr_array_add (specs,
      g_param_spec_double ("tolerance", "Tolerance",
          "The most that a curve may differ from a scalar, in its own unit (0 = exact)", 0,
          G_MAXFLOAT, DEFAULT_TOLERANCE, GST_PLUG_FORMAT_PARAM_FLAGS));
  g_ptr_array_add (specs,
      g_param_spec_double ("distance-tolerance", "Distance tolerance",
          "The most that curves may move a node in world space, in metres (0 = exact)", 0,
          G_MAXFLOAT, DEFAULT_DISTANCE_TOLERANCE, GST_PLUG_FORMAT_PARAM_FLAGS));
  g_ptr_array_add (specs,
      g_param_spec_boolean ("bare", "Bare",
          "Never write a header: resample to 30 frames a second, and hold through gaps",
          DEFAULT_BARE, GST_PLUG_FORMAT_PARAM_FLAGS));
}

static PlugWriter *
new_writer (GstElement *element)
{
  PlugJsonOptions options;

  g_object_get (element, "form", &options.form, "tolerance", &options.bound.tolerance,
      "distance-tolerance", &options.bound.distance, "bare", &options.bare, NULL);
  return plug_json_writer_new (&options);
}

static const GstPlugFormat decoder = {
  .name = "plugjsondec",
  .type_name = "GstPlugJsonDec",
  .long_name = "Plug JSON reader",
  .description = "Reads animation from Plug JSON, as frames or curves",
  .file_caps = JSON_CAPS,
  .list_properties = list_decoder_properties,
  .new_reader = new_reader,
};

static const GstPlugFormat encoder = {
  .name = "plugjsonenc",
  .type_name = "GstPlugJsonEnc",
  .long_name = "Plug JSON writer",
  .description = "Writes animation as Plug JSON, as frames or curves",
  .file_caps = JSON_CAPS,
  .list_properties = list_encoder_properties,
  .new_writer = new_writer,
};

GST_PLUG_FORMAT_DEFINE (plugjsondec, decoder)
GST_PLUG_FORMAT_DEFINE (plugjsonenc, encoder)
