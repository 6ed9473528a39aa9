/**
 * SECTION:element-plugbvhdec
 *
 * Reads a BVH file as raw frames. BVH does not state its unit of length, so unless `unit` is set
 * the element guesses it, and says so in an info message.
 *
 * |[
 * gst-launch-1.0 filesrc location=body.bvh ! plugbvhdec ! plugcsvenc ! filesink location=body.csv
 * ]|
 *
 * With `exact`, plumemux [stores the file itself](#plumemux), and with it the properties that say
 * how to read it, such as `unit` and `encoding`.
 *
 * |[
 * gst-launch-1.0 filesrc location=body.bvh ! plugbvhdec exact=true ! plumemux ! \
 *     filesink location=body.bvh.plm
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
#include "formats/format.h"

#include "formats/bvh/bvh.h"
#include "formats/bvh/channels.h"

#include <string.h>

#define UNIT_OPTION \
  PLUG_OPTION ("unit", NUMBER, PlugBvhOptions, unit), \
      .min = 1e-9, .max = 1e6, .argument = "M", \
      .help = "Metres in one unit of a BVH file (guessed from the skeleton's size)"

const PlugOptionChoice plug_bvh_positions_choices[] = {
  { "auto", "Absolute, unless only another reading gives a whole body on the floor" },
  { "absolute", "They take the place of OFFSET" },
  { "relative", "They are added to OFFSET" },
  { "relative-root", "Only the root's are added to OFFSET" },
  { "relative-joints", "All but the root's are added to OFFSET" },
  { NULL },
};

static const PlugOption read_options[] = {
  {
      UNIT_OPTION,
      .description = "Metres per unit of the file (0 = guessed from the skeleton's size)",
      .metadata = "unit",
  },
  {
      PLUG_OPTION_UP,
      .offset = G_STRUCT_OFFSET (PlugBvhOptions, up),
      .description = "The file's up axis (auto = guessed from how the skeleton stands)",
      .metadata = PLUG_UP_METADATA,
  },
  {
      PLUG_OPTION ("positions", CHOICE, PlugBvhOptions, positions),
      .description = "What position channels mean",
      PLUG_OPTION_HELP ("HOW",
          "BVH position channels are absolute, or are added to OFFSET: relative, relative-root "
          "or relative-joints (guessed)"),
      .metadata = PLUG_BVH_POSITIONS_METADATA,
      .choices = plug_bvh_positions_choices,
      .enum_name = "PlugBvhPositions",
  },
  { NULL },
};

static const PlugOption write_options[] = {
  {
      UNIT_OPTION,
      .description = "Metres per unit of the file (0 = as imported, or else centimetres)",
  },
  {
      PLUG_OPTION_UP,
      .offset = G_STRUCT_OFFSET (PlugBvhOptions, up),
      .description = "The file's up axis (auto = as imported, or else Y)",
  },
  { NULL },
};

static gboolean
starts_with_word (const char *text, const char *word)
{
  gsize length = strlen (word);

  return g_ascii_strncasecmp (text, word, length) == 0 &&
      (text[length] == '\0' || g_ascii_isspace (text[length]));
}

static PlugProbeResult
probe (const char *const *lines)
{
  gboolean is_in_hierarchy = FALSE;

  for (; *lines != NULL; lines++) {
    const char *line = *lines + strspn (*lines, " \t");

    if (is_in_hierarchy && starts_with_word (line, "ROOT"))
      return PLUG_PROBE_CERTAIN;
    is_in_hierarchy |= starts_with_word (line, "HIERARCHY");
  }
  return PLUG_PROBE_NO;
}

static gboolean
has_nodes (const PlugHeader *header)
{
  return header->n_nodes > 0;
}

const PlugFormat plug_bvh_format = {
  .name = "bvh",
  .title = "BVH",
  .media_types = "text/x-bvh",
  .extensions = ".bvh",
  .probe = probe,
  .read_summary = "Reads a skeleton and its motion from a BVH file",
  .read_options = { read_options, sizeof (PlugBvhOptions) },
  .new_reader = plug_bvh_reader_new,
  .write_summary = "Writes a skeleton and its motion as a BVH file",
  .write_options = { write_options, sizeof (PlugBvhOptions) },
  .new_writer = plug_bvh_writer_new,
  .forms = (const PlugForm[]){ { "bvh", PLUG_FORM_ONLY_SUITABLE, .suits = has_nodes }, { NULL } },
};
