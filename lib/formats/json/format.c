/**
 * SECTION:element-plugjsondec
 *
 * Reads Plug JSON: frames or curves, bare or under a header, as strict JSON or a Python literal.
 *
 * |[
 * echo '{"jaw": [[0, 0.0], [30, 1.0]]}' |
 *     gst-launch-1.0 fdsrc ! plugjsondec ! plugcsvenc ! filesink location=jaw.csv
 * ]|
 *
 * With `exact`, plumemux [stores the file itself](#plumemux).
 *
 * |[
 * echo '{"jaw": [[0, 0.0], [30, 1.0]]}' |
 *     gst-launch-1.0 fdsrc ! plugjsondec exact=true ! plumemux ! filesink location=jaw.json.plm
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
#include "formats/format.h"

#include "codec/bound.h"
#include "formats/json/json.h"

static const PlugOption read_options[] = {
  {
      PLUG_OPTION_INPUT_RATE,
      .description = "Frames a second of a file that states no rate (0/1 = 30)",
  },
  { NULL },
};

static const PlugOption write_options[] = {
  {
      PLUG_OPTION ("form", CHOICE, PlugJsonOptions, form),
      .description = "Whether to write frames or curves",
      PLUG_OPTION_CHOICES ("PlugJsonForm", { "frames", "Every value of every frame" },
          { "curves", "Keys for each property, within the tolerances" }),
  },
  {
      PLUG_OPTION ("tolerance", NUMBER, PlugJsonOptions, bound.tolerance),
      .description = "The most that a curve may differ from a scalar, in its own unit (0 = exact)",
      .max = G_MAXFLOAT,
      .default_number = PLUG_DEFAULT_TOLERANCE,
  },
  {
      PLUG_OPTION ("distance-tolerance", NUMBER, PlugJsonOptions, bound.distance),
      .description = "The most that curves may move a node in world space, in metres (0 = exact)",
      .max = G_MAXFLOAT,
      .default_number = PLUG_DEFAULT_DISTANCE,
  },
  {
      PLUG_OPTION ("bare", FLAG, PlugJsonOptions, bare),
      .description = "Never write a header: resample to 30 frames a second, and hold through gaps",
  },
  { NULL },
};

/* A document is an object, or a list of objects. A table's heading may begin with "[s]". */
static PlugProbeResult
probe (const char *const *lines)
{
  gboolean is_in_list = FALSE;

  for (; *lines != NULL; lines++) {
    for (const char *at = *lines; *at != '\0'; at++) {
      if (*at == '[' && !is_in_list)
        is_in_list = TRUE;
      else if (!g_ascii_isspace (*at))
        return *at == '{' ? PLUG_PROBE_LIKELY : PLUG_PROBE_NO;
    }
  }
  return PLUG_PROBE_NO;
}

static PlugReader *
new_reader (gconstpointer rate)
{
  return plug_json_reader_new (*(const PlugRate *) rate);
}

const PlugFormat plug_json_format = {
  .name = "json",
  .title = "Plug JSON",
  .media_types = "application/x-plug-json",
  .extensions = ".json",
  .probe = probe,
  .is_foreign = plug_json_is_foreign,
  .read_summary = "Reads animation from Plug JSON, as frames or curves",
  .read_options = { read_options, sizeof (PlugRate) },
  .new_reader = new_reader,
  .write_summary = "Writes animation as Plug JSON, as frames or curves",
  .write_options = { write_options, sizeof (PlugJsonOptions) },
  .new_writer = plug_json_writer_new,
  .forms =
      (const PlugForm[]){
          { .name = "json" },
          { "curves", PLUG_FORM_FITS_KEYS, .option = "form", .value = "curves" },
          { NULL },
      },
};
