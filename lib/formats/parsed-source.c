#include "formats/parsed-source.h"

#include "base/containers.h"
#include "base/error.h"
#include "formats/frame-store.h"

#define READ_SIZE (64 << 10)

/* One pass of the parser over the file. */
typedef struct {
  PlugReader *parser;
  guint64 offset;
  gboolean has_frames;
  gboolean has_ended;
  GPtrArray *first_setups; /* by stream */
  GPtrArray *setups;       /* the present one of each stream */
  GArray *messages;
  GError *error;

  /* Frames go to one of these. The pass that opens the file has the store. */
  GQueue packets;
  PlugFrameStore *store;
} Pass;

typedef struct {
  PlugSource parent;
  const PlugFormat *format;
  PlugPlmInput input;
  char *name;
  GHashTable *options;
  GHashTable *ignored_options;
  Pass *opening;
} Source;

typedef struct {
  PlugSourceReader parent;
  int stream;
  Pass *pass;     /* its own, or the source's if that has kept the frames */
  guint64 n_read; /* from the store */
  guint n_messages_read;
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

static Pass *
pass_new (const Source *source, GPtrArray *first_setups)
{
  static const PlugReaderOutput output = { on_header, on_frame, on_warning, on_note };
  Pass *pass = g_new0 (Pass, 1);

  pass->first_setups = g_ptr_array_ref (first_setups);
  pass->setups = g_ptr_array_new_with_free_func ((GDestroyNotify) plug_setup_unref);
  pass->messages = plug_messages_new ();
  pass->parser = plug_format_new_reader (source->format, source->options, &pass->error);
  if (pass->parser != NULL) {
    plug_reader_set_path (pass->parser, source->input.path);
    plug_reader_start (pass->parser, source->name, &output, pass);
  }
  return pass;
}

static void
pass_free (Pass *pass)
{
  g_array_unref (pass->messages);
  g_clear_pointer (&pass->parser, plug_reader_free);
  g_clear_pointer (&pass->store, plug_frame_store_free);
  g_queue_clear_full (&pass->packets, (GDestroyNotify) plug_packet_free);
  g_ptr_array_unref (pass->first_setups);
  g_ptr_array_unref (pass->setups);
  g_clear_error (&pass->error);
  g_free (pass);
}

/* FALSE if there was nothing more to parse. */
static gboolean
parse_more (Pass *pass, const PlugPlmInput *input)
{
  if (pass->has_ended || pass->error != NULL)
    return FALSE;

  g_autofree guint8 *block = g_malloc (READ_SIZE);
  g_autoptr (GError) error = NULL;
  gssize size = input->read (input->source, pass->offset, block, READ_SIZE, &error);

  pass->has_ended = size == 0;
  pass->offset += MAX (size, 0);
  if (size > 0)
    plug_reader_push (pass->parser, block, (gsize) size, &error);
  else if (size == 0)
    plug_reader_finish (pass->parser, &error);
  if (pass->error == NULL)
    pass->error = g_steal_pointer (&error);
  return TRUE;
}

static void
start_reader (PlugSourceReader *reader, int stream)
{
  Reader *self = (Reader *) reader;
  const Source *source = (const Source *) reader->source;

  self->stream = stream;
  self->pass = source->opening->has_ended ? source->opening
                                          : pass_new (source, source->opening->first_setups);
}

static void
clear_reader (PlugSourceReader *reader)
{
  Reader *self = (Reader *) reader;

  if (self->pass->store == NULL)
    pass_free (self->pass);
}

static PlugPacket *
parse_packet (Reader *self)
{
  const PlugPlmInput *input = &((const Source *) self->parent.source)->input;

  do {
    for (PlugPacket *packet; (packet = g_queue_pop_head (&self->pass->packets)) != NULL;) {
      if (self->stream == PLUG_SOURCE_ALL_STREAMS || packet->stream == (guint) self->stream)
        return packet;
      plug_packet_free (packet);
    }
    self->parent.progress = MIN ((double) self->pass->offset / (double) MAX (input->size, 1), 1);
  } while (parse_more (self->pass, input));
  return NULL;
}

/* A fault in the file comes after the frames that are ahead of it. */
static PlugPacket *
next (PlugSourceReader *reader, GError **error)
{
  Reader *self = (Reader *) reader;
  const Pass *pass = self->pass;
  guint64 n_stored = pass->store != NULL ? plug_frame_store_count (pass->store, self->stream) : 0;
  PlugPacket *packet = pass->store == NULL ? parse_packet (self) : NULL;

  while (self->n_messages_read < pass->messages->len) {
    PlugMessage message = g_array_index (pass->messages, PlugMessage, self->n_messages_read++);

    reader->report (reader->user_data, message.text, message.is_warning);
  }
  if (self->n_read < n_stored) {
    reader->progress = (double) self->n_read / (double) n_stored;
    return plug_frame_store_read (pass->store, self->stream, self->n_read++, error);
  }
  if (packet == NULL && pass->error != NULL)
    g_propagate_error (error, g_error_copy (pass->error));
  return packet;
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
    start_reader, clear_reader, next };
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
  self->ignored_options = g_hash_table_ref (pass->parser->ignored_options);
  g_clear_pointer (&pass->parser, plug_reader_free);
  return g_steal_pointer (&source);
}
