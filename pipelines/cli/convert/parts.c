#include "convert/parts.h"

#include "base/error.h"
#include "common/outfile.h"
#include "convert/arguments.h"
#include "convert/exact.h"
#include "convert/format-table.h"
#include "convert/verbatim.h"

/* A word of the command line, or an option of outputs with its value. */
typedef struct {
  const CliOutputOption *option; /* or NULL */
  const char *name;              /* or the whole word */
  const char *value;             /* or NULL */
  /* It applies to the outputs from @first up to, but not including, @end. */
  guint first;
  guint end;
  guint place; /* the number of outputs before it */
} Word;

static const CliOutputOption *
find_option (const char *word)
{
  if (g_str_equal (word, "-o"))
    word = "--output";
  if (!g_str_has_prefix (word, "--"))
    return NULL;

  g_autofree char *name = g_strndup (word + 2, strcspn (word + 2, "="));
  const CliOutputOption *option = cli_list_output_options ();

  while (option->name != NULL && !g_str_equal (option->name, name))
    option++;
  return option->name != NULL ? option : NULL;
}

static GArray *
split_words (char **arguments, guint *n_outputs)
{
  GArray *words = g_array_new (FALSE, FALSE, sizeof (Word));
  gboolean options_ended = FALSE;

  for (char **text = arguments; *text != NULL; text++) {
    const CliOutputOption *option = options_ended ? NULL : find_option (*text);
    const char *equals = strchr (*text, '=');
    Word word = { .option = option, .name = *text, .end = G_MAXUINT, .place = *n_outputs };

    options_ended |= g_str_equal (*text, "--");
    if (option != NULL) {
      g_autofree char *name = g_strconcat ("--", option->name, NULL);

      word.name = g_intern_string (name);
    }
    if (option != NULL && option->argument != NULL && equals != NULL)
      word.value = equals + 1;
    else if (option != NULL && option->argument != NULL && text[1] != NULL)
      word.value = *++text;
    *n_outputs += g_str_equal (word.name, "--output");
    g_array_append_val (words, word);
  }
  return words;
}

static gboolean
has_flag (const Word *word, CliOptionFlags flag)
{
  return word->option != NULL && (word->option->flags & flag) != 0;
}

/* Whether it applies to a run of outputs, as opposed to one or to the whole command. */
static gboolean
is_for_run (const Word *word)
{
  return word->option != NULL && !has_flag (word, CLI_OPTION_NEXT_OUTPUT);
}

static char *
dup_key (const Word *word)
{
  gboolean is_keyed = has_flag (word, CLI_OPTION_KEYED) && word->value != NULL;
  const char *equals = is_keyed ? strrchr (word->value, '=') : NULL;

  return g_ascii_strdown (
      equals != NULL ? word->value : "", equals != NULL ? equals - word->value : 0);
}

static gboolean
is_lossless_against_limit (const Word *a, const Word *b)
{
  return g_str_equal (a->name, "--lossless") &&
      (g_str_equal (b->name, "--tolerance") || g_str_equal (b->name, "--distance-tolerance"));
}

static gboolean
set_the_same_thing (const Word *a, const Word *b)
{
  if (!is_for_run (a) || !is_for_run (b))
    return FALSE;

  g_autofree char *key_a = dup_key (a);
  g_autofree char *key_b = dup_key (b);

  return (a->option == b->option && g_str_equal (key_a, key_b)) ||
      is_lossless_against_limit (a, b) || is_lossless_against_limit (b, a);
}

/* Settles which outputs @word applies to. */
static gboolean
find_range (Word *word, const GArray *words, guint n_outputs, GError **error)
{
  for (guint i = 0; is_for_run (word) && i < words->len; i++) {
    const Word *other = &g_array_index (words, Word, i);

    if (!set_the_same_thing (word, other))
      continue;
    if (other->place != word->place)
      word->first = word->place;
    else if (has_flag (word, CLI_OPTION_KEYED) && word->value != NULL && other->value != NULL &&
        !g_str_equal (word->value, other->value))
      return cli_fail_as_repeated (word->name, word->value, other->value, error);
    if (other->place > word->place)
      word->end = MIN (other->place, word->end);
  }
  if (word->first > 0 && word->first == n_outputs)
    return cli_usage_error (error,
        "%s changes an earlier option for the outputs after it, but no -o follows", word->name);
  /* With only one output, --stream may come after it. */
  if (has_flag (word, CLI_OPTION_NEXT_OUTPUT) && n_outputs > 1) {
    word->first = word->place;
    word->end = word->place + 1;
    if (word->place == n_outputs)
      return cli_usage_error (error, "--stream has to come before its -o");
  }
  return TRUE;
}

static gboolean
starts_a_part (const GArray *words, guint output)
{
  PLUG_FOR_ELEMENTS (const Word, word, words) {
    if (is_for_run (word) && word->first == output)
      return TRUE;
  }
  return FALSE;
}

/* Parses the words that apply to the outputs from @first up to @end. */
static gboolean
add_part (GPtrArray *parts, const GArray *words, guint first, guint end, GError **error)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_autoptr (GStrvBuilder) given = g_strv_builder_new ();
  CliSettings *settings = g_new0 (CliSettings, 1);

  PLUG_FOR_ELEMENTS (const Word, word, words) {
    g_autofree char *text = g_strjoin (" ", word->name, word->value, NULL);

    if (word->first >= end || word->end <= first)
      continue;
    g_strv_builder_add_many (builder, word->name, word->value, NULL);
    if (is_for_run (word))
      g_strv_builder_add (given, text);
  }

  g_auto (GStrv) arguments = g_strv_builder_end (builder);

  settings->given = g_strv_builder_end (given);
  g_ptr_array_add (parts, settings);
  return cli_settings_parse (settings, arguments, error);
}

/* Whether any output for which --to names @to has that format's extension, or none. */
static gboolean
has_place_for (const GPtrArray *parts, const CliFormat *to)
{
  PLUG_FOR_POINTERS (const CliSettings, part, parts) {
    for (guint j = 0; part->to == to && j < part->targets->len; j++) {
      const CliFormat *named =
          cli_format_for_path (g_array_index (part->targets, CliTarget, j).path);

      if (named == NULL || g_str_equal (named->extension, to->extension))
        return TRUE;
    }
  }
  return FALSE;
}

/* An extension of audio or video overrules --to. Any other does so only if --to fits some other
 * output. */
static const CliFormat *
choose_format (const GPtrArray *parts, const CliFormat *to, const char *path)
{
  if (path == NULL)
    return to != NULL ? to : cli_list_formats ()[0];

  const CliFormat *named = cli_format_for_path (path);

  if (to == NULL || named == NULL)
    return to != NULL ? to : named;
  if (g_str_equal (named->extension, to->extension))
    return to;
  return named->animation == CLI_HOLDS_NONE || named->is_video || has_place_for (parts, to) ? named
                                                                                            : to;
}

static gboolean
fail_as_unknown_format (const char *path, GError **error)
{
  static const struct {
    const char *extension;
    const char *advice;
  } unwritten[] = {
    { ".vrm",
        "a VRM holds a character and no motion; write a .vrma, which plays on any VRM, or "
        "a .glb with --character, which is the character with the motion added" },
    { ".gltf", "glTF is written as one file; end the name in .glb" },
    { ".fbx",
        "FBX is not written; write a .glb, and give it to the recipe "
        "pipelines/recipes/to-fbx.sh, which converts it with Blender" },
  };
  g_autofree char *extensions = cli_dup_extensions ();
  g_autofree char *name = g_ascii_strdown (path, -1);

  for (guint i = 0; i < G_N_ELEMENTS (unwritten); i++) {
    if (g_str_has_suffix (name, unwritten[i].extension))
      return cli_usage_error (error, "%s: %s", path, unwritten[i].advice);
  }
  return cli_usage_error (
      error, "%s: name a format with --to, or end in one of %s", path, extensions);
}

/* A file that one part's option reads must be safe from every part's outputs. */
static gboolean
open_files (const GPtrArray *parts, const GPtrArray *outputs, GError **error)
{
  PLUG_FOR_POINTERS (CliSettings, part, parts) {
    for (guint i = 0; i < outputs->len && part->out_dir == NULL; i++) {
      const char *path = g_ptr_array_index (outputs, i);

      if (cli_settings_find_reader_of (part, path) != NULL)
        return plug_fail (error, PLUG_ERROR_INVALID, CLI_REPLACES_INPUT, path);
    }
    if (!cli_settings_open_files (part, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
settle_target (const GPtrArray *parts, CliSettings *part, CliTarget *target, GError **error)
{
  target->format =
      part->exact ? cli_list_formats ()[0] : choose_format (parts, part->to, target->path);
  if (part->stored != NULL)
    target->verbatim = cli_verbatim_choose (part->stored, part, target);
  if (!cli_verbatim_report (part->inputs[0], target, error))
    return FALSE;
  return target->format != NULL || cli_target_is_verbatim (target) ||
      fail_as_unknown_format (target->path, error);
}

static gboolean
settle_targets (const GPtrArray *parts, GError **error)
{
  g_autoptr (GPtrArray) paths = g_ptr_array_new ();
  const CliSettings *first = g_ptr_array_index (parts, 0);

  if (first->exact && !cli_exact_check_usage (parts, error))
    return FALSE;
  PLUG_FOR_POINTERS (CliSettings, part, parts) {
    if (!part->exact && part->out_dir == NULL && part->inputs[1] == NULL)
      part->stored = cli_verbatim_open (part->inputs[0]);
    PLUG_FOR_ELEMENTS (CliTarget, target, part->targets) {
      if (!settle_target (parts, part, target, error))
        return FALSE;
      if (g_ptr_array_find_with_equal_func (
              paths, target->path, (GEqualFunc) cli_is_same_file, NULL))
        return cli_usage_error (error, "%s is named as an output twice", target->path);
      g_ptr_array_add (paths, target->path);
    }
  }
  return open_files (parts, paths, error);
}

GPtrArray *
cli_parse_parts (char **arguments, GError **error)
{
  guint n_outputs = 0;
  g_autoptr (GArray) words = split_words (arguments, &n_outputs);
  g_autoptr (GPtrArray) parts = g_ptr_array_new_with_free_func ((GDestroyNotify) cli_settings_free);
  guint first = 0;

  for (guint i = 0; i < words->len; i++) {
    if (!find_range (&g_array_index (words, Word, i), words, n_outputs, error))
      return NULL;
  }
  for (guint next = 1; next < n_outputs; next++) {
    if (!starts_a_part (words, next))
      continue;
    if (!add_part (parts, words, first, next, error))
      return NULL;
    first = next;
  }
  if (!add_part (parts, words, first, G_MAXUINT, error) || !settle_targets (parts, error))
    return NULL;
  return g_steal_pointer (&parts);
}
