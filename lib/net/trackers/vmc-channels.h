/* The latest value of all that a VMC sender has named, and the header that describes it. */
#pragma once

#include "net/trackers/vmc-private.h"

typedef struct {
  PlugVmcKind kind;
  char *name;
  int bone; /* from plug_vmc_find_bone() */
  float values[PLUG_VMC_MAX_FLOATS];
  float first_position[3]; /* becomes a bone's rest pose */
  guint64 frame;           /* the last in which it was set, counting from 1 */
  guint64 datagram;        /* the last that named it */
  gboolean is_staged;
  float staged_weight;
} PlugVmcChannel;

typedef struct {
  GPtrArray *all; /* in order of appearance */

  /* Private. */
  GHashTable *by_name[PLUG_VMC_N_KINDS];
  PlugHeader *header;     /* NULL when out of date */
  GPtrArray *frame_order; /* the channels in the header's order */
  float *frame;
} PlugVmcChannels;

void plug_vmc_channels_init (PlugVmcChannels *channels);
void plug_vmc_channels_clear (PlugVmcChannels *channels);

/* Adds the channel if it is new. NULL if that would pass a limit. */
PlugVmcChannel *plug_vmc_channels_get (
    PlugVmcChannels *channels, PlugVmcKind kind, const char *name);

/* A channel is in the header once it has been set. */
void plug_vmc_channels_set (
    PlugVmcChannels *channels, PlugVmcChannel *channel, const float *values, guint64 frame);

/* Sets the header and values of @reading, which last until the channels next change. */
void plug_vmc_channels_read (PlugVmcChannels *channels, PlugReading *reading);
