/* The options of a reader or writer. One table describes the fields of its structure of options,
 * and the elements' properties and the command's options are made from that. */
#pragma once

#include "formats/rate.h"

typedef enum {
  PLUG_OPTION_FLAG,   /* gboolean */
  PLUG_OPTION_NUMBER, /* double */
  PLUG_OPTION_COUNT,  /* guint */
  PLUG_OPTION_RATE,   /* PlugRate */
  PLUG_OPTION_TEXT,   /* const char *, which whoever keeps it must copy */
  PLUG_OPTION_CHOICE, /* an enum: the index of one of the choices */
} PlugOptionType;

typedef struct {
  const char *name;
  const char *description;
} PlugOptionChoice;

/* An option that is not given is 0, NULL, its first choice or its `default_number`. Formats may
 * share the name of an option if it has the same type and meaning in each. */
typedef struct {
  const char *name;
  PlugOptionType type;
  /* For a writer's option: any value but the default changes the motion that the file reads back
   * as, so the file cannot be checked against its source. */
  gboolean prevents_check;
  gsize offset;            /* of its field */
  const char *description; /* of the property */
  const char *help;        /* of the command's option, or NULL if the command has none */
  const char *argument;    /* as "HZ", for the help */
  /* For a reader's option that overrules a guess: the key of metadata that keeps what was taken,
   * spelt as the option is. A file is checked against a take by reading it in the same way. */
  const char *metadata;

  double min; /* of a number or count */
  double max;
  double default_number; /* of a number alone */

  /* Choices. */
  const PlugOptionChoice *choices; /* ends in { NULL } */
  const char *enum_name;           /* as "PlugSpace" */
} PlugOption;

typedef struct {
  const PlugOption *options; /* ends in { NULL }; or NULL if there are none */
  gsize size;                /* of the structure */
} PlugOptionTable;

#define PLUG_OPTION_FIELD(type, fields, option) G_STRUCT_MEMBER (type, fields, (option)->offset)

#define PLUG_FOR_OPTIONS(option, table) \
  for (const PlugOption *option = (table)->options; (option) != NULL && (option)->name != NULL; \
       (option)++)

/* For the rows of a table: which field an option sets, its choices, and how the command offers it.
 */
#define PLUG_OPTION(name_, type_, Struct, field) \
  .name = (name_), .type = PLUG_OPTION_##type_, .offset = G_STRUCT_OFFSET (Struct, field)
#define PLUG_OPTION_CHOICES(enum_name_, ...) \
  .enum_name = (enum_name_), .choices = ((const PlugOptionChoice[]){ __VA_ARGS__, { NULL } })
#define PLUG_OPTION_HELP(argument_, help_) .argument = (argument_), .help = (help_)

/* Fields of the options that several formats have. */
#define PLUG_OPTION_INPUT_RATE \
  .name = "input-rate", .type = PLUG_OPTION_RATE, .argument = "HZ", \
  .help = "Frames a second of a file that gives no times"
#define PLUG_OPTION_UP \
  .name = "up", .type = PLUG_OPTION_CHOICE, .choices = plug_up_choices, .enum_name = "PlugUp", \
  .argument = "y|z", .help = "The up axis of a file whose format has no fixed one (guessed)"

extern const PlugOptionChoice plug_up_choices[];

const PlugOption *plug_option_table_find (const PlugOptionTable *table, const char *name);

/* Returns a new structure with the defaults and, of @given, the options that @table has. @given
 * maps names to values as text, and may be NULL. The result borrows its strings. */
gpointer plug_option_table_fill (const PlugOptionTable *table, GHashTable *given, GError **error);

/* The one spelling of a value, as "30000/1001" for "29.97". Fails if @option cannot have it. */
char *plug_option_normalise (const PlugOption *option, const char *text, GError **error);

/* These read the value of an option, whose name is for the message. Errors are G_OPTION_ERROR. */

/* A finite number from @low to @high. */
gboolean plug_parse_number_option (
    const char *option, const char *text, double low, double high, double *number, GError **error);
gboolean plug_parse_count_option (
    const char *option, const char *text, guint low, guint high, guint *count, GError **error);

/* "60", "29.97" or "30000/1001" */
gboolean plug_parse_rate_option (
    const char *option, const char *text, PlugRate *rate, GError **error);
