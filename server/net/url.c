#include "net/url.h"

#include <libwebsockets.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"

static bool copy(char *to, size_t capacity, const char *from, size_t length)
{
    if (length >= capacity)
        return false;
    memcpy(to, from, length);
    to[length] = '\0';
    return true;
}

static bool split_authority(ls_url *url)
{
    bool bracketed = url->authority[0] == '[';
    const char *host = url->authority + bracketed;
    size_t length = strcspn(host, bracketed ? "]" : ":");
    if (length == 0 || (bracketed && host[length] != ']') ||
        !copy(url->host, sizeof url->host, host, length))
        return false;
    const char *rest = host + length + bracketed;
    int64_t port = url->secure ? 443 : 80;
    bool valid = !*rest || (*rest == ':' && ls_parse_integer(rest + 1, 1, UINT16_MAX, &port));
    url->port = (uint16_t)port;
    return valid;
}

/* A plus is itself here, though the decoder, made for queries, would read it as a space. */
static bool decode_login(ls_url *url, const char *from, size_t length)
{
    ls_buffer login = {0};
    for (size_t i = 0; i < length; i++)
        ls_write(&login, from[i] == '+' ? "%2B" : from + i, from[i] == '+' ? 3 : 1);
    bool valid = length < sizeof url->login &&
                 lws_urldecode(url->login, ls_buffer_text(&login), sizeof url->login) == 0;
    ls_buffer_free(&login);
    return valid;
}

bool ls_url_parse(const char *text, ls_url *url, ls_error *error)
{
    *url = (ls_url){.secure = strncasecmp(text, "https://", 8) == 0};
    if (!url->secure && strncasecmp(text, "http://", 7) != 0)
        return LS_FAIL(error, "the URL must begin with http:// or https://");
    for (const uint8_t *at = (const uint8_t *)text; *at; at++)
        if (*at <= ' ' || *at >= 0x7f)
            return LS_FAIL(error, "the URL holds a space or a byte beyond ASCII; write it as %%XX");

    const char *start = text + (url->secure ? 8 : 7);
    const char *path = start + strcspn(start, "/?#");
    const char *host = path;
    while (host > start && host[-1] != '@')
        host--;
    if (host > start && !decode_login(url, start, (size_t)(host - 1 - start)))
        return LS_FAIL(error,
                       "the URL's USER:PASSWORD is too long, or has a %% without two digits");
    if (!copy(url->authority, sizeof url->authority, host, (size_t)(path - host)) ||
        !split_authority(url))
        return LS_FAIL(error, "the URL needs a HOST or HOST:PORT, with a port from 1 to 65535");
    if (!copy(url->path, sizeof url->path, path, strcspn(path, "#")))
        return LS_FAIL(error, "the URL's path is beyond %zu bytes", sizeof url->path - 1);
    return true;
}
