/* The unit of `plug verify`: one entry of an archive with the sources that it should hold, or one
 * source for which the archive has nothing. A worker fills in the findings. */
#pragma once

#include "common/kind.h"
#include "model/header.h"
#include "plm/check.h"

typedef enum {
  CLI_MATCH_MISSING,
  CLI_MATCH_DIFFERENT,
  CLI_MATCH_UNKNOWN, /* one of the two cannot be read */
  /* The rest are no faults. */
  CLI_MATCH_HASH,    /* a take names it as its source, but the two were not compared */
  CLI_MATCH_BOUND,   /* a take has its streams */
  CLI_MATCH_RECORDS, /* a recording, but for its LZ4 framing */
  CLI_MATCH_BYTES,
  CLI_N_MATCHES,
} CliMatch;

/* What else the archive does not have of a source that it holds. */
typedef enum {
  CLI_UNKEPT_EDITED,  /* what options changed or left out */
  CLI_UNKEPT_SAMPLES, /* its audio is Opus, or was rounded */
  CLI_UNKEPT_TRACKS,  /* video, tags and chunks beside its audio */
  CLI_UNKEPT_LINK,    /* the archive has what it leads to */
  CLI_UNKEPT_NAME,
  CLI_UNKEPT_TIME,
  CLI_UNKEPT_MODE,
  CLI_UNKEPT_ATTRIBUTES,
  CLI_N_UNKEPT,
} CliUnkept;

typedef struct {
  const CliTreeEntry *entry;
  CliMatch match;
  char *detail; /* why it is no better a match, or NULL */
  gboolean unkept[CLI_N_UNKEPT];
} CliSourceCheck;

typedef struct {
  char *stream;
  guint64 start;
  guint64 end; /* PLUG_NO_TIME if that is not known */
} CliLostTime;

typedef struct {
  const CliTreeEntry *entry; /* or NULL */
  GArray *sources;           /* of CliSourceCheck */
  gboolean lacks_source;     /* one was looked for */
  char *clash;               /* why `plug restore` would refuse it, or NULL */

  CliEntryKind kind;
  PlugPlmCover cover;
  GPtrArray *faults; /* strings, which do not name the file */
  GArray *lost;      /* of CliLostTime */
  PlugBound bound;   /* to which its sources were held */
} CliCheck;

/* @entry may be NULL, and must outlive the check. So must those of the sources. */
CliCheck *cli_check_new (const CliTreeEntry *entry);
void cli_check_free (CliCheck *check);
void cli_check_add_source (CliCheck *check, const CliTreeEntry *source);

/* Each takes @error, or makes a copy of @detail, which may be NULL. */
void cli_check_add_fault (CliCheck *check, GError *error);
void cli_source_check_set (CliSourceCheck *source, CliMatch match, const char *detail);

/* Whether the two entries have the same name, once @suffix is added to that of @source. */
gboolean cli_check_is_named_after (
    const CliCheck *check, const CliSourceCheck *source, const char *suffix);

static inline gboolean
cli_check_is_plm (const CliCheck *check)
{
  return check->kind == CLI_ENTRY_TAKE || check->kind == CLI_ENTRY_EXACT;
}

static inline gboolean
cli_match_is_fault (CliMatch match)
{
  return match < CLI_MATCH_HASH;
}

/* Whether it is a file or link of the archive that has no source. */
static inline gboolean
cli_check_is_stray (const CliCheck *check)
{
  return check->lacks_source && check->kind != CLI_ENTRY_FOLDER && check->kind != CLI_ENTRY_PARTIAL;
}
