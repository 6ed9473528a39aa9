#include "restore/item.h"

#include "base/error.h"
#include "common/disk.h"
#include "common/kind.h"
#include "common/report.h"
#include "common/stored.h"
#include "formats/open.h"

#include <limits.h>

/* `plug info` lists them all. */
#define MAX_FAULTS 4

static void
product_free (gpointer data)
{
  CliProduct *product = data;

  g_free (product->path);
  g_free (product->remark);
  g_free (product->variant);
  g_strfreev (product->streams);
  g_free (product);
}

CliItem *
cli_item_new (CliTreeEntry *entry, const char *folder)
{
  CliItem *item = g_new0 (CliItem, 1);

  item->entry = entry;
  item->kind = entry->kind == CLI_TREE_FOLDER ? CLI_ITEM_FOLDER : CLI_ITEM_COPY;
  item->folder = g_strdup (folder);
  item->products = g_ptr_array_new_with_free_func (product_free);
  return item;
}

void
cli_item_free (CliItem *item)
{
  g_ptr_array_unref (item->products);
  g_free (item->folder);
  g_free (item->fault);
  g_free (item->clash);
  g_free (item);
}

CliProduct *
cli_item_add_product (CliItem *item, const char *name)
{
  CliProduct *product = g_new0 (CliProduct, 1);

  product->path = g_build_filename (item->folder, name, NULL);
  g_ptr_array_add (item->products, product);
  return product;
}

void
cli_product_remark (CliProduct *product, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);

  g_autofree char *clause = g_strdup_vprintf (format, arguments);
  g_autofree char *earlier = product->remark;

  va_end (arguments);
  product->remark = earlier != NULL ? g_strconcat (earlier, "; ", clause, NULL) : g_strdup (clause);
}

static gboolean
is_dots (const char *name)
{
  return g_strv_contains ((const char *[]){ "", ".", "..", NULL }, name);
}

gboolean
cli_name_is_safe (const char *name)
{
  return name != NULL && !is_dots (name) && strpbrk (name, "/\\") == NULL &&
      strlen (name) <= NAME_MAX;
}

char *
cli_item_dup_stem (const CliItem *item)
{
  g_autofree char *name = g_path_get_basename (item->entry->path);
  g_autofree char *stem = cli_path_dup_stem (name);

  if (!cli_is_named_as_plm (name + strlen (stem)) || is_dots (stem))
    return g_strconcat (name, ".restored", NULL);
  return g_steal_pointer (&stem);
}

void
cli_item_fail (const CliItem *item, const char *message, CliTally *tally)
{
  const char *path = item->entry->path;

  if (cli_check_not_interrupted (NULL))
    cli_error ("%s: %s", path, cli_without_subject (message, path));
  tally->n_failed++;
}

static gboolean
has_packet (PlugSource *source, const PlugSourceStream *stream)
{
  g_autoptr (PlugSourceReader) reader = plug_source_reader_new (source, (int) stream->number);

  for (;;) {
    g_autoptr (PlugPacket) packet = plug_source_reader_next (reader, NULL);

    /* Samples with no time are only the declarations at the start of a recording. */
    if (packet == NULL || (packet->data != NULL && packet->time != PLUG_NO_TIME))
      return packet != NULL;
  }
}

static gboolean
has_anything_left (const char *path)
{
  PlugPlmInput input;
  g_autoptr (PlugSource) take = cli_input_init (&input, path, NULL, NULL)
      ? plug_source_open (plug_format_find ("plm"), &input, NULL, NULL, NULL)
      : NULL;

  for (guint i = 0; take != NULL && i < take->streams->len; i++) {
    if (has_packet (take, g_ptr_array_index (take->streams, i)))
      return TRUE;
  }
  return FALSE;
}

gboolean
cli_item_fail_as_damaged (
    const CliItem *item, const GPtrArray *faults, const char *lost, GError **error)
{
  g_autofree char *quoted = g_shell_quote (item->entry->path);
  g_autoptr (GString) list = g_string_new (NULL);

  for (guint i = 0; i < MIN (faults->len, MAX_FAULTS); i++)
    g_string_append_printf (list, "%s%s", i > 0 ? "; " : "", (const char *) faults->pdata[i]);
  if (faults->len > MAX_FAULTS)
    g_string_append_printf (list, "; and %u more that `plug info` lists", faults->len - MAX_FAULTS);
  g_string_append (list, lost);
  if (has_anything_left (item->entry->path))
    g_string_append_printf (list, "; `plug convert %s -o rest.plm` salvages what is left", quoted);
  return plug_fail (error, PLUG_ERROR_INVALID, "not restored: %s", list->str);
}
