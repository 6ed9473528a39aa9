/* What VMC's reader and writer share. */
#pragma once

#include "net/protocol.h"
#include "net/trackers/osc.h"
#include "rig/bones.h"

#define PLUG_VMC_APPLY "/VMC/Ext/Blend/Apply"
#define PLUG_VMC_OK "/VMC/Ext/OK"
#define PLUG_VMC_TIME "/VMC/Ext/T"

#define PLUG_VMC_ROOT_NODE "Root"
#define PLUG_VMC_FIELD_OF_VIEW "fov"

/* The messages that are a name and then floats. */
typedef enum {
  PLUG_VMC_ROOT,
  PLUG_VMC_BONE,
  PLUG_VMC_BLEND,
  PLUG_VMC_CAMERA,
  PLUG_VMC_FIRST_DEVICE,
  PLUG_VMC_N_KINDS = PLUG_VMC_FIRST_DEVICE + 6,
} PlugVmcKind;

/* A pose is a position and a quaternion. A camera adds its field of view. */
#define PLUG_VMC_POSE_SIZE 7
#define PLUG_VMC_MAX_FLOATS 8

extern const char *const plug_vmc_addresses[PLUG_VMC_N_KINDS];

static inline guint
plug_vmc_count_floats (PlugVmcKind kind)
{
  return kind == PLUG_VMC_BLEND ? 1 : PLUG_VMC_POSE_SIZE + (kind == PLUG_VMC_CAMERA);
}

/* Some senders name the thumb as VRM 1.0 does, which puts a bone ahead of Unity's three. Those two
 * bones are numbered after the humanoid's, by side. */
#define PLUG_VMC_METACARPAL PLUG_N_BONES

/* Ignores letter case. PLUG_NONE if @name is no bone of the humanoid. */
int plug_vmc_find_bone (const char *name);
const char *plug_vmc_get_bone_name (int bone);

/* The id of a node that is no part of the humanoid. It tells the writer where the node came from.
 */
char *plug_vmc_dup_node_id (PlugVmcKind kind, const char *name);

/* The kind that such an id names, or else PLUG_VMC_N_KINDS. */
PlugVmcKind plug_vmc_get_node_kind (const PlugNode *node);

/* Between Unity's space and Plug's, either way. */
void plug_vmc_mirror_pose (float *pose);

/* Gives @reading the time in a T message. FALSE if that holds none. */
gboolean plug_vmc_read_time (PlugOscMessage *message, PlugReading *reading);

gpointer plug_vmc_reader_new (
    const PlugProtocolOptions *options, PlugReadingFunc emit, gpointer user_data);
void plug_vmc_reader_free (gpointer data);
gboolean plug_vmc_read (gpointer data, const guint8 *datagram, gsize size, guint64 arrival);
void plug_vmc_restart (gpointer data);
guint64 plug_vmc_get_deadline (gpointer data);
void plug_vmc_time_out (gpointer data);

gpointer plug_vmc_writer_new (
    const PlugProtocolOptions *options, PlugDatagramFunc send, gpointer user_data);
void plug_vmc_writer_free (gpointer data);
gboolean plug_vmc_set_header (gpointer data, PlugHeader *header, guint player_id, GError **error);
gboolean plug_vmc_write (gpointer data, guint64 time, const float *values, GError **error);
