/* Reads the items of a `plug.SceneFrame`, in order. */
#pragma once

#include "plume/unity.h"

typedef struct {
  /* The current item. */
  guint kind;      /* PLUG_STEP_ITEM, PLUG_STEP_NEW_TEMPLATE or PLUG_STEP_KNOWN_TEMPLATE */
  PlugCursor item; /* of the first two kinds */
  guint number;    /* of a template */
  const PlugCursor *original; /* the whole item that stands in for a template, or NULL */

  /* Private. */
  PlugCursor message;
  PlugCursor steps;
  GHashTable *overruled;
  guint next_new;
  guint place;
} PlugPlumeSteps;

PlugPlumeSteps plug_plume_steps_init (PlugCursor scene_frame);
void plug_plume_steps_clear (PlugPlumeSteps *steps);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PlugPlumeSteps, plug_plume_steps_clear)

static inline gboolean
plug_plume_steps_has_next (const PlugPlumeSteps *steps)
{
  return plug_cursor_left (&steps->steps) > 0;
}

gboolean plug_plume_steps_next (PlugPlumeSteps *steps, GError **error);
