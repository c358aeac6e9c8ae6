/* Finds the directives of many sources at once. cpp/lexer.py is the reference, and cpp/scan.py says what they mean.
 *
 * It leaves out what cannot bear on an include, such as a table of #defines, so that Python never sees it. A file that
 * needs more than its directives, or that is malformed, is left to the lexer in Python.
 *
 * The input is anybody's. It is never written to and needs no terminator: `at` checks each position, and the loops that
 * go without it stop at `size`. Nothing recurses, no state is global, and the time is linear in the input.
 */

#include "native.h"

#include <string.h>

/* The kinds of entry in the output. native/__init__.py and cpp/lexer.py have the same letters. */
#define OUT_PLAIN_INCLUDE 'i'
#define OUT_OTHER 'd'
#define OUT_DEFINITIONS 'm'
#define OUT_LEFT_TO_PYTHON '?'
#define OUT_END_OF_FILE '$'

#define MAX_RAW_MARK 16
#define MAX_PREFIX 4 /* the letters of else'a' */
#define MAX_IF_DEPTH 64 /* the bits of a uint64_t */
#define FILTER_BITS 65536u
#define EACH_BYTE UINT64_C(0x0101010101010101)
#define CHUNK 128

typedef struct {
    const unsigned char *bytes;
    size_t size;
} Text;

typedef enum { IGNORED, PLAIN_INCLUDE, INCLUDE_NEXT, MACRO_INCLUDE, IF, ELIF, ELSE, ENDIF, DEFINITION } Kind;

/* Positions are in the text without its splices. */
typedef struct {
    Kind kind;
    size_t hash;
    size_t keyword;
    size_t keyword_end;
    size_t body; /* past any blanks. If an include names a header, its body is just that. */
    size_t body_end;
} Directive;

/* A Bloom filter. A name that it wrongly holds only keeps a #define that could have gone. */
typedef struct {
    unsigned char bits[FILTER_BITS / 8];
} NameFilter;

typedef struct {
    /* For all the files: */
    NameFilter watched;
    bool has_watched;
    bool has_modules;
    Output *output;

    /* For one file. The buffers are kept, to spare allocating them again. */
    Text text;
    Buffer content;    /* of a file that was read here */
    Buffer unified;    /* the same with other line ends, if it has carriage returns */
    Buffer joined;     /* the same without its splices, if it has any */
    Buffer splices;    /* of size_t: the positions at which a newline was taken out */
    Buffer directives; /* of Directive */
    NameFilter tested;
    bool is_left_to_python;
    size_t counted_to; /* where the counting of lines has stopped */
    size_t counted_splices;
    size_t line;
} Lexer;

/* Buffers */

static void append(Buffer *buffer, const void *bytes, size_t size)
{
    if (size > 0 && reserve(buffer, size)) {
        memcpy(buffer->bytes + buffer->size, bytes, size);
        buffer->size += size;
    }
}

static void append_byte(Buffer *buffer, unsigned char byte)
{
    append(buffer, &byte, 1);
}

/* Characters */

/* Outside the text there are newlines, so a caller may look ahead, or back past 0, where the position wraps round. */
static unsigned char at(Text text, size_t position)
{
    return position < text.size ? text.bytes[position] : '\n';
}

/* The position of the byte, or else `end`. */
static size_t find(Text text, size_t start, size_t end, unsigned char byte)
{
    const unsigned char *found = start < end ? memchr(text.bytes + start, byte, end - start) : NULL;
    return found ? (size_t)(found - text.bytes) : end;
}

/* The word has no newline. */
static bool has_at(Text text, size_t position, const char *word)
{
    while (*word != '\0' && at(text, position) == (unsigned char)*word) {
        position++;
        word++;
    }
    return *word == '\0';
}

static bool contains(Text text, size_t start, size_t end, const char *word)
{
    unsigned char first = (unsigned char)word[0];
    for (start = find(text, start, end, first); start < end; start = find(text, start + 1, end, first)) {
        if (has_at(text, start, word)) {
            return true;
        }
    }
    return false;
}

static bool is_word_byte(unsigned char byte)
{
    return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') || (byte >= '0' && byte <= '9') || byte == '_';
}

static bool is_hex_digit(unsigned char byte)
{
    return (byte >= '0' && byte <= '9') || (byte >= 'a' && byte <= 'f') || (byte >= 'A' && byte <= 'F');
}

static bool is_blank(unsigned char byte)
{
    return byte == ' ' || byte == '\t' || byte == '\f' || byte == '\v';
}

static bool is_space(unsigned char byte)
{
    return is_blank(byte) || byte == '\n' || byte == '\r';
}

static size_t end_of_word(Text text, size_t position)
{
    while (is_word_byte(at(text, position))) {
        position++;
    }
    return position;
}

static bool is_word_at(Text text, size_t position, const char *word)
{
    return has_at(text, position, word) && !is_word_byte(at(text, position + strlen(word)));
}

static bool is_word_before(Text text, size_t position, const char *word)
{
    size_t length = strlen(word);
    return position >= length && has_at(text, position - length, word) &&
           !is_word_byte(at(text, position - length - 1));
}

/* Line ends, splices and lines */

/* As `source_in_utf_8` in fs/text.py. A file that may be binary, a script or in UTF-16 is left to Python. */
static Text normalized(Lexer *lexer, Text file)
{
    while (has_at(file, 0, "\xef\xbb\xbf")) {
        file = (Text){file.bytes + 3, file.size - 3};
    }
    bool has_zero = find(file, 0, file.size, '\0') < file.size;
    lexer->is_left_to_python = has_zero || has_at(file, 0, "#!") || has_at(file, 0, "version ") || at(file, 0) >= 0xfe;
    size_t copied_to = 0;
    for (size_t end = find(file, 0, file.size, '\r'); end < file.size; end = find(file, end + 1, file.size, '\r')) {
        append(&lexer->unified, file.bytes + copied_to, end - copied_to);
        if (end + 1 == file.size || file.bytes[end + 1] != '\n') {
            append_byte(&lexer->unified, '\n');
        }
        copied_to = end + 1;
    }
    if (copied_to == 0) {
        return file;
    }
    append(&lexer->unified, file.bytes + copied_to, file.size - copied_to);
    return (Text){lexer->unified.bytes, lexer->unified.size};
}

/* Past the newline if the backslash at `position` starts a splice, and otherwise 0. */
static size_t end_of_splice(Text text, size_t position)
{
    do {
        position++;
    } while (at(text, position) == ' ' || at(text, position) == '\t');
    return position < text.size && text.bytes[position] == '\n' ? position + 1 : 0;
}

/* Sets `text`. Most files have no splice, and are not copied. */
static void remove_splices(Lexer *lexer, Text file)
{
    size_t copied_to = 0;
    size_t backslash = find(file, 0, file.size, '\\');
    while (backslash < file.size) {
        /* In some encodings, it may be the second byte of a character. */
        lexer->is_left_to_python |= at(file, backslash - 1) >= 0x80;
        size_t end = end_of_splice(file, backslash);
        if (end != 0) {
            append(&lexer->joined, file.bytes + copied_to, backslash - copied_to);
            append(&lexer->splices, &lexer->joined.size, sizeof(size_t));
            copied_to = end;
        }
        backslash = find(file, backslash + 1, file.size, '\\');
    }
    lexer->text = file;
    if (copied_to != 0) {
        append(&lexer->joined, file.bytes + copied_to, file.size - copied_to);
        lexer->text = (Text){lexer->joined.bytes, lexer->joined.size};
    }
}

/* `end` is within the text. */
static size_t count_newlines(Text text, size_t start, size_t end)
{
    size_t count = 0;
    /* Compilers turn a loop of a fixed length, with a narrow sum, into a few vector instructions. */
    for (; start + CHUNK <= end; start += CHUNK) {
        unsigned char in_chunk = 0;
        for (size_t offset = 0; offset < CHUNK; offset++) {
            in_chunk = (unsigned char)(in_chunk + (text.bytes[start + offset] == '\n'));
        }
        count += in_chunk;
    }
    for (; start < end; start++) {
        count += text.bytes[start] == '\n';
    }
    return count;
}

/* As an editor counts. Positions must be asked for in order. */
static size_t line_at(Lexer *lexer, size_t position)
{
    const size_t *splices = (const void *)lexer->splices.bytes;
    lexer->line += count_newlines(lexer->text, lexer->counted_to, position);
    lexer->counted_to = position;
    size_t splice_count = lexer->splices.size / sizeof(size_t);
    while (lexer->counted_splices < splice_count && splices[lexer->counted_splices] <= position) {
        lexer->counted_splices++;
        lexer->line++;
    }
    return lexer->line;
}

/* Comments and literals. Each `skip_` function takes the position of the first byte, and gives that after the last. */

static bool is_comment_at(Text text, size_t position)
{
    return at(text, position) == '/' && (at(text, position + 1) == '*' || at(text, position + 1) == '/');
}

static bool has_suppression(Text text, size_t start, size_t end)
{
    /* A comment has far fewer colons than letters i. */
    for (size_t colon = find(text, start, end, ':'); colon < end; colon = find(text, colon + 1, end, ':')) {
        if (colon - start >= strlen("incguard") && has_at(text, colon - strlen("incguard"), "incguard")) {
            return true;
        }
    }
    return false;
}

static size_t skip_comment(Lexer *lexer, size_t start)
{
    Text text = lexer->text;
    size_t end;
    if (at(text, start + 1) == '/') {
        end = find(text, start, text.size, '\n');
    } else {
        /* A comment has many stars and few slashes. */
        size_t slash = find(text, start + 3, text.size, '/');
        while (slash < text.size && text.bytes[slash - 1] != '*') {
            slash = find(text, slash + 1, text.size, '/');
        }
        lexer->is_left_to_python |= slash == text.size;
        end = slash == text.size ? text.size : slash + 1;
    }
    lexer->is_left_to_python |= has_suppression(text, start, end);
    return end;
}

/* A comment counts as a blank, even if it spans lines. */
static size_t skip_blanks(Lexer *lexer, size_t position)
{
    while (true) {
        if (is_blank(at(lexer->text, position))) {
            position++;
        } else if (is_comment_at(lexer->text, position)) {
            position = skip_comment(lexer, position);
        } else {
            return position;
        }
    }
}

/* The position of the bracket in R"mark(, or 0 if the quote starts no raw string. */
static size_t raw_string_bracket(Text text, size_t quote)
{
    if (at(text, quote - 1) != 'R') {
        return 0;
    }
    if (!is_word_before(text, quote, "R") && !is_word_before(text, quote, "uR") && !is_word_before(text, quote, "UR") &&
        !is_word_before(text, quote, "LR") && !is_word_before(text, quote, "u8R")) {
        return 0;
    }
    for (size_t position = quote + 1; position <= quote + 1 + MAX_RAW_MARK; position++) {
        unsigned char byte = at(text, position);
        if (byte == '(') {
            return position;
        }
        if (is_space(byte) || byte == ')' || byte == '\\' || byte >= 0x80) {
            break;
        }
    }
    return 0;
}

static size_t skip_raw_string(Lexer *lexer, size_t quote, size_t bracket)
{
    Text text = lexer->text;
    size_t mark_size = bracket - quote - 1;
    size_t closing = find(text, bracket, text.size, ')');
    while (closing < text.size) {
        /* The quote is looked at first, which also shows that the mark lies within the text. */
        size_t last = closing + mark_size + 1;
        if (at(text, last) == '"' && memcmp(text.bytes + closing + 1, text.bytes + quote + 1, mark_size) == 0) {
            return last + 1;
        }
        closing = find(text, closing + 1, text.size, ')');
    }
    lexer->is_left_to_python = true;
    return text.size;
}

/* The ' in 1'000 or 0xff'ff. It follows what looks like a digit in u8'a', case'a' and else'a' too. */
static bool is_digit_separator(Text text, size_t quote)
{
    return is_hex_digit(at(text, quote - 1)) && is_word_byte(at(text, quote + 1)) &&
           !is_word_before(text, quote, "u8") && !is_word_before(text, quote, "case") &&
           !is_word_before(text, quote, "else");
}

/* In some encodings, the first letter of what looks like a literal's prefix may be the second byte of a character. */
static bool has_doubtful_prefix(Text text, size_t quote)
{
    size_t length = 0;
    while (length <= MAX_PREFIX && is_word_byte(at(text, quote - length - 1))) {
        length++;
    }
    return length > 0 && at(text, quote - length - 1) >= 0x80;
}

/* One that is not closed ends with its line, as it does for the compiler in `#error can't`. */
static size_t skip_literal(Lexer *lexer, size_t start)
{
    Text text = lexer->text;
    unsigned char quote = at(text, start);
    lexer->is_left_to_python |= has_doubtful_prefix(text, start);
    size_t bracket = quote == '"' ? raw_string_bracket(text, start) : 0;
    if (bracket != 0) {
        return skip_raw_string(lexer, start, bracket);
    }
    if (quote == '\'' && is_digit_separator(text, start)) {
        return start + 1;
    }
    size_t position = start + 1;
    while (at(text, position) != quote && at(text, position) != '\n') {
        bool is_escape = at(text, position) == '\\' && at(text, position + 1) != '\n';
        position += is_escape ? 2 : 1;
    }
    return at(text, position) == quote ? position + 1 : position;
}

/* With the first byte lowest, on any machine. Compilers make one load of it. */
static uint64_t eight_bytes(const unsigned char *bytes)
{
    return (uint64_t)bytes[0] | (uint64_t)bytes[1] << 8 | (uint64_t)bytes[2] << 16 | (uint64_t)bytes[3] << 24 |
           (uint64_t)bytes[4] << 32 | (uint64_t)bytes[5] << 40 | (uint64_t)bytes[6] << 48 | (uint64_t)bytes[7] << 56;
}

/* Its lowest bit is the top bit of the first of the eight that equals `byte`: only 0 gains that bit when 1 is taken. */
static uint64_t marks_of(uint64_t eight, unsigned char byte)
{
    uint64_t differences = eight ^ (EACH_BYTE * byte);
    return (differences - EACH_BYTE) & ~differences & (EACH_BYTE << 7);
}

/* The next newline, slash or quote, or the end. Most of the time goes here, so it takes eight bytes in a step. */
static size_t next_stop(Text text, size_t position)
{
    for (; position + 8 <= text.size; position += 8) {
        uint64_t eight = eight_bytes(text.bytes + position);
        uint64_t marks = marks_of(eight, '\n') | marks_of(eight, '/') | marks_of(eight, '"') | marks_of(eight, '\'');
        if (marks != 0) {
            /* This has a 1 in each byte before the first mark, and the product's top byte is their sum. */
            uint64_t ones = (~marks & (marks - 1)) >> 7 & EACH_BYTE;
            return position + (size_t)(ones * EACH_BYTE >> 56);
        }
    }
    while (position < text.size && !memchr("\n/\"'", text.bytes[position], 4)) {
        position++;
    }
    return position;
}

/* Past the comment, the literal or the lone slash at a stop. */
static size_t skip_token(Lexer *lexer, size_t position)
{
    if (is_comment_at(lexer->text, position)) {
        return skip_comment(lexer, position);
    }
    return at(lexer->text, position) == '/' ? position + 1 : skip_literal(lexer, position);
}

/* The first newline that is in no comment or raw string, or the end. */
static size_t end_of_line(Lexer *lexer, size_t position)
{
    position = next_stop(lexer->text, position);
    while (at(lexer->text, position) != '\n') {
        position = next_stop(lexer->text, skip_token(lexer, position));
    }
    return position;
}

/* Finding the directives */

static Kind kind_of_keyword(Text text, size_t start)
{
    static const struct {
        char word[16];
        Kind kind;
    } keywords[] = {
        {"define", DEFINITION}, {"include", PLAIN_INCLUDE},
        {"endif", ENDIF},       {"if", IF},
        {"ifdef", IF},          {"ifndef", IF},
        {"else", ELSE},         {"elif", ELIF},
        {"elifdef", ELIF},      {"elifndef", ELIF},
        {"undef", DEFINITION},  {"import", PLAIN_INCLUDE},
        {"include_next", INCLUDE_NEXT},
    };
    for (size_t index = 0; index < sizeof keywords / sizeof keywords[0]; index++) {
        if (is_word_at(text, start, keywords[index].word)) {
            return keywords[index].kind;
        }
    }
    return IGNORED;
}

/* Past the <a.h> or "a.h" at `start`, or 0 if there is none. In it, slashes and apostrophes mean nothing. */
static size_t end_of_header(Text text, size_t start)
{
    if (at(text, start) != '<' && at(text, start) != '"') {
        return 0;
    }
    unsigned char closing = at(text, start) == '<' ? '>' : '"';
    size_t position = start + 1;
    while (at(text, position) != closing && at(text, position) != '\n') {
        position++;
    }
    return at(text, position) == closing && position > start + 1 ? position + 1 : 0;
}

/* Gives the end of its line. */
static size_t read_directive(Lexer *lexer, size_t hash, size_t hash_end)
{
    Directive directive = {.hash = hash, .keyword = skip_blanks(lexer, hash_end)};
    directive.keyword_end = end_of_word(lexer->text, directive.keyword);
    directive.kind = kind_of_keyword(lexer->text, directive.keyword);
    directive.body = skip_blanks(lexer, directive.keyword_end);

    bool is_include = directive.kind == PLAIN_INCLUDE || directive.kind == INCLUDE_NEXT;
    size_t header_end = is_include ? end_of_header(lexer->text, directive.body) : 0;
    size_t end = end_of_line(lexer, header_end != 0 ? header_end : directive.body);
    directive.body_end = header_end != 0 ? header_end : end;
    if (is_include && header_end == 0) {
        directive.kind = MACRO_INCLUDE;
    }
    if (directive.kind != IGNORED) {
        append(&lexer->directives, &directive, sizeof directive);
    }
    return end;
}

static bool may_start_module_line(Text text, size_t position)
{
    unsigned char first = at(text, position);
    return (first == 'i' && is_word_at(text, position, "import")) ||
           (first == 'm' && is_word_at(text, position, "module")) ||
           (first == 'e' && is_word_at(text, position, "export"));
}

static void find_directives(Lexer *lexer)
{
    Text text = lexer->text;
    size_t position = 0;
    while (position < text.size && !lexer->is_left_to_python) {
        position = skip_blanks(lexer, position);
        if (at(text, position) == '#') {
            position = read_directive(lexer, position, position + 1);
        } else if (at(text, position) == '%' && at(text, position + 1) == ':') {
            position = read_directive(lexer, position, position + 2);
        } else {
            lexer->is_left_to_python |= at(text, position) == '?' && at(text, position + 1) == '?';
            lexer->is_left_to_python |= lexer->has_modules && may_start_module_line(text, position);
            position = end_of_line(lexer, position);
        }
        position++;
    }
}

/* Whether each #if has its #endif, with no #else or #elif out of place. */
static bool is_balanced(const Directive *directives, size_t count)
{
    size_t depth = 0;
    uint64_t has_else = 0; /* the lowest bit is the innermost group's */
    for (size_t index = 0; index < count; index++) {
        Kind kind = directives[index].kind;
        if (kind == IF) {
            if (++depth > MAX_IF_DEPTH) {
                return false;
            }
            has_else <<= 1;
        } else if (kind == ELIF || kind == ELSE) {
            if (depth == 0 || (has_else & 1)) {
                return false;
            }
            has_else |= kind == ELSE;
        } else if (kind == ENDIF) {
            if (depth == 0) {
                return false;
            }
            depth--;
            has_else >>= 1;
        }
    }
    return depth == 0;
}

/* Choosing the directives that may matter */

static size_t end_of_name(Text text, size_t position)
{
    while (is_word_byte(at(text, position)) || at(text, position) == '$') {
        position++;
    }
    return position;
}

/* FNV-1a. Each half of it chooses one bit of a filter. */
static uint32_t hash_of(Text text, size_t start, size_t end)
{
    uint32_t hash = 2166136261u;
    for (size_t position = start; position < end; position++) {
        hash = (hash ^ at(text, position)) * 16777619u;
    }
    return hash;
}

static void set_bit(NameFilter *filter, uint32_t bit)
{
    filter->bits[bit / 8] |= (unsigned char)(1u << bit % 8);
}

static bool has_bit(const NameFilter *filter, uint32_t bit)
{
    return (filter->bits[bit / 8] & 1u << bit % 8) != 0;
}

static void add_names(NameFilter *filter, Text text, size_t start, size_t end)
{
    while (start < end) {
        size_t name_end = end_of_name(text, start);
        if (name_end > start) {
            uint32_t hash = hash_of(text, start, name_end);
            set_bit(filter, hash % FILTER_BITS);
            set_bit(filter, hash / FILTER_BITS);
        }
        start = name_end + 1;
    }
}

static bool may_have_macro(const NameFilter *filter, Text text, const Directive *definition)
{
    size_t name_end = end_of_name(text, definition->body);
    /* Only Python can tell what a name is that is not all ASCII. */
    if (name_end == definition->body || at(text, name_end) >= 0x80) {
        return true;
    }
    uint32_t hash = hash_of(text, definition->body, name_end);
    return has_bit(filter, hash % FILTER_BITS) && has_bit(filter, hash / FILTER_BITS);
}

static bool may_name_header(Text text, const Directive *definition)
{
    size_t start = definition->body;
    size_t end = definition->body_end;
    if (!contains(text, start, end, "\"") && !contains(text, start, end, "<")) {
        return false;
    }
    return contains(text, start, end, ".h") || contains(text, start, end, ".i") || contains(text, start, end, ".t") ||
           contains(text, start, end, ".def");
}

/* True for an include, and for a definition that a build or another file may depend on. */
static bool matters_by_itself(const Lexer *lexer, const Directive *directive)
{
    if (directive->kind != DEFINITION) {
        return directive->kind == PLAIN_INCLUDE || directive->kind == INCLUDE_NEXT || directive->kind == MACRO_INCLUDE;
    }
    return may_name_header(lexer->text, directive) ||
           (lexer->has_watched && may_have_macro(&lexer->watched, lexer->text, directive));
}

/* After a #pragma pop_macro, a #define no longer decides the #if or the #include that follows it. */
static bool may_restore_macro(const Lexer *lexer, const Directive *directives, size_t count)
{
    bool has_definition = false;
    for (size_t index = 0; index < count; index++) {
        has_definition |= directives[index].kind == DEFINITION;
        Kind kind = directives[index].kind;
        if (has_definition && (kind == IF || kind == ELIF || kind == MACRO_INCLUDE)) {
            return contains(lexer->text, 0, lexer->text.size, "pop_macro");
        }
    }
    return false;
}

/* The output */

static void end_entry(Lexer *lexer, unsigned char kind, size_t line)
{
    /* A file has at most 256 MB, so its lines fit. */
    uint32_t number = (uint32_t)line;
    append_byte(&lexer->output->kinds, kind);
    append(&lexer->output->lines, &number, sizeof number);
    append_byte(&lexer->output->texts, '\n');
}

/* With no comments, and with one space before each word. */
static void write_body(Lexer *lexer, size_t position, size_t end)
{
    Text text = lexer->text;
    bool needs_space = true;
    while (position < end) {
        size_t stop = next_stop(text, position);
        size_t next = stop > position ? stop : skip_token(lexer, position);
        if (is_comment_at(text, position)) {
            needs_space = true;
            position = next;
        }
        for (; position < next; position++) {
            /* A raw string may hold newlines. */
            if (is_space(at(text, position))) {
                needs_space = true;
                continue;
            }
            if (needs_space) {
                append_byte(&lexer->output->texts, ' ');
            }
            append_byte(&lexer->output->texts, at(text, position));
            needs_space = false;
        }
    }
}

static void write_directive(Lexer *lexer, const Directive *directive)
{
    Buffer *texts = &lexer->output->texts;
    if (directive->kind != PLAIN_INCLUDE) {
        append(texts, lexer->text.bytes + directive->keyword, directive->keyword_end - directive->keyword);
    }
    if (directive->kind == INCLUDE_NEXT) {
        append_byte(texts, ' ');
    }
    if (directive->kind == PLAIN_INCLUDE || directive->kind == INCLUDE_NEXT) {
        append(texts, lexer->text.bytes + directive->body, directive->body_end - directive->body);
    } else {
        write_body(lexer, directive->body, directive->body_end);
    }
    end_entry(lexer, directive->kind == PLAIN_INCLUDE ? OUT_PLAIN_INCLUDE : OUT_OTHER, line_at(lexer, directive->hash));
}

/* Up to the last directive that matters by itself, all are kept but the definitions that none of them refers to. */
static void write_head(Lexer *lexer, const Directive *directives, size_t count)
{
    bool keeps_all = false;
    memset(&lexer->tested, 0, sizeof lexer->tested);
    for (size_t index = 0; index < count; index++) {
        const Directive *directive = &directives[index];
        if (directive->kind == IF || directive->kind == ELIF) {
            add_names(&lexer->tested, lexer->text, directive->body, directive->body_end);
        }
        /* Its macro may lead to any other. */
        keeps_all |= directive->kind == MACRO_INCLUDE;
    }
    /* One entry stands for the definitions in a row. At the top of a file they need none, as nothing comes before. */
    bool needs_entry = false;
    for (size_t index = 0; index < count; index++) {
        const Directive *directive = &directives[index];
        if (directive->kind != DEFINITION || keeps_all || may_have_macro(&lexer->tested, lexer->text, directive) ||
            matters_by_itself(lexer, directive)) {
            write_directive(lexer, directive);
            needs_entry = true;
        } else if (needs_entry) {
            end_entry(lexer, OUT_DEFINITIONS, 0);
            needs_entry = false;
        }
    }
}

/* After the head it matters only whether its first #if is a guard: that has no #else, and no group after it. */
static void write_tail(Lexer *lexer, const Directive *directives, size_t head_count, size_t count)
{
    bool head_has_if = false;
    size_t depth = 0;
    size_t kept_depth = 0; /* groups this deep are kept: those still open from the head, and then the next one */
    for (size_t index = 0; index < count; index++) {
        Kind kind = directives[index].kind;
        if (kind == IF) {
            depth++;
        }
        if (index < head_count) {
            head_has_if |= kind == IF;
            kept_depth = depth;
        } else if (head_has_if && kind != DEFINITION && (depth <= kept_depth || depth == 1)) {
            write_directive(lexer, &directives[index]);
            if (kind == ENDIF && kept_depth == 0) {
                return;
            }
        }
        if (kind == ENDIF) {
            depth--;
            kept_depth = depth < kept_depth ? depth : kept_depth;
        }
    }
}

static void leave_to_python(Lexer *lexer)
{
    end_entry(lexer, OUT_LEFT_TO_PYTHON, 0);
    end_entry(lexer, OUT_END_OF_FILE, 0);
}

static void lex_file(Lexer *lexer, Text content)
{
    lexer->unified.size = 0;
    lexer->joined.size = 0;
    lexer->splices.size = 0;
    lexer->directives.size = 0;
    lexer->counted_to = 0;
    lexer->counted_splices = 0;
    lexer->line = 1;
    Text file = normalized(lexer, content);
    remove_splices(lexer, file);
    find_directives(lexer);

    const Directive *directives = (const void *)lexer->directives.bytes;
    size_t count = lexer->directives.size / sizeof(Directive);
    size_t head_count = count;
    while (head_count > 0 && !matters_by_itself(lexer, &directives[head_count - 1])) {
        head_count--;
    }
    if (lexer->is_left_to_python || !is_balanced(directives, count) ||
        may_restore_macro(lexer, directives, head_count)) {
        leave_to_python(lexer);
        return;
    }
    write_head(lexer, directives, head_count);
    write_tail(lexer, directives, head_count, count);
    bool has_open_line = at(file, file.size - 1) != '\n';
    end_entry(lexer, OUT_END_OF_FILE, line_at(lexer, lexer->text.size) - !has_open_line);
}

static void start_lexer(Lexer *lexer, const Language *language, Output *output)
{
    Text watched = {(const unsigned char *)language->watched, strlen(language->watched)};
    *lexer = (Lexer){.has_watched = watched.size > 0, .has_modules = language->has_modules, .output = output};
    add_names(&lexer->watched, watched, 0, watched.size);
}

/* Gives whether there was memory for everything. */
static bool stop_lexer(Lexer *lexer)
{
    const Output *output = lexer->output;
    bool failed = output->kinds.failed || output->lines.failed || output->texts.failed;
    Buffer *own[] = {&lexer->content, &lexer->unified, &lexer->joined, &lexer->splices, &lexer->directives};
    for (size_t index = 0; index < sizeof own / sizeof own[0]; index++) {
        failed |= own[index]->failed;
        free(own[index]->bytes);
    }
    return !failed;
}

bool incguard_lex(const unsigned char *bytes, size_t size, const Language *language, Output *output)
{
    Lexer lexer;
    start_lexer(&lexer, language, output);
    lex_file(&lexer, (Text){bytes, size});
    return stop_lexer(&lexer);
}

bool incguard_lex_files(const PathCharacter *const *paths, size_t count, const Language *language, Output *output,
                        int64_t *changed_at)
{
    Lexer lexer;
    start_lexer(&lexer, language, output);
    for (size_t index = 0; index < count; index++) {
        if (read_whole_file(paths[index], &lexer.content, &changed_at[index])) {
            lex_file(&lexer, (Text){lexer.content.bytes, lexer.content.size});
        } else {
            leave_to_python(&lexer);
        }
    }
    return stop_lexer(&lexer);
}

void incguard_free_output(Output *output)
{
    free(output->kinds.bytes);
    free(output->lines.bytes);
    free(output->texts.bytes);
    memset(output, 0, sizeof *output);
}
