/* `plug info` for people. */
#include "info/summary.h"

#include "common/report.h"
#include "info/stored.h"

#define WIDTH 100
#define LIST_FORMAT "  %-10s%s"
#define LIST_INDENT 12

static void
print_field (const char *heading, const char *text)
{
  cli_print (LIST_FORMAT, heading, text);
}

/* Takes @names. */
static void
print_wrapped (const char *heading, GPtrArray *names)
{
  g_autoptr (GString) line = g_string_new (NULL);

  for (guint i = 0; i < names->len; i++) {
    const char *name = g_ptr_array_index (names, i);

    if (line->len > 0 && LIST_INDENT + line->len + strlen (name) + 2 > WIDTH) {
      print_field (heading, line->str);
      g_string_truncate (line, 0);
      heading = "";
    }
    g_string_append_printf (
        line, "%s%s%s", line->len > 0 ? " " : "", name, i + 1 < names->len ? "," : "");
  }
  if (line->len > 0)
    print_field (heading, line->str);
  g_ptr_array_unref (names);
}

static int
compare_strings (gconstpointer a, gconstpointer b)
{
  return strcmp (*(const char *const *) a, *(const char *const *) b);
}

/* A skeleton's nodes are listed by name. Names repeat in a scene, so its objects go by path. */
static void
print_nodes (const PlugHeader *header)
{
  GPtrArray *names = g_ptr_array_new ();
  gboolean is_scene = header->n_nodes > 0 && header->nodes[0].id != NULL;

  for (guint i = 0; i < header->n_nodes && !is_scene; i++)
    g_ptr_array_add (names, (char *) header->nodes[i].label);
  print_wrapped ("nodes", names);
  if (!is_scene)
    return;

  g_autoptr (GPtrArray) paths = g_ptr_array_new_with_free_func (g_free);

  for (guint i = 0; i < header->n_nodes; i++)
    g_ptr_array_add (paths, plug_header_dup_node_path (header, (int) i));
  g_ptr_array_sort (paths, compare_strings);
  for (guint i = 0; i < paths->len; i++)
    print_field (i == 0 ? "objects" : "", g_ptr_array_index (paths, i));
}

static void
print_values (const PlugHeader *header)
{
  GPtrArray *values = g_ptr_array_new_with_free_func (g_free);
  GPtrArray *sets = g_ptr_array_new_with_free_func (g_free);

  for (int i = 0; i < (int) header->n_properties; i++) {
    const PlugProperty *property = &header->properties[i];
    const PlugNode *node = property->node != PLUG_NONE ? &header->nodes[property->node] : NULL;

    if (!plug_kind_is_motion (property->kind) &&
        (node == NULL || (node->active != i && node->moving_parent != i)))
      g_ptr_array_add (values, plug_header_dup_property_name (header, i));
  }
  print_wrapped ("values", values);
  for (guint i = 0; i < header->n_sets; i++)
    g_ptr_array_add (sets, g_strconcat (header->sets[i].group, "=", header->sets[i].name, NULL));
  print_wrapped ("choices", sets);
}

static gboolean
lacks_bones (const CliHumanoid *humanoid, int first, int n_bones)
{
  for (int bone = first; bone < first + n_bones; bone++) {
    if (cli_humanoid_get_node (humanoid, bone) != NULL)
      return FALSE;
  }
  return TRUE;
}

/* A hand with no fingers, or a finger with no joints, takes one word. */
static void
print_missing_bones (const CliHumanoid *humanoid)
{
  static const char *const FINGERS[] = { "thumb", "index", "middle", "ring", "little" };
  GPtrArray *names = g_ptr_array_new_with_free_func (g_free);

  for (int bone = 0, n_bones; bone < PLUG_N_BONES; bone += n_bones) {
    const char *side = plug_bone_get_side (bone) == PLUG_LEFT ? "left" : "right";
    int in_hand = plug_bone_get_kind (bone) - PLUG_BONE_THUMB;

    n_bones = 1;
    if (in_hand == 0 && lacks_bones (humanoid, bone, 15)) {
      g_ptr_array_add (names, g_strconcat (side, " fingers", NULL));
      n_bones = 15;
    } else if (in_hand >= 0 && in_hand % 3 == 0 && lacks_bones (humanoid, bone, 3)) {
      g_ptr_array_add (names, g_strconcat (side, " ", FINGERS[in_hand / 3], NULL));
      n_bones = 3;
    } else if (lacks_bones (humanoid, bone, 1)) {
      g_ptr_array_add (names, g_strdup (plug_bones[bone].name));
    }
  }
  print_wrapped ("missing", names);
}

static void
print_humanoid (const CliHumanoid *humanoid)
{
  if (humanoid->refusal != NULL) {
    cli_print ("  %-10snone: %s", "humanoid", humanoid->refusal->message);
    return;
  }

  GPtrArray *bones = g_ptr_array_new_with_free_func (g_free);
  gboolean is_stated = humanoid->found.found_by == PLUG_FOUND_STATED;

  for (int bone = 0; bone < PLUG_N_BONES; bone++) {
    const char *node = cli_humanoid_get_node (humanoid, bone);

    if (node != NULL)
      g_ptr_array_add (bones, g_strconcat (plug_bones[bone].name, "=", node, NULL));
  }
  cli_print ("  %-10s%u of %d bones, %s%s%s", "humanoid", bones->len, PLUG_N_BONES,
      is_stated ? "as the file states" : "found by ",
      is_stated ? "" : cli_humanoid_get_method (humanoid),
      humanoid->has_overrides ? ", with the bone map" : "");
  print_wrapped ("bones", bones);
  print_missing_bones (humanoid);
}

static void
print_share (const char *heading, const char *use, guint64 bits, guint64 total_bytes)
{
  cli_print ("  %-10s%-32s%10s%5.0f%%", heading, use, cli_size ((bits + 4) / 8).text,
      100.0 * bits / 8 / total_bytes);
}

static void
print_byte_shares (const CliStreamSummary *stream)
{
  const PlugCurvesStats *stats = &stream->curves;
  guint64 total = MAX (stream->n_bytes, stats->bytes);
  guint64 rest = 8 * total - MIN (stats->timing_bits, 8 * total);

  if (stats->n_chunks == 0)
    return;
  print_share ("bytes", "times and gaps", stats->timing_bits, total);
  for (PlugChoice choice = 0; choice < PLUG_N_CHOICES; choice++) {
    g_autofree char *use = g_strdup_printf (
        "%s (%s)", plug_choice_name (choice), cli_count (stats->counts[choice], "curve").text);

    rest -= MIN (stats->bits[choice], rest);
    if (stats->counts[choice] > 0)
      print_share ("", use, stats->bits[choice], total);
  }

  g_autofree char *use =
      g_strconcat ("header, framing of ", cli_count (stats->n_chunks, "chunk").text, NULL);

  print_share ("", use, rest, total);
}

static void
print_animation (const CliStreamSummary *stream)
{
  const PlugHeader *header = stream->header;

  if (stream->encoding != NULL)
    print_field ("bound", cli_bound (header->bound).text);
  if (cli_header_get_unit (header) > 0)
    cli_print ("  %-10s%g m", "unit", cli_header_get_unit (header));
  print_nodes (header);
  if (stream->humanoid != NULL)
    print_humanoid (stream->humanoid);
  print_values (header);
  print_byte_shares (stream);
}

static void
print_losses (const CliStreamSummary *stream)
{
  for (guint i = 0; i < stream->n_losses; i++) {
    const PlugPlmLoss *loss = &stream->losses[i];
    g_autofree char *span = loss->end != PLUG_NO_TIME
        ? g_strconcat (cli_duration (loss->start).text, " to ", cli_duration (loss->end).text, NULL)
        : g_strconcat ("anything after ", cli_duration (loss->start).text, NULL);

    print_field (i == 0 ? "lost" : "", span);
  }
}

static void
print_stream (const CliStreamSummary *stream)
{
  const PlugHeader *header = stream->header;
  gboolean is_table = g_str_equal (stream->kind, "table");
  gboolean is_samples = g_str_equal (stream->kind, plug_stream_kind_name (PLUG_STREAM_SAMPLES));
  gboolean is_unknown = g_str_equal (stream->kind, plug_stream_kind_name (PLUG_STREAM_UNKNOWN));
  g_autoptr (GString) line = g_string_new (header != NULL ? "animation"
          : is_samples                                    ? "all else"
                                                          : stream->kind);

  if (stream->encoding != NULL)
    g_string_append_printf (line, " (%s)", stream->encoding);
  if (stream->player_id > 0)
    g_string_append_printf (line, " of player %u", stream->player_id);
  g_string_append_printf (line, ", %s",
      cli_count (stream->n_frames,
          header != NULL   ? "frame"
              : is_table   ? "row"
              : is_unknown ? "packet"
                           : "sample")
          .text);
  if (header != NULL && header->rate_n > 0)
    g_string_append_printf (line, " at %.5g Hz", (double) header->rate_n / header->rate_d);
  if (stream->rate > 0)
    g_string_append_printf (
        line, " at %u Hz, %s", stream->rate, cli_count (stream->channels, "channel").text);

  g_string_append_printf (
      line, ", %s to %s", cli_duration (stream->start).text, cli_duration (stream->end).text);
  /* In PLUME's layout, the bytes of each Frame count towards the scene alone. */
  if (stream->n_bytes > 0)
    g_string_append_printf (line, ", %s", cli_size (stream->n_bytes).text);

  cli_print ("%s", "");
  cli_print ("%s: %s", stream->name, line->str);
  print_losses (stream);
  if (header != NULL)
    print_animation (stream);
}

static void
print_provenance (const PlugPlmIndex *index)
{
  for (guint i = 0; i < index->sources->len; i++) {
    const PlugPlmSource *source = &g_array_index (index->sources, PlugPlmSource, i);

    cli_print ("  %-10s%s  %s", i == 0 ? "sources" : "", source->sha256, source->name);
  }
  if (index->options != NULL && index->options[0] != '\0')
    print_field ("options", index->options);
  if (index->has_frames)
    print_field ("layout", "plume, whose motion PLUME's tools can show");
}

void
cli_summary_print_text (const CliSummary *summary)
{
  const CliSource *source = summary->source;
  const PlugExactFile *exact = source->file->exact;

  cli_print ("%s: %s, %s, %s, %s", source->path, exact != NULL ? "plm" : source->file->format_name,
      cli_duration (summary->duration).text, cli_size (source->size).text,
      summary->is_complete ? "complete" : "incomplete (`plug convert` keeps what is undamaged)");
  if (exact != NULL)
    cli_stored_print_text (exact);
  if (summary->date != NULL)
    print_field ("date", summary->date);
  if (source->file->plm != NULL)
    print_provenance (source->file->plm->index);
  for (guint i = 0; i < summary->streams->len; i++)
    print_stream (&g_array_index (summary->streams, CliStreamSummary, i));
  if (source->file->plm != NULL) {
    cli_print ("%s", "");
    cli_print ("Top-level samples by type:");
    PLUG_FOR_TREE (entry, source->file->plm->index->type_counts)
      cli_print ("  %8" G_GUINT64_FORMAT "  %s", *(const guint64 *) g_tree_node_value (entry),
          (const char *) g_tree_node_key (entry));
  }
}
