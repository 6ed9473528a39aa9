/* What an FBX file says about motion: its nodes, and the curves of its animation stacks. Values are
 * in the file's own axes and units. */
#pragma once

#include "formats/fbx/curve.h"
#include "formats/fbx/properties.h"
#include "model/space.h"

/* The animation of one property. */
typedef struct {
  const char *owner; /* the name of the node or shape */
  const char *property;
  int node; /* or PLUG_NONE */
  PlugFbxPart part;
  const PlugFbxCurve *curves[3]; /* each is NULL, or has keys */
  double values[3];              /* where there is no curve */
} PlugFbxChannel;

typedef struct {
  const char *name;
  double start, stop;        /* seconds; equal if the file does not say */
  GArray *channels;          /* PlugFbxChannel */
  const char *blended_layer; /* the name of a layer that changes the base layer, or NULL */
} PlugFbxStack;

typedef struct {
  PlugFbxSettings settings;
  GArray *nodes;
  guint *order; /* node indices, parents before their children */
  GArray *stacks;
  guint n_constraints;

  /* Private. */
  GPtrArray *curves;
  GStringChunk *strings;
} PlugFbxScene;

/* @data has a NUL after its @size bytes. */
PlugFbxScene *plug_fbx_scene_read (const char *data, gsize size, GError **error);
void plug_fbx_scene_free (PlugFbxScene *scene);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugFbxScene, plug_fbx_scene_free)

#define plug_fbx_scene_get_node(scene, index) (&g_array_index ((scene)->nodes, PlugFbxNode, index))

static inline double
plug_fbx_channel_evaluate (const PlugFbxChannel *channel, guint axis, double time)
{
  const PlugFbxCurve *curve = channel->curves[axis];

  return curve != NULL ? plug_fbx_curve_evaluate (curve, time) : channel->values[axis];
}
