/* Merges the items of many of PLUME's Frames into the fewest that give the same state. An item is
 * identified by its type and its subject. Updates of one subject are merged field by field, and any
 * other item replaces the last of its kind. This also works for types that Plug does not know, and
 * keeps no value that was overwritten. */
#pragma once

#include "plume/unity.h"

typedef struct _PlugPlumeState PlugPlumeState;

typedef void (*PlugPlumeItemFunc) (GBytes *any, gboolean is_template, gpointer user_data);

PlugPlumeState *plug_plume_state_new (void);
void plug_plume_state_free (PlugPlumeState *state);

/* @frame numbers the Frame that @any is from, and is higher for each later one. */
void plug_plume_state_add (PlugPlumeState *state, guint frame, GBytes *any, gboolean is_template);

/* Hands over the items in the order of their last changes, and empties @state. */
void plug_plume_state_drain (PlugPlumeState *state, PlugPlumeItemFunc func, gpointer user_data);
