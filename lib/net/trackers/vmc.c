#include "net/trackers/vmc.h"

#include "model/space.h"
#include "net/trackers/osc.h"
#include "net/trackers/vmc-private.h"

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

char *
plug_vmc_dup_node_id (PlugVmcKind kind, const char *name)
{
  return g_strconcat (plug_vmc_addresses[kind], " ", name, NULL);
}

void
plug_vmc_mirror_pose (float *pose)
{
  plug_mirror_x (PLUG_KIND_TRANSLATION, pose);
  plug_mirror_x (PLUG_KIND_ROTATION, pose + 3);
}

static void
note_if_vmc (PlugOscMessage *message, gpointer found)
{
  *(gboolean *) found |= g_str_has_prefix (message->address, "/VMC/");
}

static gboolean
recognise (
    const PlugProtocolOptions *options, const guint8 *data, gsize size, PlugIdentity *identity)
{
  gboolean found = FALSE;

  return plug_osc_walk (data, size, note_if_vmc, &found) && found;
}

const PlugProtocol plug_vmc_protocol = {
  .name = "vmc",
  .order = PLUG_ORDER_ARRIVAL,
  .recognise = recognise,
  .reader_new = plug_vmc_reader_new,
  .reader_free = plug_vmc_reader_free,
  .read = plug_vmc_read,
  .get_deadline = plug_vmc_get_deadline,
  .time_out = plug_vmc_time_out,
  .writer_new = plug_vmc_writer_new,
  .writer_free = plug_vmc_writer_free,
  .set_header = plug_vmc_set_header,
  .write = plug_vmc_write,
};
