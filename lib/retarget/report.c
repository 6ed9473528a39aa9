#include "retarget/report.h"

#include "base/containers.h"
#include "rig/find/names.h"

/* Coding makes a value that is still wander by less than this. */
#define LEAST_CHANGE 0.005

#define MAX_NAMED 3

/* What is left out, in the order in which it is likely to be missed. */
typedef enum {
  LOSS_VALUE,
  LOSS_SKIN,  /* named as a joint that moves the skin, as Rigify's DEF- */
  LOSS_JOINT, /* it hangs from a bone */
  LOSS_PROP,
  LOSS_HELPER, /* named like a control or a twist joint */
  N_LOSSES,
} Loss;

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
  if (performer->has_only_rotations)
    report (user_data,
        "its bones have no lengths, so it is taken to be an adult who rests in a T-pose", FALSE);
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

/* A weight of a face shows even if it is held. */
static gboolean
matters (const PlugProperty *property, const PlugClip *samples)
{
  int shape = plug_face_find (property->name);
  int preset = plug_preset_find (property->name);
  gboolean is_weight = property->kind == PLUG_KIND_SCALAR &&
      (shape >= 0 ? shape < PLUG_FACE_N_WEIGHTS : preset >= 0 && preset != PLUG_PRESET_NEUTRAL);

  return changes (property, samples) ||
      (is_weight && samples->n_frames > 0 &&
          fabsf (plug_clip_frame (samples, 0)[property->offset]) > LEAST_CHANGE);
}

/* By node. */
static Loss *
rank_nodes (const PlugHeader *header, const PlugPerformer *performer)
{
  g_autofree PlugNodeName *names = plug_node_names_read (header);
  g_autofree gboolean *is_on_body = g_new0 (gboolean, header->n_nodes + 1);
  Loss *losses = g_new0 (Loss, header->n_nodes + 1);

  if (performer != NULL) {
    PLUG_FOR_BONES (bone, &performer->map)
      is_on_body[performer->map.nodes[bone]] = TRUE;
  }
  for (guint i = 0; i < header->n_nodes; i++) {
    guint node = header->order[i];
    int parent = header->nodes[node].parent;

    is_on_body[node] |= parent != PLUG_NONE && is_on_body[parent];
    losses[node] = (names[node].flags & PLUG_NAME_HELPER) != 0 ? LOSS_HELPER
        : (names[node].flags & PLUG_NAME_DEFORMS) != 0         ? LOSS_SKIN
        : is_on_body[node]                                     ? LOSS_JOINT
                                                               : LOSS_PROP;
  }
  return losses;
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
  g_autofree Loss *losses = rank_nodes (header, performer);
  g_autoptr (GString) names = g_string_new (NULL);
  guint n_unused = 0;

  if (performer != NULL)
    plug_performer_mark_nodes (performer, figure->map, is_node_used);
  mark_weight_nodes (header, is_node_used);
  for (Loss loss = 0; loss < N_LOSSES; loss++) {
    for (int i = 0; i < (int) header->n_properties; i++) {
      const PlugProperty *property = &header->properties[i];
      gboolean places_node = plug_kind_is_motion (property->kind) ||
          (property->node != PLUG_NONE && header->nodes[property->node].moving_parent == i);

      if ((places_node ? losses[property->node] : LOSS_VALUE) != loss ||
          (places_node && is_node_used[property->node]) || plug_layout_uses (layout, i) ||
          (samples != NULL && !matters (property, samples)) || ++n_unused > MAX_NAMED)
        continue;

      g_autofree char *name = plug_header_dup_property_name (header, i);

      g_string_append_printf (names, "%s%s", names->len > 0 ? ", " : "", name);
    }
  }
  if (n_unused == 0)
    return;
  if (n_unused > MAX_NAMED)
    g_string_append_printf (names, " and %u more", n_unused - MAX_NAMED);

  g_autofree char *text = g_strdup_printf (
      "the %s has no place for %s", layout->passes_values ? "humanoid" : "character", names->str);

  report (user_data, text, TRUE);
}
