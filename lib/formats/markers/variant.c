#include "formats/markers/variant.h"

#include "formats/length-unit.h"

/* clang-format off */
#define IN_EACH_UNIT(name, dialect) \
  { name "-m", dialect, "m", "Meters" }, \
  { name "-dm", dialect, "dm", "Decimeters" }, \
  { name "-cm", dialect, "cm", "Centimeters" }, \
  { name "-mm", dialect, "mm", "Millimeters" }, \
  { name "-in", dialect, "in", "Inches" }, \
  { name "-ft", dialect, "ft", "Feet" }
/* clang-format on */

static const PlugMarkerVariant variants[] = {
  IN_EACH_UNIT ("trc", &plug_trc_dialect),
  IN_EACH_UNIT ("motive", &plug_motive_dialect),
  IN_EACH_UNIT ("vicon", &plug_vicon_dialect),
};

const PlugMarkerVariant *
plug_marker_variant_find (const char *name)
{
  for (guint i = 0; i < G_N_ELEMENTS (variants); i++) {
    if (g_strcmp0 (variants[i].name, name) == 0)
      return &variants[i];
  }
  return NULL;
}

const PlugMarkerVariant *
plug_marker_variant_for_unit (const PlugMarkerDialect *dialect, const char *unit)
{
  for (guint i = 0; i < G_N_ELEMENTS (variants); i++) {
    if (variants[i].dialect == dialect &&
        plug_length_unit_size (variants[i].unit) == plug_length_unit_size (unit))
      return &variants[i];
  }
  return NULL;
}

const char *
plug_marker_variant_guess (const PlugHeader *header, guint n_streams, gboolean is_named_csv)
{
  if (plug_motive_left_marks (header))
    return "motive-m";
  return n_streams == 1 && !is_named_csv && plug_marker_has_only_positions (header) ? "trc-mm"
                                                                                    : "vicon-mm";
}
