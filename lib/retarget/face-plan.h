/* Chooses which shapes or expressions of a character a face drives. */
#pragma once

#include "retarget/face-reader.h"
#include "retarget/face-rig.h"

/* The ways to drive a face. One alone is taken, since expressions move the same shapes. */
typedef enum {
  PLUG_ROUTE_ARKIT_SHAPES,
  PLUG_ROUTE_ARKIT_EXPRESSIONS,
  PLUG_ROUTE_PRESETS,
  PLUG_ROUTE_PRESET_SHAPES, /* shapes named like presets, on a character that has no expressions */
  PLUG_N_ROUTES,
} PlugFaceRoute;

/* A shape or expression of the character, and what drives it. */
typedef struct {
  const char *name; /* the rig's, which is valid only while the driver is being made */
  int channel;      /* or PLUG_NONE if it copies the source's value of the same name: */
  guint offset;
  float full_weight;
} PlugFaceTarget;

typedef struct {
  PlugFaceRoute route;
  GArray *targets;
  guint presets;    /* a bit for each that the targets can show */
  gboolean *used;   /* by property of the source */
  guint n_arkit;    /* the source's ARKit weights that it uses, apart from the gaze */
  guint n_others;   /* likewise its presets and other values */
  guint n_emotions; /* the last targets, which are expressions beside ARKit's weights */
} PlugFacePlan;

static inline gboolean
plug_route_drives_shapes (PlugFaceRoute route)
{
  return route == PLUG_ROUTE_ARKIT_SHAPES || route == PLUG_ROUTE_PRESET_SHAPES;
}

static inline gboolean
plug_route_drives_arkit (PlugFaceRoute route)
{
  return route == PLUG_ROUTE_ARKIT_SHAPES || route == PLUG_ROUTE_ARKIT_EXPRESSIONS;
}

/* Also tells @reader how the plan needs the face to be read. */
void plug_face_plan_init (
    PlugFacePlan *best, PlugFaceReader *reader, const PlugFaceRig *rig, gboolean bones_show_gaze);
void plug_face_plan_clear (PlugFacePlan *plan);

/* Whether it shows a channel from @first up to @end, apart from the gaze. */
gboolean plug_face_plan_has_channel (const PlugFacePlan *plan, int first, int end);

/* Like plug_face_find(), but PLUG_NONE for an angle of the head or eyes. */
int plug_face_find_weight (const char *name);
