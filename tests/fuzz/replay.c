/* Runs the fuzz targets with no fuzzer, under any compiler.
 *
 *   replay CORPUS                 every target on its inputs, and on seeded changes to them
 *   replay --list                 the names of the targets
 *   replay --seeds TARGET FOLDER  saves the inputs that TARGET makes for itself
 */
#include "target.h"

#define N_MUTATIONS 100

/* A file that once broke a parser need not be sound, and is named so. */
#define REGRESSION_PREFIX "bad-"

static GPtrArray *
make_seeds (const FuzzTarget *target)
{
  GPtrArray *seeds = g_ptr_array_new_with_free_func ((GDestroyNotify) g_bytes_unref);

  if (target->add_seeds != NULL)
    target->add_seeds (seeds);
  return seeds;
}

static void
run_mutations (const FuzzTarget *target, GBytes *seed)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  int size = (int) g_bytes_get_size (seed);

  for (guint i = 0; i < N_MUTATIONS; i++) {
    int kept = i % 4 == 0 ? g_rand_int_range (random, 1, size + 1) : size;
    g_autofree guint8 *data = g_memdup2 (g_bytes_get_data (seed, NULL), (gsize) kept);

    for (guint n = 0; n < i % 4; n++) {
      guint8 *byte = &data[g_rand_int_range (random, 0, kept)];

      *byte ^= 1 << g_rand_int_range (random, 0, 8);
    }
    target->run (data, (gsize) kept);
  }
}

static void
replay (const FuzzTarget *target, const char *corpus)
{
  g_autoptr (GPtrArray) seeds = make_seeds (target);
  g_autofree char *folder = g_build_filename (corpus, target->name, NULL);
  g_autoptr (GDir) listing = g_dir_open (folder, 0, NULL);

  g_print ("%s\n", target->name);
  for (const char *name; listing != NULL && (name = g_dir_read_name (listing)) != NULL;) {
    g_autofree char *path = g_build_filename (folder, name, NULL);
    g_autofree char *data = NULL;
    gsize size;

    REQUIRE (g_file_get_contents (path, &data, &size, NULL));
    if (g_str_has_prefix (name, REGRESSION_PREFIX))
      target->run ((const guint8 *) data, size);
    else
      g_ptr_array_add (seeds, g_bytes_new (data, size));
  }

  REQUIRE (seeds->len > 0);
  for (guint i = 0; i < seeds->len; i++) {
    REQUIRE (target->run (DATA_AND_SIZE (seeds->pdata[i])));
    run_mutations (target, seeds->pdata[i]);
  }
}

static void
save_seeds (const FuzzTarget *target, const char *folder)
{
  g_autoptr (GPtrArray) seeds = make_seeds (target);

  for (guint i = 0; i < seeds->len; i++) {
    g_autofree char *path = g_strdup_printf ("%s/seed-%u", folder, i);

    REQUIRE (g_file_set_contents (path, DATA_AND_SIZE (seeds->pdata[i]), NULL));
  }
}

int
main (int argc, char **argv)
{
  if (argc == 4 && g_str_equal (argv[1], "--seeds")) {
    save_seeds (fuzz_find_target (argv[2]), argv[3]);
    return 0;
  }
  if (argc != 2) {
    g_printerr ("usage: replay CORPUS | --list | --seeds TARGET FOLDER\n");
    return 2;
  }
  for (const FuzzTarget *const *target = fuzz_targets; *target != NULL; target++) {
    if (g_str_equal (argv[1], "--list"))
      g_print ("%s\n", (*target)->name);
    else
      replay (*target, argv[1]);
  }
  return 0;
}
