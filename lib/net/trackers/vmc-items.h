/* Which VMC messages carry the frames of a header. */
#pragma once

#include "net/trackers/vmc-private.h"

/* One message of each frame. */
typedef struct {
  PlugVmcKind kind;
  const char *name;
  int node;     /* PLUG_NONE for the identity */
  int ancestor; /* what its pose is relative to */
  int property; /* a weight or a field of view, or PLUG_NONE */
  float full_weight;
  double origin;
} PlugVmcItem;

typedef struct {
  PlugHeader *header; /* or NULL */
  GArray *all;        /* of PlugVmcItem */
} PlugVmcItems;

void plug_vmc_items_init (PlugVmcItems *items);
void plug_vmc_items_clear (PlugVmcItems *items);

/* Leaves no items. @header may be NULL. */
void plug_vmc_items_reset (PlugVmcItems *items, PlugHeader *header);

/* The root and bones of a header that came from VMC, as they came. */
void plug_vmc_items_add_received (PlugVmcItems *items);

/* The bones that move in a header of the normalised humanoid, and those between them. */
void plug_vmc_items_add_normalised (PlugVmcItems *items);

/* The devices, cameras and extra bones that came as VMC. */
void plug_vmc_items_add_devices (PlugVmcItems *items);

/* A sealed @header less those nodes. */
PlugHeader *plug_vmc_dup_without_devices (PlugHeader *header);

/* The blend shapes, but for those that @others, which may be NULL, already has. */
void plug_vmc_items_add_weights (PlugVmcItems *items, const PlugVmcItems *others);

/* The floats of the message for @item, in Unity's space. */
void plug_vmc_item_read (const PlugVmcItem *item, const PlugHeader *header, const float *frame,
    float values[PLUG_VMC_MAX_FLOATS]);
