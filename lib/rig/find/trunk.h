/* Moving along the trunk of a figure whose limbs are known. */
#pragma once

#include "rig/find/anatomy.h"

#define PLUG_CHAIN_MAX 64

/* Nodes in order up the body. A longer chain keeps its lower nodes and its last. */
typedef struct {
  int nodes[PLUG_CHAIN_MAX];
  int length;
} PlugChain;

typedef struct {
  const PlugSurvey *survey;
  const PlugAnatomy *anatomy;
  const PlugPair *legs, *arms; /* NULL unless whole */
  int limb;                    /* the top of any */
  double size;                 /* the length of a leg, or what the arms suggest */
  gboolean trusts_names;
  PlugVec ups[PLUG_SURVEY_MAX_POSES];
  int *bones;
} PlugTrunk;

void plug_chain_append (PlugChain *chain, int node);

/* The part in the middle of the body that @node is named as, if names can be trusted. */
PlugPart plug_trunk_get_part (const PlugTrunk *trunk, int node);

/* To the point between the tops of its limbs. */
double plug_trunk_distance_to_pair (const PlugTrunk *trunk, int node, const PlugPair *pair);

/* How far @to is above @from, along the trunk. */
double plug_trunk_measure_rise (const PlugTrunk *trunk, int from, int to);

/* The way through the tree after @from, up to and with @to, less twist joints and the like. It
 * climbs in a rig that hangs from its head. */
PlugChain plug_trunk_trace (const PlugTrunk *trunk, int from, int to);

/* The node called @part that is nearest to @from in the tree, and of the same body. */
int plug_trunk_find_named (const PlugTrunk *trunk, PlugPart part, int from);

gboolean plug_trunk_carries_limb (const PlugTrunk *trunk, int node);

/* The next joint up the middle of the body, or PLUG_NONE. */
int plug_trunk_step_up (const PlugTrunk *trunk, int node, guint *n_branches);

/* neck.c: keeps a head that is in the map already. */
void plug_trunk_map_neck_and_head (const PlugTrunk *trunk, int chest);
