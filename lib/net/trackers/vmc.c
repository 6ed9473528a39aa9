/* The Virtual Motion Capture protocol: a humanoid's bones and expressions, as OSC messages. */
#include "model/space.h"
#include "net/protocols.h"
#include "net/trackers/osc.h"
#include "net/trackers/vmc-private.h"

/* Beyond this many seconds, nanoseconds overflow. */
#define MAX_TIME 9e9

const char *const plug_vmc_addresses[PLUG_VMC_N_KINDS] = {
  [PLUG_VMC_ROOT] = "/VMC/Ext/Root/Pos",
  [PLUG_VMC_BONE] = "/VMC/Ext/Bone/Pos",
  [PLUG_VMC_BLEND] = "/VMC/Ext/Blend/Val",
  [PLUG_VMC_CAMERA] = "/VMC/Ext/Cam",
  [PLUG_VMC_FIRST_DEVICE] = "/VMC/Ext/Hmd/Pos",
  "/VMC/Ext/Con/Pos",
  "/VMC/Ext/Tra/Pos",
  "/VMC/Ext/Hmd/Pos/Local",
  "/VMC/Ext/Con/Pos/Local",
  "/VMC/Ext/Tra/Pos/Local",
};

static const char *const metacarpals[] = { "LeftThumbMetacarpal", "RightThumbMetacarpal" };

int
plug_vmc_find_bone (const char *name)
{
  for (int side = PLUG_LEFT; side <= PLUG_RIGHT; side++) {
    if (g_ascii_strcasecmp (name, metacarpals[side]) == 0)
      return PLUG_VMC_METACARPAL + side;
  }
  return plug_bone_from_unity_name (name);
}

const char *
plug_vmc_get_bone_name (int bone)
{
  return bone >= PLUG_VMC_METACARPAL ? metacarpals[bone - PLUG_VMC_METACARPAL]
                                     : plug_bones[bone].unity_name;
}

char *
plug_vmc_dup_node_id (PlugVmcKind kind, const char *name)
{
  return g_strconcat (plug_vmc_addresses[kind], " ", name, NULL);
}

PlugVmcKind
plug_vmc_get_node_kind (const PlugNode *node)
{
  for (PlugVmcKind kind = 0; kind < PLUG_VMC_N_KINDS && node->id != NULL; kind++) {
    g_autofree char *id = plug_vmc_dup_node_id (kind, node->name);

    if (kind != PLUG_VMC_BLEND && g_str_equal (node->id, id))
      return kind;
  }
  return PLUG_VMC_N_KINDS;
}

void
plug_vmc_mirror_pose (float *pose)
{
  plug_mirror_x (PLUG_KIND_TRANSLATION, pose);
  plug_mirror_x (PLUG_KIND_ROTATION, pose + 3);
}

gboolean
plug_vmc_read_time (PlugOscMessage *message, PlugReading *reading)
{
  gboolean is_float = *message->types == 'f';
  double seconds;

  if (!plug_osc_read_number (message, &seconds) || !(fabs (seconds) < MAX_TIME))
    return FALSE;
  plug_reading_set_seconds (reading, (float) seconds);
  if (!is_float) {
    reading->time = llround (seconds * PLUG_SECOND);
    reading->resolution = 0;
  }
  return TRUE;
}

typedef struct {
  gboolean is_vmc;
  PlugReading clock;
} Survey;

static void
survey_message (PlugOscMessage *message, gpointer data)
{
  Survey *survey = data;

  survey->is_vmc |= g_str_has_prefix (message->address, "/VMC/");
  if (g_str_equal (message->address, PLUG_VMC_TIME))
    plug_vmc_read_time (message, &survey->clock);
}

static gboolean
recognise (
    const PlugProtocolOptions *options, const guint8 *data, gsize size, PlugIdentity *identity)
{
  Survey survey = { 0 };

  if (!plug_osc_walk (data, size, survey_message, &survey) || !survey.is_vmc)
    return FALSE;
  identity->has_uptime = survey.clock.has_time;
  identity->uptime = survey.clock.time;
  return TRUE;
}

const PlugProtocol plug_vmc_protocol = {
  .name = "vmc",
  .description = "Virtual Motion Capture, over OSC",
  .default_port = 39539,
  .sends_uptime = TRUE,
  .order = PLUG_ORDER_UNEVEN_TIME,
  .recognise = recognise,
  .reader_new = plug_vmc_reader_new,
  .reader_free = plug_vmc_reader_free,
  .read = plug_vmc_read,
  .restart = plug_vmc_restart,
  .get_deadline = plug_vmc_get_deadline,
  .time_out = plug_vmc_time_out,
  .writer_new = plug_vmc_writer_new,
  .writer_free = plug_vmc_writer_free,
  .set_header = plug_vmc_set_header,
  .write = plug_vmc_write,
};
