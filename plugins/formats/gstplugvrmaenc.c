/**
 * SECTION:element-plugvrmaenc
 *
 * Writes a humanoid, a face or both as a VRM animation, which plays on any VRM character. It
 * retargets the stream itself, keeping the direction of every limb. It holds every frame in memory,
 * and writes the file when the stream ends.
 *
 * |[
 * gst-launch-1.0 plugtestsrc num-buffers=90 ! plugvrmaenc ! filesink location=walk.vrma
 * ]|
 */
#include "formats/bone-overrides.h"
#include "gstplugfields.h"
#include "gstpluggltfbase.h"
#include "gstplugpads.h"
#include "gstplugstream.h"

#define GST_TYPE_PLUG_VRMA_ENC (gst_plug_vrma_enc_get_type ())
G_DECLARE_FINAL_TYPE (GstPlugVrmaEnc, gst_plug_vrma_enc, GST, PLUG_VRMA_ENC, GstPlugGltfBase)

struct _GstPlugVrmaEnc {
  GstPlugGltfBase parent;

  char *bone_map; /* under the object lock */
};

G_DEFINE_TYPE (GstPlugVrmaEnc, gst_plug_vrma_enc, GST_TYPE_PLUG_GLTF_BASE)
GST_ELEMENT_REGISTER_DECLARE (plugvrmaenc);
GST_ELEMENT_REGISTER_DEFINE (plugvrmaenc, "plugvrmaenc", GST_RANK_NONE, GST_TYPE_PLUG_VRMA_ENC);

static GBytes *
gst_plug_vrma_enc_write (
    GstPlugGltfBase *base, const GPtrArray *streams, PlugGltfOptions *options, GError **error)
{
  g_auto (PlugBoneOverrides) overrides = { 0 };
  g_autofree char *bone_map = NULL;

  g_object_get (base, "bone-map", &bone_map, NULL);
  if (bone_map != NULL && !plug_bone_overrides_read (bone_map, &overrides, error))
    return NULL;
  return plug_vrma_write (streams->pdata[0], overrides.take, options, error);
}

static void
gst_plug_vrma_enc_class_init (GstPlugVrmaEncClass *klass)
{
  GST_PLUG_GLTF_BASE_CLASS (klass)->write = gst_plug_vrma_enc_write;

  gst_plug_class_add_field (klass, offsetof (GstPlugVrmaEnc, bone_map),
      g_param_spec_string ("bone-map", "Bone map",
          "A JSON file that says which node is which bone, in place of a guess", NULL,
          GST_PLUG_FIELD_READY));
  gst_plug_class_add_pads (klass, GST_PLUG_RAW, NULL);
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "VRM animation writer",
      "Codec/Encoder/Animation", "Writes a body and a face as a .vrma file with fitted keys",
      "The Plug contributors");
}

static void
gst_plug_vrma_enc_init (GstPlugVrmaEnc *self)
{
  gst_plug_fields_init (self);
  gst_plug_gltf_base_add_input (
      &self->parent, gst_element_get_pad_template (GST_ELEMENT (self), "sink"), "sink");
}
