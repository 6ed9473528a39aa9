#include "plume/steps.h"

#include "base/error.h"

static gboolean
next_item (PlugCursor *message, PlugCursor *item)
{
  for (PlugField field; plug_cursor_field (message, &field);) {
    *item = field.content;
    if (plug_field_is (&field, PLUG_SCENE_FRAME_ITEMS, PLUG_WIRE_BYTES))
      return TRUE;
  }
  return FALSE;
}

/* The items that stand in for templates, as cursors by their place in the Frame. */
static GHashTable *
find_overruled (PlugCursor message)
{
  GHashTable *items = g_hash_table_new_full (NULL, NULL, NULL, g_free);

  for (PlugField field; plug_cursor_field (&message, &field);) {
    if (!plug_field_is (&field, PLUG_SCENE_FRAME_OVERRULED, PLUG_WIRE_BYTES))
      continue;

    guint place = (guint) plug_find_varint (field.content, PLUG_OVERRULED_PLACE);
    PlugCursor item = plug_find_field (field.content, PLUG_OVERRULED_ITEM);

    g_hash_table_insert (items, GUINT_TO_POINTER (place), g_memdup2 (&item, sizeof item));
  }
  return items;
}

PlugPlumeSteps
plug_plume_steps_init (PlugCursor scene_frame)
{
  return (PlugPlumeSteps){
    .number = G_MAXUINT,
    .message = scene_frame,
    .steps = plug_find_field (scene_frame, PLUG_SCENE_FRAME_STEPS),
    .overruled = find_overruled (scene_frame),
    .next_new = (guint) plug_find_varint (scene_frame, PLUG_SCENE_FRAME_FIRST_TEMPLATE),
  };
}

void
plug_plume_steps_clear (PlugPlumeSteps *steps)
{
  g_hash_table_unref (steps->overruled);
}

gboolean
plug_plume_steps_next (PlugPlumeSteps *steps, GError **error)
{
  guint64 step = plug_cursor_varint (&steps->steps);

  if (steps->steps.failed ||
      (step < PLUG_STEP_KNOWN_TEMPLATE && !next_item (&steps->message, &steps->item)))
    return plug_fail (error, PLUG_ERROR_INVALID, "a SceneFrame is malformed");

  steps->kind = (guint) MIN (step, PLUG_STEP_KNOWN_TEMPLATE);
  steps->original = g_hash_table_lookup (steps->overruled, GUINT_TO_POINTER (steps->place++));
  if (step == PLUG_STEP_NEW_TEMPLATE)
    steps->number = steps->next_new++;
  else if (step != PLUG_STEP_ITEM)
    steps->number += 1 + (guint) plug_unzigzag (step - PLUG_STEP_KNOWN_TEMPLATE);
  return TRUE;
}
