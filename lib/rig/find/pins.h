/* The bones that a user has named, in the survey's numbers. */
#pragma once

#include "base/error.h"
#include "rig/find/anatomy.h"

/* In overrides, this and a bone's name is the key of where the user wrote it, for messages. */
#define PLUG_OVERRIDE_PLACE_PREFIX "place of "

typedef struct {
  GHashTable *overrides;
  gboolean is_pinned[PLUG_N_BONES];
  int nodes[PLUG_N_BONES]; /* PLUG_NONE for a bone that is not pinned, or is to be left out */
  int any_node;            /* the first of those, or PLUG_NONE */
} PlugPins;

/* @overrides is as for plug_humanoid_find(). */
gboolean plug_pins_read (
    PlugPins *pins, const PlugSurvey *survey, GHashTable *overrides, GError **error);

/* Moves the limbs of @anatomy onto their pins, and finds the joints that those lack. */
gboolean plug_pins_move_limbs (
    const PlugPins *pins, const PlugSurvey *survey, PlugAnatomy *anatomy, GError **error);

/* Sets each pinned bone, and takes its node from any other. */
void plug_pins_apply (const PlugPins *pins, PlugBoneMap *map);

/* As plug_set_error() and plug_fail(), with the place that pins @bone ahead of the message. */
void plug_pins_set_error (const PlugPins *pins, int bone, GError **error, PlugError code,
    const char *format, ...) G_GNUC_PRINTF (5, 6);
#define plug_pins_fail(...) (plug_pins_set_error (__VA_ARGS__), FALSE)
