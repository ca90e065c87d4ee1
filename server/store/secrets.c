#include "store/secrets.h"

#include <errno.h>
#include <sodium.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/text.h"
#include "document/encoding.h"
#include "store/folder.h"

#define KEY_LABEL "lockstep-key "

enum { MAX_FILE_BYTES = 64 << 10 };

static bool is_missing(const char *path)
{
    return access(path, F_OK) != 0 && errno == ENOENT;
}

/* Cuts off, in place, what an editor or `echo` may have put around the text. */
static char *trim(char *text)
{
    ls_bytes kept = ls_trimmed(ls_bytes_of_text(text));
    text += (const char *)kept.data - text;
    text[kept.size] = '\0';
    return text;
}

static char *editable_text(ls_buffer *contents)
{
    ls_write_u8(contents, 0);
    return (char *)contents->data;
}

/* Gives UTF-8 with no NUL, whose lines end in line feeds. A BOM overrules `encoding`. */
static bool read_text(const char *path, const char *encoding, ls_buffer *text, ls_error *error)
{
    ls_buffer bytes = {0};
    ls_faults faults = {0};
    bool read = ls_file_read(path, MAX_FILE_BYTES, &bytes, error) &&
                (ls_decode_file(path, ls_buffer_bytes(&bytes), encoding, text, &faults) ||
                 LS_FAIL(error, "%s:%u: this is not UTF-8 text; save the file as that", path,
                         faults.at[0].line));
    ls_faults_free(&faults);
    ls_buffer_free(&bytes);
    return read;
}

static bool write_random(const char *path, const char *prefix, ls_error *error)
{
    uint8_t secret[32];
    randombytes_buf(secret, sizeof secret);
    ls_buffer line = {0};
    ls_print(&line, "%s%s\n", prefix, ls_hex256(secret).text);
    bool written = ls_file_replace(path, ls_buffer_bytes(&line), 0600, error);
    ls_buffer_free(&line);
    return written;
}

bool ls_key_parse(const char *text, uint8_t key[LS_TICKET_KEY_BYTES], ls_error *error)
{
    size_t size = 0;
    if (sodium_hex2bin(key, LS_TICKET_KEY_BYTES, text, strlen(text), NULL, &size, NULL) != 0 ||
        size != LS_TICKET_KEY_BYTES)
        return LS_FAIL(error, "a public key is %d hex digits", 2 * LS_TICKET_KEY_BYTES);
    return true;
}

static bool parse_key_file(const char *text, uint8_t *seed, ls_error *error)
{
    if (strncmp(text, KEY_LABEL, strlen(KEY_LABEL)) != 0)
        return LS_FAIL(error, "not a key file; `lockstep ticket keygen` makes one");
    char *rest;
    unsigned long format = strtoul(text + strlen(KEY_LABEL), &rest, 10);
    if (format > LS_KEY_FILE_FORMAT && *rest == ' ')
        return LS_FAIL(error, "the key file has format %lu, and this release reads format %d",
                       format, LS_KEY_FILE_FORMAT);
    if (format == 0 || *rest != ' ' || !ls_key_parse(rest + 1, seed, error))
        return LS_FAIL(error, "the key file is damaged; restore it, or remove it for a new key");
    return true;
}

bool ls_key_file_read(const char *path, uint8_t seed[LS_TICKET_KEY_BYTES], ls_error *error)
{
    ls_buffer contents = {0};
    bool read = read_text(path, "UTF-8", &contents, error) &&
                (parse_key_file(trim(editable_text(&contents)), seed, error) ||
                 LS_FAIL(error, "%s: %s", path, error->text));
    ls_buffer_free(&contents);
    return read;
}

bool ls_key_file_ensure(const char *path, uint8_t seed[LS_TICKET_KEY_BYTES], ls_error *error)
{
    _Static_assert(LS_KEY_FILE_FORMAT == 1, "the label below names the format");
    if (is_missing(path) && !write_random(path, KEY_LABEL "1 ", error))
        return false;
    return ls_key_file_read(path, seed, error);
}

static bool add_key(ls_key_ring *ring, char *line, ls_error *error)
{
    uint8_t key[LS_TICKET_KEY_BYTES];
    line[strcspn(line, "#")] = '\0';
    line = trim(line);
    if (!line[0])
        return true;
    return ls_key_parse(line, key, error) &&
           (ls_key_ring_add(ring, key) ||
            LS_FAIL(error, "a server trusts at most %d keys, its own among them; remove old ones",
                    LS_TICKET_MAX_TRUSTED_KEYS));
}

bool ls_key_ring_read(ls_key_ring *ring, const char *path, ls_error *error)
{
    ls_buffer contents = {0};
    bool read = read_text(path, "ISO-8859-1", &contents, error); /* a comment may hold any bytes */
    char *rest = editable_text(&contents);
    for (unsigned line = 1; read && rest; line++)
        read = add_key(ring, strsep(&rest, "\n"), error) ||
               LS_FAIL(error, "%s:%u: %s", path, line, error->text);
    ls_buffer_free(&contents);
    return read;
}

static const char *variable_text(const char *variable)
{
    const char *text = getenv(variable);
    return text && text[0] ? text : NULL;
}

bool ls_token_read(const char *variable, const char *path, ls_token_text *token, ls_error *error)
{
    const char *given = variable ? variable_text(variable) : NULL;
    ls_buffer contents = {0};
    ls_print(&contents, "%s", given ? given : "");
    bool read = given || read_text(path, "UTF-8", &contents, error);
    const char *text = trim(editable_text(&contents));
    if (read && (!text[0] || strlen(text) > LS_MAX_TOKEN_BYTES || !ls_text_is_plain(text)))
        read = LS_FAIL(error, "%s: a secret is one line of 1 to %d bytes", given ? variable : path,
                       LS_MAX_TOKEN_BYTES);
    ls_text_copy(token->text, sizeof token->text, read ? text : "");
    ls_buffer_free(&contents);
    return read;
}

bool ls_token_load(ls_token *token, const char *variable, const char *path, bool make,
                   ls_error *error)
{
    *token = (ls_token){0};
    bool absent = !variable_text(variable) && is_missing(path);
    if (absent && !make)
        return true;
    ls_token_text secret;
    if ((absent && !write_random(path, "", error)) ||
        !ls_token_read(variable, path, &secret, error))
        return false;
    memcpy(token->hash, ls_digest_of(ls_bytes_of_text(secret.text)).bytes, sizeof token->hash);
    token->set = true;
    return true;
}

bool ls_token_matches(const ls_token *token, ls_bytes offered)
{
    ls_digest digest = ls_digest_of(offered);
    return token->set && sodium_memcmp(digest.bytes, token->hash, sizeof token->hash) == 0;
}
