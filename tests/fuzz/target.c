#include "target.h"

#include "model/frame.h"
#include "model/space.h"

#include <stdlib.h>

const FuzzTarget *const fuzz_targets[] = { &fuzz_container, &fuzz_index, &fuzz_header, &fuzz_curves,
  &fuzz_delta, &fuzz_plug, &fuzz_avatar, &fuzz_vmc, &fuzz_livelink, &fuzz_bvh, &fuzz_fbx, &fuzz_csv,
  &fuzz_markers, &fuzz_json, &fuzz_gltf, &fuzz_tables, &fuzz_audio, &fuzz_pcm, &fuzz_character,
  &fuzz_bone_map, &fuzz_humanoid, &fuzz_rows, &fuzz_columns, &fuzz_header_codec, &fuzz_transcript,
  NULL };

const FuzzTarget *
fuzz_find_target (const char *name)
{
  for (const FuzzTarget *const *target = fuzz_targets; *target != NULL; target++) {
    if (g_strcmp0 ((*target)->name, name) == 0)
      return *target;
  }
  g_printerr ("there is no target called \"%s\"\n", name != NULL ? name : "");
  exit (2);
}

void
fuzz_append_piece (GByteArray *input, const void *data, gsize size)
{
  plug_append_varint (input, size);
  g_byte_array_append (input, data, (guint) size);
}

GBytes *
fuzz_take_piece (PlugCursor *input)
{
  guint64 size = plug_cursor_varint (input);

  size = MIN (size, plug_cursor_left (input));
  return input->failed ? NULL : g_bytes_new (plug_cursor_read (input, size), size);
}

PlugHeader *
fuzz_sample_header (void)
{
  PlugHeader *header = plug_header_new ("sample");
  PlugTransform rest = PLUG_TRANSFORM_IDENTITY;

  rest.translation[1] = 0.25F;

  int hips = plug_header_add_node (header, "Hips", PLUG_NONE, &rest);
  int spine = plug_header_add_node (header, "Spine", hips, &rest);
  int head = plug_header_add_node (header, "Head", spine, &rest);
  int hinge = plug_header_add_motion (header, spine, PLUG_KIND_ROTATION);

  g_strlcpy (header->properties[hinge].axes, "x", sizeof header->properties[hinge].axes);
  plug_header_add_motion (header, hips, PLUG_KIND_TRANSLATION);
  plug_header_add_motion (header, hips, PLUG_KIND_ROTATION);
  plug_header_add_motion (header, head, PLUG_KIND_SCALE);
  plug_header_add_value (header, "active", PLUG_KIND_DISCRETE, head, 1);
  plug_header_add_value (header, "parent", PLUG_KIND_DISCRETE, head, (float) spine);
  plug_header_add_value (header, "JawOpen", PLUG_KIND_SCALAR, PLUG_NONE, 0);
  plug_header_add_value (header, "TongueOut", PLUG_KIND_SCALAR, PLUG_NONE, 0);
  plug_header_add_set (header, "mouth", "fine", (const char *const[]){ "JawOpen", NULL });
  plug_header_set_metadata (header, "bvh.channels/Hips", "zyxXYZ");
  plug_header_set_metadata (header, "timecode", "01:02:03:04.500");
  plug_header_set_rate (header, 25, 1);
  REQUIRE (plug_header_seal (header, NULL));
  return header;
}

PlugClip *
fuzz_sample_clip (const PlugHeader *header, guint n_frames)
{
  PlugClip *clip = plug_clip_new (header->n_values);
  g_autofree float *frame = g_memdup2 (header->defaults, header->n_values * sizeof (float));
  guint64 duration = plug_header_frame_duration (header);

  for (guint i = 0; i < n_frames; i++) {
    PlugTransform local = { { 0.01F * (float) i, 1, sinf ((float) (i * i)) }, { 0 }, { 1, 2, 1 } };

    plug_quat_store (plug_quat_about_axis (0, 0.1 * i), local.rotation);
    for (guint node = 0; node < header->n_nodes; node++)
      plug_frame_set_local (header, frame, (int) node, &local);
    frame[header->n_values - 2] = sinf (0.1F * (float) i);
    frame[header->n_values - 1] = i == 5 ? NAN : 0;
    if (i == 3)
      plug_clip_add_gap (clip, i * duration, duration);
    else
      plug_clip_add_frame (clip, i * duration, duration, frame);
  }
  return clip;
}
