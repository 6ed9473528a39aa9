/**
 * SECTION:element-plugbvhdec
 *
 * Reads a BVH file as raw frames. BVH does not state its unit of length, so unless `unit` is set
 * the element guesses it, and says so in an info message.
 *
 * |[
 * gst-launch-1.0 filesrc location=body.bvh ! plugbvhdec ! plugcsvenc ! filesink location=body.csv
 * ]|
 */

/**
 * SECTION:element-plugbvhenc
 *
 * Writes the nodes of a raw stream as a BVH file, with the channels, unit and frame time that they
 * were imported with. Uneven frames are resampled and gaps are held, with a warning.
 *
 * |[
 * gst-launch-1.0 plugtestsrc num-buffers=90 ! plugbvhenc ! filesink location=avatar.bvh
 * ]|
 */
#include "formats/bvh/bvh.h"
#include "formats/gstplugformat.h"

#define BVH_CAPS "text/x-bvh"
#define DEFAULT_UNIT 0.0
#define MAX_UNIT 1e6

static GParamSpec *
unit_spec (const char *blurb)
{
  return g_param_spec_double (
      "unit", "Unit", blurb, 0, MAX_UNIT, DEFAULT_UNIT, GST_PLUG_FORMAT_PARAM_FLAGS);
}

static double
get_unit (GstElement *element)
{
  double unit = DEFAULT_UNIT;

  g_object_get (element, "unit", &unit, NULL);
  return unit;
}

static void
list_decoder_properties (GPtrArray *specs)
{
  g_ptr_array_add (specs,
      unit_spec ("Metres per unit of the file (0 = whichever of m, dm, cm and mm makes the "
                 "skeleton nearest to human size)"));
}

static PlugReader *
new_reader (GstElement *element)
{
  return plug_bvh_reader_new (get_unit (element));
}

static const GstPlugFormat decoder = {
  .name = "plugbvhdec",
  .type_name = "GstPlugBvhDec",
  .long_name = "BVH reader",
  .description = "Reads a skeleton and its motion from a BVH file",
  .file_caps = BVH_CAPS,
  .list_properties = list_decoder_properties,
  .new_reader = new_reader,
};

GST_PLUG_FORMAT_DEFINE (plugbvhdec, decoder);

static void
list_encoder_properties (GPtrArray *specs)
{
  g_ptr_array_add (
      specs, unit_spec ("Metres per unit of the file (0 = as imported, or else centimetres)"));
}

static PlugWriter *
new_writer (GstElement *element)
{
  return plug_bvh_writer_new (get_unit (element));
}

static const GstPlugFormat encoder = {
  .name = "plugbvhenc",
  .type_name = "GstPlugBvhEnc",
  .long_name = "BVH writer",
  .description = "Writes a skeleton and its motion as a BVH file",
  .file_caps = BVH_CAPS,
  .list_properties = list_encoder_properties,
  .new_writer = new_writer,
};

GST_PLUG_FORMAT_DEFINE (plugbvhenc, encoder);
