#include "formats/audio/damage.h"

#include "base/units.h"
#include "codec/flac-frame.h"
#include "formats/audio/damage-mp3.h"
#include "formats/audio/delay-read.h"

#define SEARCH_SIZE 4096

#define OGG_HEADER_SIZE 27
#define OGG_MAX_PAGE_SIZE (OGG_HEADER_SIZE + 255 + 255 * 255)
#define OGG_CRC_OFFSET 22
#define OGG_CRC_POLYNOMIAL 0x04c11db7
#define OGG_FIRST_PAGE 2
#define OGG_LAST_PAGE 4
#define OGG_MIN_HEADER_PAGES 2

#define MATROSKA_BLOCK_GROUP 0xa0
#define MATROSKA_SIMPLE_BLOCK 0xa3
#define MATROSKA_VOID 0xec
#define MATROSKA_CLUSTER_MARK "\x1f\x43\xb6\x75"
#define MATROSKA_MAX_PATCHES 10000
#define MATROSKA_MAX_HEADER_SIZE 12

/* The first offset from @offset that has the four bytes of @mark, or the size of the file. */
static guint64
find_mark (const PlugPlmInput *file, guint64 offset, const char *mark)
{
  for (guint8 bytes[SEARCH_SIZE]; offset < file->size; offset += sizeof bytes - 3) {
    plug_peek (file, offset, bytes, sizeof bytes);

    const guint8 *found = memmem (bytes, sizeof bytes, mark, 4);

    if (found != NULL)
      return offset + (gsize) (found - bytes);
  }
  return file->size;
}

static void
read_flac_start (const PlugPlmInput *file, guint64 offset, PlugAudioDamage *damage)
{
  guint8 bytes[PLUG_FLAC_MAX_FRAME_HEADER_SIZE] = { 0 };
  PlugFlacFrame frame;

  /* The top bit marks the last block of metadata. */
  for (offset += 4; offset < file->size && !(bytes[0] & 0x80);) {
    plug_peek (file, offset, bytes, 4);
    offset += 4 + (plug_load_be32 (bytes) & 0xffffff);
  }
  plug_peek (file, offset, bytes, sizeof bytes);
  damage->kind = PLUG_AUDIO_FILE_FLAC;
  if (plug_flac_read_frame (bytes, sizeof bytes, 0, &frame))
    damage->first_sample = frame.first_sample;
}

/* Returns the size of the page at @offset, or 0 if there is none with the right checksum. */
static gsize
read_ogg_page (const PlugPlmInput *file, guint64 offset, const guint32 *crc_table, guint8 *page)
{
  guint32 stated = 0;
  guint32 crc = 0;

  plug_peek (file, offset, page, OGG_HEADER_SIZE + 255);
  if (memcmp (page, "OggS", 5) != 0)
    return 0;

  gsize size = OGG_HEADER_SIZE + page[OGG_HEADER_SIZE - 1];

  for (guint i = 0; i < page[OGG_HEADER_SIZE - 1]; i++)
    size += page[OGG_HEADER_SIZE + i];
  plug_peek (file, offset, page, size);
  memcpy (&stated, page + OGG_CRC_OFFSET, sizeof stated);
  memset (page + OGG_CRC_OFFSET, 0, sizeof stated);
  for (gsize i = 0; i < size; i++)
    crc = crc << 8 ^ crc_table[crc >> 24 ^ page[i]];
  return crc == GUINT32_FROM_LE (stated) && size <= file->size - offset ? size : 0;
}

/* Each stream numbers its pages, and marks its last. */
static void
check_ogg (const PlugPlmInput *file, PlugAudioDamage *damage)
{
  g_autoptr (GHashTable) due = g_hash_table_new (NULL, NULL); /* page numbers, by stream */
  g_autofree guint8 *page = g_malloc (OGG_MAX_PAGE_SIZE);
  gboolean has_skipped = FALSE;
  gboolean has_begun = FALSE;
  guint32 crc_table[256];

  for (guint32 i = 0; i < G_N_ELEMENTS (crc_table); i++) {
    crc_table[i] = i << 24;
    for (guint bit = 0; bit < 8; bit++)
      crc_table[i] = crc_table[i] << 1 ^ (crc_table[i] >> 31 ? OGG_CRC_POLYNOMIAL : 0);
  }
  for (guint64 offset = 0; offset < file->size;) {
    gsize size = read_ogg_page (file, offset, crc_table, page);

    has_skipped |= size == 0;
    offset = size > 0 ? offset + size : find_mark (file, offset + 1, "OggS");
    if (size == 0)
      continue;

    PlugCursor fields = plug_cursor (page + 6, 16);
    guint32 position_low = plug_cursor_u32 (&fields);
    gint64 position = (gint64) ((guint64) plug_cursor_u32 (&fields) << 32 | position_low);
    gpointer stream = GUINT_TO_POINTER (plug_cursor_u32 (&fields));
    guint32 number = plug_cursor_u32 (&fields);
    guint32 expected = GPOINTER_TO_UINT (g_hash_table_lookup (due, stream));

    /* A broadcast that was joined midway skips from its headers to a later page. */
    if (!(page[5] & OGG_FIRST_PAGE) && (has_begun || has_skipped) && number != expected) {
      damage->has_holes = TRUE;
      damage->lacks_start |= !has_begun;
      damage->is_unreadable |= !has_begun && expected < OGG_MIN_HEADER_PAGES;
    }
    has_begun |= position > 0;
    if (page[5] & OGG_LAST_PAGE)
      g_hash_table_remove (due, stream);
    else
      g_hash_table_insert (due, stream, GUINT_TO_POINTER (number + 1));
  }
  damage->kind = PLUG_AUDIO_FILE_OGG;
  damage->is_cut = g_hash_table_size (due) > 0;
  damage->is_unreadable |= !has_begun && (has_skipped || damage->is_cut);
}

/* Whether it belongs in a cluster, or at the top level. */
static gboolean
may_follow_block (guint64 id)
{
  static const guint32 ids[] = { MATROSKA_BLOCK_GROUP, MATROSKA_SIMPLE_BLOCK, MATROSKA_VOID, 0xa7,
    0xab, 0xaf, 0xbf, 0xe7, 0x5854, 0x1043a770, 0x114d9b74, 0x1254c367, 0x1549a966, 0x1654ae6b,
    0x1941a469, 0x1c53bb6b, PLUG_MATROSKA_MAGIC };

  for (guint i = 0; i < G_N_ELEMENTS (ids); i++) {
    if (id == ids[i])
      return TRUE;
  }
  return FALSE;
}

/* Makes the bytes from @start up to @end one Void element, which demuxers skip. */
static void
patch_as_void (GArray *patches, guint64 start, guint64 end)
{
  guint8 header[] = { MATROSKA_VOID, 1, 0, 0, 0, 0, 0, 0, 0 };
  static const guint offsets[] = { 0, 4, 5 };

  if (end - start < sizeof header)
    return;
  for (guint i = 2; i < sizeof header; i++)
    header[i] = (guint8) ((end - start - sizeof header) >> 8 * (sizeof header - 1 - i));
  for (guint i = 0; i < G_N_ELEMENTS (offsets); i++) {
    PlugPatch patch = { .offset = start + offsets[i] };

    memcpy (patch.bytes, header + offsets[i], sizeof patch.bytes);
    g_array_append_val (patches, patch);
  }
}

/* Moves @offset to the element's content. FALSE if its header is not valid. A size that is unknown
 * is given as 0. */
static gboolean
read_matroska_header (const PlugPlmInput *file, guint64 *offset, guint64 *id, guint64 *size)
{
  guint8 header[MATROSKA_MAX_HEADER_SIZE] = { 0 };
  PlugCursor cursor = plug_cursor (header, sizeof header);

  plug_peek (file, *offset, header, sizeof header);

  guint id_size = 9 - g_bit_storage (header[0]);

  if (id_size > 4 || header[id_size] == 0)
    return FALSE;

  guint length = 9 - g_bit_storage (header[id_size]);

  *id = plug_read_ebml_number (&cursor, TRUE);
  *size = plug_read_ebml_number (&cursor, FALSE);
  if (*size == (G_GUINT64_CONSTANT (1) << 7 * length) - 1)
    *size = 0;
  *offset += id_size + length;
  return TRUE;
}

/* Follows the sizes of the elements, so damage inside a block is unseen. All from a bad header up
 * to the next cluster is hidden, since matroskademux may fail on it or skip to the end. */
static void
check_matroska (const PlugPlmInput *file, GArray *patches, PlugAudioDamage *damage)
{
  guint64 end = file->size;
  guint64 n_blocks = 0;
  guint64 last_block = 0;
  guint64 last_block_end = G_MAXUINT64;

  damage->kind = PLUG_AUDIO_FILE_MATROSKA;
  for (guint64 offset = 0; offset < end && patches->len < MATROSKA_MAX_PATCHES;) {
    guint64 start = offset;
    guint64 id = 0;
    guint64 size = 0;
    gboolean is_valid = read_matroska_header (file, &offset, &id, &size);

    if (is_valid && (id == PLUG_MATROSKA_SEGMENT || id == PLUG_MATROSKA_CLUSTER)) {
      damage->is_cut |= offset + size > file->size;
      if (id == PLUG_MATROSKA_SEGMENT && size > 0)
        end = MIN (offset + size, end);
    } else if (is_valid && offset + size <= end && (n_blocks == 0 || may_follow_block (id))) {
      if (id == MATROSKA_SIMPLE_BLOCK || id == MATROSKA_BLOCK_GROUP) {
        n_blocks++;
        last_block = start;
        last_block_end = offset + size;
      }
      offset += size;
    } else {
      offset = MIN (find_mark (file, start + 1, MATROSKA_CLUSTER_MARK), end);
      /* The damage may have begun in the block before. */
      if (start == last_block_end && offset < end) {
        start = last_block;
        n_blocks--;
      }
      damage->is_cut |= offset == end;
      damage->has_holes |= offset < end;
      damage->lacks_start |= offset < end && n_blocks == 0;
      patch_as_void (patches, start, offset);
    }
  }
}

void
plug_audio_damage_find (
    const PlugPlmInput *file, PlugEncoderDelays *delays, PlugAudioDamage *damage)
{
  guint64 start = plug_skip_id3 (file, 0);
  guint8 magic[4];

  *damage = (PlugAudioDamage){ .mp3_holes = g_array_new (FALSE, FALSE, sizeof (PlugAudioHole)) };
  plug_peek (file, start, magic, sizeof magic);
  if (memcmp (magic, "fLaC", 4) == 0)
    read_flac_start (file, start, damage);
  else if (memcmp (magic, "OggS", 4) == 0)
    check_ogg (file, damage);
  else if (plug_load_be32 (magic) == PLUG_MATROSKA_MAGIC)
    check_matroska (file, delays->patches, damage);
  else
    damage->is_cut = !plug_check_mp3 (file, delays, damage->mp3_holes);
}

void
plug_audio_damage_clear (PlugAudioDamage *damage)
{
  g_clear_pointer (&damage->mp3_holes, g_array_unref);
}
