#include "retarget/transfer.h"

#include "base/error.h"
#include "base/units.h"
#include "model/frame.h"
#include "retarget/normalised.h"

static PlugPerformer *
find_performer (PlugTransfer *transfer, PlugHeader *header, const PlugClip *samples, GError **error)
{
  PlugHumanoid humanoid;

  if (!plug_humanoid_find (header, samples, transfer->options->bone_overrides, &humanoid, error))
    return NULL;
  transfer->found_by = humanoid.found_by;
  return plug_performer_new (header, &humanoid.map, samples);
}

/* Planting the feet again would move them again. */
static gboolean
is_on_character (const PlugHeader *header, const PlugCharacter *character)
{
  return g_strcmp0 (plug_header_get_metadata (header, PLUG_CHARACTER_METADATA), character->name) ==
      0 &&
      plug_header_has_same_nodes (header, character->skeleton);
}

static gboolean
lay_out (PlugTransfer *transfer, PlugHeader *header, GError **error)
{
  if (transfer->performer != NULL)
    plug_performer_set_header (transfer->performer, header);

  PlugLayout *layout = plug_layout_new (
      header, transfer->figure, transfer->performer, transfer->options->character == NULL, error);

  if (layout == NULL)
    return FALSE;
  g_clear_pointer (&transfer->layout, plug_layout_free);
  transfer->layout = layout;
  g_free (transfer->frame);
  transfer->frame = g_new (float, layout->output->n_values + 1);
  for (guint i = 0; i < layout->output->n_values; i++)
    transfer->frame[i] = layout->output->defaults[i];
  return TRUE;
}

static void
choose_head (PlugTransfer *transfer, const PlugClip *samples)
{
  const PlugPerformer *performer = transfer->performer;
  gboolean has_choice = performer != NULL && plug_bone_map_has (&performer->map, PLUG_BONE_HEAD);
  PlugHeadState *head = &transfer->head;
  PlugFaceTurns turns;

  head->follows_face = !has_choice || transfer->options->head == PLUG_HEAD_FACE;
  if (!head->follows_face && transfer->options->head == PLUG_HEAD_AUTO &&
      transfer->layout->turns_head && !transfer->options->is_live) {
    for (guint i = 0; i < samples->n_frames; i++) {
      plug_layout_write_values (
          transfer->layout, plug_clip_frame (samples, i), transfer->frame, &turns);
      plug_head_observe (head, turns.head);
    }
    transfer->report (transfer->user_data,
        head->follows_face
            ? "the head turns as the face's angles say, and not as the body's head does"
            : "the head turns as the body's does, since the face's angles hardly change",
        FALSE);
  }
  head->weight = head->follows_face;
}

static void
report_findings (const PlugTransfer *transfer, const PlugClip *samples)
{
  const PlugLayout *layout = transfer->layout;

  if (transfer->performer != NULL)
    plug_report_performer (
        transfer->performer, transfer->found_by, transfer->report, transfer->user_data);
  if (layout->face != NULL && transfer->options->character != NULL)
    transfer->report (transfer->user_data, plug_face_driver_describe (layout->face), FALSE);
  plug_report_unused (layout, transfer->figure, transfer->performer,
      transfer->options->is_live ? NULL : samples, transfer->report, transfer->user_data);
}

gboolean
plug_transfer_set_header (PlugTransfer *transfer, PlugHeader *header, GError **error)
{
  if (!lay_out (transfer, header, error))
    return FALSE;
  /* A live sender may add its face after its body. */
  if (transfer->options->is_live)
    report_findings (transfer, NULL);
  return TRUE;
}

/* A face tracker may send bones for the head and eyes, which are no failed body. */
static gboolean
are_nodes_of_face (const PlugLayout *layout)
{
  for (const PlugNode *node = layout->input->nodes;
       node < layout->input->nodes + layout->input->n_nodes; node++) {
    if (node->rotation != PLUG_NONE && plug_layout_uses (layout, node->rotation))
      return TRUE;
  }
  return FALSE;
}

/* @reason says why the stream has no body. */
static gboolean
check_face_alone (const PlugTransfer *transfer, const char *reason, GError **error)
{
  const PlugHeader *header = transfer->layout->input;

  if (transfer->layout->output->n_properties == 0 && header->n_nodes == 0)
    return plug_fail (error, PLUG_ERROR_UNSUPPORTED,
        "the stream \"%s\" has no skeleton, and none of its values moves the character's face",
        header->name);
  if (transfer->layout->output->n_properties == 0)
    return plug_fail (error, PLUG_ERROR_UNSUPPORTED, "the stream \"%s\" is not a humanoid: %s",
        header->name, reason);
  if (header->n_nodes > 0 && !are_nodes_of_face (transfer->layout)) {
    g_autofree char *text =
        g_strdup_printf ("only its face is used, since it is not a humanoid: %s", reason);

    transfer->report (transfer->user_data, text, TRUE);
  }
  return TRUE;
}

PlugTransfer *
plug_transfer_new (const PlugRetargetOptions *options, PlugHeader *header, const PlugClip *samples,
    PlugReportFunc report, gpointer user_data, GError **error)
{
  g_autoptr (PlugTransfer) transfer = g_new0 (PlugTransfer, 1);
  g_autoptr (PlugCharacter) character = options->character != NULL
      ? plug_character_ref (options->character)
      : plug_character_new_normalised (header);
  g_autoptr (GError) no_body = NULL;

  transfer->options = options;
  transfer->report = report;
  transfer->user_data = user_data;
  transfer->last_time = PLUG_NO_TIME;
  transfer->figure = plug_figure_new (character);
  transfer->performer = find_performer (transfer, header, samples, &no_body);
  if (no_body != NULL && !g_error_matches (no_body, PLUG_ERROR, PLUG_ERROR_UNSUPPORTED)) {
    g_propagate_error (error, g_steal_pointer (&no_body));
    return NULL;
  }
  if (!lay_out (transfer, header, error) ||
      (no_body != NULL && !check_face_alone (transfer, no_body->message, error)))
    return NULL;

  if (transfer->performer != NULL)
    plug_stage_init (&transfer->stage, transfer->figure, transfer->performer,
        options->feet == PLUG_FEET_PLANT && !is_on_character (header, character), options->is_live);
  report_findings (transfer, samples);
  choose_head (transfer, samples);
  return g_steal_pointer (&transfer);
}

void
plug_transfer_free (PlugTransfer *transfer)
{
  g_clear_pointer (&transfer->layout, plug_layout_free);
  g_clear_pointer (&transfer->performer, plug_performer_free);
  plug_figure_free (transfer->figure);
  g_free (transfer->frame);
  g_free (transfer);
}

gboolean
plug_transfer_is_unsure (const PlugTransfer *transfer)
{
  return transfer->performer != NULL &&
      (transfer->performer->neutral_parts != PLUG_REST_ALL ||
          transfer->found_by == PLUG_FOUND_BY_SHAPE);
}

gboolean
plug_transfer_reconsider (PlugTransfer *transfer, const PlugClip *samples, GError **error)
{
  g_autoptr (PlugHeader) header = plug_header_ref (transfer->layout->input);
  PlugPerformer *performer = find_performer (transfer, header, samples, NULL);

  /* A stream that has begun is not stopped by second thoughts. */
  if (performer == NULL || (performer->leg_length > 0) != (transfer->performer->leg_length > 0)) {
    g_clear_pointer (&performer, plug_performer_free);
    return TRUE;
  }
  plug_performer_free (transfer->performer);
  transfer->performer = performer;
  return lay_out (transfer, header, error);
}

static void
apply_face (PlugTransfer *transfer, const PlugFaceTurns *turns, double elapsed, PlugBody *body)
{
  if (transfer->layout->turns_head) {
    if (transfer->options->is_live && transfer->options->head == PLUG_HEAD_AUTO)
      plug_head_observe (&transfer->head, turns->head);
    plug_head_turn (&transfer->head, transfer->figure, turns->head, elapsed, body);
  }
  if (transfer->layout->turns_eyes)
    plug_head_turn_eyes (turns->eyes, body);
}

/* FALSE if the frame has no whole pose, which makes it a gap. */
static gboolean
write_frame (PlugTransfer *transfer, const float *values, double elapsed)
{
  PlugBody body = transfer->figure->rest;
  PlugFaceTurns turns;

  if (transfer->performer != NULL) {
    PlugBody source;

    if (!plug_performer_read (transfer->performer, values, &source))
      return FALSE;
    plug_stage_pose (&transfer->stage, transfer->performer, &source, elapsed, &body);
  }
  plug_layout_write_values (transfer->layout, values, transfer->frame, &turns);
  apply_face (transfer, &turns, elapsed, &body);
  plug_figure_write (transfer->figure, &body, transfer->layout->output, transfer->frame);
  return plug_frame_has_finite_motion (transfer->layout->output, transfer->frame, NULL);
}

const float *
plug_transfer_convert (PlugTransfer *transfer, guint64 time, const float *values)
{
  guint64 last = transfer->last_time != PLUG_NO_TIME ? transfer->last_time : time;
  /* Times fall when a stream is played backwards. */
  double elapsed = (double) (MAX (time, last) - MIN (time, last)) / PLUG_SECOND;

  transfer->last_time = time;
  if (values != NULL && write_frame (transfer, values, elapsed))
    return transfer->frame;
  transfer->last_time = PLUG_NO_TIME;
  plug_stage_interrupt (&transfer->stage);
  return NULL;
}
