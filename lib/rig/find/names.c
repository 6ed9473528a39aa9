#include "rig/find/names.h"

#include "rig/bones.h"

#define MAX_WORDS 24
#define MAX_RUN 48 /* bytes of letters that are searched for words */

/* A word means a PlugPart, or one of these. */
enum {
  LEFT = PLUG_PART_LITTLE + 1,
  RIGHT,
  UPPER,
  LOWER,
  INNER,
  TWIST,
  HELPER,
  ACCESSORY,
  TIP,
  DEFORMS,
  METACARPAL,
  PROXIMAL,
  DISTAL,
  FILLER,
  N_MEANINGS,
};

/* The Japanese words are MikuMikuDance's. */
static const char *const VOCABULARY[N_MEANINGS] = {
  [PLUG_PART_HIPS] = "hips pelvis 下半身 腰",
  [PLUG_PART_SPINE] = "spine chest torso abdomen waist back thorax belly ribcage 上半身",
  [PLUG_PART_NECK] = "neck 首",
  [PLUG_PART_HEAD] = "head skull 頭",
  [PLUG_PART_JAW] = "jaw mandible あご 顎",
  [PLUG_PART_EYE] = "eye eyeball 目",
  [PLUG_PART_HIP] = "hip buttock",
  [PLUG_PART_THIGH] = "thigh femur",
  [PLUG_PART_LEG] = "leg 足",
  [PLUG_PART_SHIN] = "shin calf knee tibia shank ひざ 膝",
  [PLUG_PART_FOOT] = "foot ankle 足首",
  [PLUG_PART_TOES] = "toe toes ball forefoot つま先 足先",
  [PLUG_PART_COLLAR] = "collar clavicle clav scapula",
  [PLUG_PART_SHOULDER] = "shoulder shldr 肩",
  [PLUG_PART_UPPER_ARM] = "arm humerus 腕",
  [PLUG_PART_FOREARM] = "elbow radius ulna ひじ 肘",
  [PLUG_PART_HAND] = "hand wrist 手首",
  [PLUG_PART_FINGER] = "finger fingers digit",
  [PLUG_PART_THUMB] = "thumb 親指",
  [PLUG_PART_INDEX] = "index pointer 人指 人差指 人差し指",
  [PLUG_PART_MIDDLE] = "middle mid 中指",
  [PLUG_PART_RING] = "ring 薬指",
  [PLUG_PART_LITTLE] = "little pinky pinkie 小指",
  [LEFT] = "left l lf lft lt 左",
  [RIGHT] = "right r rt rgt 右",
  [UPPER] = "upper up upr",
  [LOWER] = "lower low lo lwr fore down",
  [INNER] = "in",
  [TWIST] = "twist twst part",
  [HELPER] = ("roll ik fk pole target ctrl ctl control controller mch vis wgt tweak helper "
              "share corrective pivot assimp socket attach dummy null origin offset effector "
              "heel footsteps marker collider 捩 キャンセル ダミー"),
  [ACCESSORY] = ("hair skirt tail wing cape cloak coat sleeve cloth ribbon breast bust ear prop "
                 "weapon sword shield camera cam light lid lash brow lip tongue teeth sec "
                 "髪 袖 スカート 胸 尻尾"),
  [TIP] = "end endsite tip nub leaf top 先",
  [DEFORMS] = "def deform",
  [METACARPAL] = "metacarpal carpal meta palm",
  [PROXIMAL] = "proximal",
  [DISTAL] = "distal",
  [FILLER] = "joint jnt bone base bend bip mixamorig org intermediate medial 手 ex",
};

/* The meanings in a name, as bits. */
typedef guint64 Meanings;

#define BIT(meaning) ((Meanings) 1 << (meaning))

typedef struct {
  guint8 meanings[MAX_WORDS];
  guint8 n_words;
  guint8 n_unknown;
  gint8 digit;
} Words;

static GHashTable *
get_dictionary (void)
{
  static GHashTable *dictionary;

  if (g_once_init_enter (&dictionary)) {
    GHashTable *table = g_hash_table_new (g_str_hash, g_str_equal);

    for (int meaning = PLUG_PART_NONE + 1; meaning < N_MEANINGS; meaning++) {
      g_auto (GStrv) words = g_strsplit (VOCABULARY[meaning], " ", -1);

      for (char **word = words; *word != NULL; word++)
        g_hash_table_insert (table, (char *) g_intern_string (*word), GINT_TO_POINTER (meaning));
    }
    g_once_init_leave (&dictionary, table);
  }
  return dictionary;
}

static int
look_up (char *text, gsize length)
{
  char after = text[length];

  text[length] = '\0';

  int meaning = GPOINTER_TO_INT (g_hash_table_lookup (get_dictionary (), text));

  text[length] = after;
  return meaning;
}

static void
add_word (Words *words, int meaning)
{
  if (words->n_words < MAX_WORDS)
    words->meanings[words->n_words++] = (guint8) meaning;
}

/* Reads a run of letters such as "leftupleg", if it is made of known words and nothing else. */
static gboolean
add_run (Words *words, const char *run, gsize length)
{
  char text[MAX_RUN + 1] = "";
  guint8 next[MAX_RUN + 1] = { 0 }; /* where a word ends, if the rest is words too */
  guint8 meanings[MAX_RUN + 1];

  if (length > MAX_RUN)
    return FALSE;
  for (gsize i = 0; i < length; i++)
    text[i] = g_ascii_tolower (run[i]);
  for (gsize start = length; start-- > 0;) {
    for (gsize end = length; end > start && next[start] == 0; end--) {
      gboolean is_inner_letter = end - start == 1 && start > 0 && end < length;

      if ((end < length && next[end] == 0) || is_inner_letter)
        continue;
      meanings[start] = (guint8) look_up (text + start, end - start);
      /* "Rin" is someone's name. */
      if (meanings[start] != PLUG_PART_NONE &&
          !(meanings[start] == INNER && start > 0 && end == length))
        next[start] = (guint8) end;
    }
  }
  if (next[0] == 0)
    return FALSE;
  for (gsize start = 0; start < length; start = next[start])
    add_word (words, meanings[start]);
  return TRUE;
}

static gboolean
is_wide (char byte)
{
  return (guchar) byte >= 0x80;
}

/* A run ends at a change of script, and where camel case begins a word: "LHipJoint" has three. */
static gsize
measure_run (const char *text)
{
  gsize length = 1;

  if (is_wide (text[0])) {
    while (is_wide (text[length]))
      length++;
    return length;
  }
  while (g_ascii_isalpha (text[length]) &&
      !(g_ascii_isupper (text[length]) &&
          (g_ascii_islower (text[length - 1]) || g_ascii_islower (text[length + 1]))))
    length++;
  return length;
}

/* Japanese names have full-width digits and letters, and OptiTrack's have "LUArm" and "LFArm". */
static char *
spell_out (const char *name)
{
  g_autofree char *narrow =
      g_str_is_ascii (name) ? NULL : g_utf8_normalize (name, -1, G_NORMALIZE_NFKC);
  GString *text = g_string_new (narrow != NULL ? narrow : name);

  g_string_replace (text, "UArm", "UpperArm", 1);
  g_string_replace (text, "FArm", "ForeArm", 1);
  return g_string_free (text, FALSE);
}

static Words
split_name (const char *name)
{
  g_autofree char *plain = spell_out (name);
  const char *text = plain;
  Words words = { .digit = PLUG_NONE };

  for (const char *at = text; *at != '\0'; at++) {
    if ((*at == ':' || *at == '|') && at[1] != '\0')
      text = at + 1;
  }
  for (const char *at = text; *at != '\0' && words.n_words + words.n_unknown < MAX_WORDS;) {
    if (!g_ascii_isalpha (*at) && !is_wide (*at)) {
      if (g_ascii_isdigit (*at) && words.digit == PLUG_NONE && words.n_words > 0 &&
          words.meanings[words.n_words - 1] == PLUG_PART_FINGER)
        words.digit = (gint8) g_ascii_digit_value (*at);
      at++;
      continue;
    }

    gsize length = measure_run (at);

    /* MikuMikuDance marks the copy of a leg that moves the skin with a D. */
    if (at > text && is_wide (at[-1]) && length == 1 && *at == 'D')
      add_word (&words, DEFORMS);
    else if (!add_run (&words, at, length))
      words.n_unknown++;
    at += length;
  }
  return words;
}

static PlugPart
choose_part (Meanings has, gboolean has_side)
{
  int part = PLUG_PART_LITTLE;

  /* "SpineMid" is no finger, and "LeftFootIndex1" is a toe. */
  if (has & (BIT (PLUG_PART_HIP) - 1))
    has &= ~BIT (PLUG_PART_MIDDLE);
  if ((has & (BIT (PLUG_PART_FOOT) | BIT (PLUG_PART_TOES))) &&
      (has & (BIT (LEFT) - BIT (PLUG_PART_FINGER))))
    return PLUG_PART_TOES;

  /* Of several parts the outermost is meant, as in "LeftHandThumb1". */
  while (part > PLUG_PART_NONE && !(has & BIT (part)))
    part--;
  switch (part) {
    case PLUG_PART_HIPS:
    case PLUG_PART_HIP:
      return has_side ? PLUG_PART_HIP : PLUG_PART_HIPS;
    case PLUG_PART_JAW:
      return has & BIT (UPPER) ? PLUG_PART_NONE : PLUG_PART_JAW;
    case PLUG_PART_LEG:
      return has & BIT (UPPER) ? PLUG_PART_THIGH : has & BIT (LOWER) ? PLUG_PART_SHIN : part;
    case PLUG_PART_FOOT:
      return has & BIT (LOWER) ? PLUG_PART_TOES : part;
    case PLUG_PART_UPPER_ARM:
      return has & BIT (LOWER) ? PLUG_PART_FOREARM : part;
    case PLUG_PART_SHOULDER:
      return !has_side && (has & BIT (PLUG_PART_SPINE)) ? PLUG_PART_SPINE : part;
    default:
      return part;
  }
}

static PlugNodeName
interpret (const Words *words, const gboolean *is_prefix)
{
  static const struct {
    int meaning;
    PlugNameFlags flag;
  } FLAGS[] = {
    { HELPER, PLUG_NAME_HELPER },
    { ACCESSORY, PLUG_NAME_ACCESSORY },
    { TIP, PLUG_NAME_TIP },
    { DEFORMS, PLUG_NAME_DEFORMS },
    { METACARPAL, PLUG_NAME_METACARPAL },
    { INNER, PLUG_NAME_METACARPAL }, /* "LeftInHandIndex" */
    { PROXIMAL, PLUG_NAME_PROXIMAL },
    { DISTAL, PLUG_NAME_DISTAL },
  };
  PlugNodeName name = { .side = PLUG_NONE, .digit = words->digit, .n_unknown = words->n_unknown };
  Meanings has = 0, skipped = 0;

  for (guint i = 0; i < words->n_words; i++) {
    int meaning = words->meanings[i];

    if (is_prefix[meaning] && !(skipped & BIT (meaning))) {
      skipped |= BIT (meaning);
      continue;
    }
    has |= BIT (meaning);
    if (meaning == LEFT || meaning == RIGHT)
      name.side = meaning == LEFT ? PLUG_LEFT : PLUG_RIGHT;
  }
  name.part = choose_part (has, name.side != PLUG_NONE);
  /* Character Creator has no other neck than "NeckTwist01". */
  if ((has & BIT (TWIST)) && name.part != PLUG_PART_NECK)
    has |= BIT (HELPER);
  for (guint i = 0; i < G_N_ELEMENTS (FLAGS); i++) {
    if (has & BIT (FLAGS[i].meaning))
      name.flags |= FLAGS[i].flag;
  }
  return name;
}

PlugNodeName *
plug_node_names_read (const PlugHeader *header)
{
  g_autofree Words *words = g_new (Words, header->n_nodes + 1);
  PlugNodeName *names = g_new (PlugNodeName, header->n_nodes + 1);
  guint counts[N_MEANINGS] = { 0 };
  gboolean is_prefix[N_MEANINGS];

  for (guint node = 0; node < header->n_nodes; node++) {
    Meanings has = 0;

    words[node] = split_name (header->nodes[node].name);
    for (guint i = 0; i < words[node].n_words; i++)
      has |= BIT (words[node].meanings[i]);
    for (int meaning = 0; meaning < N_MEANINGS; meaning++)
      counts[meaning] += (has & BIT (meaning)) != 0;
  }
  /* A word that nearly every node has is the rig's own name, as in "Wing_Hips". */
  for (int meaning = 0; meaning < N_MEANINGS; meaning++)
    is_prefix[meaning] = meaning != DEFORMS && counts[meaning] > 0.9 * header->n_nodes;
  for (guint node = 0; node < header->n_nodes; node++)
    names[node] = interpret (&words[node], is_prefix);
  return names;
}
