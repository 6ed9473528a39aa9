/**
 * SECTION:element-pluggltfenc
 *
 * Writes any number of animation streams, on the timeline of their running time, as one binary glTF
 * file. It holds every frame in memory, and writes the file when all its inputs have ended.
 *
 * With #GstPlugGltfEnc:character it takes one stream, which plugretarget has put on that character,
 * and writes the character's own file with the stream as its first animation.
 *
 * |[
 * gst-launch-1.0 plugtestsrc num-buffers=90 ! pluggltfenc ! filesink location=walk.glb
 * ]|
 */
#include "formats/bone-overrides.h"
#include "gstplugfields.h"
#include "gstpluggltfbase.h"
#include "gstplugstream.h"

#include <string.h>

static GstStaticPadTemplate sink_template = GST_STATIC_PAD_TEMPLATE (
    "sink_%u", GST_PAD_SINK, GST_PAD_REQUEST, GST_STATIC_CAPS (GST_PLUG_RAW));

#define GST_TYPE_PLUG_GLTF_ENC (gst_plug_gltf_enc_get_type ())
G_DECLARE_FINAL_TYPE (GstPlugGltfEnc, gst_plug_gltf_enc, GST, PLUG_GLTF_ENC, GstPlugGltfBase)

struct _GstPlugGltfEnc {
  GstPlugGltfBase parent;

  /* Under the object lock. */
  gboolean cubic;
  char *character;
  char *bone_map;
  gboolean maps_character;
  guint next_pad_number;

  PlugCharacterFile *file; /* from PAUSED up, or NULL */
};

G_DEFINE_TYPE (GstPlugGltfEnc, gst_plug_gltf_enc, GST_TYPE_PLUG_GLTF_BASE)
GST_ELEMENT_REGISTER_DECLARE (pluggltfenc);
GST_ELEMENT_REGISTER_DEFINE (pluggltfenc, "pluggltfenc", GST_RANK_NONE, GST_TYPE_PLUG_GLTF_ENC);

static gboolean
gst_plug_gltf_enc_load_character (GstPlugGltfEnc *self, GError **error)
{
  g_auto (PlugBoneOverrides) overrides = { 0 };

  GST_OBJECT_LOCK (self);
  g_autofree char *character = g_strdup (self->character);
  g_autofree char *bone_map = g_strdup (self->bone_map);
  gboolean maps_character = self->maps_character;
  GST_OBJECT_UNLOCK (self);

  if (character == NULL)
    return (bone_map == NULL && !maps_character) ||
        plug_fail (error, PLUG_ERROR_NOT_FOUND, "%s has no effect without a character",
            bone_map != NULL ? "bone-map" : "map-character");
  if ((bone_map == NULL || plug_bone_overrides_read (bone_map, &overrides, error)) &&
      (!maps_character || plug_bone_overrides_give_to_character (&overrides, error)))
    self->file = plug_character_file_read (character, overrides.character, error);
  return self->file != NULL;
}

static gboolean
gst_plug_gltf_enc_check_header (GstPlugGltfBase *base, const PlugHeader *header, GError **error)
{
  GstPlugGltfEnc *self = GST_PLUG_GLTF_ENC (base);

  return self->file == NULL || plug_gltf_check_performer (self->file, header, error);
}

static GBytes *
gst_plug_gltf_enc_write (
    GstPlugGltfBase *base, const GPtrArray *streams, PlugGltfOptions *options, GError **error)
{
  GstPlugGltfEnc *self = GST_PLUG_GLTF_ENC (base);

  g_object_get (self, "cubic", &options->allow_cubic, NULL);
  if (self->file == NULL)
    return plug_gltf_write (streams, options, error);
  if (streams->len > 1)
    return plug_fail_null (error, PLUG_ERROR_UNSUPPORTED,
        "a character plays one stream, and there are %u; join a face and a body with plugmerge, "
        "ahead of plugretarget",
        streams->len);
  return plug_gltf_write_on_character (streams->pdata[0], self->file, options, error);
}

static GstPad *
gst_plug_gltf_enc_request_new_pad (
    GstElement *element, GstPadTemplate *template, const char *name, const GstCaps *caps)
{
  GstPlugGltfEnc *self = GST_PLUG_GLTF_ENC (element);
  guint64 number;

  GST_OBJECT_LOCK (self);
  if (name == NULL || !g_str_has_prefix (name, "sink_") ||
      !g_ascii_string_to_unsigned (name + strlen ("sink_"), 10, 0, G_MAXINT, &number, NULL))
    number = self->next_pad_number;
  self->next_pad_number = MAX (self->next_pad_number, (guint) number + 1);
  GST_OBJECT_UNLOCK (self);

  g_autofree char *pad_name = g_strdup_printf ("sink_%u", (guint) number);

  return gst_plug_gltf_base_add_input (&self->parent, template, pad_name);
}

static void
gst_plug_gltf_enc_release_pad (GstElement *element, GstPad *pad)
{
  gst_plug_gltf_base_remove_input (GST_PLUG_GLTF_BASE (element), pad);
}

static GstStateChangeReturn
gst_plug_gltf_enc_change_state (GstElement *element, GstStateChange transition)
{
  GstPlugGltfEnc *self = GST_PLUG_GLTF_ENC (element);
  g_autoptr (GError) error = NULL;

  if (transition == GST_STATE_CHANGE_READY_TO_PAUSED &&
      !gst_plug_gltf_enc_load_character (self, &error)) {
    gst_plug_post_error (element, error);
    return GST_STATE_CHANGE_FAILURE;
  }

  GstStateChangeReturn result =
      GST_ELEMENT_CLASS (gst_plug_gltf_enc_parent_class)->change_state (element, transition);

  if (transition == GST_STATE_CHANGE_PAUSED_TO_READY ||
      (transition == GST_STATE_CHANGE_READY_TO_PAUSED && result == GST_STATE_CHANGE_FAILURE))
    g_clear_pointer (&self->file, plug_character_file_free);
  return result;
}

static void
gst_plug_gltf_enc_class_init (GstPlugGltfEncClass *klass)
{
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);

  element_class->request_new_pad = gst_plug_gltf_enc_request_new_pad;
  element_class->release_pad = gst_plug_gltf_enc_release_pad;
  element_class->change_state = gst_plug_gltf_enc_change_state;
  GST_PLUG_GLTF_BASE_CLASS (klass)->check_header = gst_plug_gltf_enc_check_header;
  GST_PLUG_GLTF_BASE_CLASS (klass)->write = gst_plug_gltf_enc_write;

  gst_plug_class_add_field (klass, offsetof (GstPlugGltfEnc, cubic),
      g_param_spec_boolean ("cubic", "Cubic",
          "Use cubic keys where they are smaller. Blender ignores their tangents, and so misses "
          "the tolerances",
          FALSE, GST_PLUG_FIELD_FLAGS));
  gst_plug_class_add_field (klass, offsetof (GstPlugGltfEnc, character),
      g_param_spec_string ("character", "Character",
          "The .vrm, .glb or .gltf file to add the animation to (NULL = plain bones and bars)",
          NULL, GST_PLUG_FIELD_READY));
  gst_plug_class_add_field (klass, offsetof (GstPlugGltfEnc, bone_map),
      g_param_spec_string ("bone-map", "Bone map",
          "The JSON file that plugretarget was given, if it names the character's bones", NULL,
          GST_PLUG_FIELD_READY));
  gst_plug_class_add_field (klass, offsetof (GstPlugGltfEnc, maps_character),
      g_param_spec_boolean ("map-character", "Map character",
          "Whether the keys at the top of the bone map are the character's, and not the take's",
          FALSE, GST_PLUG_FIELD_READY));

  gst_element_class_add_static_pad_template (element_class, &sink_template);
  gst_element_class_set_static_metadata (element_class, "glTF writer", "Codec/Muxer/Animation",
      "Writes animation streams as binary glTF with fitted keys", "The Plug contributors");
}

static void
gst_plug_gltf_enc_init (GstPlugGltfEnc *self)
{
  gst_plug_fields_init (self);
}
