/* Lists what a take holds, and prints the pose of each stream at one time. It needs no GStreamer.
 *
 *   cc read.c -o read $(pkg-config --cflags --libs plug)
 *   ./read take.plm 0.5
 */
#include <plug/plug.h>
#include <stdio.h>

static void
print_pose (PlugSampler *sampler, const PlugHeader *header)
{
  const float *values = plug_sampler_get_values (sampler);

  for (int node = 0; node < plug_header_get_n_nodes (header); node++) {
    g_autofree char *name = g_strescape (plug_header_get_node_name (header, node), NULL);
    PlugTransform world;

    plug_sampler_get_world (sampler, node, &world);
    printf ("  node %s at %.4f %.4f %.4f\n", name, world.translation[0], world.translation[1],
        world.translation[2]);
  }
  for (int property = 0; property < plug_header_get_n_properties (header); property++) {
    g_autofree char *name = g_strescape (plug_header_get_property_name (header, property), NULL);

    if (plug_header_get_property_kind (header, property) == PLUG_KIND_SCALAR)
      printf (
          "  value %s is %.4f\n", name, values[plug_header_get_property_offset (header, property)]);
  }
}

static gboolean
print_stream (PlugTake *take, int stream, gint64 time, GError **error)
{
  const PlugHeader *header = plug_take_get_stream_header (take, stream);
  g_autofree char *name = g_strescape (plug_take_get_stream_name (take, stream), NULL);

  if (header == NULL) {
    printf ("%s: not animation\n", name);
    return TRUE;
  }

  g_autoptr (PlugSampler) sampler = plug_sampler_new (take, stream, error);
  PlugSampleResult result =
      sampler != NULL ? plug_sampler_sample (sampler, time, error) : PLUG_SAMPLE_FAILED;

  if (result == PLUG_SAMPLE_FAILED)
    return FALSE;
  printf ("%s: %s\n", name, result == PLUG_SAMPLE_MEASURED ? "measured" : "held");
  print_pose (sampler, header);
  return TRUE;
}

int
main (int argc, char **argv)
{
  if (argc < 2 || argc > 3) {
    fprintf (stderr, "usage: %s TAKE.plm [SECONDS]\n", argv[0]);
    return 2;
  }

  gint64 time = argc == 3 ? (gint64) (g_ascii_strtod (argv[2], NULL) * 1e9) : 0;
  g_autoptr (GError) error = NULL;
  g_autoptr (PlugTake) take = plug_take_open (argv[1], &error);

  for (int i = 0; take != NULL && i < plug_take_get_n_messages (take); i++)
    fprintf (stderr, "%s\n", plug_take_get_message (take, i, NULL));
  for (int stream = 0; error == NULL && stream < plug_take_get_n_streams (take); stream++)
    print_stream (take, stream, time, &error);
  if (error != NULL)
    fprintf (stderr, "%s\n", error->message);
  return error != NULL;
}
