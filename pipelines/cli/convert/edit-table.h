/* The options that put a filter into a stream's path. Parsing, help, the stored description, the
 * check that an option took effect, the choice between copying and coding, and the pipeline all
 * come from an option's row. A row needs only @option, and @filter or @is_for_performer. */
#pragma once

#include "formats/options.h"
#include "input/source.h"

typedef struct {
  PlugOption option; /* its name, type, range, help and argument */
  CliFilter filter;
  gboolean is_for_performer; /* it sets up plugretarget, which casting.h puts in place */
  gboolean names_input;      /* its value is the path of a file that is read */
  PlugStreamKind kind;       /* of the streams that it applies to; animation by default */
  /* For an edit that changes motion on purpose: a word for the result, as "resampled". */
  const char *changed_motion;
  const char *no_effect; /* why it did nothing, if there is more to say than the kind of stream */

  /* With this the value is a list, and each stream gets the items that match its header. */
  gboolean (*matches) (PlugHeader *header, const char *item);
  gboolean drops_unmatched; /* a stream that gets no item is left out */
  gboolean is_keyed;        /* items are KEY=VALUE, and each key counts as an option of its own */

  /* Sets step->is_idle if it would leave @stream as it is. */
  gboolean (*check_idle) (const CliStream *stream, CliStep *step, GError **error);
} CliEditRow;

/* In the order in which they are applied and described. Ends in a row with no name. */
extern const CliEditRow cli_edit_rows[];

#define CLI_FOR_EDIT_ROWS(row) \
  for (const CliEditRow *row = cli_edit_rows; (row)->option.name != NULL; (row)++)

/* @name has no dashes. Returns NULL if there is no such row. */
const CliEditRow *cli_edit_row_find (const char *name);
