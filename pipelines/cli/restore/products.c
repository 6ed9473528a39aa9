#include "restore/products.h"

#include "common/disk.h"
#include "convert/edit-table.h"
#include "convert/format-table.h"
#include "formats/trace.h"

gboolean
cli_take_had_option (const CliSource *take, const char *name)
{
  const char *options = take->file->plm->index->options;
  g_autofree char *option = g_strconcat ("--", name, NULL);
  g_auto (GStrv) words = NULL;

  return options != NULL && g_shell_parse_argv (options, NULL, &words, NULL) &&
      g_strv_contains ((const char *const *) words, option);
}

/* The first option by which the take has other frames than @trace's source had, or NULL. */
static const char *
find_edit (const CliSource *take, const PlugTrace *trace)
{
  static const char *const others[] = { "start", "end", "offset", "stream", "skip-columns" };

  CLI_FOR_EDIT_ROWS (row) {
    if (cli_take_had_option (take, row->option.name))
      return row->option.name;
  }
  for (guint i = 0; i < G_N_ELEMENTS (others); i++) {
    if (cli_take_had_option (take, others[i]))
      return others[i];
  }
  return cli_take_had_option (take, "layout") && !g_str_equal (trace->format, "plm") ? "layout"
                                                                                     : NULL;
}

static const CliFormat *
find_form (const char *name)
{
  const CliFormat *const *format = cli_list_formats ();

  while (*format != NULL && !g_str_equal ((*format)->form.name, name))
    format++;
  return *format;
}

/* The format in which the source was, or NULL if the take cannot be given back in that. */
static const CliFormat *
find_own_format (const PlugTrace *trace)
{
  const CliFormat *named = cli_format_for_path (trace->source->name);
  const char *form = named != NULL ? named->form.name : "";

  /* Writing a .vrma moves the motion to VRM's humanoid, far from the nodes that the take has. */
  if (g_str_equal (trace->format, "gltf"))
    return g_str_equal (form, "glb") ? named : NULL;
  if (g_str_equal (trace->format, PLUG_FORMAT_AUDIO))
    return named != NULL && named->audio == CLI_HOLDS_ONE ? named : NULL;
  return find_form (g_strcmp0 (trace->variant, "curves") == 0 ? "curves" : trace->format);
}

/* The format that keeps most of a source which cannot have its own. */
static const CliFormat *
find_other_format (const PlugTrace *trace)
{
  if (g_str_equal (trace->format, PLUG_FORMAT_AUDIO))
    return find_form ("wav");
  if (g_str_equal (trace->format, "markers"))
    return find_form ("csv");
  return find_form (
      g_str_equal (trace->format, "gltf") || g_str_equal (trace->format, "fbx") ? "glb" : "plm");
}

/* The variant in which a marker table comes back, or NULL. An edit may have made a stream that no
 * dialect can hold. */
static const PlugMarkerVariant *
find_markers (const CliSource *take, const PlugTrace *trace)
{
  if (!g_str_equal (trace->format, "markers") || find_edit (take, trace) != NULL)
    return NULL;
  PLUG_FOR_POINTERS (const PlugSourceStream, stream, trace->streams) {
    if (stream->header == NULL || stream->header->rate_n == 0)
      return NULL;
  }
  return plug_marker_variant_find (trace->variant);
}

/* The name that @trace's source had, or NULL if the stored one cannot be used. */
static char *
dup_source_name (const CliItem *item, const PlugTrace *trace)
{
  const char *stored = trace->source->name;
  g_autofree char *own = cli_item_dup_stem (item);
  g_autofree char *shown = g_filename_display_name (own);
  const char *rest = g_str_has_prefix (stored, shown) ? stored + strlen (shown) : "";

  /* The .plm's own name has the bytes that are not UTF-8, and shows that a backslash was meant. */
  if (cli_name_is_safe (rest))
    return g_strconcat (own, rest, NULL);
  return cli_name_is_safe (stored) ? g_strdup (stored) : NULL;
}

static void
remark_on_content (CliProduct *product, const CliSource *take, const PlugTrace *trace)
{
  if (product->markers != NULL)
    cli_product_remark (product, "its headings are new, as those of a %s table in %s",
        product->markers->dialect->title, product->markers->unit);
  else if (g_str_equal (trace->format, "markers"))
    cli_product_remark (product, "it is a plain table, in metres with Y up");
  else if (find_own_format (trace) == NULL)
    cli_product_remark (product, "Plug cannot give %s back in its own format", trace->source->name);
  if (g_str_equal (trace->format, "gltf") || g_str_equal (trace->format, "fbx"))
    cli_product_remark (product, "the take has only the animation, and no mesh or material");
  if (product->format->registered != NULL && cli_take_had_option (take, "encoding"))
    cli_product_remark (product, "its text is now UTF-8");
}

/* Adds the product of all the streams of a source or, unless that is NULL, of @only. */
static void
add_product (CliItem *item, const CliSource *take, const PlugTrace *trace, guint place,
    const PlugSourceStream *only)
{
  const CliFormat *own = find_own_format (trace);
  const CliFormat *format = own != NULL ? own : find_other_format (trace);
  const char *edit = find_edit (take, trace);
  const PlugMarkerVariant *markers = find_markers (take, trace);
  g_autofree char *source = dup_source_name (item, trace);
  gboolean has_own_name = source != NULL;

  if (!has_own_name) {
    g_autofree char *own_stem = cli_item_dup_stem (item);

    source = g_strconcat (own_stem, format->extension, NULL);
  }

  gboolean keeps_extension =
      own != NULL || markers != NULL || cli_format_for_path (source) == format;
  g_autofree char *stem = keeps_extension ? cli_path_dup_stem (source) : g_strdup (source);
  g_autoptr (GString) name = g_string_new (stem);
  g_autoptr (GStrvBuilder) streams = g_strv_builder_new ();

  if (only != NULL)
    g_string_append_uri_escaped (
        g_string_append_c (name, '.'), only->name, " !#$&'()+,;=@[]", TRUE);
  if (edit != NULL)
    g_string_append (name, ".edited");
  g_string_append (name, keeps_extension ? source + strlen (stem) : format->extension);
  PLUG_FOR_POINTERS (const PlugSourceStream, stream, trace->streams) {
    if (only == NULL || stream == only)
      g_strv_builder_add (streams, stream->name);
  }

  CliProduct *product = cli_item_add_product (item, name->str);

  product->source = place;
  product->format = format;
  product->variant = own != NULL ? g_strdup (trace->variant) : NULL;
  product->streams = g_strv_builder_end (streams);
  product->is_edited = edit != NULL;
  product->markers = markers;
  if (!has_own_name)
    cli_product_remark (product,
        "it is named after the .plm, since the stored name is not that of a file in this folder");
  if (edit != NULL)
    cli_product_remark (product, "the take was made with --%s, so this is not what %s held", edit,
        trace->source->name);
  if (only != NULL)
    cli_product_remark (product, "each of the %u streams of %s gets a file", trace->streams->len,
        trace->source->name);
  remark_on_content (product, take, trace);
}

static void
add_products (CliItem *item, const CliSource *take, const PlugTrace *trace, guint place)
{
  /* A .glb would join its animations into one. */
  if (trace->streams->len == 1 || g_str_equal (trace->format, "plm") ||
      find_markers (take, trace) != NULL) {
    add_product (item, take, trace, place, NULL);
    return;
  }
  PLUG_FOR_POINTERS (const PlugSourceStream, stream, trace->streams)
    add_product (item, take, trace, place, stream);
}

/* Why @take cannot be taken apart into its sources, or NULL. */
static const char *
find_obstacle (const CliSource *take, gboolean is_traced)
{
  if (take->file->plm->index->sources->len == 0)
    return "it is a recording, or names no file that it was made from";
  if (cli_source_has_unknown (take))
    return "it has a stream that needs a later Plug";
  if (cli_take_had_option (take, "character"))
    return "it holds a performance on a character, and not the streams of its sources";
  return is_traced ? NULL : "it does not show which of its streams came from which file";
}

void
cli_take_item_plan (CliItem *item, const CliSource *take)
{
  gboolean is_traced = FALSE;
  g_autoptr (GPtrArray) traces = plug_trace_sources (take->file, &is_traced);
  const char *obstacle = find_obstacle (take, is_traced);

  if (obstacle != NULL) {
    g_autofree char *name = g_path_get_basename (item->entry->path);

    cli_product_remark (cli_item_add_product (item, name),
        "copied as it is, since %s; `plug convert` gives its streams in other formats", obstacle);
    return;
  }
  for (guint i = 0; i < traces->len; i++) {
    const PlugTrace *trace = g_ptr_array_index (traces, i);

    if (trace->format != NULL)
      add_products (item, take, trace, i);
    else if (item->products->len > 0)
      cli_product_remark (g_ptr_array_index (item->products, item->products->len - 1),
          "%s, which held its data, is not given back", trace->source->name);
  }
}
