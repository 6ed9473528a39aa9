#include "retarget/report.h"

#include "base/containers.h"

/* Coding makes a value that is still wander by less than this. */
#define LEAST_CHANGE 0.005

#define MAX_NAMED 3

void
plug_report_performer (
    const PlugPerformer *performer, PlugFoundBy found_by, PlugReportFunc report, gpointer user_data)
{
  if (found_by == PLUG_FOUND_BY_SHAPE)
    report (user_data,
        "its bones were told by the skeleton's shape and not by their names; `plug info` shows "
        "them, and a bone map overrules them",
        FALSE);
  if (performer->neutral_parts != PLUG_REST_ALL)
    report (user_data,
        "it does not rest in a T-pose or an A-pose, so the twist of its bones is judged from its "
        "motion",
        FALSE);
  if (performer->up_axis != NULL) {
    g_autofree char *text =
        g_strdup_printf ("it stands along %s, and is turned upright", performer->up_axis);

    report (user_data, text, FALSE);
  }
  if (performer->leg_length == 0)
    report (user_data, "it has no legs, so they stay at rest", TRUE);
  if (performer->arm_length == 0)
    report (user_data, "it has no arms, so they stay at rest", TRUE);
}

static gboolean
changes (const PlugProperty *property, const PlugClip *samples)
{
  for (guint frame = 1; frame < samples->n_frames; frame++) {
    for (guint i = property->offset; i < property->offset + plug_kind_width (property->kind); i++) {
      if (fabsf (plug_clip_frame (samples, frame)[i] - plug_clip_frame (samples, 0)[i]) >
          LEAST_CHANGE)
        return TRUE;
    }
  }
  return FALSE;
}

/* The weights that such nodes repeat are judged for themselves. */
static void
mark_weight_nodes (const PlugHeader *header, gboolean *marks)
{
  PLUG_FOR_TREE (entry, header->metadata) {
    int node = g_str_has_prefix (g_tree_node_key (entry), PLUG_WEIGHT_NODE_KEY_PREFIX)
        ? plug_header_find_node (header, g_tree_node_value (entry))
        : PLUG_NONE;

    if (node != PLUG_NONE)
      marks[node] = TRUE;
  }
}

void
plug_report_unused (const PlugLayout *layout, const PlugFigure *figure,
    const PlugPerformer *performer, const PlugClip *samples, PlugReportFunc report,
    gpointer user_data)
{
  const PlugHeader *header = layout->input;
  g_autofree gboolean *is_node_used = g_new0 (gboolean, header->n_nodes + 1);
  g_autoptr (GString) names = g_string_new (NULL);
  guint n_unused = 0;

  if (performer != NULL)
    plug_performer_mark_nodes (performer, figure->map, is_node_used);
  mark_weight_nodes (header, is_node_used);
  for (int i = 0; i < (int) header->n_properties; i++) {
    const PlugProperty *property = &header->properties[i];

    if ((plug_kind_is_motion (property->kind) && is_node_used[property->node]) ||
        plug_layout_uses (layout, i) || (samples != NULL && !changes (property, samples)) ||
        ++n_unused > MAX_NAMED)
      continue;

    g_autofree char *name = plug_header_dup_property_name (header, i);

    g_string_append_printf (names, "%s%s", names->len > 0 ? ", " : "", name);
  }
  if (n_unused == 0)
    return;
  if (n_unused > MAX_NAMED)
    g_string_append_printf (names, " and %u more", n_unused - MAX_NAMED);

  g_autofree char *text = g_strdup_printf (
      "the %s has no place for %s", layout->passes_values ? "humanoid" : "character", names->str);

  report (user_data, text, TRUE);
}
