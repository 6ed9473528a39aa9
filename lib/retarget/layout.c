#include "retarget/layout.h"

#include "base/containers.h"
#include "model/origin.h"
#include "model/timecode.h"
#include "retarget/posture.h"
#include "rig/face.h"

#include <string.h>

/* Most metadata says how the source's file was spelled, which is not true of another skeleton. */
static void
copy_metadata (const PlugHeader *input, PlugHeader *output, const char *const *keys)
{
  for (; *keys != NULL; keys++)
    plug_header_set_metadata (output, *keys, plug_header_get_metadata (input, *keys));
}

/* The bound starts from 0, since the motion is changed on purpose. */
static PlugHeader *
begin_header (const PlugHeader *input, const PlugCharacter *character)
{
  PlugHeader *output = plug_header_new (input->name);

  output->player_id = input->player_id;
  output->is_master = input->is_master;
  plug_header_set_rate (output, input->rate_n, input->rate_d);
  copy_metadata (input, output,
      (const char *[]){ PLUG_CLOCK_TIMECODE, PLUG_CLOCK_BASE, PLUG_CLOCK_ORIGIN, NULL });
  plug_header_set_metadata (output, PLUG_CHARACTER_METADATA, character->name);
  if (character->faces_back)
    plug_header_set_metadata (output, PLUG_FACES_BACK_METADATA, "yes");
  return output;
}

static gboolean
is_turned (const PlugPerformer *performer, const PlugHeader *input, int bone)
{
  return plug_bone_map_has (&performer->map, bone) &&
      input->nodes[performer->map.nodes[bone]].rotation != PLUG_NONE;
}

static PlugBoneMap
find_driven (const PlugLayout *layout, const PlugFigure *figure, const PlugPerformer *performer)
{
  PlugBoneMap driven = performer != NULL ? plug_posture_get_driven (figure, &performer->moving)
                                         : plug_bone_map_empty ();
  /* A face alone, once it is on a character, has a whole skeleton in which only the head moves. */
  gboolean is_face_alone = performer != NULL && performer->is_retargeted &&
      !is_turned (performer, layout->input, PLUG_BONE_HIPS);

  PLUG_FOR_BONES (bone, figure->map) {
    if (is_face_alone && !is_turned (performer, layout->input, bone))
      driven.nodes[bone] = PLUG_NONE;
    if ((bone == PLUG_BONE_HEAD && layout->turns_head) ||
        (plug_bone_get_kind (bone) == PLUG_BONE_EYE && layout->turns_eyes))
      driven.nodes[bone] = figure->map->nodes[bone];
  }
  return driven;
}

static void
pass_values (PlugLayout *layout)
{
  const PlugHeader *input = layout->input;
  PlugFaceMap map = plug_face_map (input);

  for (int i = 0; i < (int) input->n_properties; i++) {
    const PlugProperty *property = &input->properties[i];

    if (property->node != PLUG_NONE && plug_face_map_shape (&map, i) == PLUG_NONE)
      continue;
    plug_header_add_property_like (layout->output, property, PLUG_NONE);
    g_array_append_val (layout->passed, i);
  }
  if (layout->passed->len == 0)
    return;

  layout->output->bound.tolerance = input->bound.tolerance;
  copy_metadata (input, layout->output,
      (const char *[]){ PLUG_FACE_NAMING, PLUG_FACE_WEIGHTS, PLUG_FACE_TARGETS,
          PLUG_FACE_ARKIT_EXPRESSIONS, NULL });
  PLUG_FOR_TREE (entry, input->metadata) {
    if (g_str_has_prefix (g_tree_node_key (entry), PLUG_ORIGIN_KEY_PREFIX) ||
        g_str_has_prefix (g_tree_node_key (entry), PLUG_EXPRESSION_KEY_PREFIX))
      plug_header_set_metadata (layout->output, g_tree_node_key (entry), g_tree_node_value (entry));
  }
  /* Other metadata, which is gone, may have told what the names mean. */
  if (map.has_app_headings)
    plug_header_set_metadata (layout->output, PLUG_FACE_NAMING, PLUG_FACE_NAMING_LIVE_LINK);
}

static void
add_driven_values (PlugLayout *layout, const PlugHeader *face)
{
  for (guint i = 0; i < face->n_properties; i++)
    plug_header_add_property_like (layout->output, &face->properties[i], PLUG_NONE);
  PLUG_FOR_TREE (entry, face->metadata)
    plug_header_set_metadata (layout->output, g_tree_node_key (entry), g_tree_node_value (entry));
}

PlugLayout *
plug_layout_new (PlugHeader *input, const PlugFigure *figure, const PlugPerformer *performer,
    gboolean passes_values, GError **error)
{
  g_autoptr (PlugLayout) layout = g_new0 (PlugLayout, 1);
  g_autoptr (PlugHeader) face = plug_header_new ("");
  gboolean has_eyes = plug_bone_map_has_pair (figure->map, PLUG_BONE_EYE);
  gboolean is_settled = plug_header_get_metadata (input, PLUG_HEAD_SETTLED_METADATA) != NULL;

  layout->input = plug_header_ref (input);
  layout->output = begin_header (input, figure->character);
  layout->passes_values = passes_values;
  layout->passed = g_array_new (FALSE, FALSE, sizeof (int));
  layout->face = plug_face_driver_new (input, figure->character->face, has_eyes, face);
  layout->weights = g_new0 (float, face->n_properties + 1);
  if (layout->face != NULL && !is_settled) {
    layout->turns_head = plug_bone_map_has (figure->map, PLUG_BONE_HEAD) &&
        plug_face_driver_turns_head (layout->face);
    layout->turns_eyes = has_eyes && plug_face_driver_turns_eyes (layout->face);
  }
  if (is_settled || layout->turns_head || layout->turns_eyes)
    plug_header_set_metadata (layout->output, PLUG_HEAD_SETTLED_METADATA, "yes");

  PlugBoneMap driven = find_driven (layout, figure, performer);

  plug_figure_describe (figure, &driven, layout->output);
  layout->first_value = layout->output->n_properties;
  if (passes_values)
    pass_values (layout);
  else
    add_driven_values (layout, face);
  return plug_header_seal (layout->output, error) ? g_steal_pointer (&layout) : NULL;
}

void
plug_layout_free (PlugLayout *layout)
{
  plug_header_unref (layout->input);
  plug_header_unref (layout->output);
  g_clear_pointer (&layout->face, plug_face_driver_free);
  g_free (layout->weights);
  g_array_unref (layout->passed);
  g_free (layout);
}

void
plug_layout_write_values (
    const PlugLayout *layout, const float *in, float *out, PlugFaceTurns *turns)
{
  const PlugHeader *output = layout->output;
  float *values = out + output->n_values - (output->n_properties - layout->first_value);

  if (layout->face != NULL)
    plug_face_driver_apply (
        layout->face, in, layout->passes_values ? layout->weights : values, turns);
  PLUG_FOR_ELEMENTS (const int, property, layout->passed)
    *values++ = in[layout->input->properties[*property].offset];
}

gboolean
plug_layout_uses (const PlugLayout *layout, int property)
{
  return (layout->passes_values && layout->input->properties[property].node == PLUG_NONE) ||
      (layout->face != NULL && plug_face_driver_uses (layout->face, property));
}
