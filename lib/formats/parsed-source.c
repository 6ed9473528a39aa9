#include "formats/parsed-source.h"

#include "base/containers.h"
#include "base/error.h"
#include "exact/input.h"
#include "formats/frame-store.h"

#define READ_SIZE (64 << 10)

typedef struct {
  guint stream;
  guint64 start;
  guint64 end;
} Loss;

/* One pass of the parser over the file. */
typedef struct {
  PlugReader *parser;
  guint64 offset;
  gboolean has_frames;
  gboolean has_ended;
  gboolean has_given;      /* a packet has been taken from it */
  GPtrArray *first_setups; /* by stream */
  GPtrArray *setups;       /* the present one of each stream */
  GArray *messages;
  GArray *losses;
  GError *error;

  /* Frames go to one of these. The pass that opens the file has the store. */
  GQueue packets;
  PlugFrameStore *store;
} Pass;

/* Whether every row after the heading is a frame. */
typedef enum {
  EVENNESS_UNKNOWN,
  EVENNESS_EVEN,
  EVENNESS_UNEVEN,
} Evenness;

typedef struct {
  PlugSource parent;
  const PlugFormat *format;
  PlugPlmInput input;
  char *name;
  GHashTable *options;
  GHashTable *ignored_options;
  Pass *opening;
  _Atomic Evenness evenness;
} Source;

typedef struct {
  PlugSourceReader parent;
  int stream;
  Pass *pass;              /* its own, or the source's if that has kept the frames */
  PlugFrameCursor *cursor; /* in those frames */
  guint n_messages_read;
  guint n_losses_read;
  GHashTable *reported; /* after a seek, the same messages come again */

  gboolean needs_seek; /* its own pass is not yet at @start */
  guint64 start;
  guint64 stop;
} Reader;

static void
on_header (gpointer user_data, guint stream, PlugHeader *header)
{
  Pass *pass = user_data;

  if (stream < pass->setups->len) {
    plug_setup_unref (pass->setups->pdata[stream]);
    pass->setups->pdata[stream] = plug_setup_new (PLUG_ENCODING_RAW, header);
    return;
  }
  if (pass->store != NULL)
    g_ptr_array_add (pass->first_setups, plug_setup_new (PLUG_ENCODING_RAW, header));

  PlugSetup *first = stream < pass->first_setups->len ? pass->first_setups->pdata[stream] : NULL;

  if (first != NULL && first->header->n_values == header->n_values) {
    g_ptr_array_add (pass->setups, plug_setup_ref (first));
  } else if (pass->error == NULL) {
    plug_set_error (&pass->error, PLUG_ERROR_INVALID, "the file changed while it was being read");
    pass->parser->stopped = TRUE;
  }
}

static void
on_frame (gpointer user_data, guint stream, guint64 time, guint64 duration, const float *values)
{
  Pass *pass = user_data;
  PlugSetup *setup = pass->setups->pdata[stream];

  pass->has_frames = TRUE;
  if (pass->store != NULL) {
    pass->parser->stopped = !pass->has_ended ||
        !plug_frame_store_add (pass->store, stream, setup, time, duration, values, &pass->error);
    return;
  }

  PlugPacket *packet = plug_packet_new (setup, time, duration,
      values != NULL ? g_bytes_new (values, setup->header->n_values * sizeof (float)) : NULL);

  packet->stream = stream;
  g_queue_push_tail (&pass->packets, packet);
}

static void
on_warning (gpointer pass, const char *text)
{
  plug_messages_add (((Pass *) pass)->messages, text, TRUE);
}

static void
on_note (gpointer pass, const char *text)
{
  plug_messages_add (((Pass *) pass)->messages, text, FALSE);
}

static void
on_loss (gpointer pass, guint stream, guint64 start, guint64 end)
{
  g_array_append_vals (((Pass *) pass)->losses, &(Loss){ stream, start, end }, 1);
}

/* An exact .plm knows this without decoding, unless it has lost its end. */
static guint64
count_rows (const PlugExactFile *file)
{
  const PlugExactSpan *last = file != NULL && file->spans->len > 0
      ? plug_exact_file_span (file, file->spans->len - 1)
      : NULL;

  return last != NULL && !last->is_lost ? last->piece.first_row + last->piece.n_rows : 0;
}

static Pass *
pass_new (const Source *source, GPtrArray *first_setups)
{
  static const PlugReaderOutput output = { on_header, on_frame, on_warning, on_note };
  Pass *pass = g_new0 (Pass, 1);

  pass->first_setups = g_ptr_array_ref (first_setups);
  pass->setups = g_ptr_array_new_with_free_func ((GDestroyNotify) plug_setup_unref);
  pass->messages = plug_messages_new ();
  pass->losses = g_array_new (FALSE, FALSE, sizeof (Loss));
  pass->parser = plug_format_new_reader (source->format, source->options, &pass->error);
  if (pass->parser != NULL) {
    pass->parser->n_rows_in_all = count_rows (plug_exact_input_get_file (&source->input));
    pass->parser->on_loss = on_loss;
    plug_reader_set_path (pass->parser, source->input.path);
    plug_reader_start (pass->parser, source->name, &output, pass);
  }
  return pass;
}

static void
pass_free (Pass *pass)
{
  g_array_unref (pass->messages);
  g_array_unref (pass->losses);
  g_clear_pointer (&pass->parser, plug_reader_free);
  g_clear_pointer (&pass->store, plug_frame_store_free);
  g_queue_clear_full (&pass->packets, (GDestroyNotify) plug_packet_free);
  g_ptr_array_unref (pass->first_setups);
  g_ptr_array_unref (pass->setups);
  g_clear_error (&pass->error);
  g_free (pass);
}

/* The span at the pass's offset is lost. */
static void
pass_loss (Pass *pass, const PlugExactFile *file, GError **error)
{
  guint place = plug_exact_file_find_span (file, pass->offset);
  const PlugExactSpan *span = plug_exact_file_span (file, place);

  pass->offset = span->piece.offset + span->piece.size;
  plug_reader_lose_rows (pass->parser,
      span->is_lost && place + 1 == file->spans->len ? PLUG_ALL_ROWS : span->piece.n_rows, error);
}

/* FALSE if there was nothing more to parse. */
static gboolean
parse_more (Pass *pass, const PlugPlmInput *input)
{
  if (pass->has_ended || pass->error != NULL)
    return FALSE;

  g_autofree guint8 *block = g_malloc (READ_SIZE);
  g_autoptr (GError) error = NULL;
  guint64 loss_end;
  gssize size =
      plug_plm_input_read_to_loss (input, pass->offset, block, READ_SIZE, &loss_end, &error);

  pass->has_ended = size == 0 && loss_end == 0;
  pass->offset += MAX (size, 0);
  if (loss_end > 0)
    pass_loss (pass, plug_exact_input_get_file (input), &error);
  else if (size > 0)
    plug_reader_push (pass->parser, block, (gsize) size, &error);
  else if (size == 0)
    plug_reader_finish (pass->parser, &error);
  if (pass->error == NULL)
    pass->error = g_steal_pointer (&error);
  return TRUE;
}

static void
seek (PlugSourceReader *reader, guint64 start, guint64 stop)
{
  Reader *self = (Reader *) reader;
  PlugFrameStore *store = self->pass->store;

  g_clear_pointer (&self->cursor, plug_frame_cursor_free);
  self->cursor = store != NULL ? plug_frame_cursor_new (store, self->stream, start, stop) : NULL;
  self->needs_seek = store == NULL;
  self->start = start;
  self->stop = stop;
}

static void
start_reader (PlugSourceReader *reader, int stream)
{
  Reader *self = (Reader *) reader;
  const Source *source = (const Source *) reader->source;

  self->stream = stream;
  self->pass = source->opening->has_ended ? source->opening
                                          : pass_new (source, source->opening->first_setups);
  self->reported = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  seek (reader, 0, PLUG_NO_TIME);
}

static void
clear_reader (PlugSourceReader *reader)
{
  Reader *self = (Reader *) reader;

  g_hash_table_unref (self->reported);
  if (self->cursor != NULL)
    plug_frame_cursor_free (self->cursor);
  else
    pass_free (self->pass);
}

static void
restart (Reader *self)
{
  const Source *source = (const Source *) self->parent.source;

  pass_free (self->pass);
  self->pass = pass_new (source, source->opening->first_setups);
  self->n_messages_read = self->n_losses_read = 0;
}

/* Whether rows can be counted as frames, from the span at @place on. The totals can agree though
 * they cannot, as when a frame has been commented out. */
static gboolean
is_even (Source *source, const PlugReader *parser, const PlugExactFile *file, guint place)
{
  if (source->evenness == EVENNESS_UNKNOWN)
    source->evenness = plug_exact_file_may_have (file, place, parser->row_hooks->other_row_marks)
        ? EVENNESS_UNEVEN
        : EVENNESS_EVEN;
  return source->evenness == EVENNESS_EVEN;
}

/* The piece of an exact .plm from which the parser can go on to reach @time, or NULL. */
static const PlugPiece *
find_piece (Source *source, Pass *pass, guint64 time)
{
  const PlugExactFile *file = plug_exact_input_get_file (&source->input);
  const PlugPiece *found = NULL;
  guint64 first, row;
  guint place = 0;

  if (file == NULL || time == 0)
    return NULL;
  /* The header depends on the first rows. */
  while (!pass->has_frames && parse_more (pass, &source->input))
    continue;
  if (pass->error != NULL || !plug_reader_find_row (pass->parser, time, &first, &row))
    return NULL;
  while (place < file->spans->len && plug_exact_file_span (file, place)->piece.first_row < first)
    place++;
  for (guint i = place; i < file->spans->len; i++) {
    const PlugPiece *piece = &plug_exact_file_span (file, i)->piece;

    if (piece->first_row >= first && piece->first_row <= row &&
        (found == NULL || piece->first_row > found->first_row))
      found = piece;
  }
  if (found == NULL || !is_even (source, pass->parser, file, place))
    return NULL;
  /* Only the parser can judge the rows that share a piece with the heading. */
  while (pass->offset < plug_exact_file_span (file, place)->piece.offset &&
      parse_more (pass, &source->input))
    continue;
  return pass->error == NULL && plug_reader_find_row (pass->parser, time, &first, &row) ? found
                                                                                        : NULL;
}

static void
go_to_start (Reader *self)
{
  if (self->pass->error != NULL)
    restart (self);

  Pass *pass = self->pass;
  const PlugPiece *piece = find_piece ((Source *) self->parent.source, pass, self->start);

  if (piece != NULL && (pass->has_given || piece->offset > pass->offset)) {
    g_queue_clear_full (&pass->packets, (GDestroyNotify) plug_packet_free);
    plug_reader_go_to_row (pass->parser, piece->first_row);
    pass->offset = piece->offset;
    pass->has_ended = FALSE;
    pass->has_given = TRUE;
  } else if (pass->has_given) {
    restart (self);
  }
}

static PlugPacket *
parse_packet (Reader *self)
{
  const PlugSource *source = self->parent.source;
  const PlugPlmInput *input = &((const Source *) source)->input;

  if (self->needs_seek)
    go_to_start (self);
  self->needs_seek = FALSE;
  do {
    for (PlugPacket *packet; (packet = g_queue_pop_head (&self->pass->packets)) != NULL;) {
      gboolean is_wanted =
          self->stream == PLUG_SOURCE_ALL_STREAMS || packet->stream == (guint) self->stream;

      self->pass->has_given = TRUE;
      if (is_wanted && packet->time < self->stop)
        return packet;
      plug_packet_free (packet);
      if (is_wanted && source->streams->len == 1)
        return NULL;
    }
    self->parent.progress = MIN ((double) self->pass->offset / (double) MAX (input->size, 1), 1);
  } while (parse_more (self->pass, input));
  return NULL;
}

static void
report_findings (Reader *self)
{
  const PlugSourceReader *reader = &self->parent;
  const Pass *pass = self->pass;

  while (self->n_messages_read < pass->messages->len) {
    PlugMessage message = g_array_index (pass->messages, PlugMessage, self->n_messages_read++);

    if (g_hash_table_add (self->reported, g_strdup (message.text)))
      reader->report (reader->user_data, message.text, message.is_warning);
  }
  while (self->n_losses_read < pass->losses->len) {
    Loss loss = g_array_index (pass->losses, Loss, self->n_losses_read++);

    plug_source_stream_add_loss (reader->source->streams->pdata[loss.stream], loss.start, loss.end);
  }
  if (pass->parser != NULL && pass->parser->is_cut)
    reader->source->is_cut = TRUE;
}

/* A fault in the file comes after the frames that are ahead of it. */
static PlugPacket *
next (PlugSourceReader *reader, GError **error)
{
  Reader *self = (Reader *) reader;
  GError *failure = NULL;
  PlugPacket *packet = self->cursor != NULL
      ? plug_frame_cursor_next (self->cursor, &reader->progress, &failure)
      : parse_packet (self);
  const Pass *pass = self->pass;

  report_findings (self);
  if (packet == NULL && failure == NULL && pass->error != NULL && pass->packets.length == 0)
    failure = g_error_copy (pass->error);
  plug_pass_error (error, &failure);
  return packet;
}

static gboolean
has_ended (const PlugSourceReader *reader, guint stream)
{
  const PlugFrameCursor *cursor = ((const Reader *) reader)->cursor;

  return cursor != NULL && plug_frame_cursor_has_ended (cursor, stream);
}

static const char *
why_ignored (const PlugSource *source, const char *option)
{
  const Source *self = (const Source *) source;

  if (plug_option_table_find (&self->format->read_options, option) == NULL &&
      (self->format->probe == NULL || !plug_option_table_find (&plug_reader_options, option)))
    return "its format has no such option";
  return g_hash_table_lookup (self->ignored_options, option);
}

static void
clear (PlugSource *source)
{
  Source *self = (Source *) source;

  pass_free (self->opening);
  g_clear_pointer (&self->ignored_options, g_hash_table_unref);
  g_clear_pointer (&self->options, g_hash_table_unref);
  plug_plm_input_clear (&self->input);
  g_free (self->name);
}

static void
list_streams (Source *self)
{
  const GPtrArray *setups = self->opening->first_setups;
  guint64 duration = self->opening->parser->duration;
  gboolean has_own_names = setups->len > 1 || self->format->names_streams;

  PLUG_FOR_POINTERS (PlugSetup, setup, setups) {
    PlugSourceStream *stream = plug_source_add_stream (
        &self->parent, PLUG_STREAM_ANIMATION, has_own_names ? setup->name : self->name);

    g_ptr_array_add (stream->setups, plug_setup_ref (setup));
    stream->header = plug_header_ref (setup->header);
    stream->end = duration > 0 ? duration : PLUG_NO_TIME;
  }
}

PlugSource *
plug_parsed_source_open (const PlugFormat *format, const PlugPlmInput *input, const char *name,
    GHashTable *options, GError **error)
{
  static const PlugSourceClass klass = { sizeof (Source), clear, why_ignored, sizeof (Reader),
    start_reader, clear_reader, next, seek, has_ended };
  g_autoptr (PlugSource) source = plug_source_new (&klass, format->name);
  g_autoptr (GPtrArray) setups = g_ptr_array_new_with_free_func ((GDestroyNotify) plug_setup_unref);
  Source *self = (Source *) source;

  self->format = format;
  self->input = *input;
  self->name = g_strdup (name);
  self->options = options != NULL ? g_hash_table_ref (options) : NULL;

  Pass *pass = self->opening = pass_new (self, setups);

  pass->store = plug_frame_store_new ();
  while (!pass->has_frames && parse_more (pass, input))
    continue;
  if (!pass->has_frames && pass->error != NULL) {
    g_propagate_error (error, g_steal_pointer (&pass->error));
    return NULL;
  }
  list_streams (self);
  source->variant = pass->parser->variant;
  source->is_cut = pass->parser->is_cut;
  self->ignored_options = g_hash_table_ref (pass->parser->ignored_options);
  g_clear_pointer (&pass->parser, plug_reader_free);
  return g_steal_pointer (&source);
}
