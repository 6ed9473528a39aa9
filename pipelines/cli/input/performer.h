/* A performer is a body, a face or both, joined and retargeted into one stream. This finds the
 * bodies and faces among a take's streams, and makes performers of them. A feed or a reader takes a
 * performer as it takes any other stream. */
#pragma once

#include "formats/bone-overrides.h"
#include "input/source.h"
#include "retarget/character.h"

/* The options for plugretarget. Start from zeros. */
typedef struct {
  /* The values of its properties as text, which are not copied. NULL leaves the default. */
  const char *character_path;
  const char *bone_map_path;
  const char *feet;
  const char *head;

  /* Set by cli_retargeting_open(). */
  PlugCharacter *character; /* or NULL */
  PlugBoneOverrides overrides;
  gboolean map_fits_character; /* it has no object "character", and its keys would do for one */
  gboolean maps_character;     /* those keys are the character's, and not the take's */
} CliRetargeting;

/* Reads the bone map and the character, so that a bad one fails before anything is made. */
gboolean cli_retargeting_open (CliRetargeting *retargeting, GError **error);
void cli_retargeting_clear (CliRetargeting *retargeting);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (CliRetargeting, cli_retargeting_clear)

/* Streams of animation, by what they are after --select and --choose. Each is in one array. */
typedef struct {
  GPtrArray *bodies; /* humanoids, which may have a face too */
  GPtrArray *faces;
  GPtrArray *others;
  GPtrArray *reasons;      /* for each of @others, why it is not a humanoid */
  gboolean maps_character; /* as in the CliRetargeting for its performers */
} CliCast;

/* Passes over those of @streams that are not animation. */
CliCast *cli_cast_new (const GPtrArray *streams, const CliRetargeting *retargeting, GError **error);
void cli_cast_free (CliCast *cast);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CliCast, cli_cast_free)

/* Tells the user if the bone map was taken for the character's, and returns whether it was. */
gboolean cli_cast_note_guess (const CliCast *cast, const CliRetargeting *retargeting);

/* Fails unless there is exactly one performer: with PLUG_ERROR_NOT_FOUND if there is no body or
 * face, and with a usage error if there are two of either. */
gboolean cli_cast_check_one (const CliCast *cast, GError **error);

/* Why @option, which is named as a property of plugretarget, does nothing to the performers of
 * @cast; or NULL if it takes effect. */
const char *cli_cast_why_ignored (
    const CliCast *cast, const CliRetargeting *retargeting, const char *option);

/* Appends the --stream options that pick the body and the face at @index, where there are such. */
void cli_cast_append_choice (const CliCast *cast, guint index, GString *command);

/* Either stream may be NULL. Their edits must be complete, and they and the strings of @retargeting
 * must outlive the result. It has the source, description and place in time of the body, or else of
 * the face. It is named after that stream, or after the file if both are from one. */
CliStream *cli_performer_new (CliStream *body, CliStream *face, const CliRetargeting *retargeting);
void cli_performer_free (CliStream *performer);
