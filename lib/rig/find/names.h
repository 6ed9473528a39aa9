/* What the name of a node says of it. Names are split into words, so no rig needs its own list. */
#pragma once

#include "model/header.h"

typedef enum {
  PLUG_PART_NONE,
  PLUG_PART_HIPS,
  PLUG_PART_SPINE,
  PLUG_PART_NECK,
  PLUG_PART_HEAD,
  PLUG_PART_JAW,
  PLUG_PART_EYE,

  PLUG_PART_HIP, /* the thigh, or a link to it */
  PLUG_PART_THIGH,
  PLUG_PART_LEG, /* the thigh or the shin */
  PLUG_PART_SHIN,
  PLUG_PART_FOOT, /* the ankle or, below another, the toes */
  PLUG_PART_TOES,

  PLUG_PART_COLLAR,
  PLUG_PART_SHOULDER, /* the collar or the upper arm */
  PLUG_PART_UPPER_ARM,
  PLUG_PART_FOREARM,
  PLUG_PART_HAND,
  PLUG_PART_FINGER, /* which one is not said, or only by a number */
  PLUG_PART_THUMB,
  PLUG_PART_INDEX,
  PLUG_PART_MIDDLE,
  PLUG_PART_RING,
  PLUG_PART_LITTLE,
} PlugPart;

typedef enum {
  PLUG_NAME_HELPER = 1 << 0,    /* a twist joint, a control, a pivot */
  PLUG_NAME_ACCESSORY = 1 << 1, /* hair, clothes, a tail, a prop */
  PLUG_NAME_TIP = 1 << 2,       /* only marks where its parent ends */
  PLUG_NAME_DEFORMS = 1 << 3,   /* of several copies of a bone, the one that moves the skin */
  PLUG_NAME_METACARPAL = 1 << 4,
  PLUG_NAME_PROXIMAL = 1 << 5,
  PLUG_NAME_DISTAL = 1 << 6,
} PlugNameFlags;

typedef struct {
  PlugPart part;
  PlugNameFlags flags;
  int side;        /* PLUG_LEFT, PLUG_RIGHT or PLUG_NONE */
  int digit;       /* the first after the word "finger", or PLUG_NONE */
  guint n_unknown; /* words that mean nothing here */
} PlugNodeName;

/* One for each node of @header. */
PlugNodeName *plug_node_names_read (const PlugHeader *header);
